// SPDX-License-Identifier: GPL-2.0
/*
 * A return probe replaces the return address on the stack. That kills a program
 * which reads it: an exception's unwinder, Go's runtime when a stack grows, and
 * setjmp(), which keeps it for later.
 *
 * In those cases, probe the instructions that leave the function. The stack is
 * there as on entry, so a return probe works, and nothing can throw before it
 * fires. Go's runtime can look at any time, so it gets plain probes, as do
 * setjmp() and its kin.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "../debug.h"
#include "../map.h"
#include "../probe-event.h"
#include "../probe-finder.h"
#include "../string2.h"
#include "../symbol.h"
#include "exits.h"
#include "sites.h"

struct sites {
	struct probe_code *code;
	enum exception_source exceptions;
	bool go;
	struct probe_trace_event *tevs;
	int nr;
};

static bool reads_return_address(struct sites *sites, const struct code_function *function)
{
	static const char * const readers[] = {
		"*setjmp", "*getcontext", "*swapcontext", "*vfork", "_Unwind_*", NULL
	};

	return sites->go || strglobmatch_any(function->name, readers);
}

/* In a plain probe, the kernel's name for the result does not exist. */
static void rename_retval(struct probe_trace_arg *arg)
{
	char *at = arg->value ? strstr(arg->value, "$retval") : NULL;

	if (at)
		memmove(mempcpy(at, "%ax", 3), at + 7, strlen(at + 7) + 1);
}

static char *copy_text(const char *text, int *err)
{
	char *copy = text ? strdup(text) : NULL;

	if (text && !copy)
		*err = -ENOMEM;
	return copy;
}

/* A return probe has no variable of perf's generic code, and so no argument with a ->ref. */
static int copy_probe(struct probe_trace_event *tev, const struct probe_trace_event *model)
{
	int err = 0;

	*tev = (struct probe_trace_event) { .point = model->point, .lang = model->lang,
					    .uprobes = true };
	tev->point.realname = copy_text(model->point.realname, &err);
	tev->point.symbol = copy_text(model->point.symbol, &err);
	tev->point.module = copy_text(model->point.module, &err);
	tev->args = calloc(model->nargs + 1, sizeof(*tev->args));
	if (!tev->args)
		return -ENOMEM;

	for (; tev->nargs < model->nargs; tev->nargs++) {
		const struct probe_trace_arg *arg = &model->args[tev->nargs];

		tev->args[tev->nargs] = (struct probe_trace_arg) {
			.name  = copy_text(arg->name, &err),
			.value = copy_text(arg->value, &err),
			.type  = copy_text(arg->type, &err),
		};
	}
	return err;
}

/* What add_site() makes of its model. With ITSELF, it leaves the model empty. */
enum site_kind { ITSELF, COPY, PLAIN_COPY };

static int add_site(struct sites *sites, struct probe_trace_event *model, u64 address,
		    enum site_kind kind)
{
	struct probe_trace_event *tev = reallocarray(sites->tevs, sites->nr + 1, sizeof(*tev));
	int err = 0;

	if (!tev)
		return -ENOMEM;

	sites->tevs = tev;
	tev += sites->nr++;
	if (kind == ITSELF) {
		*tev = *model;
		memset(model, 0, sizeof(*model));
	} else {
		err = copy_probe(tev, model);
	}
	if (kind == PLAIN_COPY) {
		tev->point.retprobe = false;
		for (int i = 0; i < tev->nargs; i++)
			rename_retval(&tev->args[i]);
	}
	tev->point.offset += address - sites->code->text_bias - tev->point.address;
	tev->point.address = address - sites->code->text_bias;
	return err;
}

/* GCC moves the code that rarely runs away from the rest of a function. */
static bool leads_to_cold_part(struct sites *sites, const struct code_insn *jump,
			       struct code_function *part)
{
	struct code_function other;

	if (sites->go || !jump->target ||
	    !probe_code__function(sites->code, jump->target, &other) ||
	    !(strstr(other.name, ".cold") || probe_code__has_frame(sites->code, jump->address)))
		return false;

	*part = other;
	return true;
}

/* From a tail call on, the return address can be replaced if the callee cannot throw. */
static bool is_safe_tail_call(struct sites *sites, const struct code_function *function,
			      const struct code_insn *jump)
{
	struct code_function rest = { jump->address, jump->next, function->name, false };

	return !jump->is_conditional && !reads_return_address(sites, function) &&
	       !probe_code__has_frame(sites->code, jump->address) &&
	       !probe_code__may_throw(sites->code, sites->exceptions, &rest);
}

/* Return -ENOTSUP if the function has a way out that cannot be probed. */
static int add_exits(struct sites *sites, struct probe_trace_event *model,
		     const struct code_function *whole)
{
	enum site_kind kind = reads_return_address(sites, whole) ? PLAIN_COPY : COPY;
	struct code_function parts[2] = { *whole }, *cold = &parts[1];
	struct code_insn insn;

	for (struct code_function *part = parts; part <= cold && part->end; part++) {
		probe_code__for_each_insn(sites->code, insn, part->start, part->end) {
			if (insn.kind == INSN_JUMP) {
				if ((insn.target >= whole->start && insn.target < whole->end) ||
				    (insn.target >= cold->start && insn.target < cold->end) ||
				    (!cold->end && leads_to_cold_part(sites, &insn, cold)))
					continue;
				if (!insn.target &&
				    (sites->go ||
				     !probe_code__may_be_tail_call(sites->code, part, &insn)))
					continue;
				if (!is_safe_tail_call(sites, whole, &insn))
					return -ENOTSUP;
			} else if (insn.kind != INSN_RETURN) {
				continue;
			}
			if (add_site(sites, model, insn.address, kind))
				return -ENOMEM;
		}
		if (insn.next < part->end)
			return -ENOTSUP;
	}
	return 0;
}

/*
 * A Go function starts with "cmp 16(%r14), ...; jbe", and starts again after its
 * stack has grown. Behind that check, the arguments are still where they were.
 */
static u64 skip_stack_check(struct probe_code *code, u64 entry)
{
	struct code_insn insn;
	bool compared = false;

	probe_code__for_each_insn(code, insn, entry, entry + 32) {
		if (compared)
			return insn.kind == INSN_JUMP ? insn.next : entry;
		compared = (insn.bytes[0] & 0xfb) == 0x49 &&
			   !memcmp(insn.bytes + 1, "\x3b\x66\x10", 3);
	}
	return entry;
}

static int add_sites(struct sites *sites, struct perf_probe_event *pev,
		     struct probe_trace_event *tev)
{
	const struct perf_probe_point *point = &pev->point;
	u64 address = tev->point.address + sites->code->text_bias;
	const char *name = tev->point.realname ?: point->function;
	struct code_function function;
	int before = sites->nr, err;

	if (!probe_code__function(sites->code, address, &function) || function.start != address)
		return add_site(sites, tev, address, ITSELF);

	if (tev->point.retprobe &&
	    (reads_return_address(sites, &function) ||
	     probe_code__may_throw(sites->code, sites->exceptions, &function))) {
		pr_debug("%s needs its return address; probing its exits.\n", name);
		err = add_exits(sites, tev, &function);
		if (err != -ENOTSUP && (err || sites->nr > before))
			return err;

		while (sites->nr > before)
			clear_probe_trace_event(&sites->tevs[--sites->nr]);
		if (!probe_conf.force_add || sites->go) {
			pr_err("Cannot probe %s%%return: a return probe can kill this program, and the function can end with a jump to code that may throw or is unknown.%s\n",
			       name, sites->go ? "" : " If no exception or longjmp() passes it, use -f.");
			return -ENOTSUP;
		}
	} else if (!point->abs_address && !point->line && !point->lazy_line) {
		if (sites->go) {
			address = skip_stack_check(sites->code, address);
		} else if (!probe_conf.force_add &&
			   probe_code__is_loop_head(sites->code, address, address)) {
			pr_err("Cannot count the calls of %s: its first instruction is part of a loop. To see each round, use -f.\n",
			       name);
			return -ENOTSUP;
		}
	}
	return add_site(sites, tev, address, ITSELF);
}

int probe_x86__make_safe(struct perf_probe_event *pev, struct probe_trace_event **tevs, int ntevs)
{
	bool pattern = pev->point.function && strisglob(pev->point.function);
	struct sites sites = { .code = pev->x86 };
	GElf_Ehdr header;
	GElf_Shdr section;
	int err = 0;

	sites.go = gelf_getehdr(sites.code->image.elf, &header) &&
		   elf_section_by_name(sites.code->image.elf, &header, &section, ".go.buildinfo",
				       NULL);
	if (pev->point.retprobe)
		sites.exceptions = probe_code__exception_source(sites.code, pev->target);

	/* Of the functions that match a pattern, those that are refused are left out. */
	for (int i = 0; i < ntevs && (!err || (pattern && err == -ENOTSUP)); i++)
		err = add_sites(&sites, pev, *tevs + i);
	if (pattern && err == -ENOTSUP && sites.nr)
		err = 0;

	free_probe_trace_events(tevs, ntevs);
	if (err)
		free_probe_trace_events(&sites.tevs, sites.nr);
	*tevs = sites.tevs;
	return err ?: sites.nr;
}
