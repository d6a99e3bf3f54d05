! SPDX-License-Identifier: GPL-2.0
! gfortran saves and restores the floating-point state around each call of step().
module steps
contains
  subroutine step(x)
    use, intrinsic :: ieee_arithmetic
    use, intrinsic :: ieee_exceptions
    real(8) :: x
    call ieee_set_halting_mode(ieee_divide_by_zero, .false.)
    x = x + 1
  end subroutine
end module

program halting
  use steps
  real(8), volatile :: zero
  real(8) :: x
  character(16) :: argument
  integer :: i, rounds
  call get_command_argument(1, argument)
  read (argument, *) rounds
  x = 0
  do i = 1, rounds
    call step(x)
  end do
  zero = 0
  print '(i0, 1x, f3.0)', int(x), zero / zero ! quotient
end
