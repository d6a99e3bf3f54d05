/* SPDX-License-Identifier: GPL-2.0 */
/* The report of perf simd trap, as text and as JSON. */
#ifndef __PERF_SIMD_TRAP_PRINT_H
#define __PERF_SIMD_TRAP_PRINT_H

#include "result.h"

void trap_result__fprintf(const struct trap_result *result, FILE *fp);
void trap_result__fprintf_json(const struct trap_result *result, FILE *fp);

#endif /* __PERF_SIMD_TRAP_PRINT_H */
