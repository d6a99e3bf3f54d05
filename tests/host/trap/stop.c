// SPDX-License-Identifier: GPL-2.0
/* stop THREADS: compute inf - inf while other threads run, and then go on as usual. */
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xmmintrin.h>

static atomic_int is_done;

__attribute__((noipa)) static double difference(double a, double b)
{
	return a - b; /* difference */
}

/* Some threads compute, some sleep, and some change their rounding. */
static void *work(void *number)
{
	while (!is_done) {
		if ((long)number % 3 == 1)
			usleep(100);
		else if ((long)number % 3 == 2)
			fesetround(FE_UPWARD);
	}
	return (void *)(long)isnan(difference(INFINITY, INFINITY));
}

int main(int argc, char **argv)
{
	long nr = atoi(argv[1]), nans = 0;
	pthread_t threads[nr + 1];

	for (long i = 0; i < nr; i++)
		pthread_create(&threads[i], NULL, work, (void *)i);
	usleep(20000);

	nans += !!isnan(difference(INFINITY, INFINITY)); /* call */
	is_done = 1;
	for (long i = 0; i < nr; i++) {
		void *result;

		pthread_join(threads[i], &result);
		nans += !!result;
	}

	printf("%ld NaNs, MXCSR %#x, mmap %d\n", nans, _mm_getcsr(),
	       mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
	return 0;
}
