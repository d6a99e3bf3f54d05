/* SPDX-License-Identifier: GPL-2.0 */
/* For perf record: stop each java and node for a moment as it starts, to give it options. */
#ifndef __PERF_SIMD_JIT_CATCHER_H
#define __PERF_SIMD_JIT_CATCHER_H

#include <stdbool.h>
#include <sys/types.h>

/* There is one catcher, as it takes over SIGCHLD. The command's process is @pid. */
bool jit_catcher__start(pid_t pid);
/* Return when no process is held any more. This does nothing unless the catcher runs. */
void jit_catcher__stop(void);

#endif /* __PERF_SIMD_JIT_CATCHER_H */
