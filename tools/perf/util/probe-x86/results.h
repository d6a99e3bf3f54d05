/* SPDX-License-Identifier: GPL-2.0 */
/* Where the result of a function is when it returns. DWARF never tells. */
#ifndef __PERF_PROBE_X86_RESULTS_H
#define __PERF_PROBE_X86_RESULTS_H

#include "location.h"

/* For all languages but Go, whose results are parameters. */
void location__of_result(struct location *location, struct probe_function *function);

#endif /* __PERF_PROBE_X86_RESULTS_H */
