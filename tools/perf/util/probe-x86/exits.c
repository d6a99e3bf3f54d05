// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "../string2.h"
#include "../x86/cfg.h"
#include "../x86/libm.h"
#include "../x86/linkage.h"
#include "../x86/symbols.h"
#include "../x86/unwind.h"
#include "exits.h"

#define MAX_CALLEES	256
#define MAX_VARIANTS	32

/* These functions of the C library unwind the stack, or call the program back. */
static const char * const libc_throwers[] = {
	"__cxa_*", "*qsort*", "bsearch*", "*_once*", "pthread_exit", "thrd_exit",
	"pthread_testcancel", "?search", "?find", "twalk*", "*ftw*", "scandir*", "dl_iterate_phdr",
	NULL
};

static bool has_exceptions(struct x86_image *image)
{
	static const char * const signs[] = {
		"__cxa_throw", "__gxx_personality_v0", "rust_eh_personality", "_Z*", NULL
	};

	x86_image__for_each_symbol(image, symbol) {
		if (strglobmatch_any(symbol->name, signs) &&
		    !x86_libm__is_vector_function(symbol->name))
			return true;
		if (!symbol->is_defined && !strcmp(symbol->name, "_Unwind_RaiseException"))
			return true;
	}
	return false;
}

enum exception_source probe_target__exception_source(struct probe_target *target)
{
	GElf_Phdr interpreter;
	GElf_Ehdr header;

	if (strstarts(x86_image__soname(&target->image), "libc.so"))
		return THROWN_BY_LIBC_CALLBACKS;
	if (has_exceptions(&target->image))
		return THROWN_ANYWHERE;
	if (gelf_getehdr(target->image.elf, &header) && header.e_type == ET_DYN &&
	    !x86_image__header(&target->image, PT_INTERP, &interpreter))
		return THROWN_BY_CALLBACKS;
	return THROWN_NOWHERE;
}

static bool is_switch(struct x86_image *image, const struct x86_function *function,
		      const struct x86_insn *jump)
{
	u64 size = function->end - function->start;
	struct x86_code code = {
		x86_image__at(image, function->start, size), function->start, size, true
	};
	struct x86_cfg cfg;
	bool found;

	if (!code.bytes || x86_cfg__build(&cfg, &code, image, /*visitor=*/NULL))
		return false;

	found = cfg.blocks[x86_cfg__block_at(&cfg, jump->address)].is_switch;
	x86_cfg__exit(&cfg);
	return found;
}

bool probe_target__may_be_tail_call(struct probe_target *target,
				    const struct x86_function *function,
				    const struct x86_insn *jump)
{
	return !x86_image__has_own_frame(&target->image, jump->address) &&
	       !is_switch(&target->image, function, jump);
}

/* The functions that have been found to be reachable */
struct callees {
	struct probe_target *target;
	enum exception_source source;
	u64 address[MAX_CALLEES];
	int nr;
};

/* This and the next functions return false if the code that they add may throw. */
static bool add_callee(struct callees *callees, u64 address)
{
	for (int i = 0; i < callees->nr; i++) {
		if (callees->address[i] == address)
			return true;
	}
	if (callees->nr == MAX_CALLEES)
		return false;
	callees->address[callees->nr++] = address;
	return true;
}

static bool add_variants(struct callees *callees, u64 resolver)
{
	u64 variants[MAX_VARIANTS];
	int nr = x86_image__variants(&callees->target->image, resolver, variants, MAX_VARIANTS);

	for (int i = 0; i < nr; i++) {
		if (!add_callee(callees, variants[i]))
			return false;
	}
	return nr;
}

/* Assume that an imported function may throw, unless its version says it is libc's or libm's. */
static bool add_import(struct callees *callees, const struct x86_slot *slot)
{
	if (strglobmatch_any(slot->name, libc_throwers))
		return false;
	if (callees->source == THROWN_BY_CALLBACKS || x86_libm__is_file(slot->library))
		return true;
	/* A thread that is cancelled unwinds from most calls that can wait. */
	return strstarts(slot->library, "libc.so") &&
	       !x86_image__global(&callees->target->image, "pthread_cancel");
}

static bool add_slot(struct callees *callees, const struct x86_slot *slot)
{
	if (slot->is_ifunc)
		return add_variants(callees, slot->target);
	return slot->target ? add_callee(callees, slot->target) : add_import(callees, slot);
}

static bool add_calls_of(struct callees *callees, const struct x86_function *function)
{
	struct x86_image *image = &callees->target->image;
	struct x86_insn insn;

	x86_image__for_each_insn(image, &insn, function->start, function->end) {
		const struct x86_slot *slot;

		if ((insn.flow != X86_FLOW_CALL && !x86_insn__jumps(&insn)) ||
		    x86_function__has(function, insn.target))
			continue;

		slot = x86_image__called_slot(image, &insn);
		if (slot) {
			if (!add_slot(callees, slot))
				return false;
		} else if (insn.target) {
			if (!add_callee(callees, insn.target))
				return false;
		} else if (insn.flow == X86_FLOW_CALL ||
			   probe_target__may_be_tail_call(callees->target, function, &insn)) {
			return false;
		}
	}
	return x86_insn__end(&insn) >= function->end;
}

/* Follow the calls from @first on. What cannot be followed may throw. */
static bool reaches_unknown_code(struct probe_target *target, enum exception_source source,
				 const struct x86_function *first)
{
	const struct x86_slot *stub = x86_image__stub_slot(&target->image, first->start);
	struct callees callees = { .target = target, .source = source };
	struct x86_function function;

	if (stub ? !add_slot(&callees, stub) : !add_calls_of(&callees, first))
		return true;

	for (int i = 0; i < callees.nr; i++) {
		if (!x86_image__function(&target->image, callees.address[i], &function) ||
		    !add_calls_of(&callees, &function))
			return true;
	}
	return false;
}

bool probe_target__may_throw(struct probe_target *target, enum exception_source source,
			     const struct x86_function *function)
{
	/* glibc's own symbol for qsort_r() is __GI___qsort_r. */
	const char *name = function->name + strspn(function->name, "_GI");

	if (source == THROWN_BY_LIBC_CALLBACKS)
		return strglobmatch_any(name, libc_throwers);
	return source != THROWN_NOWHERE && reaches_unknown_code(target, source, function);
}
