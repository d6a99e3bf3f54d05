// SPDX-License-Identifier: GPL-2.0
/* many NAME COUNT: programs with many children, threads or libraries. */
#include <dlfcn.h>
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "cases.h"

#define COUNT	atoi(arguments[2])

/* All the children are alive when the last one clears its flags and computes 0/0. */
CASE(children_at_once)
{
	int gate[2], status, failed;
	pid_t last = 0;
	char byte;

	pipe(gate);
	for (int left = COUNT - 1; left >= 0; left--) {
		last = fork();
		if (last)
			continue;
		close(gate[1]);
		if (left)
			read(gate[0], &byte, 1);
		feclearexcept(FE_ALL_EXCEPT);
		if (!left)
			invalid();
		_exit(0);
	}
	failed = waitpid(last, &status, 0) != last || status;
	close(gate[1]);
	while (wait(&status) > 0)
		failed += !!status;
	printf("%d failed\n", failed);
}

static long status_of(long pid, const char *key)
{
	char text[256];
	long value = 0;
	FILE *file;

	sprintf(text, "/proc/%ld/status", pid);
	file = fopen(text, "r");
	while (file && fgets(text, sizeof(text), file)) {
		if (!strncmp(text, key, strlen(key)))
			value = atol(text + strlen(key));
	}
	if (file)
		fclose(file);
	return value;
}

CASE(logarithm)
{
	sink = log(-one);
}

/* Each child traps in libm and ends. The output is the tracer's peak memory in kB. */
static void children_in_turn(int execs)
{
	int status;

	for (int i = 0; i < COUNT; i++) {
		if (!fork()) {
			if (execs)
				_exit(execl(arguments[0], arguments[0], "logarithm", NULL));
			logarithm();
			_exit(0);
		}
		if (wait(&status) < 0 || status)
			exit(1);
	}
	printf("%ld\n", status_of(status_of(getpid(), "TracerPid:"), "VmHWM:"));
}

CASE(forks)
{
	children_in_turn(0);
}

CASE(execs)
{
	children_in_turn(1);
}

static void *sleep_for_ever(void *unused)
{
	pause();
	abort();
}

/* The main thread traps 2,000 times while the other threads sleep. */
CASE(threads)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 65536);
	for (int i = 0; i < COUNT; i++) {
		if (pthread_create(&thread, &attributes, sleep_for_ever, NULL))
			exit(1);
	}
	for (int i = 0; i < 2000; i++)
		invalid();
}

CASE(threads_and_generated_code)
{
	mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	threads();
}

CASE(threads_and_writable_code)
{
	mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	threads();
}

/* The libraries are copies of ratio.c, named 0.so, 1.so and so on. Each traps once. */
CASE(libraries)
{
	for (int i = 0; i < COUNT; i++) {
		double (*ratio)(double a, double b);
		char name[32];

		sprintf(name, "./%d.so", i);
		ratio = dlsym(dlopen(name, RTLD_NOW), "ratio");
		sink = ratio(zero, zero);
	}
}
