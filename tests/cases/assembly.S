/* SPDX-License-Identifier: GPL-2.0 */
/* The function that assembly.c calls. */
	.text
	.globl	in_own_file
	.type	in_own_file, @function
in_own_file:
	mulsd	%xmm0, %xmm0
	ret
	.size	in_own_file, . - in_own_file

	.section .note.GNU-stack, "", @progbits
