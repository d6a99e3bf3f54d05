// SPDX-License-Identifier: GPL-2.0
/*
 * Some names stand for several functions.
 *
 * The symbol of an IFUNC is its resolver, which runs once and returns one of several
 * variants. GCC's target_clones makes an IFUNC too. A library's name may also have several
 * versions, of which a program uses the one that it was linked to. Probe each variant of
 * each version, but in such a way that a call which one passes on to another counts once.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "../debug.h"
#include "../probe-event.h"
#include "../symbol.h"
#include "../x86/linkage.h"
#include "../x86/symbols.h"
#include "exported.h"
#include "target.h"

#define MAX_VARIANTS	64

struct variants {
	struct x86_image *image;
	const char *name;
	u64 address[MAX_VARIANTS];
	int nr;
	/* The resolver of the last IFUNC that has the name, or 0 */
	u64 resolver;
};

static int find(const struct variants *variants, u64 address)
{
	for (int i = 0; i < variants->nr; i++) {
		if (variants->address[i] == address)
			return i;
	}
	return -1;
}

static void add(struct variants *variants, u64 address)
{
	if (variants->nr < MAX_VARIANTS && find(variants, address) < 0)
		variants->address[variants->nr++] = address;
}

static void drop(struct variants *variants, int index)
{
	variants->address[index] = variants->address[--variants->nr];
}

static bool has_name(const struct x86_symbol *symbol, const char *name, bool try_cxx)
{
	char *demangled;
	bool matches;

	if (!symbol->is_defined)
		return false;
	if (!strcmp(symbol->name, name))
		return true;
	/* The clones and the resolver of a function have its name, a dot and a suffix. */
	if (!try_cxx || !strstarts(symbol->name, "_Z") ||
	    (strchr(symbol->name, '.') && symbol->type != STT_GNU_IFUNC))
		return false;

	demangled = dso__demangle_sym(/*dso=*/NULL, /*kmodule=*/0, symbol->name);
	matches = demangled && is_cxx_function(demangled, name);
	free(demangled);
	return matches;
}

/*
 * The other variant that the function at @address passes calls on to, or 0. With
 * @through_plt, it may also call the name anew. @always tells that it does nothing else.
 */
static u64 passes_on_to(const struct variants *variants, u64 address, bool through_plt,
			bool *always)
{
	struct x86_function function;
	struct x86_insn insn;

	if (!x86_image__function(variants->image, address, &function))
		return 0;

	*always = true;
	x86_image__for_each_insn(variants->image, &insn, address, function.end) {
		const struct x86_slot *slot = NULL;

		if (insn.target && insn.target != address && find(variants, insn.target) >= 0) {
			*always &= insn.flow != X86_FLOW_BRANCH;
			return insn.target;
		}
		if (through_plt && (insn.flow == X86_FLOW_CALL || x86_insn__jumps(&insn)))
			slot = x86_image__called_slot(variants->image, &insn);
		if (slot && slot->is_ifunc && slot->target == variants->resolver)
			return slot->target;
		*always &= insn.flow == X86_FLOW_NEXT;
	}
	return 0;
}

/*
 * If one variant passes calls on to another, drop one of the two. Drop the caller if it does
 * nothing else, and otherwise the callee.
 */
static void drop_double_counts(struct variants *variants)
{
	for (int i = 0; i < variants->nr; i++) {
		struct x86_function function = { .name = "" };
		bool always;
		u64 callee = passes_on_to(variants, variants->address[i], false, &always);

		if (!callee)
			continue;

		if (always) {
			drop(variants, i);
		} else {
			x86_image__function(variants->image, callee, &function);
			pr_info("%s has a variant that another one falls back on. It is left out, so that no call counts twice. If the CPU runs only that one, probe it as %s.\n",
				variants->name, *function.name ? function.name : "an address");
			drop(variants, find(variants, callee));
		}
		i = -1;
	}
}

static int add_ifuncs(struct variants *variants)
{
	u64 found[MAX_VARIANTS];

	x86_image__for_each_symbol(variants->image, symbol) {
		int nr;

		if (symbol->type != STT_GNU_IFUNC || !has_name(symbol, variants->name, true))
			continue;

		/* If only one variant is found, the rest are elsewhere, as in the vDSO. */
		nr = x86_image__variants(variants->image, symbol->address, found, MAX_VARIANTS);
		if (nr < 2) {
			pr_err("%s is an IFUNC whose variants are not all in this file, or cannot be told from its resolver; probe one by its own name.\n",
			       variants->name);
			return -ENOENT;
		}
		variants->resolver = symbol->address;
		while (nr)
			add(variants, found[--nr]);
	}
	drop_double_counts(variants);
	return 0;
}

/* Add the versions and overloads that are plain functions. Return how many there are. */
static int add_functions(struct variants *variants)
{
	int first = variants->nr, nr;
	bool always;

	x86_image__for_each_symbol(variants->image, symbol) {
		if (symbol->type == STT_FUNC && (symbol->is_dynamic || variants->resolver) &&
		    symbol->address != variants->resolver &&
		    has_name(symbol, variants->name, variants->resolver))
			add(variants, symbol->address);
	}

	/* An old version is often a wrapper that checks its argument and then calls the new one. */
	nr = variants->nr - first;
	for (int i = variants->nr - 1; i >= first; i--) {
		if (passes_on_to(variants, variants->address[i], variants->resolver, &always))
			drop(variants, i);
	}
	return nr;
}

static int place_probe(struct probe_trace_event *tev, struct perf_probe_event *pev, u64 address)
{
	tev->uprobes = true;
	tev->point = (struct probe_trace_point) {
		.realname = strdup(pev->point.function),
		.symbol	  = strdup(pev->point.function),
		.module	  = strdup(pev->target),
		.address  = address - pev->x86->text_bias,
		.retprobe = pev->point.retprobe,
	};
	tev->args = calloc(pev->nargs + 1, sizeof(*tev->args));
	if (!tev->point.realname || !tev->point.symbol || !tev->point.module || !tev->args)
		return -ENOMEM;

	for (int i = 0; i < pev->nargs; i++) {
		if (copy_to_probe_trace_arg(&tev->args[tev->nargs++], &pev->args[i]))
			return -ENOMEM;
	}
	return 0;
}

int probe_x86__find_exported(struct perf_probe_event *pev, struct probe_trace_event **tevs)
{
	const struct perf_probe_point *point = &pev->point;
	struct variants variants = { .image = &pev->x86->image, .name = point->function };
	int err;

	if (!point->function || point->file || point->line || point->lazy_line || point->offset)
		return 0;

	err = add_ifuncs(&variants);
	if (err)
		return err;
	if (add_functions(&variants) < 2 && !variants.resolver)
		return 0;

	*tevs = calloc(variants.nr, sizeof(**tevs));
	if (!*tevs)
		return -ENOMEM;

	for (int i = 0; i < variants.nr && !err; i++)
		err = place_probe(*tevs + i, pev, variants.address[i]);
	if (err)
		free_probe_trace_events(tevs, variants.nr);
	return err ?: variants.nr;
}
