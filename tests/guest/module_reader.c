// SPDX-License-Identifier: GPL-2.0
/* The sweep's reads, from the NMI handler of the test module. */
#include "reader.h"

static int fd;

void reader_start(struct fpu_read_request *request, int event)
{
	fd = reader_open(request);
	if (ioctl(fd, FPU_READ_IN_EACH_NMI, request))
		ksft_exit_fail_msg("/proc/fpu_read: %s\n", strerror(errno));
}

FILE *reader_entries(void)
{
	return fdopen(fd, "r");
}
