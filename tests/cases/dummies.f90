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
