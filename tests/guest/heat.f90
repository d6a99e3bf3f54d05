! SPDX-License-Identifier: GPL-2.0
! For the recipes: a solver that halves its time step every tenth step.
module solver
  integer :: steps = 0
contains
  subroutine advance(u, dt)
    real(8), intent(inout) :: u(0:3, 0:3)
    real(8), intent(in) :: dt
    u(1:2, 1:2) = u(1:2, 1:2) + dt * (u(0:1, 1:2) - u(1:2, 1:2))
    steps = steps + 1
  end subroutine
end module

program heat
  use solver
  real(8) :: u(0:3, 0:3) = 0, dt = 0.5d0
  u(0, :) = 100
  do while (steps < 100)
    call advance(u, dt)
    if (mod(steps, 10) == 0) dt = dt / 2
  end do
  if (u(1, 1) > 100) error stop
end program
