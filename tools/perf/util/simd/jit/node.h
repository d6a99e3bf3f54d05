/* SPDX-License-Identifier: GPL-2.0 */
/* With --perf-prof, node puts its jitdump and a log into its current folder. */
#ifndef __PERF_SIMD_JIT_NODE_H
#define __PERF_SIMD_JIT_NODE_H

#include <sys/types.h>

/*
 * The process @pid has mapped the jitdump @path, and perf has that open as @fd. If the option is
 * perf's, remove both files. node goes on writing to them, as they stay open.
 */
void jit_node__remove_files(pid_t pid, const char *path, int fd);

#endif /* __PERF_SIMD_JIT_NODE_H */
