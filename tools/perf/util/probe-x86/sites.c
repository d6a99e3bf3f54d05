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
#include "../probe-event.h"
#include "../probe-finder.h"
#include "../string2.h"
#include "../x86/linkage.h"
#include "../x86/unwind.h"
#include "exits.h"
#include "sites.h"

struct sites {
	struct probe_target *target;
	enum exception_source exceptions;
	bool go;
	struct probe_trace_event *tevs;
	int nr;
};

static bool reads_return_address(struct sites *sites, const struct x86_function *function)
{
	static const char * const readers[] = {
		"*setjmp", "*getcontext", "*swapcontext", "*vfork", "_Unwind_*", NULL
	};

	return sites->go || strglobmatch_any(function->name, readers);
}

/* The kernel knows $retval only in a return probe. */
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

/* Copy the return probe @model. None of its arguments has a ->ref that would need copying. */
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
			.may_fault = arg->may_fault,
		};
	}
	return err;
}

/* add_site() moves its model, or copies it. A PLAIN_COPY of a return probe is an ordinary probe. */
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
	tev->point.offset += address - sites->target->text_bias - tev->point.address;
	tev->point.address = address - sites->target->text_bias;
	return err;
}

/* GCC moves the code that rarely runs away from the rest of a function. */
static bool leads_to_cold_part(struct sites *sites, const struct x86_insn *jump,
			       struct x86_function *part)
{
	struct x86_function other;

	if (sites->go || !jump->target ||
	    !x86_image__function(&sites->target->image, jump->target, &other) ||
	    !(strstr(other.name, ".cold") ||
	      x86_image__has_own_frame(&sites->target->image, jump->address)))
		return false;

	*part = other;
	return true;
}

/* From a tail call on, the return address can be replaced if the callee cannot throw. */
static bool is_safe_tail_call(struct sites *sites, const struct x86_function *function,
			      const struct x86_insn *jump)
{
	struct x86_function rest = { jump->address, x86_insn__end(jump), function->name, false };

	return jump->flow == X86_FLOW_JUMP && !reads_return_address(sites, function) &&
	       !x86_image__has_own_frame(&sites->target->image, jump->address) &&
	       !probe_target__may_throw(sites->target, sites->exceptions, &rest);
}

/* A function is its main part and, once a jump has been seen to lead there, its cold part. */
static bool stays_inside(struct sites *sites, struct x86_function parts[2],
			 const struct x86_function *part, const struct x86_insn *jump)
{
	if (!jump->target)
		return sites->go || !probe_target__may_be_tail_call(sites->target, part, jump);
	if (x86_function__has(&parts[0], jump->target) ||
	    x86_function__has(&parts[1], jump->target))
		return true;
	return !parts[1].end && leads_to_cold_part(sites, jump, &parts[1]);
}

/* Return -ENOTSUP if the function has a way out that cannot be probed. */
static int add_exits(struct sites *sites, struct probe_trace_event *model,
		     const struct x86_function *whole)
{
	enum site_kind kind = reads_return_address(sites, whole) ? PLAIN_COPY : COPY;
	struct x86_function parts[2] = { *whole };
	struct x86_insn insn;

	for (struct x86_function *part = parts; part < parts + 2 && part->end; part++) {
		x86_image__for_each_insn(&sites->target->image, &insn, part->start, part->end) {
			if (x86_insn__jumps(&insn)) {
				if (stays_inside(sites, parts, part, &insn))
					continue;
				if (!is_safe_tail_call(sites, whole, &insn))
					return -ENOTSUP;
			} else if (insn.flow != X86_FLOW_RETURN) {
				continue;
			}
			if (add_site(sites, model, insn.address, kind))
				return -ENOMEM;
		}
		if (x86_insn__end(&insn) < part->end)
			return -ENOTSUP;
	}
	return 0;
}

/*
 * A Go function starts with "cmp 16(%r14), ...; jbe", and starts again after its
 * stack has grown. Behind that check, the arguments are still where they were.
 */
static u64 skip_stack_check(struct probe_target *target, u64 entry)
{
	const int max_distance = 32, stack_guard = 16;
	struct x86_insn insn;
	bool compared = false;

	x86_image__for_each_insn(&target->image, &insn, entry, entry + max_distance) {
		if (compared)
			return insn.flow == X86_FLOW_BRANCH ? x86_insn__end(&insn) : entry;
		compared = insn.op == X86_OP_COMPARE && insn.has_memory &&
			   insn.memory.base == X86_R14 && insn.memory.displacement == stack_guard;
	}
	return entry;
}

/* Refuse the instructions on which a uprobe kills the program, or fires too often. */
static bool can_be_stepped(struct probe_target *target, u64 address, const char *name)
{
	char text[X86_INSN_TEXT_LEN];
	struct x86_insn insn;
	const char *reason;

	if (!x86_image__decode(&target->image, address, &insn))
		return true;

	if (insn.op == X86_OP_EMULATED)
		reason = "the kernel may emulate it, and a probe then kills the program";
	else if (insn.vector.operation == X86_GATHERS)
		reason = "a probe on a gather or a scatter can fire once for each lane";
	else
		return true;

	pr_err("Cannot probe %s at \"%s\": %s. Probe the instruction before or after it.\n", name,
	       x86_insn__format(&insn, text), reason);
	return false;
}

/* A stub of the PLT has no symbol or bounds of its own. */
static bool find_function(struct probe_target *target, u64 address, struct x86_function *function)
{
	const struct x86_slot *slot = NULL;

	if (!probe_target__is_in_text(target, address))
		slot = x86_image__stub_slot(&target->image, address);
	if (!slot)
		return x86_image__function(&target->image, address, function);

	*function = (struct x86_function) { address, address + 1, slot->name, false };
	return true;
}

static int add_sites(struct sites *sites, struct perf_probe_event *pev,
		     struct probe_trace_event *tev)
{
	const struct perf_probe_point *point = &pev->point;
	u64 address = tev->point.address + sites->target->text_bias;
	const char *name = tev->point.realname ?: point->function;
	struct x86_function function;
	int before = sites->nr, err;

	if (!can_be_stepped(sites->target, address, name ?: "that address"))
		return -ENOTSUP;
	if (!find_function(sites->target, address, &function) || function.start != address)
		return add_site(sites, tev, address, ITSELF);

	if (tev->point.retprobe &&
	    (reads_return_address(sites, &function) ||
	     probe_target__may_throw(sites->target, sites->exceptions, &function))) {
		pr_debug("%s needs its return address; probing its exits.\n", name);
		err = add_exits(sites, tev, &function);
		if (err != -ENOTSUP && (err || sites->nr > before))
			return err;

		while (sites->nr > before)
			clear_probe_trace_event(&sites->tevs[--sites->nr]);
		if (!probe_conf.force_add || sites->go) {
			pr_err("Cannot probe %s%%return: a return probe can kill this program, and the function can end with a jump to code that may throw or is unknown.%s\n",
			       name,
			       sites->go ? "" : " If no exception or longjmp() passes it, use -f.");
			return -ENOTSUP;
		}
	} else if (!point->abs_address && !point->line && !point->lazy_line) {
		if (sites->go) {
			address = skip_stack_check(sites->target, address);
		} else if (!probe_conf.force_add &&
			   probe_target__is_loop_head(sites->target, address, address)) {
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
	struct sites sites = { .target = pev->x86 };
	GElf_Shdr section;
	int err = 0;

	sites.go = x86_image__section(&sites.target->image, ".go.buildinfo", &section);
	if (pev->point.retprobe)
		sites.exceptions = probe_target__exception_source(sites.target);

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
