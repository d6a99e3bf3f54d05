/* SPDX-License-Identifier: GPL-2.0 */
/* Findings and notes in words. */
#ifndef __PERF_SIMD_SENTENCES_H
#define __PERF_SIMD_SENTENCES_H

#include <stdio.h>

#include "report.h"

struct simd_writer {
	const struct simd_report *report;
	FILE *fp;
	/* What to write where a terminal needs a new line */
	const char *next_line;
};

void simd_writer__finding(const struct simd_writer *writer, const struct simd_finding *finding);
void simd_writer__note(const struct simd_writer *writer, const struct simd_note *note);

/* Print the name of a function. That of C++ has its parameters only with -v. */
void simd_name__fprintf(const char *name, FILE *fp);

#define SIMD_NUMBER_LEN	32
/* With a comma between thousands, in any locale */
const char *simd_number__format(u64 number, char text[SIMD_NUMBER_LEN]);

#endif /* __PERF_SIMD_SENTENCES_H */
