/* SPDX-License-Identifier: GPL-2.0 */
/* The user registers that struct pt_regs does not hold, as arguments of uprobe events. */
#ifndef _LINUX_TRACE_USER_REG_H
#define _LINUX_TRACE_USER_REG_H

#define TRACE_USER_REG_MAX_SIZE	64

/*
 * Return the number of the register @name, below 65536, and give its bytes.
 * Return -EINVAL for an unknown name, and -ENODEV if this CPU lacks the register.
 */
int arch_trace_user_reg_find(const char *name, unsigned int *size);
/* Get the low @size bytes of that register of current, or return an error. */
int arch_trace_user_reg_read(void *dst, unsigned int size, unsigned int reg);

#endif /* _LINUX_TRACE_USER_REG_H */
