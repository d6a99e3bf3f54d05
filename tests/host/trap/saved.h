/* SPDX-License-Identifier: GPL-2.0 */
/* The ways to save and restore MXCSR that are not a plain STMXCSR or LDMXCSR in a file. */
#include <string.h>
#include <sys/mman.h>

#define X87_AND_SSE	3

struct area {
	char x87[24];
	unsigned int mxcsr;
	char rest[1024 - 28];
} __attribute__((aligned(64)));

/* These are never inlined, so the caller keeps nothing in the registers that they overwrite. */
static __attribute__((noipa, unused)) void fxsave(struct area *area)
{
	asm volatile("fxsave64 %0" : "+m"(*area));
}

static __attribute__((noipa, unused)) void fxrstor(struct area *area)
{
	asm volatile("fxrstor64 %0" :: "m"(*area));
}

static __attribute__((noipa, unused)) void xsave(struct area *area)
{
	asm volatile("xsave64 %0" : "+m"(*area) : "a"(X87_AND_SSE), "d"(0));
}

static __attribute__((noipa, unused)) void xrstor(struct area *area)
{
	asm volatile("xrstor64 %0" :: "m"(*area), "a"(X87_AND_SSE), "d"(0));
}

/* Call @function from generated code that masks all exceptions first and restores MXCSR after. */
static inline void call_in_generated_guard(void (*function)(void), int protection)
{
	static const unsigned char guard[] = {
		0x68, 0x80, 0x1f, 0x00, 0x00,	/* push $0x1f80 */
		0x0f, 0xae, 0x5c, 0x24, 0x04,	/* stmxcsr 4(%rsp) */
		0x0f, 0xae, 0x14, 0x24,		/* ldmxcsr (%rsp) */
		0xff, 0xd7,			/* call *%rdi */
		0x0f, 0xae, 0x54, 0x24, 0x04,	/* ldmxcsr 4(%rsp) */
		0x58,				/* pop %rax */
		0xc3,				/* ret */
	};
	void *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(code, guard, sizeof(guard));
	mprotect(code, 4096, protection);
	((void (*)(void (*)(void)))code)(function);
	munmap(code, 4096);
}
