/* SPDX-License-Identifier: GPL-2.0 */
/* An ioctl on /proc/fpu_read makes entries, and a read gets them. */
#ifndef MODULE_FPU_READ_H
#define MODULE_FPU_READ_H

#include <linux/types.h>

enum { FPU_READ_NOW = 0x7800, FPU_READ_IN_SECTION, FPU_READ_IN_EACH_NMI };
/* As in <asm/fpu/user_reg.h> */
enum { READ_VECTOR0 = 0, READ_K0 = 32, READ_R16 = 40, READ_MXCSR = 56 };

struct fpu_read_request {
	__u64 function;
	__u64 nr;
	struct {
		__u32 reg, size;
	} regs[5];
};

/* Each register starts at a new qword. */
struct fpu_read_entry {
	__s32 tid, error;
	__u64 data[19];
};

#endif
