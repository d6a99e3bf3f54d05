// SPDX-License-Identifier: GPL-2.0
/*
 * Instructions that one single step does not run exactly once. The kernel may emulate the five of
 * UMIP and CPUID, and then runs on past the copy. A gather or a scatter can trap after each lane.
 */
#define FUNCTION(name, code) \
	int name(void *memory); \
	asm(".text; .globl " #name "; .type " #name ", @function;" \
	    #name ": " code "; ret; .size " #name ", . - " #name)

int answer = 42;

FUNCTION(at_sgdt, "sgdt (%rdi)");
FUNCTION(at_sidt, "sidt (%rdi)");
FUNCTION(at_sldt, "sldt (%rdi)");
FUNCTION(at_str, "str (%rdi)");
FUNCTION(at_smsw, "smsw (%rdi)");
FUNCTION(at_smsw_register, "smsw %rax");
/* The instruction after the emulated one depends on its own address. */
FUNCTION(at_rip, "smsw (%rdi); mov answer(%rip), %eax");
/* The instruction after the emulated one, which is at offset 5, returns. */
FUNCTION(at_ret, "mov $42, %eax; sgdt (%rdi)");

/* These are never called, as they need other registers set up or saved, or AVX-512. */
FUNCTION(at_cpuid, "cpuid");
FUNCTION(at_vex_gather, "vpgatherqq %ymm2, (%rdi, %ymm1), %ymm0");
FUNCTION(at_vex_float_gather, "vgatherdps %xmm2, (%rdi, %xmm1), %xmm0");
FUNCTION(at_evex_gather, "vpgatherqq (%rdi, %zmm1), %zmm0{%k1}");
FUNCTION(at_scatter, "vpscatterqq %zmm0, (%rdi, %zmm1){%k1}");
FUNCTION(at_float_scatter, "vscatterdps %zmm0, (%rdi, %zmm1){%k1}");
FUNCTION(at_gather_prefetch, "vgatherpf0dps (%rdi, %zmm1){%k1}");
FUNCTION(at_scatter_prefetch, "vscatterpf1qpd (%rdi, %zmm1){%k1}");

/* This shares its opcode with SGDT, and can be stepped. */
FUNCTION(at_rdtscp, "rdtscp");

int main(void)
{
	long memory[2];

	at_sgdt(memory);
	at_sidt(memory);
	at_sldt(memory);
	at_str(memory);
	at_smsw(memory);
	at_smsw_register(memory);
	at_rdtscp(memory);
	return at_rip(memory) != 42 || at_ret(memory) != 42;
}
