// SPDX-License-Identifier: GPL-2.0
/* masks NAME: AVX-512 instructions whose masks decide what they raise. */
#include "cases.h"

static const double dividends[8] = { 1, 2, 0, 4, 5, 0, 7, 8 };
static const double divisors[8] = { 1, 1, 0, 1, 1, 0, 1, 1 };

#define RUN(mask, instruction) ({ \
	asm volatile("kmovw %0, %%k3; vmovupd (%1), %%zmm17; vmovupd (%2), %%zmm2;" instruction \
		     :: "r"(mask), "a"(dividends), "d"(divisors) : "memory"); })

CASE(masked)
{
	RUN(0xf0, "vdivpd %%zmm2, %%zmm17, %%zmm0%{%%k3%}");
}

CASE(masked_off)
{
	RUN(0xdb, "vdivpd %%zmm2, %%zmm17, %%zmm0%{%%k3%}%{z%}");
}

CASE(memory)
{
	RUN(0x0f, "vdivpd (%2), %%zmm17, %%zmm31%{%%k3%}%{z%}");
}

CASE(broadcast)
{
	RUN(0x86, "vdivpd 16(%2)%{1to8%}, %%zmm17, %%zmm17%{%%k3%}");
}

CASE(suppressed)
{
	RUN(0xff, "vdivpd %{rn-sae%}, %%zmm2, %%zmm17, %%zmm0");
}
