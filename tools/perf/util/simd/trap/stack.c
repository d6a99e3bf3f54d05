// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "../../x86/bounds.h"
#include "../../x86/libm.h"
#include "../../x86/unwind.h"
#include "../jit/names.h"
#include "python.h"
#include "runtime.h"
#include "stack.h"

/* How deep a call may go into Python's packages, and still have all its callers */
#define MAX_PACKAGE_FRAMES	16

/* How many calls deep a stack is followed, of which the first may all be in libraries */
#define MAX_CALLS	(2 * TRAP_MAX_CALLERS)

/* The dso of generated code */
#define GENERATED	"[JIT]"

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
	/* sys.so is Julia's standard library. */
	if (file->is_libm || strstarts(file->name, "libgcc_s.") || !strcmp(file->name, "sys.so"))
		return true;
	/* musl has its mathematics in libc, and a static program has them in itself. */
	if (!frame->line.file)
		return x86_libm__is_function(symbol);
	return frame->line.is_library;
}

static struct point *look_up(struct trap_file *file, u64 address, bool is_runtime)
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
			frames[i].line, address, is_runtime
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
	const struct point *point;

	if (address == X86_NOT_LOADED)
		return NULL;

	point = simd_table__find(&mapping->file->points, address);
	if (point)
		return point;
	return look_up(mapping->file, address, trap_runtime__is_file(space, mapping->file));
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
static bool add_frame(struct trap_stack *stack, const struct trap_frame *frame, bool is_of_library)
{
	/* A runtime's own frames between two functions of the program mean nothing to its user. */
	if (frame->is_in_runtime && stack->own >= 0 && !stack->frames[stack->own].is_in_runtime)
		return true;

	if (stack->own < 0 && !is_of_library)
		stack->own = stack->nr;
	stack->frames[stack->nr++] = *frame;

	/* The start-up code is of no interest. */
	return strcmp(frame->function, "main") && stack->nr < TRAP_MAX_FRAMES &&
	       (stack->own < 0 || stack->nr <= stack->own + TRAP_MAX_CALLERS);
}

static bool add_frames(struct trap_stack *stack, const struct point *point)
{
	for (int i = 0; i < point->nr_frames; i++) {
		if (!add_frame(stack, &point->frames[i], i < point->nr_of_library))
			return false;
	}
	return true;
}

static bool add_generated_frames(struct trap_stack *stack, const struct jit_code *code, u64 ip)
{
	struct simd_frame frames[SIMD_MAX_INLINED];
	int nr = jit_code__frames(code, ip, frames);

	for (int i = 0; i < nr; i++) {
		struct trap_frame frame = {
			.function      = frames[i].function ?: simd_text__intern("[unknown]"),
			.dso	       = simd_text__intern(GENERATED),
			.line	       = frames[i].line,
			.address       = ip,
			.is_in_runtime = !jit_symbol__is_of_program(code->symbol, code->object),
		};

		if (!add_frame(stack, &frame,
			       frame.line.is_library || strstarts(frame.function, "numba.")))
			return false;
	}
	return true;
}

static void add_unknown_frame(struct trap_stack *stack, const struct trap_space *space, u64 ip)
{
	struct trap_frame frame = {
		.function = simd_text__intern("[unknown]"),
		.dso	  = simd_text__intern(GENERATED),
		.address  = ip,
	};

	if (stack->own < 0 && space->jit && jit_process__is_silent_jvm(space->jit))
		stack->unknowns |= UNKNOWN_JAVA;
	else if (stack->own < 0)
		stack->unknowns |= UNKNOWN_GENERATED;
	add_frame(stack, &frame, /*is_of_library=*/false);
}

/* Add the frames at the IP in @regs, and turn @regs into the caller's. Return false at the end. */
static bool add_call(struct trap_stack *stack, struct x86_regs *regs, struct window *window)
{
	struct trap_space *space = window->task->process->space;
	u64 ip = regs->values[X86_IP];
	const struct point *point = point_at(space, ip);
	const struct jit_code *code;
	Dwarf_Frame *rules = NULL;
	bool goes_on;

	if (point)
		return add_frames(stack, point) &&
		       x86_frame__unwind(point->rules, regs, &window->stack);

	code = trap_runtime__code_at(window->task, ip, /*has_trapped=*/!stack->nr);
	if (!code) {
		add_unknown_frame(stack, space, ip);
		return false;
	}

	/* The JVM and node give no call frame information, so any caller would be a guess. */
	if (code->object)
		rules = jit_debugger__frame(code, &space->jit->memory, ip);
	goes_on = add_generated_frames(stack, code, ip) &&
		  x86_frame__unwind(rules, regs, &window->stack);
	free(rules);
	return goes_on;
}

/* Is it the user's C with its lines, or a function that numba has compiled? */
static bool is_own_code(const struct trap_frame *frame)
{
	if (frame->line.file)
		return !frame->line.is_library;
	return !strcmp(frame->dso, GENERATED) && !frame->is_in_runtime &&
	       strcmp(frame->function, "[unknown]");
}

/* How many native frames to keep in a Python program: those up to the user's own C, if any. */
static int nr_before_python(const struct trap_stack *stack, bool *has_own_code)
{
	int nr = 0;

	while (nr < stack->nr && !trap_python__is_file(stack->frames[nr].dso))
		nr++;

	*has_own_code = stack->own < nr && is_own_code(&stack->frames[stack->own]);
	if (!*has_own_code)
		return max(stack->own, 1);

	while (!is_own_code(&stack->frames[nr - 1]))
		nr--;
	return nr;
}

/* The frames of an interpreter mean nothing to its user, so put the script's in their place. */
static void add_python(struct trap_stack *stack, struct trap_task *task, u64 fs_base)
{
	struct trap_frame frames[TRAP_MAX_CALLERS + MAX_PACKAGE_FRAMES];
	int nr = trap_python__frames(task, fs_base, frames, ARRAY_SIZE(frames)), own = 0;
	bool has_own_code;

	if (nr == TRAP_UNKNOWN_PYTHON)
		stack->unknowns |= UNKNOWN_PYTHON;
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
	stack->unknowns = 0;
	for (int i = 0; i < MAX_CALLS; i++) {
		if (!add_call(stack, &regs, &window))
			break;
	}
	stack->own = max(stack->own, 0);
	add_python(stack, task, from->fs_base);
}
