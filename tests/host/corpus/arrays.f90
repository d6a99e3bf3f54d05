! SPDX-License-Identifier: GPL-2.0
! Array syntax and do loops, on the arrays of data.h.
module arrays
  use iso_c_binding
  implicit none
  real(c_float), bind(c) :: fa(4096), fb(4096), fout(4096)
  real(c_double), bind(c) :: da(4096), db(4096), dout(4096)
  integer(c_int), bind(c) :: ia(4096), ib(4096), iout(4096)
contains

  subroutine whole_arrays(n) bind(c)
    integer(c_int), value :: n
    fout(:n) = fa(:n) + fb(:n)
  end subroutine

  subroutine array_triad(n) bind(c)
    integer(c_int), value :: n
    dout(:n) = da(:n) + 3 * db(:n)
  end subroutine

  subroutine array_roots(n) bind(c)
    integer(c_int), value :: n
    dout(:n) = sqrt(da(:n))
  end subroutine

  subroutine array_powers(n) bind(c)
    integer(c_int), value :: n
    fout(:n) = fa(:n)**3
  end subroutine

  subroutine array_ints(n) bind(c)
    integer(c_int), value :: n
    iout(:n) = ia(:n) * ib(:n) + 1
  end subroutine

  subroutine array_kinds(n) bind(c)
    integer(c_int), value :: n
    dout(:n) = fa(:n) * ia(:n)
  end subroutine

  subroutine shifted(n) bind(c)
    integer(c_int), value :: n
    dout(2:n) = da(2:n) - da(:n - 1)
  end subroutine

  subroutine sections(n) bind(c)
    integer(c_int), value :: n
    fout(:n) = fa(1:2 * n:2) * 2
  end subroutine

  subroutine indexed(n) bind(c)
    integer(c_int), value :: n
    dout(:n) = da(ia(:n)) * db(:n)
  end subroutine

  subroutine merged(n) bind(c)
    integer(c_int), value :: n
    fout(:n) = merge(fa(:n), fb(:n), fa(:n) > 1)
  end subroutine

  subroutine masked(n) bind(c)
    integer(c_int), value :: n
    where (da(:n) > 1) dout(:n) = da(:n) * db(:n)
  end subroutine

  subroutine array_sum(n) bind(c)
    integer(c_int), value :: n
    fout(1) = sum(fa(:n))
  end subroutine

  subroutine array_dot(n) bind(c)
    integer(c_int), value :: n
    dout(1) = dot_product(da(:n), db(:n))
  end subroutine

  subroutine array_count(n) bind(c)
    integer(c_int), value :: n
    iout(1) = count(ia(:n) > 50)
  end subroutine

  subroutine array_maxval(n) bind(c)
    integer(c_int), value :: n
    iout(1) = maxval(ia(:n))
  end subroutine

  subroutine do_divide(n) bind(c)
    integer(c_int), value :: n
    integer :: i
    do i = 1, n
      fout(i) = fa(i) / fb(i)
    end do
  end subroutine

  subroutine do_down(n) bind(c)
    integer(c_int), value :: n
    integer :: i
    do i = n, 1, -1
      dout(i) = da(i) * db(i)
    end do
  end subroutine

  subroutine do_recurrence(n) bind(c)
    integer(c_int), value :: n
    integer :: i
    do i = 2, n
      dout(i) = dout(i - 1) / 2 + da(i)
    end do
  end subroutine

  subroutine do_concurrent(n) bind(c)
    integer(c_int), value :: n
    integer :: i
    do concurrent (i = 1:n)
      fout(i) = abs(fa(i) - fb(i))
    end do
  end subroutine

  subroutine do_while(n) bind(c)
    integer(c_int), value :: n
    integer :: i
    i = 1
    do while (i < n .and. fa(i) * fb(i) < 3)
      i = i + 1
    end do
    iout(1) = i
  end subroutine

  subroutine do_nested(n) bind(c)
    integer(c_int), value :: n
    integer :: i, j
    do j = 0, n / 512
      do i = 1, n
        dout(i + j * n) = da(i) * db(j + 1)
      end do
    end do
  end subroutine
end module
