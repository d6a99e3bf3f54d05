// SPDX-License-Identifier: GPL-2.0
/* The instruction that has trapped, its operands, and which of their lanes raised the exception. */
#include <cpuid.h>
#include <elf.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include "../op.h"
#include "trap.h"

#define RESULT	MAX_SIMD_INPUTS

enum { XSAVE_SSE = 1, XSAVE_YMM, XSAVE_OPMASK = 5, XSAVE_ZMM_HIGH, XSAVE_ZMM16 };

/* ptrace gives a component that is not in use as zeros. */
static void copy_part(u64 *to, const u8 *xsave, int component, unsigned int nr, size_t size)
{
	unsigned int offset = offsetof(struct user_fpregs_struct, xmm_space), unused;

	if (component != XSAVE_SSE)
		__cpuid_count(0xd, component, unused, offset, unused, unused);
	if (offset + (nr + 1) * size <= XSAVE_SIZE)
		memcpy(to, xsave + offset + nr * size, size);
}

static const u64 *get_vector(const u8 *xsave, const struct simd_operand *operand, u64 *value)
{
	if (operand->nr >= 16) {
		copy_part(value, xsave, XSAVE_ZMM16, operand->nr - 16, 64);
		return value;
	}

	copy_part(value, xsave, XSAVE_SSE, operand->nr, 16);
	if (operand->qwords > 2)
		copy_part(value + 2, xsave, XSAVE_YMM, operand->nr, 16);
	if (operand->qwords > 4)
		copy_part(value + 4, xsave, XSAVE_ZMM_HIGH, operand->nr, 32);
	return value;
}

bool trap_operand__address(const struct simd_insn *insn, const struct user_regs_struct *regs,
			   u64 *address, unsigned int *size)
{
	/* From ADDRESS_IP on */
	const u64 values[] = {
		regs->rip + insn->length, 0,
		regs->rax, regs->rcx, regs->rdx, regs->rbx,
		regs->rsp, regs->rbp, regs->rsi, regs->rdi,
		regs->r8, regs->r9, regs->r10, regs->r11,
		regs->r12, regs->r13, regs->r14, regs->r15,
	};
	struct simd_address parts;

	if (!simd_insn__address(insn, &parts))
		return false;

	*address = values[parts.base - ADDRESS_IP] +
		   values[parts.index - ADDRESS_IP] * parts.scale + parts.displacement +
		   (parts.fs ? regs->fs_base : parts.gs ? regs->gs_base : 0);
	*size = parts.size;
	return true;
}

static const u64 *get_memory(struct trap_task *task, const struct simd_insn *insn, u64 *value)
{
	const size_t room = XREGS_MAX_QWORDS * sizeof(u64);
	unsigned int size;
	u64 address;

	/* Lanes that are masked off may lie in a page that is not there. */
	if (!trap_operand__address(insn, &task->regs, &address, &size) || !size || size > room ||
	    pread(task->process->memory, value, size, address) <= 0)
		return NULL;

	/* A broadcast has one element for all lanes. */
	for (size_t at = size; at + size <= room; at += size)
		memcpy((u8 *)value + at, value, size);
	return value;
}

static unsigned int class_bit(const struct simd_operand *operand, const u64 *value,
			      unsigned int lane)
{
	const struct lane_type *type = operand->type;

	if (!value || type->kind != 'f' || lane >= operand->lanes)
		return 0;
	return BIT(lane_type__class(type, lane_type__get(type, value, lane)));
}

static bool is_signalling(const struct simd_operand *operand, const u64 *value, unsigned int lane)
{
	return class_bit(operand, value, lane) == BIT(FLOAT_NAN) &&
	       !(lane_type__get(operand->type, value, lane) &
		 BIT_ULL(operand->type->fraction_bits - 1));
}

/* The CPU tells only that some lane raised it. The inputs and the result tell which. */
static bool lane_raised(const struct simd_insn *insn, const struct simd_values *values,
			unsigned int lane, int exception)
{
	const struct simd_operand *result = &insn->result;
	unsigned int out = insn->result_is_number ? class_bit(result, values->of[RESULT], lane) : 0;
	unsigned int in = 0;
	bool signalling = false;

	for (int i = 0; i < MAX_SIMD_INPUTS; i++) {
		in |= class_bit(&insn->inputs[i], values->of[i], lane);
		signalling |= is_signalling(&insn->inputs[i], values->of[i], lane);
	}

	switch (exception) {
	case INVALID:
		/* A conversion to integers gives the most negative one. */
		if (values->of[RESULT] && result->type->kind != 'f' && !insn->compares)
			return lane_type__get(result->type, values->of[RESULT], lane) ==
			       BIT_ULL(result->type->bits - 1);
		return signalling ||
		       (insn->compares ? in & BIT(FLOAT_NAN) : out & ~in & BIT(FLOAT_NAN));
	case DENORMAL:
		return in & BIT(FLOAT_SUBNORMAL);
	case DIVZERO:
		return (out & ~in & BIT(FLOAT_INF)) && (in & BIT(FLOAT_ZERO));
	case OVERFLOW:
		return (out & ~in & BIT(FLOAT_INF)) &&
		       (!(in & BIT(FLOAT_ZERO)) || insn->inputs[2].type);
	default:
		return (out & BIT(FLOAT_SUBNORMAL)) || (out & ~in & BIT(FLOAT_ZERO));
	}
}

/* The upper half of the lanes, if each input is all zero bits there. */
static u64 padding_of(const struct simd_insn *insn, const struct simd_values *values)
{
	for (int i = 0; i < MAX_SIMD_INPUTS; i++) {
		for (unsigned int lane = insn->lanes / 2; values->of[i] && lane < insn->lanes;
		     lane++) {
			if (lane_type__get(insn->inputs[i].type, values->of[i], lane))
				return 0;
		}
	}
	return GENMASK_ULL(insn->lanes - 1, insn->lanes / 2);
}

void trap_place__describe(struct trap_place *place, struct trap_task *task)
{
	u64 storage[RESULT + 1][XREGS_MAX_QWORDS] = {}, active = ~0ULL, raised = 0;
	struct simd_values values = {};
	u8 code[MAX_INSN_SIZE], after[XSAVE_SIZE];
	ssize_t size = pread(task->process->memory, code, sizeof(code), task->regs.rip);
	struct simd_insn insn;
	struct simd_flow flow;
	size_t length;
	FILE *fp;

	strcpy(place->instruction, "unknown");
	if (size <= 0 || !simd_insn__decode(&insn, &flow, code, size, true))
		return;

	simd_insn__format(&insn, place->instruction);
	for (int i = 0; i < MAX_SIMD_INPUTS && insn.inputs[i].type; i++) {
		values.of[i] = insn.inputs[i].qwords ?
				       get_vector(task->xsave, &insn.inputs[i], storage[i]) :
				       get_memory(task, &insn, storage[i]);
	}
	if (insn.result.qwords && !ptrace(PTRACE_GETREGSET, task->tid, (long)NT_X86_XSTATE,
					  &(struct iovec) { after, sizeof(after) }))
		values.of[RESULT] = get_vector(after, &insn.result, storage[RESULT]);
	if (insn.opmask)
		copy_part(&active, task->xsave, XSAVE_OPMASK, insn.opmask, sizeof(active));

	/* These work across lanes, so a lane of the result says nothing of the inputs'. */
	for (unsigned int lane = 0; insn.lanes > 1 && insn.arithmetic && lane < insn.lanes &&
	     !strstr(place->instruction, "hadd") && !strstr(place->instruction, "hsub"); lane++)
		raised |= lane_raised(&insn, &values, lane, place->exception) * BIT_ULL(lane);
	raised &= active;
	place->is_padding = raised && insn.lanes >= 4 && !(raised & ~padding_of(&insn, &values));
	if (place->is_padding && place->operands)
		return;

	place->met_nan = false;
	place->met_signalling_nan = false;
	for (int i = 0; place->exception == INVALID && i < MAX_SIMD_INPUTS; i++) {
		unsigned int lane = raised ? __ffs(raised) : 0;

		place->met_nan |= class_bit(&insn.inputs[i], values.of[i], lane) == BIT(FLOAT_NAN);
		place->met_signalling_nan |= is_signalling(&insn.inputs[i], values.of[i], lane);
	}

	free(place->operands);
	place->operands = NULL;
	fp = open_memstream(&place->operands, &length);
	for (int i = 0; fp && i < MAX_SIMD_INPUTS; i++)
		simd_operand__fprintf(&insn.inputs[i], values.of[i], active, raised, fp);
	if (fp)
		fclose(fp);
}
