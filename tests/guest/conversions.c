// SPDX-License-Identifier: GPL-2.0
/* The kernel's trace_float.c beside glibc and the compiler. Its headers are empty files here. */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../bench/kernel.h"

typedef int64_t s64;
#define scnprintf	snprintf
#define fls(x)		({ u32 _x = (x); _x ? 32 - __builtin_clz(_x) : 0; })
#define min(a, b)	min_t(typeof(a), a, b)
#define max(a, b)	(-min_t(int, -(a), -(b)))

#include "../../kernel/trace/trace_float.c"

#define DRAWN	500000

static unsigned int size;
static unsigned long tried, wrong;

static void expect(bool right, const char *what, const char *text)
{
	tried++;
	if (!right && wrong++ < 10)
		printf("# %s: %s\n", what, text);
}

static void conclude(const char *name, unsigned long least)
{
	printf("%sok - f%u: %s, %lu checks\n", wrong || tried < least ? "not " : "", 8 * size, name,
	       tried);
	tried = 0;
	wrong = 0;
}

static double value_of(u64 bits)
{
	union { u64 bits; float f; double d; } number = { bits };

	return size == 4 ? number.f : number.d;
}

static u64 bits_of(const char *text)
{
	union { u64 bits; float f; double d; } number = { 0 };

	if (size == 4)
		number.f = strtof(text, NULL);
	else
		number.d = strtod(text, NULL);
	return number.bits;
}

static u64 draw(void)
{
	return ((u64)mrand48() << 32 | (u32)mrand48()) >> (64 - 8 * size);
}

static void check_parse(const char *text)
{
	u64 bits;

	expect(!trace_float_parse(text, strlen(text), size, &bits) && bits == bits_of(text), "parse",
	       text);
}

static void check_format(u64 bits)
{
	char buf[TRACE_FLOAT_TEXT_LEN], theirs[64];
	const char *text = trace_float_format(bits, size, buf);
	double value = value_of(bits);
	int digits = 0, zeros = 0;

	if (isnan(value)) {
		expect(!strcmp(text, bits == trace_float_fault(size) ? "(fault)" : "nan"), "NaN",
		       text);
		return;
	}
	expect(bits_of(text) == bits, "round trip", text);

	for (const char *at = text; *at && *at != 'e'; at++) {
		if (isdigit(*at) && (digits || *at != '0')) {
			digits++;
			zeros = *at == '0' ? zeros + 1 : 0;
		}
	}
	digits -= zeros;
	snprintf(theirs, sizeof(theirs), "%.*e", digits - 2, value);
	expect(digits < 2 || bits_of(theirs) != bits, "not the shortest", text);
	snprintf(theirs, sizeof(theirs), "%.*e", digits - 1, value);
	expect(bits_of(theirs) != bits || strtold(theirs, NULL) == strtold(text, NULL), "not the nearest",
	       text);
}

static void check_order(u64 a, u64 b)
{
	double x = value_of(a), y = value_of(b);

	expect(trace_float_compare(a, b, size) ==
	       (x < y ? TRACE_FLOAT_LESS : x > y ? TRACE_FLOAT_GREATER :
		x == y ? TRACE_FLOAT_EQUAL : TRACE_FLOAT_UNORDERED), "order", "");
}

static void check_edges(void)
{
	static const char * const good[] = {
		"0", "-0", "+1", ".5", "5.", "1e23", "8.5E-1", "9007199254740993", "16777217", "-inf",
		"1e309", "1e-400", "1e99999999999", "0e999", "2.4703282292062327e-324",
		"2.4703282292062328e-324", "2.2250738585072011e-308", "1.7976931348623158e308",
		"1.797693134862315808e308", "3.4028235677973366e38", "7.006492321624085e-46",
		"1.00000005960464477539062500000001", "0.000000000000000000000000000000000000000000001",
	};
	static const char * const bad[] = {
		"", "-", ".", "e1", "1e", "1e+", "1.2.3", "0x10", "nan", "1 ", "--1", "infinity",
		"11111111111111111111111111111111111111111",
	};
	u64 bits;

	for (unsigned int i = 0; i < ARRAY_SIZE(good); i++)
		check_parse(good[i]);
	for (unsigned int i = 0; i < ARRAY_SIZE(bad); i++)
		expect(trace_float_parse(bad[i], strlen(bad[i]), size, &bits), "accepted", bad[i]);

	/* Each power of two of either sign, and its neighbours */
	for (u64 top = 0; !(top >> (8 * size - fraction_bits(size))); top++) {
		for (bits = (top << fraction_bits(size)) - !!top;
		     bits != (top << fraction_bits(size)) + 2; bits++) {
			check_format(bits);
			check_order(bits, bits ^ sign_bit(size));
			check_order(bits, bits + 1);
		}
	}
	check_format(trace_float_fault(size));
}

int main(void)
{
	srand48(1);
	for (size = 4; size <= 8; size += 4) {
		check_edges();
		conclude("edges", 5000);

		for (int i = 0; i < DRAWN; i++) {
			u64 bits = draw();
			/* Half-way to the next number is where rounding is hard. */
			long double near =
				((long double)value_of(bits) + value_of(bits + i % 2)) / 2;
			char text[64];

			check_format(bits);
			check_order(bits, i % 3 ? draw() : bits);
			snprintf(text, sizeof(text), "%.*Le",
				 (int)(draw() % TRACE_FLOAT_MAX_DIGITS), near);
			if (!isnan(near))
				check_parse(text);
		}
		conclude("drawn values", 4 * DRAWN);
	}
	return 0;
}
