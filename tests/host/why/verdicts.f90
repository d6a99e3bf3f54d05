! SPDX-License-Identifier: GPL-2.0
! The loops of verdicts.c that Fortran has, on the arrays of data.h.
module verdicts
  use iso_c_binding
  implicit none
  real(c_float), bind(c) :: fa(2128), fb(2128)
  real(c_double), bind(c) :: da(2128), dout(2128)
  integer(c_int8_t), bind(c) :: text(2128)
contains

  real(c_double) function ordered(n) bind(c)
    integer(c_long), value :: n
    integer(c_long) :: i
    real(c_float) :: total
    total = 0
    do i = 1, n ! ordered
      total = total + fa(i) * fb(i)
    end do
    ordered = total
  end function

  real(c_double) function pull(n) bind(c)
    integer(c_long), value :: n
    integer(c_long) :: j
    real(c_double) :: dx, dy, dz, r2, w, fx, fy, fz
    fx = 0; fy = 0; fz = 0
    do j = 5, n, 4 ! pull
      dx = da(j) - da(1); dy = da(j + 1) - da(2); dz = da(j + 2) - da(3)
      r2 = dx * dx + dy * dy + dz * dz + 1
      w = da(j + 3) / (r2 * sqrt(r2))
      fx = fx + w * dx; fy = fy + w * dy; fz = fz + w * dz
    end do
    dout(1) = fx; dout(2) = fy; dout(3) = fz
    pull = fx
  end function

  real(c_double) function calls(n) bind(c)
    integer(c_long), value :: n
    integer(c_long) :: i
    do i = 1, n ! calls
      dout(i) = exp(da(i))
    end do
    calls = dout(1)
  end function

  real(c_double) function bytes(n) bind(c)
    integer(c_long), value :: n
    integer(c_long) :: i
    integer :: hash
    hash = 0
    do i = 1, n ! bytes
      hash = ieor(ishftc(hash, 5), int(text(i)))
    end do
    bytes = hash
  end function
end module
