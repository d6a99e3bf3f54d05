/* SPDX-License-Identifier: GPL-2.0 */
/* What is known of how a function was compiled, and so of how far its DWARF can be trusted. */
#ifndef __PERF_PROBE_X86_FUNCTION_H
#define __PERF_PROBE_X86_FUNCTION_H

#include "target.h"

enum probe_language { LANG_OTHER, LANG_C, LANG_CXX, LANG_FORTRAN, LANG_RUST, LANG_GO };

struct probe_function {
	Dwarf_Die die;
	struct probe_target *target;
	enum probe_language language;
	/* Its first instruction, and the first one after its prologue */
	u64 entry, body;
	/* Any compiler but GCC and Go's counts as LLVM, of which the least is assumed. */
	bool by_llvm;
	bool by_flang;
	bool optimized;
	/* The probe names no line, so a parameter means the value that the caller has passed. */
	bool as_called;
	/* The convention that it was declared with. GCC does not mark ms_abi, though. */
	enum { ABI_UNKNOWN, ABI_NORMAL, ABI_MS } abi;
	/* The compiler has seen all its callers, and may have dropped arguments, or the result. */
	bool may_lack_arguments, may_lack_result;
};

void probe_function__init(struct probe_function *function, Dwarf_Die *die,
			  struct probe_target *target);

static inline bool probe_function__is_c_or_cxx(const struct probe_function *function)
{
	return function->language == LANG_C || function->language == LANG_CXX;
}

/* Is it a generic function of Go, but not a generic method or a closure within such a function? */
bool is_generic_go_function(struct probe_function *function);

enum probe_language die_language(Dwarf_Die *die);
/* An attribute that is a number, or 0. */
u64 die_number(Dwarf_Die *die, unsigned int attribute);
/*
 * The type of @die without typedefs and qualifiers, also if a type unit has its definition.
 * Unlike die_get_real_type(), this cannot hang on damaged DWARF.
 */
bool die_peeled_type(Dwarf_Die *die, Dwarf_Die *type);

#define die_for_each_child(parent, child) \
	for (int end__ = dwarf_child(parent, child); !end__; end__ = dwarf_siblingof(child, child))

#endif /* __PERF_PROBE_X86_FUNCTION_H */
