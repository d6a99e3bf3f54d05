/* SPDX-License-Identifier: GPL-2.0 */
/* C++'s std::to_chars(), which prints the shortest text that reads back as a float. */
#ifndef __PERF_XREGS_TO_CHARS_H
#define __PERF_XREGS_TO_CHARS_H

#include <stdbool.h>
#include <stdint.h>

/* The room that @at needs. The functions return the end of the text, and write no NUL. */
#define TO_CHARS_LEN	31

char *to_chars__decimal(uint64_t number, char *at);
char *to_chars__hex(uint64_t number, char *at);
/* @value is positive and finite. With @single, it is printed as the float that it is. */
char *to_chars__float(double value, bool single, char *at);
/* The power of ten of that text's first digit. */
int to_chars__exponent(double value, bool single);

#endif /* __PERF_XREGS_TO_CHARS_H */
