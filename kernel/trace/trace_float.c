// SPDX-License-Identifier: GPL-2.0
/*
 * IEEE 754 numbers in trace events, handled with integers alone.
 *
 * Classes and comparisons are what a probe hit needs, and take a few
 * instructions. The conversions to and from decimal run only when someone
 * writes a filter or reads a trace, so they are exact and plain, not fast.
 */
#include <linux/bitops.h>
#include <linux/ctype.h>
#include <linux/errno.h>
#include <linux/minmax.h>
#include <linux/sprintf.h>
#include <linux/string.h>

#include "trace_float.h"

const char * const trace_float_class_names[NR_TRACE_FLOAT_CLASSES] = {
	[TRACE_FLOAT_ZERO]	= "zero",
	[TRACE_FLOAT_SUBNORMAL]	= "subnormal",
	[TRACE_FLOAT_NORMAL]	= "normal",
	[TRACE_FLOAT_INF]	= "inf",
	[TRACE_FLOAT_NAN]	= "nan",
	[TRACE_FLOAT_FAULT]	= "(fault)",
};

static int fraction_bits(unsigned int size)
{
	return size == sizeof(u32) ? 23 : 52;
}

/* The power of two that is the least subnormal number. */
static int least_power(unsigned int size)
{
	return size == sizeof(u32) ? -149 : -1074;
}

static u64 sign_bit(unsigned int size)
{
	return 1ULL << (8 * size - 1);
}

static u64 infinity(unsigned int size)
{
	return sign_bit(size) - (1ULL << fraction_bits(size));
}

unsigned int trace_float_size(const char *type)
{
	return !strcmp(type, "f32") ? sizeof(u32) : !strcmp(type, "f64") ? sizeof(u64) : 0;
}

unsigned int trace_float_within(const char *type)
{
	if (!strncmp(type, "f32[", 4))
		return sizeof(u32);

	return !strncmp(type, "f64[", 4) ? sizeof(u64) : trace_float_size(type);
}

enum trace_float_class trace_float_class(u64 bits, unsigned int size)
{
	u64 magnitude = bits & ~sign_bit(size);

	if (magnitude > infinity(size))
		return bits == trace_float_fault(size) ? TRACE_FLOAT_FAULT : TRACE_FLOAT_NAN;
	if (magnitude == infinity(size))
		return TRACE_FLOAT_INF;
	if (magnitude >> fraction_bits(size))
		return TRACE_FLOAT_NORMAL;
	return magnitude ? TRACE_FLOAT_SUBNORMAL : TRACE_FLOAT_ZERO;
}

u64 trace_float_rank(u64 bits, unsigned int size)
{
	u64 sign = sign_bit(size);

	if (trace_float_class(bits, size) == TRACE_FLOAT_NAN)
		bits = infinity(size) + 1;
	return bits & sign ? ~bits & (sign - 1) : bits | sign;
}

u64 trace_float_unrank(u64 rank, unsigned int size)
{
	u64 sign = sign_bit(size);

	return rank & sign ? rank ^ sign : (~rank & (sign - 1)) | sign;
}

enum trace_float_order trace_float_compare(u64 a, u64 b, unsigned int size)
{
	u64 magnitude = sign_bit(size) - 1;

	if ((a & magnitude) > infinity(size) || (b & magnitude) > infinity(size))
		return TRACE_FLOAT_UNORDERED;
	if (a == b || !((a | b) & magnitude))
		return TRACE_FLOAT_EQUAL;
	return trace_float_rank(a, size) < trace_float_rank(b, size) ? TRACE_FLOAT_LESS :
								       TRACE_FLOAT_GREATER;
}

/* No number here is more than a few bits above 10 ^ (324 + TRACE_FLOAT_MAX_DIGITS). */
#define BIG_WORDS	40

struct big {
	u32 word[BIG_WORDS];
};

static void big_set(struct big *a, u64 value)
{
	*a = (struct big) { { (u32)value, value >> 32 } };
}

static void big_multiply_add(struct big *a, u32 factor, u64 carry)
{
	for (int i = 0; i < BIG_WORDS; i++, carry >>= 32) {
		carry += (u64)a->word[i] * factor;
		a->word[i] = carry;
	}
}

/* Multiply by @base to the power of @times, or by 1 if that is negative. */
static void big_scale(struct big *a, u32 base, int times)
{
	while (times > 0) {
		u32 factor = 1;

		for (int i = 0; i < 9 && times > 0; i++, times--)
			factor *= base;
		big_multiply_add(a, factor, 0);
	}
}

/* Return the sign of @i * @a + @j * @b - @c. The factors are small, and may be negative. */
static int big_sign(int i, const struct big *a, int j, const struct big *b, const struct big *c)
{
	bool any = false;
	s64 carry = 0;

	for (int n = 0; n < BIG_WORDS; n++, carry >>= 32) {
		carry += (s64)i * a->word[n] + (s64)j * b->word[n] - c->word[n];
		any |= !!(u32)carry;
	}
	return carry < 0 ? -1 : carry || any;
}

static int big_compare(const struct big *a, const struct big *b)
{
	return big_sign(1, a, 0, a, b);
}

/* Return the small quotient, and leave the remainder in @a. */
static unsigned int big_divide(struct big *a, const struct big *b)
{
	unsigned int quotient;

	for (quotient = 0; big_compare(a, b) >= 0; quotient++) {
		s64 carry = 0;

		for (int i = 0; i < BIG_WORDS; i++, carry >>= 32) {
			carry += (s64)a->word[i] - b->word[i];
			a->word[i] = carry;
		}
	}
	return quotient;
}

static int big_bits(const struct big *a)
{
	int i = BIG_WORDS - 1;

	while (i && !a->word[i])
		i--;
	return 32 * i + fls(a->word[i]);
}

/* The float that is nearest to @number x 10 ^ @exponent. A tie goes to the even one. */
static u64 nearest(struct big *number, int exponent, unsigned int size)
{
	int power, last, half;
	struct big divisor;
	u64 bits = 0;

	big_set(&divisor, 1);
	big_scale(number, 10, exponent);
	big_scale(&divisor, 10, -exponent);

	/* Take out a power of two, so that the quotient is in [1, 2). */
	power = big_bits(number) - big_bits(&divisor);
	big_scale(number, 2, -power);
	big_scale(&divisor, 2, power);
	if (big_compare(number, &divisor) < 0) {
		big_scale(number, 2, 1);
		power--;
	}

	last = max(power - fraction_bits(size), least_power(size));
	if (power < last - 1)
		return 0;

	for (; power >= last; power--) {
		bits = bits << 1 | big_divide(number, &divisor);
		big_scale(number, 2, 1);
	}
	half = big_compare(number, &divisor);
	bits += half > 0 || (!half && (bits & 1));

	/* The leading 1 of a normal number adds one to its exponent, as does a carry. */
	return min(bits + ((u64)(last - least_power(size)) << fraction_bits(size)), infinity(size));
}

static const char *skip_sign(const char *text, const char *end, bool *negative)
{
	*negative = text < end && *text == '-';
	return text + (*negative || (text < end && *text == '+'));
}

/**
 * trace_float_parse - Round a decimal constant to a float, as a C compiler would
 * @text:	A number such as -1.5e-3, or inf
 * @len:	Its length
 * @size:	The float's size
 * @bits:	Gets the float
 *
 * Return: 0, -EINVAL, or -E2BIG if it has more than TRACE_FLOAT_MAX_DIGITS.
 */
int trace_float_parse(const char *text, unsigned int len, unsigned int size, u64 *bits)
{
	bool negative, small, any = false, point = false;
	int digits = 0, exponent = 0, given = 0;
	const char *end = text + len;
	struct big number = { };

	text = skip_sign(text, end, &negative);
	*bits = negative ? sign_bit(size) : 0;
	if (end - text == 3 && !strncasecmp(text, "inf", 3)) {
		*bits |= infinity(size);
		return 0;
	}

	for (; text < end && (isdigit(*text) || (*text == '.' && !point)); text++) {
		if (*text == '.') {
			point = true;
			continue;
		}
		digits += digits || *text != '0';
		if (digits > TRACE_FLOAT_MAX_DIGITS)
			return -E2BIG;
		big_multiply_add(&number, 10, *text - '0');
		exponent -= point;
		any = true;
	}

	if (any && text < end && tolower(*text) == 'e') {
		text = skip_sign(text + 1, end, &small);
		for (any = false; text < end && isdigit(*text); any = true)
			given = min(given, 1000000) * 10 + *text++ - '0';
		exponent += small ? -given : given;
	}
	if (!any || text != end)
		return -EINVAL;

	if (digits && digits + exponent > 309)
		*bits |= infinity(size);
	else if (digits && digits + exponent > -324)
		*bits |= nearest(&number, exponent, size);
	return 0;
}

/*
 * Write the fewest digits that lie nearer to this positive number than to its
 * neighbours, by Steele and White's method. Return where their decimal point is.
 */
static int shortest(u64 bits, unsigned int size, char *digits)
{
	u64 hidden = 1ULL << fraction_bits(size), fraction = bits & (hidden - 1);
	int biased = bits >> fraction_bits(size), power = least_power(size) + max(biased - 1, 0);
	/* A power of two has twice the room above. The bounds of an even number read back as it. */
	int above = !fraction && biased > 1 ? 2 : 1, closed = !(bits & 1), point;
	/* The number is rest / unit, and the room below it is room / unit. */
	struct big rest, unit, room;
	bool down, up;

	big_set(&rest, 4 * (biased ? hidden | fraction : fraction));
	big_set(&unit, 4);
	big_set(&room, 2 / above);
	big_scale(&rest, 2, power);
	big_scale(&room, 2, power);
	big_scale(&unit, 2, -power);

	/* Start from below the number's power of ten. 1233 / 4096 is about log10(2). */
	point = ((big_bits(&rest) - big_bits(&unit)) * 1233 >> 12) - 1;
	big_scale(&rest, 10, -point);
	big_scale(&room, 10, -point);
	big_scale(&unit, 10, point);
	for (; big_sign(1, &rest, above, &room, &unit) + closed > 0; point++)
		big_scale(&unit, 10, 1);

	do {
		big_scale(&rest, 10, 1);
		big_scale(&room, 10, 1);
		*digits = '0' + big_divide(&rest, &unit);
		down = big_compare(&room, &rest) + closed > 0;
		up = big_sign(1, &rest, above, &room, &unit) + closed > 0;
		if (up && (!down || big_sign(2, &rest, 0, &rest, &unit) + (*digits & 1) > 0))
			++*digits;
		digits++;
	} while (!down && !up);
	*digits = '\0';
	return point;
}

/* Return the shortest text that reads back as @bits. It has an exponent only if that is shorter. */
const char *trace_float_format(u64 bits, unsigned int size, char text[TRACE_FLOAT_TEXT_LEN])
{
	enum trace_float_class class = trace_float_class(bits, size);
	int room = TRACE_FLOAT_TEXT_LEN - 1, point, nr, len;
	char digits[TRACE_FLOAT_TEXT_LEN], *at = text;

	if (class > TRACE_FLOAT_INF)
		return trace_float_class_names[class];

	if (bits & sign_bit(size))
		*at++ = '-';
	if (class == TRACE_FLOAT_ZERO || class == TRACE_FLOAT_INF) {
		scnprintf(at, room, "%s", class == TRACE_FLOAT_INF ? "inf" : "0");
		return text;
	}

	point = shortest(bits & ~sign_bit(size), size, digits);
	nr = strlen(digits);
	len = scnprintf(at, room, "%c%s%se%+03d", digits[0], nr > 1 ? "." : "", digits + 1,
			point - 1);

	if (point >= nr && point <= len)
		scnprintf(at, room, "%s%.*s", digits, point - nr, "000000");
	else if (point > 0 && point < nr)
		scnprintf(at, room, "%.*s.%s", point, digits, digits + point);
	else if (point <= 0 && 2 - point + nr <= len)
		scnprintf(at, room, "0.%.*s%s", -point, "000000", digits);
	return text;
}
