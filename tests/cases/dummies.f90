! SPDX-License-Identifier: GPL-2.0
! Arguments whose place flang's DWARF gives wrongly. dummies-main.c has the calls.

! The addresses of g, h, i and r come on the stack.
subroutine many(a, b, c, d, e, f, g, h, i, r)
  real(8) :: a, b, c, d, e, f, g, h, i, r
  r = a + b + c + d + e + f + g * h + i
end subroutine

subroutine byval(x, n, r)
  real(8), value :: x
  integer, value :: n
  real(8) :: r
  r = x * n
end subroutine

! The address of the result takes a register, so that of f comes on the stack.
function hidden(a, b, c, d, e, f)
  type triple
    sequence
    real(8) :: x, y, z
  end type
  real(8) :: a, b, c, d, e, f
  type(triple) :: hidden
  hidden%x = a + b + c
  hidden%y = d + e
  hidden%z = f
end function

! gfortran puts s on the stack, and flang its address.
subroutine late(a, b, c, d, e, r, s)
  type triple
    sequence
    real(8) :: x, y, z
  end type
  real(8) :: a, b, c, d, e, r
  type(triple), value :: s
  r = a + b + c + d + e + s%x * s%y + s%z
end subroutine
