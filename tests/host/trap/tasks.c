// SPDX-License-Identifier: GPL-2.0
/* tasks NAME: traps in threads and in other processes. */
#include <pthread.h>
#include <spawn.h>
#include <unistd.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <xmmintrin.h>

#include "cases.h"

static void reap(void)
{
	int status;

	wait(&status);
	printf("status %x\n", status);
}

static void *trap_100_times(void *unused)
{
	for (int i = 0; i < 100; i++)
		invalid();
	return NULL;
}

CASE(threads)
{
	pthread_t thread[8];

	for (int i = 0; i < 8; i++)
		pthread_create(&thread[i], NULL, trap_100_times, NULL);
	for (int i = 0; i < 8; i++)
		pthread_join(thread[i], NULL);
	printf("%x\n", _mm_getcsr());
}

CASE(leader_leaves)
{
	pthread_t thread;

	pthread_create(&thread, NULL, trap_100_times, NULL);
	pthread_exit(NULL);
}

CASE(child)
{
	invalid();
	printf("%x\n", _mm_getcsr());
	exit(3);
}

static void *become_child(void *unused)
{
	execl(arguments[0], arguments[0], "child", NULL);
	abort();
}

CASE(forks)
{
	_mm_setcsr(0x3f80);
	if (!fork())
		child();
	reap();
	divzero();
}

/* An ordinary user cannot open the memory of such a child. */
CASE(forks_undumpable)
{
	prctl(PR_SET_DUMPABLE, 0);
	forks();
}

CASE(vforks)
{
	if (!vfork()) {
		invalid();
		_exit(3);
	}
	reap();
	divzero();
}

CASE(spawns)
{
	char * const argv[] = { arguments[0], "child", NULL };

	posix_spawn(NULL, argv[0], NULL, NULL, argv, environ);
	reap();
	divzero();
}

CASE(execs)
{
	divzero();
	become_child(NULL);
}

CASE(thread_execs)
{
	pthread_t thread;

	divzero();
	pthread_create(&thread, NULL, become_child, NULL);
	pause();
}

CASE(stops_child)
{
	pid_t pid = fork();
	int status;

	if (!pid) {
		raise(SIGSTOP);
		child();
	}
	waitpid(pid, &status, WUNTRACED);
	printf("status %x\n", status);
	divzero();
	kill(pid, SIGCONT);
	reap();
}

/* The daemon goes on when its standard input ends. */
CASE(leaves_daemon)
{
	divzero();
	if (fork())
		return;
	setsid();
	getchar();
	child();
}

/* Unlike fork(), the bare system call has no other stop before it. */
CASE(forks_when_told)
{
	char line;

	divzero();
	dprintf(1, "%d\n", getpid());
	if (read(0, &line, 1) == 1 && !syscall(SYS_fork))
		child();
}
