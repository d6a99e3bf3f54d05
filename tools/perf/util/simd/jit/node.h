/* SPDX-License-Identifier: GPL-2.0 */
/*
 * With --perf-prof, node puts its jitdump and a log for each thread into its current folder.
 * If that option is perf's, then perf removes them. node goes on writing to the open files.
 */
#ifndef __PERF_SIMD_JIT_NODE_H
#define __PERF_SIMD_JIT_NODE_H

#include <sys/types.h>

struct jit_node {
	pid_t pid;
	/* Its ID as it knows it, which differs in a namespace. That is in the files' names. */
	pid_t own_pid;
	/* Its current folder, from malloc(). NULL unless it has logs that are perf's. */
	char *folder;
};

/* The process @pid has mapped the jitdump @path, and perf has that open as @fd. */
void jit_node__start(struct jit_node *node, pid_t pid, const char *path, int fd);
/* A worker's log goes to the folder that is current then, so call this from time to time. */
void jit_node__follow(struct jit_node *node);
void jit_node__end(struct jit_node *node);

#endif /* __PERF_SIMD_JIT_NODE_H */
