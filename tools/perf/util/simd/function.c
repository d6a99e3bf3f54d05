// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "../debug.h"
#include "function.h"

#define MAX_FUNCTION_SIZE	(1024 * 1024)
/* How many blocks behind a vector loop may be its remainder */
#define MAX_FOLLOWERS		64

/* The instructions with vectors, kept from the one pass that decodes the function */
struct collector {
	struct x86_visitor visitor;
	struct collected {
		u64 address;
		struct x86_vector_use use;
	} *insns;
	size_t nr, room;
	int err;
};

static void collect(struct x86_visitor *visitor, const struct x86_insn *insn)
{
	struct collector *collector = container_of(visitor, struct collector, visitor);

	if (!insn->vector.width || collector->err)
		return;

	if (collector->nr == collector->room) {
		void *more = reallocarray(collector->insns, 2 * collector->room + 64,
					  sizeof(*collector->insns));

		if (!more) {
			collector->err = -ENOMEM;
			return;
		}
		collector->insns = more;
		collector->room = 2 * collector->room + 64;
	}
	collector->insns[collector->nr++] = (struct collected) { insn->address, insn->vector };
}

static void add_up_work(struct simd_function *function, const struct collector *collector)
{
	const struct collected *insn = collector->insns, *end = insn + collector->nr;

	for (u32 block = 0; block < function->cfg.nr_blocks; block++) {
		int loop = function->nest.of_block[block];
		struct simd_tally tally = { .scalars = 0 };

		function->blocks[block].after = X86_NO_LOOP;
		if (insn == end || insn->address >= x86_cfg__end(&function->cfg, block))
			continue;

		for (; insn < end && insn->address < x86_cfg__end(&function->cfg, block); insn++)
			simd_tally__add_insn(&tally, &insn->use);
		function->blocks[block].work = simd_tally__work(&tally);
		if (loop != X86_NO_LOOP)
			simd_tally__add(&function->loops[loop].tally, &tally);
	}
	for (u32 loop = 0; loop < function->nest.nr; loop++)
		function->loops[loop].work = simd_tally__work(&function->loops[loop].tally);
}

/* Mark @block and what follows it as coming after the vector @loop, up to the next loops. */
static void mark_after(struct simd_function *function, u32 block, int loop, int *budget)
{
	const struct x86_loops *nest = &function->nest;
	int parent = nest->loops[loop].parent, own;

	if (block >= function->cfg.nr_blocks || function->blocks[block].after == loop || !*budget ||
	    x86_loops__has_block(nest, loop, block) ||
	    (parent != X86_NO_LOOP && block == nest->loops[parent].header))
		return;

	own = nest->of_block[block];
	if (own == parent) {
		function->blocks[block].after = loop;
		--*budget;
		x86_cfg__for_each_edge(&function->cfg, block, next)
			mark_after(function, *next, loop, budget);
	} else if (own != X86_NO_LOOP && nest->loops[own].parent == parent) {
		function->blocks[nest->loops[own].header].after = loop;
	}
}

static void find_followers(struct simd_function *function)
{
	for (u32 block = 0; block < function->cfg.nr_blocks; block++) {
		int loop = function->nest.of_block[block], budget = MAX_FOLLOWERS;

		if (loop == X86_NO_LOOP || !simd_work__is_vector(&function->loops[loop].work))
			continue;

		x86_cfg__for_each_edge(&function->cfg, block, next)
			mark_after(function, *next, loop, &budget);
	}
}

static int build_graph(struct simd_function *function)
{
	struct collector collector = { .visitor.visit = collect };
	int err = x86_cfg__build(&function->cfg, &function->code, &function->binary->image,
				 &collector.visitor);

	if (!err)
		err = collector.err ?: x86_loops__find(&function->nest, &function->cfg);
	if (!err) {
		function->blocks = calloc(function->cfg.nr_blocks + 1, sizeof(*function->blocks));
		function->loops = calloc(function->nest.nr + 1, sizeof(*function->loops));
		if (!function->blocks || !function->loops)
			err = -ENOMEM;
	}
	if (!err) {
		function->blocks[function->cfg.nr_blocks].after = X86_NO_LOOP;
		add_up_work(function, &collector);
		find_followers(function);
	}
	free(collector.insns);
	return err;
}

static enum simd_lack decode(struct simd_function *function)
{
	struct simd_binary *binary = function->binary;
	struct x86_code *code = &function->code;

	if (code->size > MAX_FUNCTION_SIZE)
		return LACKS_ROOM;

	if (!code->bytes) {
		function->copied_bytes = simd_binary__read(binary, function->offset, code->size);
		code->bytes = function->copied_bytes;
	}
	if (!code->bytes)
		return LACKS_FILE;
	if (!memchr_inv(code->bytes, 0, code->size))
		return LACKS_BYTES;
	if (build_graph(function))
		return LACKS_DECODING;

	pr_debug("perf simd: %s has %u blocks and %u loops\n", function->name,
		 function->cfg.nr_blocks, function->nest.nr);
	return LACKS_NOTHING;
}

bool simd_function__decode(struct simd_function *function)
{
	if (!function->lack && !function->is_decoded) {
		function->lack = decode(function);
		function->is_decoded = !function->lack;
	}
	return function->is_decoded;
}

void simd_function__exit(struct simd_function *function)
{
	x86_loops__exit(&function->nest);
	x86_cfg__exit(&function->cfg);
	function->nest = (struct x86_loops) { .nr = 0 };
	function->cfg = (struct x86_cfg) { .nr_blocks = 0 };
	zfree(&function->blocks);
	zfree(&function->loops);
	if (function->copied_bytes)
		function->code.bytes = NULL;
	zfree(&function->copied_bytes);
	function->is_decoded = false;
}
