// SPDX-License-Identifier: GPL-2.0
/* With and without -DSECOND, this is the same machine code for 0/0, from two different lines. */
static volatile double sink, zero;

int main(void)
{
#ifndef SECOND
	sink = zero / zero;	/* first */
#else
	sink = zero / zero;	/* second */
#endif
	return 0;
}
