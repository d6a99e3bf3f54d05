! SPDX-License-Identifier: GPL-2.0
module model
  real(8) :: gravity = 9.81d0
contains
  subroutine advance(dt, n, y)
    real(8), intent(in) :: dt
    integer, intent(in) :: n
    real(8), intent(inout) :: y
    y = y + dt * n * gravity
  end subroutine
  subroutine corner(grid, total)
    real(8), intent(in) :: grid(3, 2)
    real(8), intent(out) :: total
    total = grid(1, 1) + grid(3, 2)
  end subroutine
  subroutine shaped(v, total)
    real(8), intent(in) :: v(:)
    real(8), intent(out) :: total
    total = sum(v)
  end subroutine
end module

module other
  real(8) :: weight = -1
contains
  subroutine renames(y)
    use model, only: weight => gravity
    real(8) :: y, gravity
    gravity = 2.5 * y / y
    y = y + weight
    call inner
  contains
    subroutine inner
      y = y * gravity
    end subroutine
  end subroutine
end module

program main
  use other
  use model
  real(8) :: y = 1, ends, total, grid(3, 2) = reshape([11, 21, 31, 12, 22, 32], [3, 2])
  call advance(0.25d0, 7, y)
  call renames(y)
  call corner(grid, ends)
  call shaped(grid(2, :), total)
  if (y + ends + total < 0) print *, y
end program
