// SPDX-License-Identifier: GPL-2.0
/* signals NAME: programs that look at their signals around a trap. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <xmmintrin.h>

#include "cases.h"

static void on_signal(int signal)
{
	printf("got %s\n", sigabbrev_np(signal));
}

static void trap_with(void (*handler)(int), int how)
{
	struct sigaction action;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGFPE);
	sigaddset(&set, SIGTRAP);
	signal(SIGFPE, handler);
	signal(SIGTRAP, handler);
	sigprocmask(how, &set, NULL);
	invalid();
	sink = _mm_getcsr();

	sigprocmask(SIG_BLOCK, NULL, &set);
	for (int i = 0; i < 2; i++) {
		sigaction(i ? SIGTRAP : SIGFPE, NULL, &action);
		printf("%s %s\n", sigismember(&set, i ? SIGTRAP : SIGFPE) ? "blocked" : "open",
		       action.sa_handler == handler ? "same" : "reset");
	}
}

CASE(blocked)
{
	trap_with(SIG_DFL, SIG_BLOCK);
}

CASE(ignored)
{
	trap_with(SIG_IGN, SIG_UNBLOCK);
}

CASE(blocked_handler)
{
	trap_with(on_signal, SIG_BLOCK);
}

/* A signal that the program has sent itself waits, blocked, while the CPU raises the same one. */
static void trap_while_pending(int number)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, number);
	signal(number, on_signal);
	sigprocmask(SIG_BLOCK, &set, NULL);
	raise(number);
	invalid();
	puts("unblocking");
	sigprocmask(SIG_UNBLOCK, &set, NULL);
}

CASE(pending_fpe)
{
	trap_while_pending(SIGFPE);
}

CASE(pending_trap)
{
	trap_while_pending(SIGTRAP);
}

CASE(own_breakpoint)
{
	signal(SIGTRAP, on_signal);
	signal(SIGFPE, on_signal);
	invalid();
	asm volatile("int3");
	raise(SIGFPE);
	signal(SIGTRAP, SIG_DFL);
	asm volatile("int3");
}

static void trap_in_handler(int signal, siginfo_t *info, void *context)
{
	printf("%x %x\n", _mm_getcsr(), ((ucontext_t *)context)->uc_mcontext.fpregs->mxcsr);
	invalid();
}

CASE(handler)
{
	struct sigaction action = { .sa_sigaction = trap_in_handler, .sa_flags = SA_SIGINFO };

	sigfillset(&action.sa_mask);
	sigaction(SIGUSR1, &action, NULL);
	_mm_setcsr(0x3f80);
	raise(SIGUSR1);
	divzero();
	printf("%x\n", _mm_getcsr());
}

static void *trap_often(void *unused)
{
	for (;;) {
		invalid();
		sched_yield();
	}
	return NULL;
}

static void *trap_while_blocked(void *unused)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	return trap_often(NULL);
}

static volatile int handled;

static void count(int signal)
{
	handled++;
}

/* Handlers belong to the process, so a reset in one thread would hit the other. */
CASE(blocked_in_another_thread)
{
	pthread_t thread;

	signal(SIGFPE, count);
	signal(SIGTRAP, count);
	pthread_create(&thread, NULL, trap_while_blocked, NULL);
	while (!sink)
		sched_yield();
	for (int i = 0; i < 1000; i++)
		raise(i % 2 ? SIGFPE : SIGTRAP);
	printf("%d\n", handled);
}

static void result(const char *call, int value)
{
	printf("%s %s\n", call, value < 0 ? strerrorname_np(errno) : "ok");
}

/* Generated code has the threads polled. A signal that is ignored stops only a traced thread. */
static void sleep_while(void *(*disturb)(void *))
{
	struct timespec time = { .tv_nsec = 50000000 };
	struct epoll_event event;
	pthread_t thread;
	sigset_t none;

	sigemptyset(&none);
	mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	pthread_create(&thread, NULL, disturb, (void *)pthread_self());
	invalid();
	result("epoll_wait", epoll_wait(epoll_create(1), &event, 1, 50));
	result("nanosleep", nanosleep(&time, NULL));
	result("sigtimedwait", sigtimedwait(&none, NULL, &time));
}

CASE(sleeps)
{
	sleep_while(trap_often);
}

static void *send_ignored(void *thread)
{
	while (!pthread_kill((pthread_t)thread, SIGWINCH))
		usleep(5000);
	return NULL;
}

CASE(sleeps_through_ignored)
{
	sleep_while(send_ignored);
}

CASE(interrupted)
{
	struct epoll_event event;

	signal(SIGALRM, (void (*)(int))invalid);
	ualarm(20000, 20000);
	result("epoll_wait", epoll_wait(epoll_create(1), &event, 1, -1));
	result("pause", pause());
}

/* Print its ID, and then each signal that comes, up to a SIGUSR2. */
CASE(listens)
{
	static const int numbers[] = {
		SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGCONT
	};
	sigset_t set;
	int number;

	sigemptyset(&set);
	for (int i = 0; i < sizeof(numbers) / sizeof(*numbers); i++)
		sigaddset(&set, numbers[i]);
	sigprocmask(SIG_BLOCK, &set, NULL);
	printf("%d\n", getpid());
	while (!sigwait(&set, &number) && number != SIGUSR2) {
		invalid();
		on_signal(number);
	}
	divzero();
	puts("done");
}
