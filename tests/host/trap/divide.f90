! SPDX-License-Identifier: GPL-2.0
! As divide.c
module field
  real(8) :: a(64) = 6, b(64) = 3, c(64)
contains
  subroutine scalar
    c(2) = a(2) / b(2) ! scalar
  end subroutine

  subroutine vector
    c = a / b ! vector
  end subroutine

  real(8) function argument(nr)
    character(32) :: text
    integer(8) :: bits
    call get_command_argument(nr, text)
    read (text, *) bits
    argument = transfer(bits, argument)
  end function
end module

program divide
  use field
  character(6) :: form
  call get_command_argument(1, form)
  a(2) = argument(2)
  b(2) = argument(3)
  if (form == 'scalar') call scalar
  if (form == 'vector') call vector
end program
