// SPDX-License-Identifier: GPL-2.0
/*
 * For LD_PRELOAD: make perf_event_open() refuse what Linux 7.4 refuses. That
 * takes the new fields on a core PMU only, and whole classes of registers only.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <linux/perf_event.h>

static bool is_whole(const struct perf_event_attr *attr, __u64 vectors, __u32 preds)
{
	return (!vectors || vectors == (attr->sample_simd_vec_reg_qwords == 8 ? ~0U : 0xffff)) &&
	       (!preds || preds == 0xff);
}

static int refusal(const struct perf_event_attr *attr)
{
	bool user = attr->sample_type & PERF_SAMPLE_REGS_USER;
	bool intr = attr->sample_type & PERF_SAMPLE_REGS_INTR;

	if (attr->size < PERF_ATTR_SIZE_VER10 || !attr->sample_simd_regs_enabled || !(user || intr))
		return 0;

	/* It has no MXCSR. */
	if (user && (attr->sample_regs_user >> 41 ||
		     !is_whole(attr, attr->sample_simd_vec_reg_user,
			       attr->sample_simd_pred_reg_user)))
		return -EINVAL;
	if (intr && (attr->sample_regs_intr >> 41 ||
		     !is_whole(attr, attr->sample_simd_vec_reg_intr,
			       attr->sample_simd_pred_reg_intr)))
		return -EINVAL;

	return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_RAW ? 0 : -EOPNOTSUPP;
}

long syscall(long nr, ...)
{
	long (*real)(long nr, ...) = dlsym(RTLD_NEXT, "syscall");
	va_list list;
	long arg[6];
	int error;

	va_start(list, nr);
	for (int i = 0; i < 6; i++)
		arg[i] = va_arg(list, long);
	va_end(list);

	error = nr == SYS_perf_event_open && arg[0] ? refusal((void *)arg[0]) : 0;
	if (!error)
		return real(nr, arg[0], arg[1], arg[2], arg[3], arg[4], arg[5]);

	errno = -error;
	return -1;
}
