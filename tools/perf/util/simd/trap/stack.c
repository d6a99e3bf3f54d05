// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "../../x86/bounds.h"
#include "../../x86/libm.h"
#include "../../x86/unwind.h"
#include "python.h"
#include "stack.h"

/* How deep a call may go into Python's packages, and still have all its callers */
#define MAX_PACKAGE_FRAMES	16

/* How many calls deep a stack is followed, of which the first may all be in libraries */
#define MAX_CALLS	(2 * TRAP_MAX_CALLERS)

/* What is known of one address of a file. It is looked up once, and kept with the file. */
struct point {
	/* How to find the caller, or NULL */
	Dwarf_Frame *rules;
	/* How many of the first frames are not the user's own */
	int nr_of_library;
	/* The functions that are inlined there, and then the real one */
	int nr_frames;
	struct trap_frame frames[];
};

static bool is_library(const struct trap_file *file, const struct simd_frame *frame,
		       const char *symbol)
{
	if (file->is_libm || strstarts(file->name, "libgcc_s."))
		return true;
	/* musl has its mathematics in libc, and a static program has them in itself. */
	if (!frame->line.file)
		return x86_libm__is_function(symbol);
	return frame->line.is_library;
}

static struct point *look_up(struct trap_file *file, u64 address)
{
	struct x86_function function = { .name = "" };
	struct simd_frame frames[SIMD_MAX_INLINED];
	struct point *point;
	char number[24];
	int nr;

	file->source.dwarf = x86_image__find_dwarf(&file->image, file->path, NULL);
	nr = simd_source__frames(&file->source, address, frames, /*with_names=*/true);

	/* A function without a symbol is named by its address, as in perf simd report. */
	if (!x86_image__function(&file->image, address, &function))
		function = (struct x86_function) { .name = "" };
	scnprintf(number, sizeof(number), "%#" PRIx64, function.start);
	/* The DWARF of libm has internal names, such as __feraiseexcept. */
	if (function.start && (!frames[nr - 1].function || (file->is_libm && *function.name)))
		frames[nr - 1].function =
			simd_symbol__demangle(*function.name ? function.name : number);

	point = simd_table__get(&file->points, address,
				sizeof(*point) + nr * sizeof(*point->frames));
	if (!point)
		return NULL;

	point->rules = x86_image__frame(&file->image, address);
	point->nr_frames = nr;
	for (int i = 0; i < nr; i++) {
		point->frames[i] = (struct trap_frame) {
			frames[i].function ?: simd_text__intern("[unknown]"), file->name,
			frames[i].line, address
		};
		if (point->nr_of_library == i && is_library(file, &frames[i], function.name))
			point->nr_of_library++;
	}
	return point;
}

static const struct point *point_at(struct trap_space *space, u64 ip)
{
	const struct trap_mapping *mapping = trap_space__mapping_at(space, ip);
	u64 address = mapping ? trap_mapping__to_file(mapping, ip) : X86_NOT_LOADED;

	if (address == X86_NOT_LOADED)
		return NULL;
	return simd_table__find(&mapping->file->points, address) ?: look_up(mapping->file, address);
}

/* A part of the stack, as most frames lie close together */
struct window {
	struct x86_stack stack;
	struct trap_task *task;
	u64 start;
	ssize_t size;
	u8 bytes[2048];
};

static bool read_word(struct x86_stack *stack, u64 address, u64 *word)
{
	struct window *window = container_of(stack, struct window, stack);
	struct trap_task *task = window->task;

	if (address < window->start ||
	    address - window->start + sizeof(*word) > (u64)window->size) {
		window->start = address;
		window->size = trap_space__read(task->process->space, task->tid, address,
						window->bytes, sizeof(window->bytes));
		if (window->size < (ssize_t)sizeof(*word)) {
			window->size = 0;
			return false;
		}
	}
	memcpy(word, window->bytes + (address - window->start), sizeof(*word));
	return true;
}

/* Return false once the stack has all the frames that a report shows. */
static bool add_frames(struct trap_stack *stack, const struct point *point)
{
	for (int i = 0; i < point->nr_frames && stack->nr < TRAP_MAX_FRAMES; i++) {
		if (stack->own < 0 && i >= point->nr_of_library)
			stack->own = stack->nr;
		stack->frames[stack->nr++] = point->frames[i];

		/* The start-up code is of no interest. */
		if (!strcmp(point->frames[i].function, "main") ||
		    (stack->own >= 0 && stack->nr > stack->own + TRAP_MAX_CALLERS))
			return false;
	}
	return stack->nr < TRAP_MAX_FRAMES;
}

static void add_generated_code(struct trap_stack *stack, u64 ip)
{
	if (stack->nr == TRAP_MAX_FRAMES)
		return;

	if (stack->own < 0)
		stack->own = stack->nr;
	stack->frames[stack->nr++] = (struct trap_frame) {
		.function = simd_text__intern("[unknown]"),
		.dso	  = simd_text__intern("[JIT]"),
		.address  = ip,
	};
}

/* How many native frames to keep in a Python program: those up to the user's own C, if any. */
static int nr_before_python(const struct trap_stack *stack, bool *has_own_code)
{
	int nr = 0;

	while (nr < stack->nr && !trap_python__is_file(stack->frames[nr].dso))
		nr++;

	*has_own_code = stack->own < nr && stack->frames[stack->own].line.file &&
			!stack->frames[stack->own].line.is_library;
	if (!*has_own_code)
		return max(stack->own, 1);

	while (!stack->frames[nr - 1].line.file || stack->frames[nr - 1].line.is_library)
		nr--;
	return nr;
}

/* The frames of an interpreter mean nothing to its user, so put the script's in their place. */
static void add_python(struct trap_stack *stack, struct trap_task *task, u64 fs_base)
{
	struct trap_frame frames[TRAP_MAX_CALLERS + MAX_PACKAGE_FRAMES];
	int nr = trap_python__frames(task, fs_base, frames, ARRAY_SIZE(frames)), own = 0;
	bool has_own_code;

	stack->has_unknown_python = nr == TRAP_UNKNOWN_PYTHON;
	if (nr <= 0)
		return;

	stack->nr = min(nr_before_python(stack, &has_own_code), TRAP_MAX_FRAMES / 2);
	while (own < nr && frames[own].line.is_library)
		own++;
	if (!has_own_code || stack->own >= stack->nr)
		stack->own = stack->nr + (own < nr ? own : 0);

	memcpy(stack->frames + stack->nr, frames, nr * sizeof(*frames));
	stack->nr += nr;
}

void trap_stack__unwind(struct trap_stack *stack, struct trap_task *task,
			const struct user_regs_struct *from)
{
	struct x86_regs regs = { .known = BIT(X86_IP + 1) - 1 };
	struct window window;

	window.stack.read = read_word;
	window.task = task;
	window.start = 0;
	window.size = 0;
	trap_regs__to_gprs(from, regs.values);
	regs.values[X86_IP] = from->rip;

	stack->nr = 0;
	stack->own = -1;
	for (int i = 0; i < MAX_CALLS; i++) {
		const struct point *point = point_at(task->process->space, regs.values[X86_IP]);

		/* Without call frame information, any caller would be a guess. */
		if (!point)
			add_generated_code(stack, regs.values[X86_IP]);
		if (!point || !add_frames(stack, point) ||
		    !x86_frame__unwind(point->rules, &regs, &window.stack))
			break;
	}
	stack->own = max(stack->own, 0);
	add_python(stack, task, from->fs_base);
}
