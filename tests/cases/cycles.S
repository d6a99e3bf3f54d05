/* SPDX-License-Identifier: GPL-2.0 */
/* Damaged DWARF: the argument "v" and the result of each function have a type that contains itself. */

#define REF(label) .long label - unit

	.file 1 "cycles.S"
	.text
	.globl main
start:
	.irp name, main, in_struct, in_array, in_typedef
	.type \name, @function
\name:	.cfi_startproc
	.loc 1 1
	xor %eax, %eax
	ret
	.cfi_endproc
	.size \name, 3
	.endr
end:

	.section .debug_abbrev
	/* A code, a tag, whether it has children, and pairs of an attribute and a form */
abbreviations:
	/* compile_unit: name, language, low_pc, high_pc, stmt_list */
	.byte 1, 0x11, 1, 0x03, 0x08, 0x13, 0x0b, 0x11, 0x01, 0x12, 0x01, 0x10, 0x17, 0, 0
	/* subprogram: name, type, low_pc, high_pc, external, prototyped, decl_file, decl_line */
	.byte 2, 0x2e, 1, 0x03, 0x08, 0x49, 0x13, 0x11, 0x01, 0x12, 0x0b, 0x3f, 0x19, 0x27, 0x19
	.byte 0x3a, 0x0b, 0x3b, 0x0b, 0, 0
	/* formal_parameter: name, type, location */
	.byte 3, 0x05, 0, 0x03, 0x08, 0x49, 0x13, 0x02, 0x18, 0, 0
	/* structure_type: byte_size */
	.byte 4, 0x13, 1, 0x0b, 0x0b, 0, 0
	/* member: name, type, data_member_location */
	.byte 5, 0x0d, 0, 0x03, 0x08, 0x49, 0x13, 0x38, 0x0b, 0, 0
	/* array_type: type */
	.byte 6, 0x01, 1, 0x49, 0x13, 0, 0
	/* subrange_type: count */
	.byte 7, 0x21, 0, 0x37, 0x0b, 0, 0
	/* typedef: type */
	.byte 8, 0x16, 0, 0x49, 0x13, 0, 0
	.byte 0

	.section .debug_line
lines:

	.section .debug_info
unit:	.long unit_end - unit - 4; .short 4; .long abbreviations; .byte 8
	.byte 1; .asciz "cycles.S"; .byte 0x0c; .quad start, end; .long lines

struct:	.byte 4, 8
	.byte 5; .asciz "m"; REF(struct); .byte 0
	.byte 5; .asciz "n"; REF(struct); .byte 0
	.byte 0
array:	.byte 6; REF(array)
	.byte 7, 2
	.byte 0
typedef: .byte 8; REF(typedef)

	.irp type, struct, array, typedef
	.byte 2; .asciz "in_\type"; REF(\type); .quad in_\type; .byte 3, 1, 1
	/* DW_OP_reg5 */
	.byte 3; .asciz "v"; REF(\type); .byte 1, 0x55
	.byte 0
	.endr
	.byte 0
unit_end:

	.section .note.GNU-stack, "", @progbits
