/* SPDX-License-Identifier: GPL-2.0 */
/* What perf record calls to keep the code that the command generates. */
#ifndef __PERF_SIMD_JIT_RECORDER_H
#define __PERF_SIMD_JIT_RECORDER_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/compiler.h>

struct jit_recorder;
struct machine;
struct perf_sample;
struct record_opts;

#ifdef HAVE_SIMD_NATIVE_SUPPORT
/*
 * Choose the clock of the runtimes, and set the environment for the command @argv. Return NULL
 * if the user has chosen another clock. The functions below take that NULL, and do nothing.
 */
struct jit_recorder *jit_recorder__new(struct record_opts *opts, const char **argv);
void jit_recorder__delete(struct jit_recorder *recorder);

/* The command's process is @pid, and has yet to make its exec. */
void jit_recorder__start(struct jit_recorder *recorder, pid_t pid);
/*
 * Will events be added at the end? Their timestamps are old by then, so perf record must stop
 * writing PERF_RECORD_FINISHED_ROUND.
 */
bool jit_recorder__adds_events(const struct jit_recorder *recorder);
/* Stop no more runtimes with ptrace as they start, since wait() would report those. */
void jit_recorder__before_wait(void);
void jit_recorder__stop(struct jit_recorder *recorder);

/* After the stop, call this for each sample in the order of time, and with @machine up to date. */
void jit_recorder__sample(struct jit_recorder *recorder, struct perf_sample *sample,
			  struct machine *machine);
/* The events to add to the file. Return their size in bytes. */
size_t jit_recorder__events(struct jit_recorder *recorder, void **events);
#else
static inline struct jit_recorder *jit_recorder__new(struct record_opts *opts __maybe_unused,
						     const char **argv __maybe_unused)
{
	return NULL;
}

static inline void jit_recorder__delete(struct jit_recorder *recorder __maybe_unused) { }
static inline void jit_recorder__before_wait(void) { }
static inline void jit_recorder__stop(struct jit_recorder *recorder __maybe_unused) { }
static inline void jit_recorder__start(struct jit_recorder *recorder __maybe_unused,
				       pid_t pid __maybe_unused) { }
static inline void jit_recorder__sample(struct jit_recorder *recorder __maybe_unused,
					struct perf_sample *sample __maybe_unused,
					struct machine *machine __maybe_unused) { }

static inline bool jit_recorder__adds_events(const struct jit_recorder *recorder __maybe_unused)
{
	return false;
}

static inline size_t jit_recorder__events(struct jit_recorder *recorder __maybe_unused,
					  void **events __maybe_unused)
{
	return 0;
}
#endif

#endif /* __PERF_SIMD_JIT_RECORDER_H */
