// SPDX-License-Identifier: GPL-2.0
/* Count a trap for its place, which is the innermost frame that is the user's own code. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "../../../../arch/x86/include/uapi/asm/perf_regs.h"
#include "../../addr_location.h"
#include "../../callchain.h"
#include "../../dso.h"
#include "../../env.h"
#include "../../event.h"
#include "../../machine.h"
#include "../../map.h"
#include "../../sample.h"
#include "../../srcline.h"
#include "../../string2.h"
#include "../../symbol.h"
#include "../../synthetic-events.h"
#include "../../thread.h"
#include "../../unwind.h"
#include "trap.h"

#define STACK_SIZE	(256 * 1024)
#define MAX_INLINED	8

/* An address in the code: the functions that are inlined there, and then the real one */
struct point {
	struct trap_frame frames[MAX_INLINED];
	int nr;
	/* How many of the first frames belong to a maths library or a compiler's headers */
	int of_library;
	/* By exception. For a point that calls a library, the place is that of any trap within. */
	struct trap_place *places[NR_EXCEPTIONS];
};

struct chain {
	struct point *points[MAX_FRAMES];
	int nr;
};

/* In a static program, libm is known by its names: __log_fma is a part of log. */
static bool is_libm_function(const char *symbol)
{
	static const char * const helpers[] = {
		"__math_*", "__ieee754_*", "__kernel_*", "__mul?c3", "__div?c3", "with_errno*",
		"xflow*", "_ZGV*", "__svml_*", NULL
	};
	const char *stem = symbol + strspn(symbol, "_");
	char *name = strndup(stem, strcspn(stem, "_.@"));
	void *address = name ? dlsym(RTLD_DEFAULT, name) : NULL;
	Dl_info found;

	free(name);
	return strglobmatch_any(symbol, helpers) ||
	       (address && dladdr(address, &found) && strstr(found.dli_fname, "/libm."));
}

static bool is_library(const struct trap_frame *frame, const char *path)
{
	static const char * const files[] = { "libm.so*", "libm-*", "libmvec*", "libgcc_s*", NULL };
	static const char * const sources[] = {
		"*/usr/include/*", "*/include/c++/*", "*/lib/gcc/*/include/*", "*/lib/clang/*",
		"*/rustc*/library/*", "*/go*/src/math/*", NULL
	};

	return strglobmatch_any(frame->dso, files) ||
	       (frame->line.file ? strglobmatch_any(path, sources) :
				   is_libm_function(frame->function));
}

static void add_frame(struct point *point, const char *function, const char *dso,
		      const char *srcline)
{
	struct trap_frame *frame = &point->frames[min(point->nr, MAX_INLINED - 1)];
	char *path = strdup(srcline ?: ""), *colon = path ? strrchr(path, ':') : NULL;

	*frame = (struct trap_frame) {
		simd_text__intern(function) ?: "", simd_text__intern(dso) ?: "", {}, 0
	};
	if (colon) {
		*colon = '\0';
		frame->line = simd_line__of(path, atoi(colon + 1));
	}
	if (point->nr < MAX_INLINED)
		point->of_library += point->of_library == point->nr++ && is_library(frame, path);
	free(path);
}

static struct point *get_point(struct thread *thread, u64 ip)
{
	static struct point nowhere = { { { "[unknown]", "[unknown]", {}, 0 } }, 1, 0, {} };
	struct inline_node *inlines;
	struct inline_list *inlined;
	struct addr_location al;
	struct simd_place place;
	struct point *point;
	const char *dso;

	addr_location__init(&al);
	thread__find_symbol(thread, PERF_RECORD_MISC_USER, ip, &al);
	point = simd_place__find(&place, &al, NULL) ?
		simd_dso__notes(place.function->dso, al.addr, sizeof(*point), true) : NULL;
	if (point && !point->nr) {
		dso = dso__short_name(map__dso(al.map));
		inlines = dso__parse_addr_inlines(map__dso(al.map),
						  map__rip_2objdump(al.map, al.addr), al.sym);
		if (inlines) {
			list_for_each_entry(inlined, &inlines->val, list)
				add_frame(point, inlined->symbol->name, dso, inlined->srcline);
			inline_node__delete(inlines);
		}
		if (!point->nr) {
			char *srcline = get_srcline(map__dso(al.map),
						    map__rip_2objdump(al.map, al.addr), NULL, false,
						    false, ip);

			add_frame(point, place.function->name, dso, srcline);
			zfree_srcline(&srcline);
		}
		for (int i = 0; i < point->nr; i++)
			point->frames[i].address = map__rip_2objdump(al.map, al.addr);
	}
	addr_location__exit(&al);
	return point ?: &nowhere;
}

static int add_caller(struct unwind_entry *entry, void *arg)
{
	struct chain *chain = arg;

	if (chain->nr < MAX_FRAMES)
		chain->points[chain->nr++] = get_point(entry->ms.thread, entry->ip);
	return 0;
}

static void unwind(struct chain *chain, struct thread *thread, struct trap_task *task, size_t size)
{
	static char stack[STACK_SIZE];
	const struct user_regs_struct *r = &task->regs;
	u64 values[] = {
		r->rax, r->rbx, r->rcx, r->rdx, r->rsi, r->rdi, r->rbp, r->rsp, r->rip,
		r->r8, r->r9, r->r10, r->r11, r->r12, r->r13, r->r14, r->r15,
	};
	struct regs_dump regs = {
		.abi = PERF_SAMPLE_REGS_ABI_64,
		.regs = values,
		.mask = GENMASK_ULL(PERF_REG_X86_IP, 0) |
			GENMASK_ULL(PERF_REG_X86_R15, PERF_REG_X86_R8),
	};
	struct perf_sample sample = { .user_regs = &regs, .user_stack.data = stack };
	struct point *first = chain->points[0];

	sample.user_stack.size =
		max_t(ssize_t, 0, pread(task->process->memory, stack, size, r->rsp));
	chain->nr = 0;
	unwind__get_entries(add_caller, chain, thread, &sample, size < STACK_SIZE ? 8 : MAX_FRAMES,
			    true);
	chain->points[0] = first;
	chain->nr = chain->nr ?: 1;
}

static struct thread *get_thread(struct trap_run *run, struct trap_task *task)
{
	struct trap_process *process = task->process;
	struct thread *thread = machine__find_thread(run->machine, process->pid, process->pid);
	static union perf_event event;
	struct addr_location al;
	struct thread *own;

	/* Code that a program generates comes without a file. */
	addr_location__init(&al);
	if (!thread || !thread__find_map(thread, PERF_RECORD_MISC_USER, task->regs.rip, &al))
		process->maps_changed = true;
	addr_location__exit(&al);
	if (!process->maps_changed)
		return thread;

	if (thread)
		machine__remove_thread(run->machine, thread);
	thread__put(thread);
	thread = machine__findnew_thread(run->machine, process->pid, process->pid);
	perf_event__synthesize_mmap_events(NULL, &event, task->tid, process->pid,
					   perf_event__process, run->machine, false);
	process->maps_changed = false;

	/* That has added the task, which would keep these maps when the process gets new ones. */
	own = task->tid == process->pid ? NULL :
	      machine__find_thread(run->machine, process->pid, task->tid);
	if (own)
		machine__remove_thread(run->machine, own);
	thread__put(own);
	return thread;
}

/* The first point that is not all in a library, or else the first. */
static int find_own(const struct chain *chain)
{
	for (int i = 0; i < chain->nr; i++) {
		if (chain->points[i]->of_library < chain->points[i]->nr)
			return i;
	}
	return 0;
}

static void set_frames(struct trap_place *place, const struct chain *chain)
{
	int own = find_own(chain);
	int skipped = chain->points[own]->of_library % chain->points[own]->nr;

	if (skipped)
		place->library = chain->points[own]->frames[skipped - 1];
	else if (own)
		place->library = chain->points[own - 1]->frames[chain->points[own - 1]->nr - 1];

	for (int i = own; i < chain->nr; i++, skipped = 0) {
		for (int j = skipped; j < chain->points[i]->nr && place->nr_frames < MAX_FRAMES;
		     j++) {
			place->frames[place->nr_frames++] = chain->points[i]->frames[j];
			/* The start-up code is of no interest. */
			if (!strcmp(chain->points[i]->frames[j].function, "main"))
				return;
		}
	}
}

bool trap_place__is_deliberate(const struct trap_place *place)
{
	const char *function = place->library.function ?: "";

	return strstr(function, "nextafter") || strstr(function, "nexttoward");
}

void trap_run__put_bystanders_last(struct trap_run *run)
{
	struct trap_place *place, *next;
	LIST_HEAD(bystanders);

	/* A signalling NaN stands for a variable that was never set. */
	list_for_each_entry_safe(place, next, &run->places, node) {
		if (place->is_padding || (place->met_nan && !place->met_signalling_nan) ||
		    trap_place__is_deliberate(place))
			list_move_tail(&place->node, &bystanders);
	}
	list_splice_tail(&bystanders, &run->places);
}

static struct machine *new_machine(void)
{
	static struct perf_env env;

	perf_env__init(&env);
	symbol__init(NULL);
	return machine__new_live(&env, /*kernel_maps=*/false, getpid());
}

void trap_run__count(struct trap_run *run, struct trap_task *task, u32 raised)
{
	struct chain chain = { .nr = 1 };
	struct trap_place **place;
	struct thread *thread;
	struct point *own;

	run->machine = run->machine ?: new_machine();
	thread = run->machine ? get_thread(run, task) : NULL;
	if (!thread)
		return;

	callchain_param.order = ORDER_CALLEE;
	srcline_full_filename = true;
	chain.points[0] = get_point(thread, task->regs.rip);
	if (chain.points[0]->of_library == chain.points[0]->nr)
		unwind(&chain, thread, task, STACK_SIZE / 32);
	own = chain.points[find_own(&chain)];

	for (int exception = 0; exception < NR_EXCEPTIONS; exception++) {
		place = &own->places[exception];
		if (!(raised & BIT(exception)))
			continue;

		if (!*place) {
			*place = zalloc(sizeof(**place));
			if (!*place)
				break;
			(*place)->exception = exception;
			list_add_tail(&(*place)->node, &run->places);
			unwind(&chain, thread, task, STACK_SIZE);
			set_frames(*place, &chain);
		}
		/* Show the first trap that is more than padding. */
		if (!(*place)->count++ || (*place)->is_padding)
			trap_place__describe(*place, task);
	}
	thread__put(thread);
}
