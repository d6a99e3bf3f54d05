// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "../x86/linkage.h"
#include "callers.h"

#define MAX_CALLERS	32

static bool copies_to_ax(const struct x86_insn *insn)
{
	return insn->op == X86_OP_MOVE && insn->operands[0].reg == X86_AX &&
	       insn->operands[0].size == 8 && insn->operands[1].kind == X86_IN_GPR;
}

/*
 * Could @insn put a result into AX? An FS-relative access does not count, as the stack
 * protector leaves a value in AX too.
 */
static bool fills_ax(const struct x86_insn *insn)
{
	return (insn->writes & BIT(X86_AX)) && insn->flow == X86_FLOW_NEXT &&
	       insn->memory.segment != X86_IN_FS;
}

/* Return the registers that the function's own instructions write. */
static u64 scan_callee(const struct probe_function *function, struct callers *callers)
{
	struct x86_image *image = &function->target->image;
	bool has_copied = false, has_filled = false, is_leaf = true;
	struct x86_function whole;
	u64 read = 0, written = 0;
	struct x86_insn insn;

	callers->may_read = ~0ULL;
	callers->may_write = ~0ULL;
	if (!x86_image__function(image, function->entry, &whole))
		return 0;

	x86_image__for_each_insn(image, &insn, whole.start, whole.end) {
		/* A copy to AX that is still unread at the return must be the result. */
		if (has_copied && insn.flow == X86_FLOW_RETURN)
			callers->returns_address = true;
		if ((insn.reads | insn.writes) & BIT(X86_AX) || insn.flow != X86_FLOW_NEXT)
			has_copied = copies_to_ax(&insn);

		callers->fills_ax |= has_filled && insn.flow == X86_FLOW_RETURN;
		if ((insn.reads | insn.writes) & BIT(X86_AX) || insn.flow == X86_FLOW_CALL)
			has_filled = fills_ax(&insn);

		if (insn.flow == X86_FLOW_CALL ||
		    (x86_insn__jumps(&insn) && !x86_function__has(&whole, insn.target)))
			is_leaf = false;
		if (insn.op != X86_OP_NOP)
			read |= insn.reads;
		written |= insn.writes;
	}
	if (is_leaf && x86_insn__end(&insn) == whole.end) {
		callers->may_read = read;
		callers->may_write = written;
	}
	return written;
}

/* Bytes that look like an instruction may be the middle of others, so decode their function. */
static bool insn_ending_at(struct x86_image *image, u64 end, struct x86_insn *insn)
{
	struct x86_function function;

	if (!x86_image__function(image, end - 1, &function))
		return false;

	x86_image__for_each_insn(image, insn, function.start, end)
		continue;
	return x86_insn__end(insn) == end;
}

struct callers probe_function__callers(const struct probe_function *function)
{
	struct probe_target *target = function->target;
	const u8 *bytes = x86_image__at(&target->image, target->text, target->text_size);
	struct callers callers = {
		.address_is_taken = x86_image__has_pointer_to(&target->image, function->entry),
	};
	u64 written = scan_callee(function, &callers);
	struct x86_insn insn;
	int nr = 0;

	/* An instruction that refers to the function ends with the distance to it. */
	for (u64 at = 4; bytes && at <= target->text_size && nr < MAX_CALLERS; at++) {
		u64 end = target->text + at;

		if (end + (s32)get_unaligned_le32(bytes + at - 4) != function->entry ||
		    !insn_ending_at(&target->image, end, &insn))
			continue;

		nr++;
		if (insn.flow == X86_FLOW_CALL && insn.target == function->entry)
			callers.registers |= probe_target__used_from(target, end, RESULT_REGISTERS);
		if (insn.op == X86_OP_LEA && x86_insn__relative_address(&insn) == function->entry)
			callers.address_is_taken = true;
	}
	/* GCC keeps a caller's own values in the registers that a local function leaves alone. */
	if (!function->by_llvm)
		callers.registers &= written;
	return callers;
}
