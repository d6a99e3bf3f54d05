// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <linux/compiler.h>
#include <linux/ctype.h>
#include <linux/kernel.h>

#include "lanes.h"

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

const struct lane_type *lane_type__find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (!strcasecmp(name, types[i].name))
			return &types[i];
	}
	return NULL;
}

const struct lane_type *lane_type__of(char kind, unsigned int bits)
{
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (types[i].kind == kind && types[i].bits == bits)
			return &types[i];
	}
	return NULL;
}

static u64 low_part(u64 value, unsigned int bits)
{
	return value & (~0ULL >> (64 - bits));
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

enum float_class float_class__worse(enum float_class a, enum float_class b)
{
	if (min(a, b) == FLOAT_SUBNORMAL && max(a, b) == FLOAT_NORMAL)
		return FLOAT_SUBNORMAL;
	return max(a, b);
}

enum float_class lane_type__worst(const struct lane_type *type, const u64 *qwords,
				  unsigned int lanes, u64 mask)
{
	enum float_class worst = FLOAT_ZERO;

	for (unsigned int lane = 0; lane < lanes; lane++) {
		u64 bits = lane_type__get(type, qwords, lane);

		if (mask >> lane & 1)
			worst = float_class__worse(worst, lane_type__class(type, bits));
	}
	return worst;
}

static u64 sign_bit(const struct lane_type *type)
{
	return 1ULL << (type->bits - 1);
}

static u64 infinity(const struct lane_type *type)
{
	return (u64)max_exponent(type) << type->fraction_bits;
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

double lane_type__to_double(const struct lane_type *type, u64 bits)
{
	enum float_class class = lane_type__class(type, bits);
	double value;

	if (class == FLOAT_NAN)
		value = NAN;
	else if (class == FLOAT_INF)
		value = INFINITY;
	else
		value = magnitude(type, bits & ~sign_bit(type));
	return bits & sign_bit(type) ? -value : value;
}

/* The float that is nearest to @value, which is neither negative nor NaN. */
static u64 nearest(const struct lane_type *type, double value)
{
	int bias = max_exponent(type) / 2;
	int exponent = value ? max(ilogb(value), 1 - bias) : 1 - bias;

	if (exponent > bias)
		return infinity(type);

	/* The leading 1 of a normal number adds one to its exponent, as does a carry. */
	return ((u64)(exponent + bias - 1) << type->fraction_bits) +
	       llrint(ldexp(value, type->fraction_bits - exponent));
}

/*
 * The value to print for a positive, finite float. std::to_chars() knows no 16-bit
 * floats, so for those find the decimal with the fewest digits that rounds to @bits.
 */
static double printable(const struct lane_type *type, u64 bits)
{
	double value = magnitude(type, bits), scaled, read;
	char text[LANE_TEXT_LEN];

	if (type->bits > 16)
		return value;

	for (int power = floor(log10(value));; power--) {
		scaled = power < 0 ? value * pow(10, -power) : value / pow(10, power);
		/* A power of two has more room above than below, so try the next decimal too. */
		for (int up = 0; up < 2; up++) {
			scnprintf(text, sizeof(text), "%llde%d", llrint(scaled) + up, power);
			read = strtod(text, NULL);
			if (nearest(type, read) == bits)
				return read;
		}
	}
}

static char *put_float(const struct lane_type *type, u64 bits, char *at)
{
	u64 size = bits & ~sign_bit(type);

	if (size > infinity(type))
		return stpcpy(at, "nan");

	*at = '-';
	at += size != bits;
	if (!size || size == infinity(type))
		return stpcpy(at, size ? "inf" : "0");
	return to_chars__float(printable(type, size), type->bits == 32, at);
}

static char *put_lane(const struct lane_type *type, u64 bits, char *at)
{
	if (type->kind == 'f')
		return put_float(type, bits, at);
	if (type->kind == 'x')
		return to_chars__hex(bits, at);
	if (type->kind == 'i' && (bits & sign_bit(type)))
		return to_chars__decimal(low_part(-bits, type->bits), stpcpy(at, "-"));
	return to_chars__decimal(bits, at);
}

char *lane_type__put_list(const struct lane_type *type, const u64 *qwords, unsigned int lanes,
			  char *at)
{
	for (unsigned int lane = 0; lane < lanes; lane++) {
		at = put_lane(type, lane_type__get(type, qwords, lane), at);
		*at++ = ',';
	}
	return at - 1;
}

const char *lane_type__format(const struct lane_type *type, u64 bits, char text[LANE_TEXT_LEN])
{
	*put_lane(type, bits, text) = '\0';
	return text;
}

static bool parse_float(const struct lane_type *type, const char *text, u64 *bits)
{
	/* The decimal point is a dot whatever the user's locale says, as in what we print. */
	locale_t dot = newlocale(LC_NUMERIC_MASK, "C", NULL), own = uselocale(dot);
	char *end;
	double value = type->bits == 32 ? strtof(text, &end) : strtod(text, &end);

	uselocale(own);
	freelocale(dot);
	if (end == text || *end || isnan(value))
		return false;

	*bits = nearest(type, fabs(value)) | (signbit(value) ? sign_bit(type) : 0);
	return true;
}

bool lane_type__parse(const struct lane_type *type, const char *text, u64 *bits)
{
	bool negative = *text == '-';
	const char *digits = text + (negative || *text == '+');
	u64 value, most = low_part(~0ULL, type->bits);
	char *end;

	if (type->kind == 'f')
		return parse_float(type, text, bits);

	errno = 0;
	value = strtoull(digits, &end, strncasecmp(digits, "0x", 2) ? 10 : 16);
	if (type->kind == 'i')
		most = sign_bit(type) - !negative;
	else if (negative)
		most = 0;

	*bits = low_part(negative ? -value : value, type->bits);
	return isdigit(*digits) && !*end && !errno && value <= most;
}

u64 lane_type__rank(const struct lane_type *type, u64 bits)
{
	if (type->kind != 'f')
		return type->kind == 'i' ? bits ^ sign_bit(type) : bits;
	if (lane_type__class(type, bits) == FLOAT_NAN)
		return low_part(~0ULL, type->bits);
	return bits & sign_bit(type) ? low_part(~bits, type->bits) : bits | sign_bit(type);
}

u64 lane_type__unrank(const struct lane_type *type, u64 rank)
{
	if (type->kind != 'f')
		return lane_type__rank(type, rank);
	return rank & sign_bit(type) ? rank ^ sign_bit(type) : low_part(~rank, type->bits);
}

enum lane_order lane_type__compare(const struct lane_type *type, u64 a, u64 b)
{
	if (type->kind == 'f') {
		if (lane_type__class(type, a) == FLOAT_NAN ||
		    lane_type__class(type, b) == FLOAT_NAN)
			return LANE_UNORDERED;
		if (!((a | b) & ~sign_bit(type)))
			return LANE_EQUAL;
	}
	if (a == b)
		return LANE_EQUAL;
	return lane_type__rank(type, a) < lane_type__rank(type, b) ? LANE_LESS : LANE_GREATER;
}

/* A range is RANGE_ZERO plus or minus its distance, which grows with its power. */
enum {
	RANGE_POWER_0	= 2048,
	RANGE_INF	= 2 * RANGE_POWER_0,
	RANGE_ZERO	= RANGE_INF,
	RANGE_NAN	= RANGE_ZERO + RANGE_INF + 1,
};

/*
 * The logarithm of @size to @base, rounded down. For a float and base 10, go by the printed
 * text, so that a value that prints as 0.001 falls in the range that starts at 0.001.
 */
static int power_of(const struct lane_type *type, u64 size, int base)
{
	char text[LANE_TEXT_LEN];

	if (type->kind != 'f')
		return base == 2 ? 63 - __builtin_clzll(size) :
				   to_chars__decimal(size, text) - text - 1;
	return base == 2 ? ilogb(magnitude(type, size)) :
			   to_chars__exponent(printable(type, size), type->bits == 32);
}

u64 lane_type__range(const struct lane_type *type, u64 bits, int base)
{
	enum float_class class = type->kind == 'f' ? lane_type__class(type, bits) : FLOAT_NORMAL;
	bool negative = (type->kind == 'f' || type->kind == 'i') && (bits & sign_bit(type));
	u64 negated = type->kind == 'f' ? bits ^ sign_bit(type) : -bits;
	u64 size = negative ? low_part(negated, type->bits) : bits;
	int distance;

	if (class == FLOAT_NAN)
		return RANGE_NAN;
	if (!size)
		return RANGE_ZERO;

	distance = class == FLOAT_INF ? RANGE_INF : RANGE_POWER_0 + power_of(type, size, base);
	return RANGE_ZERO + (negative ? -distance : distance);
}

static const char *format_power(int base, int power, char text[LANE_TEXT_LEN])
{
	if (base == 10 && (power < -3 || power > 4))
		scnprintf(text, LANE_TEXT_LEN, "1e%+03d", power);
	else if (base == 2 && (power < -6 || power > 20))
		scnprintf(text, LANE_TEXT_LEN, "2^%d", power);
	else
		*to_chars__float(pow(base, power), true, text) = '\0';
	return text;
}

const char *lane_range__format(u64 range, int base, char *text, size_t size)
{
	int distance = abs((int)range - RANGE_ZERO), power = distance - RANGE_POWER_0;
	char near[LANE_TEXT_LEN], far[LANE_TEXT_LEN];

	if (range == RANGE_NAN || range == RANGE_ZERO)
		return range == RANGE_NAN ? "nan" : "0";
	if (distance == RANGE_INF)
		return range < RANGE_ZERO ? "-inf" : "inf";

	format_power(base, power, near);
	format_power(base, power + 1, far);
	if (range < RANGE_ZERO)
		scnprintf(text, size, "(-%s,-%s]", far, near);
	else
		scnprintf(text, size, "[%s,%s)", near, far);
	return text;
}
