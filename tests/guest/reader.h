/* SPDX-License-Identifier: GPL-2.0 */
/* Reads of single registers, by the test module or by BPF. */
#ifndef TESTS_READER_H
#define TESTS_READER_H

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "kselftest.h"
#include "fpu_read.h"

static inline __u64 kernel_symbol(const char *wanted)
{
	FILE *file = fopen("/proc/kallsyms", "r");
	__u64 address;
	char name[512];

	while (fscanf(file, "%llx %*c %511s%*[^\n]", &address, name) == 2) {
		if (!strcmp(name, wanted)) {
			fclose(file);
			return address;
		}
	}
	ksft_exit_fail_msg("the kernel has no %s\n", wanted);
}

/* Load the module that calls fpu_read_user_reg(), and put that function into @request. */
static inline int reader_open(struct fpu_read_request *request)
{
	syscall(SYS_finit_module, open("/fpu_read.ko", O_RDONLY), "", 0);
	request->function = kernel_symbol("fpu_read_user_reg");
	return open("/proc/fpu_read", O_RDONLY);
}

/* For a sweep: do the reads of @request in each NMI of @event. */
void reader_start(struct fpu_read_request *request, int event);
/* A struct fpu_read_entry for each NMI. */
FILE *reader_entries(void);

#endif
