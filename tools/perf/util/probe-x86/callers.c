// SPDX-License-Identifier: GPL-2.0
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "callers.h"
#include "effects.h"

#define MAX_CALLERS	32
/* How many instructions after a call its result is looked for */
#define MAX_DISTANCE	32

#define RESULT_REGISTERS (BIT(DWARF_AX) | BIT(DWARF_DX) | BIT(DWARF_XMM0) | BIT(DWARF_XMM0 + 1))

u32 probe_code__used_from(struct probe_code *code, u64 address)
{
	struct code_insn insn = { .next = address };
	u32 untouched = RESULT_REGISTERS, used = 0;

	for (int i = 0; i < MAX_DISTANCE && probe_code__decode(code, &insn); i++) {
		struct effects effects = code_insn__effects(&insn);

		used |= effects.used & untouched;
		untouched &= ~effects.written;
		if (insn.kind != INSN_OTHER && !insn.is_conditional)
			break;
	}
	return used;
}

/* Return the registers that the function itself writes. */
static u32 scan_callee(const struct probe_function *function, struct callers *callers)
{
	struct code_function whole;
	struct code_insn insn;
	bool copied = false;
	u32 written = 0;

	if (!probe_code__function(function->code, function->entry, &whole))
		return 0;

	probe_code__for_each_insn(function->code, insn, whole.start, whole.end) {
		struct effects effects = code_insn__effects(&insn);

		/* A copy that nothing reads before the return would not have been made. */
		callers->returns_address |= copied && insn.kind == INSN_RETURN;
		if ((effects.read | effects.written) & BIT(DWARF_AX) || insn.kind != INSN_OTHER)
			copied = effects.copies_to_ax;
		written |= effects.written;
	}
	return written;
}

/* Bytes that look like an instruction may be the middle of others. */
static bool insn_ending_at(struct probe_code *code, u64 end, struct code_insn *insn)
{
	struct code_function function;

	if (!probe_code__function(code, end - 1, &function))
		return false;

	probe_code__for_each_insn(code, *insn, function.start, end)
		continue;
	return insn->next == end;
}

struct callers probe_function__callers(const struct probe_function *function)
{
	struct probe_code *code = function->code;
	const u8 *bytes = elf_image__at(&code->image, code->text, code->text_size);
	struct callers callers = {
		.address_is_taken = probe_code__got_entry(code, R_X86_64_RELATIVE, function->entry),
	};
	u32 written = scan_callee(function, &callers);
	struct code_insn insn;
	int nr = 0;

	/* A call, and a "lea" of a function, end with the distance from their end to it. */
	for (u64 at = 4; bytes && at <= code->text_size && nr < MAX_CALLERS; at++) {
		u64 end = code->text + at;

		if (end + (s32)get_unaligned_le32(bytes + at - 4) != function->entry ||
		    !insn_ending_at(code, end, &insn))
			continue;

		nr++;
		if (insn.kind == INSN_CALL && insn.target == function->entry)
			callers.registers |= probe_code__used_from(code, end);
		callers.address_is_taken |= code_insn__lea_target(&insn) == function->entry;
	}
	/* GCC keeps a caller's own values in the registers that a local function leaves alone. */
	if (!function->by_llvm)
		callers.registers &= written;
	return callers;
}
