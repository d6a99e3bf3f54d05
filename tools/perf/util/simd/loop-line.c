// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "loop-line.h"

#define MAX_POINTS	32
/* How many instructions of a block are looked at */
#define MAX_SCANNED	256

/* The addresses of some of a loop's instructions */
struct points {
	u64 address[MAX_POINTS];
	unsigned int nr;
};

/* The lines of the inlined calls that lead to an address, from the outermost, and then its own */
struct path {
	struct simd_line lines[SIMD_MAX_INLINED];
	int nr;
};

static void get_path(struct simd_function *function, u64 address, struct path *path)
{
	struct simd_frame frames[SIMD_MAX_INLINED];

	path->nr = simd_source__frames(simd_binary__source(function->binary), address, frames,
				       /*with_names=*/false);
	for (int i = 0; i < path->nr; i++)
		path->lines[i] = frames[path->nr - 1 - i].line;
	if (!frames->line.file)
		path->nr = 0;
}

static struct simd_line line_at(struct simd_function *function, u64 address)
{
	struct path path;

	get_path(function, address, &path);
	return path.nr ? path.lines[path.nr - 1] : simd_line__of(NULL, 0);
}

/*
 * Some of the points may be in functions that the loop has inlined. Go down through
 * the calls that all have in common, and take the first line where they part.
 */
static void find_common_path(struct simd_function *function, const struct points *points,
			     struct path *common)
{
	struct path path;

	common->nr = 0;
	for (unsigned int i = 0; i < points->nr; i++) {
		struct simd_line *first;
		int level = 0;

		get_path(function, points->address[i], &path);
		if (!path.nr)
			continue;
		if (!common->nr)
			*common = path;

		while (level + 1 < min(common->nr, path.nr) &&
		       simd_line__equal(common->lines[level], path.lines[level]))
			level++;
		common->nr = level + 1;

		first = &common->lines[level];
		if (path.lines[level].file &&
		    (!first->file || path.lines[level].line < first->line))
			*first = path.lines[level];
	}
}

/* Add those instructions of @block whose role is at least @least. */
static void add_block(struct points *points, struct simd_function *function, u32 block,
		      enum x86_role least)
{
	unsigned int scanned = 0;
	struct x86_insn insn;

	simd_function__for_each_insn(function, block, &insn) {
		if (points->nr == MAX_POINTS || ++scanned > MAX_SCANNED)
			break;
		if (insn.vector.role >= least && !x86_insn__is_padding(&insn))
			points->address[points->nr++] = insn.address;
	}
}

static void add_body(struct points *points, struct simd_function *function, int loop,
		     enum x86_role least)
{
	const struct x86_loop *own = &function->nest.loops[loop];

	for (u32 i = 0; i < own->nr_blocks && points->nr < MAX_POINTS; i++)
		add_block(points, function, own->blocks[i], least);
}

static void add_exits(struct points *points, struct simd_function *function, int loop)
{
	const struct x86_loop *own = &function->nest.loops[loop];

	for (u32 i = 0; i < own->nr_blocks && points->nr < MAX_POINTS; i++) {
		if (x86_loops__is_exit(&function->nest, &function->cfg, own->blocks[i]))
			points->address[points->nr++] =
				x86_cfg__last(&function->cfg, own->blocks[i]);
	}
}

static bool any_has_line(struct simd_function *function, const struct points *points,
			 struct simd_line line)
{
	for (unsigned int i = 0; i < points->nr; i++) {
		if (simd_line__equal(line_at(function, points->address[i]), line))
			return true;
	}
	return false;
}

bool simd_block__repeats_loop(struct simd_function *function, u32 block, int loop)
{
	struct points own = { .nr = 0 }, body = { .nr = 0 };
	struct simd_line lines[MAX_POINTS];
	unsigned int repeated = 0;

	add_block(&own, function, block, X86_ROLE_INTEGER);
	add_body(&body, function, loop, X86_ROLE_INTEGER);
	for (unsigned int i = 0; i < body.nr; i++)
		lines[i] = line_at(function, body.address[i]);

	for (unsigned int i = 0; i < own.nr; i++) {
		struct simd_line line = line_at(function, own.address[i]);
		unsigned int j = 0;

		while (j < body.nr && !simd_line__equal(line, lines[j]))
			j++;
		repeated += j < body.nr;
	}
	return 2 * repeated > own.nr;
}

/* The loop that does what the vector loop @loop has left over, or X86_NO_LOOP. */
static int remainder_of(struct simd_function *function, int loop)
{
	for (u32 i = 0; simd_work__is_vector(&function->loops[loop].work) && i < function->nest.nr;
	     i++) {
		u32 header = function->nest.loops[i].header;

		if (function->blocks[header].after == loop &&
		    function->loops[i].work.width < function->loops[loop].work.width &&
		    simd_block__repeats_loop(function, header, loop))
			return i;
	}
	return X86_NO_LOOP;
}

static void find_path(struct simd_function *function, int loop, struct path *path)
{
	struct points exits = { .nr = 0 }, body = { .nr = 0 };
	int remainder;

	/* The branches that end the loop have the line of its statement, or that of a break. */
	add_exits(&exits, function, loop);
	find_common_path(function, &exits, path);

	/* But a branch that the compiler has made up has the line of whatever comes before it. */
	add_body(&body, function, loop, X86_ROLE_MOVE);
	if (path->nr && !any_has_line(function, &body, path->lines[path->nr - 1]))
		return;

	remainder = remainder_of(function, loop);
	if (remainder != X86_NO_LOOP) {
		find_path(function, remainder, path);
		return;
	}

	add_body(&exits, function, loop, path->nr ? X86_ROLE_MOVE : X86_ROLE_NONE);
	find_common_path(function, &exits, path);
}

static bool has_line(struct simd_function *function, struct simd_line line)
{
	struct x86_insn insn;

	for (u32 block = 0; block < function->cfg.nr_blocks; block++) {
		simd_function__for_each_insn(function, block, &insn) {
			if (simd_line__equal(line_at(function, insn.address), line))
				return true;
		}
	}
	return false;
}

/*
 * Julia gives the branch of a "for" the line of its "end". Take the first line of the body, or
 * the one before it if that has code. A line from before the function is that of a callee.
 */
static struct simd_line start_in_julia(struct simd_function *function, int loop,
				       struct simd_line end)
{
	struct simd_line first = end, entry = line_at(function, function->code.address), before;
	struct points body = { .nr = 0 };

	add_body(&body, function, loop, X86_ROLE_NONE);
	for (unsigned int i = 0; i < body.nr; i++) {
		struct simd_line line = line_at(function, body.address[i]);

		if (line.file == end.file && line.line < first.line &&
		    (line.line > entry.line || end.line < entry.line))
			first = line;
	}

	before = first;
	before.line--;
	return first.line < end.line && has_line(function, before) ? before : first;
}

static const struct simd_loop *with_lines(struct simd_function *function, int nr)
{
	struct simd_loop *loop = &function->loops[nr];
	struct path path = { .nr = 0 };
	int own;

	if (loop->has_lines || !simd_binary__source(function->binary)->dwarf)
		return loop;

	loop->has_lines = true;
	find_path(function, nr, &path);
	if (!path.nr)
		return loop;

	loop->line = path.lines[path.nr - 1];
	for (own = path.nr - 1; own >= 0; own--) {
		if (path.lines[own].file && !path.lines[own].is_library)
			break;
	}
	if (own >= 0 && loop->line.is_library) {
		loop->library_line = loop->line;
		loop->line = path.lines[own];
	}
	if (function->binary->image.runtime == X86_JULIA)
		loop->line = start_in_julia(function, nr, loop->line);
	return loop;
}

struct simd_line simd_loop__line(struct simd_function *function, int loop)
{
	return with_lines(function, loop)->line;
}

struct simd_line simd_loop__library_line(struct simd_function *function, int loop)
{
	return with_lines(function, loop)->library_line;
}
