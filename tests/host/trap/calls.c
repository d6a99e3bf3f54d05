// SPDX-License-Identifier: GPL-2.0
/*
 * calls DISTURBANCE main|thread CALL...: make each blocking call in the main thread or in another
 * one, and print its result. Only the disturbance "handled" ends a call early without a tracer.
 */
#include <sys/mman.h>
#include <sys/wait.h>

#include "blocking.h"
#include "cases.h"

static struct call model;
static bool with_children;

/* The children end during the call, and the default action of SIGCHLD is to ignore it. */
static void start_children(void)
{
	for (int i = 1; with_children && i <= 4; i++) {
		if (!fork()) {
			usleep(i * i * 3000);
			_exit(0);
		}
	}
}

static void make_call(const char *name)
{
	struct call call = model;

	start_children();
	for (int kind = 0; kind < ARRAY_SIZE(transfers); kind++) {
		if (strcmp(name, transfers[kind]))
			continue;
		call.size = kind < READ_ZERO ? 3000001 : 50000001;
		transfer(kind, &call);
		printf("%s %s %s\n", name, call.result == call.size ? "whole" : "short",
		       call.intact == (call.error ? 0 : call.result) ? "intact" : "damaged");
	}
	for (int kind = 0; kind < ARRAY_SIZE(waits); kind++) {
		if (strcmp(name, waits[kind]))
			continue;
		call.size = 300;
		time_out(kind, &call);
		printf("%s %s %ld\n", name, call.error ? strerrorname_np(call.error) : "0",
		       call.milliseconds);
	}
	while (with_children && waitid(P_ALL, 0, NULL, WEXITED) == 0)
		;
}

static void *make_calls(void *unused)
{
	for (char **name = arguments + 3; *name; name++)
		make_call(*name);
	return NULL;
}

static void run(void)
{
	pthread_t thread;

	if (strcmp(arguments[2], "thread")) {
		make_calls(NULL);
		return;
	}
	pthread_create(&thread, NULL, make_calls, NULL);
	pthread_join(thread, NULL);
}

CASE(children)
{
	with_children = true;
	run();
}

CASE(ignored)
{
	signal(SIGUSR1, SIG_IGN);
	model.signal = SIGUSR1;
	run();
}

CASE(ignored_by_default)
{
	model.signal = SIGWINCH;
	model.to_process = true;
	run();
}

/* A tracer cannot know what generated code does to MXCSR, and may stop the threads to look. */
CASE(generated)
{
	mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	run();
}

static void *make_nans(void *unused)
{
	for (;;) {
		for (int i = 0; i < 10000; i++)
			invalid();
		usleep(1000);
	}
	return NULL;
}

/* A tracer that has masked an exception in a flood may stop the threads to unmask it again. */
CASE(flood)
{
	pthread_t thread;

	for (int i = 0; i < 10000; i++)
		invalid();
	pthread_create(&thread, NULL, make_nans, NULL);
	run();
}

static void on_signal(int signal)
{
}

CASE(handled)
{
	sigaction(SIGUSR1, &(struct sigaction) { .sa_handler = on_signal }, NULL);
	model.signal = SIGUSR1;
	model.stalled = true;
	run();
}
