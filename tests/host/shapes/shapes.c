// SPDX-License-Identifier: GPL-2.0
/* shapes NAME: loops of some shape. The tests find a loop's line by the comment on it. */
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define N	1024
#define SHAPE	__attribute__((__noinline__)) void

float a[N], b[N], out[N];
double wide[N];
unsigned char codes[N];
volatile int size = N, few = 7;

SHAPE switches(int n)
{
	float x = 1;
	double y = 1;

	for (int i = 0; i < n; i++) { /* first switch */
		switch (codes[i]) {
		case 0:
			x += a[i];
			break;
		case 1:
			x *= 0.5f;
			break;
		case 2:
			x -= b[i];
			break;
		case 3:
			x /= 3;
			break;
		case 4:
			x = x * a[i] + 1;
			break;
		case 5:
			x = 2 - x;
		}
	}
	for (int i = 0; i < n; i++) { /* second switch */
		switch (codes[i]) {
		case 0:
			y /= 5;
			break;
		case 1:
			y += wide[i];
			break;
		case 2:
			y = 3 - y;
			break;
		case 3:
			y *= 0.25;
			break;
		case 4:
			y = y * y / 64 + 1;
			break;
		case 5:
			y -= wide[i];
		}
	}
	out[0] = x + y;
}

static inline __attribute__((__always_inline__)) void scale(int n, float by)
{
	for (int i = 0; i < n; i++) /* inlined */
		out[i] = a[i] / by;
}

SHAPE nested(int n)
{
	for (int round = 1; round < n / 64; round++) { /* outer */
		scale(n, round);
		for (int i = 1; i < n / 4; i++) /* inner */
			out[i] += out[i - 1] / 2;
	}
}

SHAPE leftovers(int n)
{
	for (int i = 0; i < n; i++) /* short */
		out[i] = a[i] / b[i] / (a[i] + 1) / (b[i] + 1);
}

SHAPE extended(int n)
{
	long double sum = 0;

	for (int i = 0; i < n; i++) /* x87 */
		sum = sum / 3 + wide[i];
	wide[0] = sum / 2;
}

/* For a tenth of a second of this thread's time */
static void *repeat(void *shape)
{
	struct timespec used;

	do {
		for (int round = 0; round < 1000; round++)
			((void (*)(int))shape)(shape == leftovers ? few : size);
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	} while (!used.tv_sec && used.tv_nsec < 100000000);
	return NULL;
}

/* Two processes of two threads each */
static void crowd(void)
{
	pid_t child = fork();
	pthread_t thread;

	pthread_create(&thread, NULL, repeat, child ? extended : nested);
	repeat(switches);
	pthread_join(thread, NULL);
	wait(NULL);
}

int main(int argc, char **argv)
{
	for (int i = 0; i < N; i++) {
		a[i] = 0.5 + i % 7 / 8.0;
		b[i] = 0.5 + i % 5 / 8.0;
		wide[i] = a[i];
		codes[i] = i % 6;
	}
	if (!strcmp(argv[1], "crowd"))
		crowd();
	else
		repeat(!strcmp(argv[1], "switches") ? switches :
		       !strcmp(argv[1], "nested") ? nested :
		       !strcmp(argv[1], "leftovers") ? leftovers : extended);
	return 0;
}
