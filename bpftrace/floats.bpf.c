// SPDX-License-Identifier: GPL-2.0
/* What floats.bt needs of C. BPF has no floating point, so this works on the bits. */
typedef unsigned long long u64;

#define DWARF_XMM0	17
#define FRACTION_BITS	52
#define LEADING_ONE	0x0010000000000000ULL
#define MAX_EXPONENT	0x7ff
#define BIAS		1023
#define SIGN		0x8000000000000000ULL
#define MOST		(SIGN - 1)
/* A signalling NaN that stands for a register which could not be read. */
#define UNKNOWN		0x7ff0000badbadbadULL

enum { ZERO, SUBNORMAL, NORMAL, INF, NAN, NOT_READ };

extern int bpf_read_user_xreg(void *dst, unsigned int dst__sz, unsigned int regno)
	__attribute__((__section__(".ksyms")));

u64 __floats_read(u64 nr)
{
	u64 bits;

	return nr > 7 || bpf_read_user_xreg(&bits, sizeof(bits), DWARF_XMM0 + nr) ? UNKNOWN : bits;
}

u64 __floats_read_f32(u64 nr)
{
	u64 bits = __floats_read(nr);

	return bits == UNKNOWN ? bits : bits & 0xffffffff;
}

/* A double of the class of the float in the low half of @bits, and if normal, of its value. */
u64 __floats_widen(u64 bits)
{
	u64 power = bits >> 23 & 0xff;

	if (bits == UNKNOWN)
		return bits;
	if (power)
		power = power == 0xff ? MAX_EXPONENT : power - 127 + BIAS;
	return (bits << 32 & SIGN) | power << FRACTION_BITS | (bits & 0x7fffff) << 29;
}

u64 __floats_class(u64 bits)
{
	u64 power = bits >> FRACTION_BITS & MAX_EXPONENT, fraction = bits % LEADING_ONE;

	if (power == MAX_EXPONENT)
		return bits == UNKNOWN ? NOT_READ : fraction ? NAN : INF;
	return power ? NORMAL : fraction ? SUBNORMAL : ZERO;
}

long long __floats_scale(u64 bits, unsigned int scale)
{
	u64 significand = bits % LEADING_ONE | LEADING_ONE;
	u64 low = (significand & 0xffffffff) * scale;
	u64 high = (significand >> 32) * scale + (low >> 32), half = 0, size;
	long long shift = (bits >> FRACTION_BITS & MAX_EXPONENT) - BIAS - FRACTION_BITS;

	if (__floats_class(bits) >= (scale ? NAN : INF))
		return SIGN;

	/* Keep the product's top 63 bits. */
	low &= 0xffffffff;
	for (int i = 0; i < 22 && high >> 31; i++, shift++) {
		half = low & 1;
		low = low >> 1 | (high & 1) << 31;
		high >>= 1;
	}
	size = high << 32 | low;

	if (shift < -63 || !size)
		size = 0;
	else if (shift < 0)
		size = ((size >> (-shift - 1)) + 1) >> 1;
	else if (!shift)
		size += half && size < MOST;
	else
		size = shift > 62 || size >> (63 - shift) ? MOST : size << shift;
	return bits & SIGN ? -size : size;
}
