// SPDX-License-Identifier: GPL-2.0
/*
 * driver {NAME MILLISECONDS STEP LENGTHS}...: call each kernel for that much CPU time, and print
 * its name and stride. LENGTHS is a list with commas, and a round calls the kernel once for each.
 * With 0 milliseconds there is exactly one round.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "kernel.h"

#define BYTES		(128 << 20)
#define MAX_LENGTHS	1000
#define BATCH_ELEMENTS	200000

static char *zeros(void)
{
	return mmap(NULL, BYTES, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

static void run(const struct kernel *kernel, long milliseconds, long step, char *list)
{
	long lengths[MAX_LENGTHS], count = 0, total = 0, stride = 0;
	long left = milliseconds * (CLOCKS_PER_SEC / 1000);
	char *out = zeros(), *in = zeros();
	clock_t before, spent;

	for (char *word = strtok(list, ","); word; word = strtok(NULL, ",")) {
		lengths[count] = atol(word);
		total += lengths[count++];
	}

	/* The first round has the page faults, whose time gets no samples. */
	for (long i = 0; i < count; i++)
		stride = kernel->run(out, in, lengths[i], step);

	for (before = clock(); left > 0; before += spent) {
		for (long done = 0; done < BATCH_ELEMENTS; done += total) {
			for (long i = 0; i < count; i++)
				kernel->run(out, in, lengths[i], step);
		}
		/* A virtual machine's clock goes on while it is stopped, and its samples do not. */
		spent = clock() - before;
		left -= spent < 5000 ? spent : 5000;
	}
	printf("%s %ld\n", kernel->name, stride);
	munmap(out, BYTES);
	munmap(in, BYTES);
}

int main(int argc, char **argv)
{
	for (argv++; *argv; argv += 4) {
		const struct kernel *kernel = kernels;

		while (strcmp(kernel->name, argv[0]))
			kernel++;
		run(kernel, atol(argv[1]), atol(argv[2]), argv[3]);
	}
	return 0;
}
