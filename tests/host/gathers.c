// SPDX-License-Identifier: GPL-2.0
/* gathers STEP FIRST: a loop of gathers, whose 8 floats are STEP apart and start at FIRST. */
#include <stdlib.h>

static float table[4096] __attribute__((aligned(64)));

int main(int argc, char **argv)
{
	long rounds = 30000;
	int indices[8];

	for (int i = 0; i < 8; i++)
		indices[i] = atoi(argv[2]) + i * atoi(argv[1]);

	asm volatile("vmovups %2, %%ymm1\n"
		     "1: .rept 4\n"
		     "vpcmpeqd %%ymm2, %%ymm2, %%ymm2\n"
		     "vgatherdps %%ymm2, (%1,%%ymm1,4), %%ymm0\n"
		     ".endr; dec %0; jnz 1b; vzeroupper"
		     : "+r" (rounds) : "r" (table), "m" (indices) : "xmm0", "xmm1", "xmm2");
	return 0;
}
