! SPDX-License-Identifier: GPL-2.0
! Array syntax and do loops. kernel.h tells what a kernel does.
module arrays
  use iso_c_binding
  implicit none
contains

  integer(c_long) function whole_array(out, in, n, step) bind(c)
    integer(c_long), value :: n, step
    real(c_float) :: out(n), in(n)
    out = 3 * in + 1
    whole_array = c_sizeof(out(1))
  end function

  integer(c_long) function do_down(out, in, n, step) bind(c)
    integer(c_long), value :: n, step
    real(c_double) :: out(n), in(n)
    integer :: i
    do i = int(n), 1, -1
      out(i) = out(i) + in(i)
    end do
    do_down = c_sizeof(out(1))
  end function

  integer(c_long) function dot(out, in, n, step) bind(c)
    integer(c_long), value :: n, step
    real(c_double) :: out(1), in(n)
    out(1) = dot_product(in, in)
    dot = c_sizeof(in(1))
  end function

  integer(c_long) function integers(out, in, n, step) bind(c)
    integer(c_long), value :: n, step
    integer(c_int) :: out(n), in(n)
    out = out + in
    integers = c_sizeof(out(1))
  end function

  integer(c_long) function strided_row(out, in, n, step) bind(c)
    integer(c_long), value :: n, step
    real(c_double) :: out(step, n), in(n)
    out(2, :) = out(2, :) + in
    strided_row = step * c_sizeof(in(1))
  end function

  integer(c_long) function strided_do(out, in, n, step) bind(c)
    integer(c_long), value :: n, step
    real(c_float) :: out(n * step), in(n * step)
    integer(c_long) :: i
    do i = 1, n * step, step
      out(i) = in(i) + 1
    end do
    strided_do = step * c_sizeof(out(1))
  end function

  integer(c_long) function nested_columns(out, in, n, step) bind(c)
    integer(c_long), value :: n, step
    real(c_double) :: out(n + 5, 3 * step), in(n)
    integer(c_long) :: column
    do column = 1, 3 * step
      out(:n, column) = out(:n, column) + in
    end do
    nested_columns = c_sizeof(in(1))
  end function

  integer(c_long) function early_exit(out, in, n, step) bind(c)
    integer(c_long), value :: n, step
    real(c_float) :: out(4 * n), in(4 * n)
    integer(c_long) :: i
    in(n) = 2
    do i = 1, 4 * n
      out(i) = out(i) + 1
      if (in(i) > 1) exit
    end do
    early_exit = c_sizeof(out(1))
  end function
end module
