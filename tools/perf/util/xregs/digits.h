/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers as text. A full sample has 264 of them, and printf() would take most of the time. */
#ifndef __PERF_XREGS_DIGITS_H
#define __PERF_XREGS_DIGITS_H

#include <stdint.h>

/* The room that the functions below need. They may write beyond the end that they return. */
#define DIGITS_LEN	31

/* digits x 10 ^ exponent, with up to 17 digits as for a double */
struct decimal {
	uint64_t digits;
	int exponent;
};

char *digits__put_hex(uint64_t number, char *at);
char *digits__put(uint64_t number, char *at);
/* This has an exponent only if that is shorter. */
char *decimal__put(struct decimal number, char *at);

/* The shortest decimal that reads back as a positive, finite float of @width 32 or 64. */
struct decimal dragonbox__shortest(uint64_t bits, unsigned int width);

#endif /* __PERF_XREGS_DIGITS_H */
