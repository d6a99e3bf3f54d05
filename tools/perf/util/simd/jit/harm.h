/* SPDX-License-Identifier: GPL-2.0 */
/* Would perf's options make a runtime fail, or change what it prints? */
#ifndef __PERF_SIMD_JIT_HARM_H
#define __PERF_SIMD_JIT_HARM_H

#include "start.h"

/*
 * These return why it would, as the end of a sentence, or NULL. The text is valid until the next
 * call. @helper is the file that the options make the runtime load.
 */
const char *jit_harm__to_java(const struct jit_start *start, const char *helper);
const char *jit_harm__to_node(const struct jit_start *start, const char *helper);

#endif /* __PERF_SIMD_JIT_HARM_H */
