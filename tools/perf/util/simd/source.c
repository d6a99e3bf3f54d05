// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "../callchain.h"
#include "../map.h"
#include "../srcline.h"
#include "../strlist.h"
#include "../symbol.h"
#include "source.h"

/* The instructions of a loop that are looked up, and the inlined calls around each */
#define MAX_POINTS	32
#define MAX_DEPTH	32
#define MAX_SCANNED	1024

const char *simd_text__intern(const char *text)
{
	static struct strlist *texts;

	texts = texts ?: strlist__new(NULL, NULL);
	if (!texts || (!strlist__find(texts, text) && strlist__add(texts, text)))
		return NULL;
	return strlist__find(texts, text)->s;
}

struct simd_line simd_line__of(const char *path, unsigned int line)
{
	const char *slash = path ? strrchr(path, '/') : NULL;

	if (!path || !line || !strcmp(path, "??"))
		return (struct simd_line) { NULL, 0, true };
	return (struct simd_line) { simd_text__intern(slash ? slash + 1 : path), line, true };
}

struct simd_line simd_line__at(struct map *map, u64 addr)
{
	unsigned int number = 0;
	char *path = get_srcline_split(map__dso(map), map__rip_2objdump(map, addr), &number);
	struct simd_line line = simd_line__of(path, number);

	free(path);
	return line;
}

bool simd_line__equal(struct simd_line a, struct simd_line b)
{
	return a.file && a.file == b.file && a.line == b.line;
}

/* The lines of the inlined calls that lead to @addr, from the outermost, and then its own. */
static unsigned int get_call_lines(struct map *map, u64 addr, struct simd_line lines[MAX_DEPTH])
{
	struct inline_node *node = dso__parse_addr_inlines(map__dso(map),
							   map__rip_2objdump(map, addr), NULL);
	struct inline_list *frame;
	unsigned int nr = 0;

	if (!node)
		return 0;

	list_for_each_entry(frame, &node->val, list) {
		char *text = nr < MAX_DEPTH && frame->srcline ? strdup(frame->srcline) : NULL;
		char *colon = text ? strrchr(text, ':') : NULL;

		if (colon) {
			*colon = '\0';
			lines[nr++] = simd_line__of(text, atoi(colon + 1));
		}
		free(text);
	}
	inline_node__delete(node);

	for (unsigned int i = 0; callchain_param.order == ORDER_CALLEE && i < nr / 2; i++) {
		struct simd_line inner = lines[i];

		lines[i] = lines[nr - 1 - i];
		lines[nr - 1 - i] = inner;
	}
	return nr;
}

struct points {
	u64 addr[MAX_POINTS];
	unsigned int nr;
};

/*
 * Some of the points may be in functions that the loop has inlined. Go down through
 * the calls that all have in common, and take the first line where they part.
 */
static struct simd_line first_common_line(struct map *map, const struct points *points)
{
	struct simd_line first = { .looked_up = true }, common[MAX_DEPTH], lines[MAX_DEPTH];
	unsigned int depth = 0, nr, known = 0;
	bool differ = false;
	u64 with_line[MAX_POINTS];

	for (unsigned int i = 0; i < points->nr; i++) {
		struct simd_line line = simd_line__at(map, points->addr[i]);

		if (!line.file)
			continue;
		with_line[known++] = points->addr[i];
		differ |= first.file && !simd_line__equal(first, line);
		if (!first.file || (line.file == first.file && line.line < first.line))
			first = line;
	}

	for (unsigned int i = 0; differ && i < known; i++) {
		unsigned int level = 0;

		nr = get_call_lines(map, with_line[i], lines);
		if (!nr)
			continue;
		if (!depth) {
			memcpy(common, lines, sizeof(lines));
			depth = nr;
		}

		while (level + 1 < min(depth, nr) && simd_line__equal(common[level], lines[level]))
			level++;
		depth = level + 1;
		if (lines[level].file &&
		    (!common[level].file || lines[level].line < common[level].line))
			common[level] = lines[level];
	}
	return depth && common[depth - 1].file ? common[depth - 1] : first;
}

/* Add the instructions of @block, or only those that compute. */
static void add_instructions(struct points *points, struct simd_function *function, u32 block,
			     enum simd_role least)
{
	const struct simd_bb *bb = &function->graph.blocks[block];
	u64 start = function->start + bb->start;
	struct simd_insn insn;
	struct simd_flow flow;
	u8 code[MAX_SCANNED];
	size_t size = points->nr == MAX_POINTS ? 0 :
		      simd_dso__read(function->dso, start, code,
				     min_t(u32, bb[1].start - bb->start, MAX_SCANNED));

	for (size_t at = 0; points->nr < MAX_POINTS && at < size; at += insn.length) {
		if (!simd_insn__decode(&insn, &flow, code + at, size - at,
				       simd_dso__is_64_bit(function->dso)))
			break;
		if (insn.role >= least && !flow.is_padding)
			points->addr[points->nr++] = start + at;
	}
}

static void add_body(struct points *points, struct simd_function *function, int loop,
		     enum simd_role least)
{
	for (u32 i = 0; i < function->graph.nr_blocks; i++) {
		if (function->graph.blocks[i].loop == loop)
			add_instructions(points, function, i, least);
	}
}

static bool any_has_line(struct map *map, const struct points *points, struct simd_line line)
{
	for (unsigned int i = 0; i < points->nr; i++) {
		if (simd_line__equal(simd_line__at(map, points->addr[i]), line))
			return true;
	}
	return false;
}

/* The loop that does what the vector loop @loop has left over, or NO_LOOP. */
static int remainder_of(struct map *map, struct simd_function *function, int loop)
{
	const struct simd_graph *graph = &function->graph;

	for (u32 i = 0; i < graph->nr_loops; i++) {
		const struct simd_loop *next = &graph->loops[i];

		if (next->header < graph->nr_blocks && graph->blocks[next->header].after == loop &&
		    next->work.width < graph->loops[loop].work.width &&
		    simd_block__repeats_loop(map, function, next->header, loop))
			return i;
	}
	return NO_LOOP;
}

struct simd_line simd_line__of_loop(struct map *map, struct simd_function *function, int loop)
{
	const struct simd_graph *graph = &function->graph;
	struct points points = { .nr = 0 }, body = { .nr = 0 };
	struct simd_line *line;
	int remainder;

	function->lines = function->lines ?: calloc(graph->nr_loops, sizeof(*line));
	if (!function->lines)
		return simd_line__of(NULL, 0);

	line = &function->lines[loop];
	if (line->looked_up)
		return *line;

	/* The branches that end the loop have the line of its statement, or that of a break. */
	for (const struct simd_bb *bb = graph->blocks; bb < graph->blocks + graph->nr_blocks;
	     bb++) {
		if (bb->loop == loop && bb->decides && points.nr < MAX_POINTS)
			points.addr[points.nr++] = function->start + bb[1].start - bb->last_length;
	}
	*line = first_common_line(map, &points);

	/* A branch that the compiler has made up has the line of whatever comes before it. */
	add_body(&body, function, loop, ROLE_MOVE);
	if (line->file && !any_has_line(map, &body, *line))
		return *line;

	remainder = remainder_of(map, function, loop);
	if (remainder != NO_LOOP) {
		*line = simd_line__of_loop(map, function, remainder);
	} else if (line->file) {
		for (unsigned int i = 0; i < points.nr; i++)
			body.addr[body.nr < MAX_POINTS ? body.nr++ : MAX_POINTS - 1 - i] =
				points.addr[i];
		*line = first_common_line(map, &body);
	} else {
		points.nr = 0;
		add_body(&points, function, loop, ROLE_NONE);
		*line = first_common_line(map, &points);
	}
	return *line;
}

bool simd_block__repeats_loop(struct map *map, struct simd_function *function, u32 block, int loop)
{
	struct points own = { .nr = 0 }, body = { .nr = 0 };
	struct simd_line lines[MAX_POINTS];
	unsigned int repeated = 0;

	add_instructions(&own, function, block, ROLE_INTEGER);
	add_body(&body, function, loop, ROLE_INTEGER);
	for (unsigned int i = 0; i < body.nr; i++)
		lines[i] = simd_line__at(map, body.addr[i]);

	for (unsigned int i = 0; i < own.nr; i++) {
		struct simd_line line = simd_line__at(map, own.addr[i]);
		unsigned int j = 0;

		while (j < body.nr && !simd_line__equal(line, lines[j]))
			j++;
		repeated += j < body.nr;
	}
	return 2 * repeated > own.nr;
}

void simd_function__free_lines(struct simd_function *function)
{
	zfree(&function->lines);
}
