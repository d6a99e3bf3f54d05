// SPDX-License-Identifier: GPL-2.0
#include <cpuid.h>
#include <elf.h>
#include <math.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include "execution.h"

enum { XSAVE_SSE = 1, XSAVE_YMM, XSAVE_OPMASK = 5, XSAVE_ZMM_HIGH, XSAVE_ZMM16, NR_COMPONENTS };

static void read_xsave(struct trap_task *task, u8 xsave[TRAP_XSAVE_SIZE])
{
	struct iovec buffer = { xsave, TRAP_XSAVE_SIZE };

	if (ptrace(PTRACE_GETREGSET, task->tid, (long)NT_X86_XSTATE, &buffer))
		ptrace(PTRACE_GETFPREGS, task->tid, 0L, xsave);
}

void trap_state__read_vectors(struct trap_state *state, struct trap_task *task)
{
	read_xsave(task, state->xsave);
}

/* ptrace sets only the whole state. No float instruction changes what is behind the vectors. */
void trap_state__restore(const struct trap_state *state, struct trap_task *task)
{
	static u8 whole[SZ_64K];
	struct iovec buffer = { whole, sizeof(whole) };

	trap_task__set_regs(task, &state->regs);
	if (ptrace(PTRACE_GETREGSET, task->tid, (long)NT_X86_XSTATE, &buffer)) {
		ptrace(PTRACE_SETFPREGS, task->tid, 0L, state->xsave);
		return;
	}

	memcpy(whole, state->xsave, min(buffer.iov_len, sizeof(state->xsave)));
	ptrace(PTRACE_SETREGSET, task->tid, (long)NT_X86_XSTATE, &buffer);
}

/* Copy register @nr of a component. ptrace gives a component that is not in use as zeros. */
static void copy_part(u64 *to, const u8 *xsave, int component, unsigned int nr, size_t size)
{
	/* CPUID is slow in a virtual machine, so each offset is asked for once. */
	static unsigned int offsets[NR_COMPONENTS] = {
		[XSAVE_SSE] = offsetof(struct user_fpregs_struct, xmm_space),
	};
	unsigned int unused;

	if (!offsets[component])
		__cpuid_count(0xd, component, unused, offsets[component], unused, unused);
	if (offsets[component] + (nr + 1) * size <= TRAP_XSAVE_SIZE)
		memcpy(to, xsave + offsets[component] + nr * size, size);
}

static void get_vector(const u8 *xsave, const struct x86_vector_operand *operand, u64 *value)
{
	if (operand->nr >= 16) {
		copy_part(value, xsave, XSAVE_ZMM16, operand->nr - 16, 64);
		return;
	}

	copy_part(value, xsave, XSAVE_SSE, operand->nr, 16);
	if (operand->qwords > 2)
		copy_part(value + 2, xsave, XSAVE_YMM, operand->nr, 16);
	if (operand->qwords > 4)
		copy_part(value + 4, xsave, XSAVE_ZMM_HIGH, operand->nr, 32);
}

static bool get_memory(struct trap_task *task, const struct x86_insn *insn,
		       const struct user_regs_struct *regs, u64 *value)
{
	const size_t room = XREGS_MAX_QWORDS * sizeof(u64), size = insn->memory.size;

	/*
	 * Lanes that are masked off may lie in a page that is not there, so a short read will do.
	 */
	if (!size || size > room ||
	    trap_space__read(task->process->space, task->tid,
			     trap_regs__operand_address(regs, insn), value, size) <= 0)
		return false;

	/* A broadcast has one element for all lanes. */
	for (size_t at = size; at + size <= room; at += size)
		memcpy((u8 *)value + at, value, size);
	return true;
}

bool trap_task__decode(struct trap_task *task, u64 address, struct x86_insn *insn)
{
	struct trap_space *space = task->process->space;
	const struct trap_mapping *mapping = trap_space__mapping_at(space, address);
	u8 bytes[X86_MAX_INSN_SIZE];
	ssize_t size = trap_space__read(space, task->tid, address, bytes, sizeof(bytes));
	const u8 *original;

	if (size <= 0)
		return false;

	if (*bytes == X86_BREAKPOINT && mapping) {
		original = x86_image__at(&mapping->file->image,
					 trap_mapping__to_file(mapping, address), 1);
		if (original)
			*bytes = *original;
	}
	return x86_insn__decode(insn, &(struct x86_code) { bytes, address, size, true }, address);
}

void trap_execution__read(struct trap_execution *execution, struct trap_task *task,
			  const struct trap_state *before)
{
	struct simd_operands *operands = &execution->operands;
	const struct x86_vector_use *use = &operands->use;
	u8 after[TRAP_XSAVE_SIZE];

	*execution = (struct trap_execution) { .active = ~0ULL };
	if (!trap_task__decode(task, before->regs.rip, &execution->insn))
		return;

	operands->use = execution->insn.vector;
	for (int i = 0; i < X86_MAX_INPUTS && use->inputs[i].element.kind; i++) {
		if (use->inputs[i].qwords)
			get_vector(before->xsave, &use->inputs[i], operands->values[i]);
		else if (!get_memory(task, &execution->insn, &before->regs, operands->values[i]))
			continue;
		operands->known |= BIT(i);
	}
	if (use->result.qwords) {
		read_xsave(task, after);
		get_vector(after, &use->result, operands->values[SIMD_RESULT]);
		operands->known |= BIT(SIMD_RESULT);
	}
	if (use->opmask)
		copy_part(&execution->active, before->xsave, XSAVE_OPMASK, use->opmask,
			  sizeof(u64));
}

/* The class of a lane as a bit, or 0 if the lane is not known to be a float */
static unsigned int class_bit(const struct simd_operands *operands, int nr, unsigned int lane)
{
	const struct x86_vector_operand *operand = simd_operands__at(operands, nr);

	if (!simd_operands__knows(operands, nr) || operand->element.kind != 'f' ||
	    lane >= operand->lanes)
		return 0;
	return BIT(lane_type__class(simd_operands__type(operands, nr),
				    simd_operands__lane(operands, nr, lane)));
}

bool trap_execution__has_nan(const struct trap_execution *execution, unsigned int lane,
			     bool signalling)
{
	const struct simd_operands *operands = &execution->operands;

	for (int i = 0; i < X86_MAX_INPUTS; i++) {
		u64 quiet_bit;

		if (class_bit(operands, i, lane) != BIT(FLOAT_NAN))
			continue;
		quiet_bit = BIT_ULL(simd_operands__type(operands, i)->fraction_bits - 1);
		if (!signalling || !(simd_operands__lane(operands, i, lane) & quiet_bit))
			return true;
	}
	return false;
}

/*
 * A float that does not fit becomes the most negative integer, or the largest unsigned one.
 * A float that is exactly that integer becomes the same, and raises nothing.
 */
static bool does_not_fit(const struct simd_operands *operands, unsigned int lane)
{
	unsigned int bits = operands->use.result.element.bits;
	u64 result = simd_operands__lane(operands, SIMD_RESULT, lane);
	double input = lane_type__to_double(simd_operands__type(operands, 0),
					    simd_operands__lane(operands, 0, lane));

	if (operands->use.converts_to_unsigned)
		return result == GENMASK_ULL(bits - 1, 0) && !(input > 0 && input < ldexp(1, bits));
	return result == BIT_ULL(bits - 1) && input != -ldexp(1, bits - 1);
}

static bool lane_raises(const struct trap_execution *execution, unsigned int lane,
			enum trap_exception exception)
{
	const struct simd_operands *operands = &execution->operands;
	const struct x86_vector_use *use = &operands->use;
	unsigned int in = 0, out = 0, made;

	for (int i = 0; i < X86_MAX_INPUTS; i++)
		in |= class_bit(operands, i, lane);
	if (use->result_is_number || x86_vector_use__estimates(use))
		out = class_bit(operands, SIMD_RESULT, lane);
	made = out & ~in;

	switch (exception) {
	case INVALID:
		if (use->operation == X86_COMPARES)
			return in & BIT(FLOAT_NAN);
		if (use->converts && use->result.element.kind == 'i' &&
		    simd_operands__knows(operands, 0))
			return does_not_fit(operands, lane);
		return (made & BIT(FLOAT_NAN)) || trap_execution__has_nan(execution, lane, true);
	case DENORMAL:
		return in & BIT(FLOAT_SUBNORMAL);
	case DIVZERO:
		return (made & BIT(FLOAT_INF)) && (in & BIT(FLOAT_ZERO)) &&
		       use->operation != X86_MULTIPLIES_AND_ADDS;
	case OVERFLOW:
		return (made & BIT(FLOAT_INF)) &&
		       (!(in & BIT(FLOAT_ZERO)) || use->operation == X86_MULTIPLIES_AND_ADDS);
	case UNDERFLOW:
		return (out & BIT(FLOAT_SUBNORMAL)) || (made & BIT(FLOAT_ZERO));
	case NR_EXCEPTIONS:
	default:
		return false;
	}
}

u64 trap_execution__lanes(const struct trap_execution *execution, enum trap_exception exception)
{
	const struct x86_vector_use *use = &execution->operands.use;
	u64 lanes = 0;

	if (!use->arithmetic || use->crosses_lanes)
		return 0;

	for (unsigned int lane = 0; lane < use->lanes; lane++) {
		if (lane_raises(execution, lane, exception))
			lanes |= BIT_ULL(lane);
	}
	return lanes & execution->active;
}

u32 trap_execution__hidden_exceptions(const struct trap_execution *execution)
{
	const struct x86_vector_use *use = &execution->operands.use;
	u32 candidates = BIT(INVALID) | BIT(DIVZERO) | BIT(OVERFLOW), found = 0;

	/* A comparison or a conversion to integers makes no bad float. */
	if (use->operation == X86_COMPARES || use->result.element.kind != 'f')
		return 0;
	/* Compilers take the estimate of 1/sqrt(0) on purpose, and then drop that lane. */
	if (use->operation == X86_ESTIMATES_ROOT)
		candidates = BIT(INVALID);

	for (int exception = 0; exception < NR_EXCEPTIONS; exception++) {
		if ((candidates & BIT(exception)) && trap_execution__lanes(execution, exception))
			found |= BIT(exception);
	}
	return found;
}
