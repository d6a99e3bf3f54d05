/* SPDX-License-Identifier: GPL-2.0 */
/* What the loader links at run time: the GOT, the PLT and IFUNCs. */
#ifndef __PERF_X86_LINKAGE_H
#define __PERF_X86_LINKAGE_H

#include "image.h"

/* An entry of the GOT, which the loader fills with the address of a function or a variable */
struct x86_slot {
	u64 address;
	/* The symbol, and the library that its version asks for. Each is "" if there is none. */
	const char *name, *library;
	/* What the slot stands for, if that is in this file. For an IFUNC, it is the resolver. */
	u64 target;
	bool is_ifunc;
	/* Only a stub of the PLT uses the slot. */
	bool is_for_plt;
};

/* All slots, in the order of their addresses */
const struct x86_slot *x86_image__slots(struct x86_image *image);

#define x86_image__for_each_slot(image, slot) \
	for (const struct x86_slot *slot = x86_image__slots(image); slot->name; slot++)

/* The slot that a call or jump goes through, directly or by a stub of the PLT. Or NULL. */
const struct x86_slot *x86_image__called_slot(struct x86_image *image, const struct x86_insn *insn);
/* The slot that the stub at @address jumps through, or NULL if that is no stub of the PLT. */
const struct x86_slot *x86_image__stub_slot(struct x86_image *image, u64 address);
/* The name of the function that a call or jump leads to, or "". */
const char *x86_image__callee_name(struct x86_image *image, const struct x86_insn *insn);
/* The same but faster, for a caller that only looks for functions of libc, libm and the like */
const char *x86_image__runtime_callee(struct x86_image *image, const struct x86_insn *insn);
/* Does the loader put @address into a pointer among the file's data? */
bool x86_image__has_pointer_to(struct x86_image *image, u64 address);
/* Find up to @max of the functions that an IFUNC's @resolver chooses from. Return their number. */
int x86_image__variants(struct x86_image *image, u64 resolver, u64 *variants, int max);

#endif /* __PERF_X86_LINKAGE_H */
