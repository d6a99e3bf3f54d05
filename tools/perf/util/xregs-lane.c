// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <linux/ctype.h>
#include <linux/kernel.h>

#include "xregs-lane.h"

static const struct lane_type types[] = {
	{ "f16", 'f', 16, 10 }, { "bf16", 'f', 16, 7 },
	{ "f32", 'f', 32, 23 }, { "f64", 'f', 64, 52 },
	{ "i8", 'i', 8, 0 }, { "i16", 'i', 16, 0 }, { "i32", 'i', 32, 0 }, { "i64", 'i', 64, 0 },
	{ "u8", 'u', 8, 0 }, { "u16", 'u', 16, 0 }, { "u32", 'u', 32, 0 }, { "u64", 'u', 64, 0 },
	{ "x8", 'x', 8, 0 }, { "x16", 'x', 16, 0 }, { "x32", 'x', 32, 0 }, { "x64", 'x', 64, 0 },
};

const char * const float_class_names[NR_FLOAT_CLASSES] = {
	[FLOAT_ZERO]		= "zero",
	[FLOAT_SUBNORMAL]	= "subnormal",
	[FLOAT_NORMAL]		= "normal",
	[FLOAT_INF]		= "inf",
	[FLOAT_NAN]		= "nan",
};

/* digits x 10 ^ exponent */
struct decimal {
	u64 digits;
	int exponent;
};

const struct lane_type *lane_type__find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (!strcasecmp(name, types[i].name))
			return &types[i];
	}
	return NULL;
}

static u64 low_part(u64 value, unsigned int bits)
{
	return value & (~0ULL >> (64 - bits));
}

u64 lane_type__get(const struct lane_type *type, const u64 *qwords, unsigned int lane)
{
	unsigned int bit = lane * type->bits;

	return low_part(qwords[bit / 64] >> bit % 64, type->bits);
}

static int max_exponent(const struct lane_type *type)
{
	return (1 << (type->bits - 1 - type->fraction_bits)) - 1;
}

enum float_class lane_type__class(const struct lane_type *type, u64 bits)
{
	int exponent = low_part(bits, type->bits - 1) >> type->fraction_bits;
	u64 fraction = low_part(bits, type->fraction_bits);

	if (exponent == max_exponent(type))
		return fraction ? FLOAT_NAN : FLOAT_INF;
	if (exponent)
		return FLOAT_NORMAL;
	return fraction ? FLOAT_SUBNORMAL : FLOAT_ZERO;
}

/* The value of a float without its sign. Infinity counts as the next power of two. */
static double magnitude(const struct lane_type *type, u64 bits)
{
	int exponent = bits >> type->fraction_bits;
	u64 significand = low_part(bits, type->fraction_bits);

	if (exponent)
		significand |= 1ULL << type->fraction_bits;
	return ldexp(significand,
		     (exponent ?: 1) - max_exponent(type) / 2 - (int)type->fraction_bits);
}

static bool reads_back(const struct lane_type *type, u64 bits, struct decimal number)
{
	double value = magnitude(type, bits), low, high, read;
	char text[LANE_TEXT_LEN];

	/* Without a decimal point, the locale does not matter. */
	snprintf(text, sizeof(text), "%" PRIu64 "e%d", number.digits, number.exponent);
	if (type->bits == 32)
		return strtof(text, NULL) == (float)value;

	read = strtod(text, NULL);
	if (type->bits == 64)
		return read == value;

	/* The C library reads no 16-bit floats. A tie goes to the even neighbour. */
	low = (value + magnitude(type, bits - 1)) / 2;
	high = (value + magnitude(type, bits + 1)) / 2;
	return bits & 1 ? read > low && read < high : read >= low && read <= high;
}

/* Look for a decimal of @nr digits that reads back as @bits. */
static bool try_digits(const struct lane_type *type, u64 bits, int nr, struct decimal *found)
{
	struct decimal number = { 0, 0 };
	char text[2 * LANE_TEXT_LEN], *at;

	snprintf(text, sizeof(text), "%.*e", nr - 1, magnitude(type, bits));
	for (at = text; *at != 'e'; at++) {
		if (isdigit(*at))
			number.digits = number.digits * 10 + (*at - '0');
	}
	number.exponent = atoi(at + 1) - (nr - 1);

	if (!reads_back(type, bits, number)) {
		/* A power of two has more room above than below. */
		number.digits++;
		if (low_part(bits, type->fraction_bits) || !reads_back(type, bits, number))
			return false;
	}
	*found = number;
	return true;
}

static struct decimal shortest(const struct lane_type *type, u64 bits)
{
	struct decimal number = { 0, 0 };
	int too_few = 0, enough = 18;

	while (enough - too_few > 1) {
		int nr = (too_few + enough) / 2;

		if (try_digits(type, bits, nr, &number))
			enough = nr;
		else
			too_few = nr;
	}
	for (; number.digits && number.digits % 10 == 0; number.exponent++)
		number.digits /= 10;
	return number;
}

/* Write @number with an exponent only if that is shorter. */
static void format_decimal(struct decimal number, char *text, size_t size)
{
	static const char zeros[] = "000000";
	char digits[LANE_TEXT_LEN];
	int nr = scnprintf(digits, sizeof(digits), "%" PRIu64, number.digits);
	int point = nr + number.exponent;
	int len = scnprintf(text, size, "%c%s%se%+03d", digits[0], nr > 1 ? "." : "", digits + 1,
			    point - 1);

	if (point >= nr && point <= len)
		scnprintf(text, size, "%s%.*s", digits, point - nr, zeros);
	else if (point > 0 && point < nr)
		scnprintf(text, size, "%.*s.%s", point, digits, digits + point);
	else if (point <= 0 && 2 - point + nr <= len)
		scnprintf(text, size, "0.%.*s%s", -point, zeros, digits);
}

static void format_float(const struct lane_type *type, u64 bits, char text[LANE_TEXT_LEN])
{
	enum float_class class = lane_type__class(type, bits);
	int sign = class != FLOAT_NAN && bits >> (type->bits - 1);

	text[0] = '-';
	if (class == FLOAT_ZERO)
		strcpy(text + sign, "0");
	else if (class == FLOAT_INF || class == FLOAT_NAN)
		strcpy(text + sign, float_class_names[class]);
	else
		format_decimal(shortest(type, low_part(bits, type->bits - 1)), text + sign,
			       LANE_TEXT_LEN - sign);
}

const char *lane_type__format(const struct lane_type *type, u64 bits, char text[LANE_TEXT_LEN])
{
	unsigned int unused = 64 - type->bits;

	if (type->kind == 'f')
		format_float(type, bits, text);
	else if (type->kind == 'i')
		snprintf(text, LANE_TEXT_LEN, "%" PRId64, (int64_t)(bits << unused) >> unused);
	else
		snprintf(text, LANE_TEXT_LEN, type->kind == 'u' ? "%" PRIu64 : "0x%" PRIx64, bits);
	return text;
}
