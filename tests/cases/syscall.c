// SPDX-License-Identifier: GPL-2.0
/* getpid() by each instruction that enters the kernel. A function "at_*" starts with one. */
#include <stdio.h>
#include <unistd.h>

#define WAY(name, before, instruction) \
	long by_##name(void); \
	asm(".text; by_" #name ": " before "; .globl at_" #name "; .type at_" #name ", @function;" \
	    "at_" #name ": " instruction "; ret; .size at_" #name ", . - at_" #name)

WAY(int80, "mov $20, %eax", "int $0x80");
#ifdef __x86_64__
WAY(fast, "mov $39, %eax", "syscall");
#else
/* The kernel returns to the vDSO, which pops these three. */
WAY(fast, "mov $20, %eax; push %ecx; push %edx; push %ebp; mov %esp, %ebp", "sysenter");
#endif

int main(void)
{
	if (by_int80() != getpid() || by_fast() != getpid())
		return 1;
	puts("alive");
	return 0;
}
