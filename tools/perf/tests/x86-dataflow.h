/* SPDX-License-Identifier: GPL-2.0 */
/* The function that the tests of the data flow look at. */
#ifndef __PERF_TESTS_X86_DATAFLOW_H
#define __PERF_TESTS_X86_DATAFLOW_H

#include "x86-program.h"
#include "x86/dataflow.h"

/* Return what @check says of the function in x86-dataflow.c. Its block 1 is its loop. */
int x86_flow_test__run(int (*check)(struct x86_dataflow *flow));

#endif /* __PERF_TESTS_X86_DATAFLOW_H */
