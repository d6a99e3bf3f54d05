// SPDX-License-Identifier: GPL-2.0
/* The caller of ratio.c, which computes 0/0 if it has no argument. */
#include <stdio.h>

#include "ratio.h"

int main(int argc, char **argv)
{
	printf("%g\n", ratio(argc - 1, argc - 1));	/* call */
	return 0;
}
