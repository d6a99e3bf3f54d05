// SPDX-License-Identifier: GPL-2.0
/*
 * Fetch arguments of uprobe events that are lanes of a register: %xmm0:f64,
 * %ymm1:f32[8], or with the number of the first lane, %di.1:f32.
 */
#include <linux/trace_user_reg.h>

#include "trace_probe.h"

int __weak arch_trace_user_reg_find(const char *name, unsigned int *size)
{
	return -EINVAL;
}

int __weak arch_trace_user_reg_read(void *dst, unsigned int size, unsigned int reg)
{
	return -EINVAL;
}

/* Parse @name, which follows a % and is not just a register of struct pt_regs. */
int traceprobe_parse_lanes(char *name, struct fetch_insn *code,
			   struct traceprobe_parse_context *ctx)
{
	char *lane = strchr(name, '.');
	unsigned int size = sizeof(long);
	int reg;

	if (lane)
		*lane++ = '\0';
	reg = regs_query_register_offset(name);
	code->lanes.general = reg >= 0;
	if (reg < 0)
		reg = arch_trace_user_reg_find(name, &size);
	else if (IS_ENABLED(CONFIG_CPU_BIG_ENDIAN))
		reg = -EINVAL;	/* Lanes are taken in memory order, which would swap them. */

	if (reg == -EINVAL || (code->lanes.general && !(ctx->flags & TPARG_FL_USER))) {
		trace_probe_log_err(ctx->offset, BAD_REG_NAME);
	} else if (!(ctx->flags & TPARG_FL_USER)) {
		trace_probe_log_err(ctx->offset, REG_OF_USER);
	} else if (reg < 0) {
		trace_probe_log_err(ctx->offset, REG_NOT_HERE);
	} else if (lane && kstrtou8(lane, 10, &code->lanes.from)) {
		trace_probe_log_err(ctx->offset + 1 + (lane - name), BAD_LANE);
	} else {
		code->op = FETCH_OP_LANES;
		code->lanes.reg = reg;
		code->lanes.size = size;
		return 0;
	}
	return -EINVAL;
}

/*
 * Once the type is known, turn a lane's number and the register's size into the
 * bytes to take. Unless they are an address, a string or a bitfield, @code gets
 * to store them by itself, and the argument is complete.
 */
int traceprobe_finish_lanes(struct fetch_insn *code, struct probe_arg *parg, const char *type,
			    int type_offset)
{
	bool address = code[1].op != FETCH_OP_NOP;
	unsigned int unit = address ? sizeof(long) : parg->type->size;
	unsigned int from = code->lanes.from * unit, size = unit * (address ? 1 : parg->count ?: 1);
	bool alone = !address && !parg->type->is_string && !(type && *type == 'b');

	/* The default type is as wide as a long, and the register may be narrower. */
	if (!type && !address)
		size = min_t(unsigned int, size, code->lanes.size);

	if (from + size > code->lanes.size || (!alone && size > sizeof(long))) {
		trace_probe_log_err(type_offset, REG_TOO_SMALL);
		return -EINVAL;
	}

	code->lanes.from = from;
	code->lanes.size = size;
	if (!alone || !type)
		return 0;

	code[0].op = FETCH_OP_ST_LANES;
	code[1].op = FETCH_OP_END;
	return 0;
}

static noinline int fetch_any_lanes(const struct fetch_insn *code, struct pt_regs *regs, void *dest)
{
	union {
		u8 bytes[TRACE_USER_REG_MAX_SIZE];
		unsigned long general;
	} reg;
	int err = 0;

	if (code->lanes.general)
		reg.general = regs_get_register(regs, code->lanes.reg);
	else
		err = arch_trace_user_reg_read(&reg, code->lanes.from + code->lanes.size,
					       code->lanes.reg);
	if (!err)
		memcpy(dest, reg.bytes + code->lanes.from, code->lanes.size);
	return err;
}

/*
 * A uprobe runs in its task, which has a user state and is not replacing it. So
 * an error is not expected, and an integer needs no way to show one.
 */
int traceprobe_fetch_lanes(const struct fetch_insn *code, struct pt_regs *regs, void *dest)
{
	if (code->lanes.general || code->lanes.from)
		return fetch_any_lanes(code, regs, dest);

	return arch_trace_user_reg_read(dest, code->lanes.size, code->lanes.reg);
}
