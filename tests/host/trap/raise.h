/* SPDX-License-Identifier: GPL-2.0 */
/* Two places that a report names by their functions. */
static volatile double sink, zero, one = 1;

static __attribute__((noipa, unused)) void invalid(void)
{
	sink = zero / zero;
}

static __attribute__((noipa, unused)) void divzero(void)
{
	sink = one / zero;
}
