/* SPDX-License-Identifier: GPL-2.0 */
/* Find the rare instructions of a kind in much code, without decoding all of it. */
#ifndef __PERF_X86_SEARCH_H
#define __PERF_X86_SEARCH_H

#include "bounds.h"

struct x86_search {
	/* Called for each instruction that was found, in the order of their addresses */
	void (*found)(struct x86_search *search, const struct x86_insn *insn,
		      const struct x86_function *function);
	/* Called for bytes that look like such an instruction, if decoding cannot settle it */
	void (*doubt)(struct x86_search *search, const struct x86_insn *insn);
	/* If this is set and returns true, the function around @address is not even decoded. */
	bool (*skips)(struct x86_search *search, u64 address);
};

/*
 * Search for the instructions that an unmasked exception does not reveal: those that load
 * or store MXCSR, and those that compute without raising exceptions.
 */
void x86_image__search_mxcsr(struct x86_image *image, struct x86_search *search);
/* Could any bytes of @code be an instruction of that kind? */
bool x86_code__may_use_mxcsr(const struct x86_code *code);
/* The address of some bytes that work as a SYSCALL instruction, or 0. */
u64 x86_image__find_syscall(const struct x86_image *image);

#endif /* __PERF_X86_SEARCH_H */
