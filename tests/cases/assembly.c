// SPDX-License-Identifier: GPL-2.0
/* A program with DWARF that calls functions in assembly: one of this file, and one of assembly.S. */
double in_c_file(double x), in_own_file(double x);

asm(".text; .globl in_c_file; .type in_c_file, @function\n"
    "in_c_file: addsd %xmm0, %xmm0; ret; .size in_c_file, . - in_c_file");

int main(void)
{
	return in_c_file(1.5) != 3 || in_own_file(2.5) != 6.25;
}
