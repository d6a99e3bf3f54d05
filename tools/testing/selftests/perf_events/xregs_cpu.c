// SPDX-License-Identifier: GPL-2.0
#include <cpuid.h>
#include <stddef.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <asm/prctl.h>

#include "../kselftest.h"
#include "xregs_cpu.h"

#define LONG_MODE	(sizeof(long) == 8)
#define MXCSR_OFFSET	24
#define HEADER_OFFSET	512
#define TILE_DATA	18

struct cpu cpu;

/* Where each component's registers are, in struct values and in an image. */
static struct component {
	__u32		bit;
	unsigned int	regs, qwords;
	unsigned int	first, stride;	/* in qwords of struct values */
	unsigned int	offset;
} components[] = {
#define AT(member) (offsetof(struct values, member) / 8)
	{ X_SSE,	LONG_MODE ? 16 : 8, 2, AT(vector[0][0]), 8, 160 },
	{ X_YMM,	LONG_MODE ? 16 : 8, 2, AT(vector[0][2]), 8 },
	{ X_ZMM_HIGH,	LONG_MODE ? 16 : 8, 4, AT(vector[0][4]), 8 },
	{ X_ZMM16,	16, 8, AT(vector[16][0]), 8 },
	{ X_OPMASK,	8, 1, AT(opmask), 1 },
	{ X_APX,	16, 1, AT(egpr), 1 },
};

#define COMPONENTS_END	(components + ARRAY_SIZE(components))

static struct state cleared;

/* A CPU may lack XINUSE, or have one that calls everything used, as QEMU does. */
static bool tells_use(void)
{
	unsigned int a, b, c, d;

	if (!cpu.xsave || !__get_cpuid_count(0xd, 1, &a, &b, &c, &d) || !(a & BIT(2)))
		return false;

	state_clear();
	asm volatile("xgetbv" : "=a" (a), "=d" (d) : "c" (1));
	return !(a & X_YMM);
}

static void __attribute__((__constructor__)) probe_cpu(void)
{
	unsigned int a, b, c, d;
	struct utsname name;

	__cpuid(0, a, b, c, d);
	cpu.intel = b == signature_INTEL_ebx;
	uname(&name);
	cpu.kernel64 = !strcmp(name.machine, "x86_64");

	__cpuid(1, a, b, c, d);
	cpu.xsave = c & bit_OSXSAVE;
	cpu.enabled = X_SSE;
	if (cpu.xsave) {
		asm volatile("xgetbv" : "=a" (a), "=d" (d) : "c" (0));
		cpu.enabled = a & X_ALL;
	}
	cpu.usable = cpu.enabled & ~(LONG_MODE ? 0 : X_ZMM16 | X_APX);
	cpu.vectors = !LONG_MODE ? 8 : cpu.usable & X_ZMM16 ? 32 : 16;
	cpu.qwords = cpu.usable & X_ZMM_HIGH ? 8 : cpu.usable & X_YMM ? 4 : 2;

	for (struct component *comp = components; comp < COMPONENTS_END; comp++) {
		if (comp->bit & cpu.usable & ~X_SSE)
			__cpuid_count(0xd, __builtin_ctz(comp->bit), a, comp->offset, c, d);
	}

	cpu.shadow_stack = LONG_MODE && !shadow_stack_on() && !shadow_stack_off();
	state_fill(&cleared, 0, 0, 0);
	cpu.tells_use = tells_use();
}

void state_fill(struct state *state, unsigned int owner, unsigned int round, __u32 used)
{
	__u64 *values = (__u64 *)&state->values;

	used &= cpu.usable;
	memset(state, 0, sizeof(*state));
	*(__u16 *)state->image = 0x37f;
	/* Other flags and another rounding mode, with all exceptions masked */
	state->values.mxcsr = 0x1f80 | (used & X_SSE ? (round & 0x3f) | (owner % 3 + 1) << 13 : 0);
	*(__u32 *)(state->image + MXCSR_OFFSET) = state->values.mxcsr;
	*(__u64 *)(state->image + HEADER_OFFSET) = used;

	for (struct component *c = components; c < COMPONENTS_END; c++) {
		__u64 *image = (__u64 *)(state->image + c->offset);

		for (unsigned int i = 0; (used & c->bit) && i < c->regs * c->qwords; i++) {
			unsigned int at = c->first + i / c->qwords * c->stride + i % c->qwords;

			values[at] = (__u64)owner << 48 | (__u64)round << 16 | 0xa000 | at;
			image[i] = values[at];
		}
	}
}

unsigned int word_owner(__u64 word)
{
	return word >> 48;
}

unsigned int word_round(__u64 word)
{
	return word >> 16;
}

void state_load(const struct state *state)
{
	if (cpu.xsave)
		asm volatile("xrstor %0" : : "m" (state->image), "a" (cpu.usable), "d" (0));
	else
		asm volatile("fxrstor %0" : : "m" (state->image));
}

void state_clear(void)
{
	state_load(&cleared);
}

bool state_is_loaded(const struct state *state)
{
	static __thread __u8 image[sizeof(state->image)] __attribute__((__aligned__(64)));
	__u64 used = X_SSE;

	if (cpu.xsave) {
		asm volatile("xsave %0" : "+m" (image) : "a" (cpu.usable), "d" (0));
		used = *(__u64 *)(image + HEADER_OFFSET);
	} else {
		asm volatile("fxsave %0" : "+m" (image));
	}

	for (struct component *c = components; c < COMPONENTS_END; c++) {
		const __u64 *want = (const __u64 *)(state->image + c->offset);
		const __u64 *have = (const __u64 *)(image + c->offset);

		for (unsigned int i = 0; (cpu.usable & c->bit) && i < c->regs * c->qwords; i++) {
			if (want[i] != (used & c->bit ? have[i] : 0))
				return false;
		}
	}
	return *(__u32 *)(image + MXCSR_OFFSET) == state->values.mxcsr;
}

static __u8 tile_image[16384] __attribute__((__aligned__(64)));

bool permit_tiles(void)
{
	unsigned int size, offset, c, d;

	if (!LONG_MODE || raw_syscall(SYS_arch_prctl, ARCH_REQ_XCOMP_PERM, TILE_DATA, 0))
		return false;

	__cpuid_count(0xd, TILE_DATA, size, offset, c, d);
	memset(tile_image + offset, 0x71, size);
	*(__u64 *)(tile_image + HEADER_OFFSET) = BIT(TILE_DATA);
	return true;
}

void load_tiles(void)
{
	asm volatile("xrstor %0" : : "m" (tile_image), "a" ((__u32)BIT(TILE_DATA)), "d" (0));
}
