// SPDX-License-Identifier: GPL-2.0
/*
 * mixed SEED: threads and children take steps that are drawn from the seed, and log the results.
 *
 * Each thread has a log of its own, and a child writes to the log of the thread that waits for it.
 * The output therefore depends on the seed alone. Each NaN that the program makes is logged as
 * "nan LINE".
 */
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <xmmintrin.h>
#include <sys/wait.h>

#include "blocking.h"
#include "saved.h"

#define PICK(array)	((array)[draw(ARRAY_SIZE(array))])
#define MAKE_NAN(value)	({ sink = (value); log_nan(__LINE__, sink); })
#define MAX_THREADS	3
#define MAX_DEPTH	3
#define FLOOD		6000

/* Only the main thread takes this signal. It is queued, so each one that is sent is handled. */
#define SIGPROCESS	SIGRTMIN

static const int handled[] = { SIGFPE, SIGTRAP, SIGUSR1, SIGUSR2 };
/* No thread blocks these signals, as that would let them interrupt a call without a tracer too. */
static const int ignored[] = { SIGPIPE, SIGHUP, SIGWINCH, SIGURG };
static const int exceptions[] = { FE_INVALID, FE_DIVBYZERO, FE_OVERFLOW, FE_UNDERFLOW };

static volatile double zero, one = 1, infinity = INFINITY;
static pthread_barrier_t all_started;
static char *program;
static bool generates_code, floods;

static __thread volatile double sink;
static __thread unsigned int seed, depth;
static __thread sigjmp_buf *after_own_trap;
static __thread int log_fd;

static void steps(int nr);

static unsigned int draw(unsigned int limit)
{
	return rand_r(&seed) % limit;
}

static void log_line(const char *format, ...)
{
	char text[128];
	va_list values;
	int size;

	va_start(values, format);
	size = vsnprintf(text, sizeof(text) - 1, format, values);
	va_end(values);
	text[size++] = '\n';
	write(log_fd, text, size);
}

static void log_nan(int line, double value)
{
	unsigned long bits;

	memcpy(&bits, &value, sizeof(bits));
	log_line("nan %d %lx", line, bits);
}

static void make_nan(void)
{
	switch (draw(7)) {
	case 0:
		return MAKE_NAN(zero / zero);
	case 1:
		return MAKE_NAN(infinity - infinity);
	case 2:
		return MAKE_NAN(infinity * zero);
	case 3:
		return MAKE_NAN(_mm_div_pd(_mm_setr_pd(one, zero), _mm_setr_pd(one, zero))[1]);
	case 4:
		return MAKE_NAN(log(-one));
	case 5:
		return MAKE_NAN(acos(one + one));
	default:
		return MAKE_NAN(pow(-one, one / 2));
	}
}

static void compute(void)
{
	static volatile double numbers[] = { 0, 3, DBL_MIN / 100, 1e300 };
	unsigned long bits;
	double quotient;

	quotient = (draw(2) ? 1e300 : DBL_MIN) / PICK(numbers);
	memcpy(&bits, &quotient, sizeof(bits));
	log_line("quotient %lx", bits);
}

static void log_environment(void)
{
	log_line("environment %x %x %x %x", _mm_getcsr(), fetestexcept(FE_ALL_EXCEPT),
		 fegetexcept(), fegetround());
}

static void change_environment(void)
{
	static const int modes[] = { _MM_FLUSH_ZERO_ON, _MM_ROUND_UP, _MM_ROUND_DOWN };

	switch (draw(6)) {
	case 0:
		feclearexcept(draw(2) ? FE_ALL_EXCEPT : PICK(exceptions));
		break;
	case 1:
		fesetround(draw(4) << 10);
		break;
	case 2:
		fesetenv(FE_DFL_ENV);
		break;
	case 3:
		fedisableexcept(PICK(exceptions));
		break;
	case 4:
		_mm_setcsr(_MM_MASK_MASK);
		break;
	default:
		_mm_setcsr(_mm_getcsr() ^ PICK(modes));
	}
	log_environment();
}

static void guard_by_mxcsr(void)
{
	unsigned int saved = _mm_getcsr();

	_mm_setcsr(saved | _MM_MASK_MASK);
	steps(2);
	_mm_setcsr(saved);
}

static void guard_by_fenv(void)
{
	fenv_t saved;

	(draw(2) ? feholdexcept : fegetenv)(&saved);
	log_line("fenv %x", saved.__mxcsr);
	steps(2);
	fesetenv(&saved);
}

static void guard_by_area(void)
{
	bool extended = draw(2);
	struct area area = {};

	(extended ? xsave : fxsave)(&area);
	log_line("area %d %x", extended, area.mxcsr);
	steps(2);
	if (draw(2))
		area.mxcsr = _MM_MASK_MASK | draw(4) << 13;
	if (draw(3))
		(extended ? xrstor : fxrstor)(&area);
	else
		_mm_setcsr(area.mxcsr);
	make_nan();
	log_environment();
}

static void guard_by_generated_code(void)
{
	if (generates_code)
		call_in_generated_guard(make_nan, PROT_READ | PROT_EXEC | draw(2) * PROT_WRITE);
}

static void flood(void)
{
	for (int i = 0; floods && !depth && i < FLOOD; i++)
		MAKE_NAN(zero / zero);
}

static bool is_blocked(int signal)
{
	sigset_t set;

	pthread_sigmask(SIG_BLOCK, NULL, &set);
	return sigismember(&set, signal);
}

/* The program unmasks an exception, and its own handler must get the SIGFPE. */
static void trap_on_purpose(void)
{
	sigjmp_buf here;

	if (is_blocked(SIGFPE))
		return;
	after_own_trap = &here;
	if (!sigsetjmp(here, 1)) {
		feclearexcept(FE_ALL_EXCEPT);
		feenableexcept(FE_DIVBYZERO);
		sink = one / zero;
		log_line("the trap was lost");
	}
	fesetenv(FE_DFL_ENV);
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
	log_line("signal %d %d %x", signal, info->si_code,
		 ((ucontext_t *)context)->uc_mcontext.fpregs->mxcsr);
	if (signal == SIGFPE && info->si_code > 0)
		siglongjmp(*after_own_trap, 1);
	steps(2);
}

static void on_process_signal(int signal)
{
	MAKE_NAN(zero / zero);
}

static void change_mask(void)
{
	sigset_t set, old;

	sigemptyset(&set);
	sigaddset(&set, PICK(handled));
	pthread_sigmask(draw(2) ? SIG_UNBLOCK : SIG_BLOCK, &set, &old);
	sigpending(&set);
	log_line("mask %lx, pending %d %d", old.__val[0], sigismember(&set, SIGUSR1),
		 sigismember(&set, SIGUSR2));
}

static void signal_thread(void)
{
	int signal = draw(4) ? PICK(handled) : PICK(ignored);

	/* A fault would merge with a pending signal of its own number. */
	if (!is_blocked(signal) || (signal != SIGFPE && signal != SIGTRAP))
		log_line("raise %d %d", signal, raise(signal));
}

static void signal_process(void)
{
	log_line("kill %d", kill(getpid(), draw(2) ? SIGPROCESS : PICK(ignored)));
}

static struct call draw_call(long size)
{
	struct call call = { .size = size };

	call.signal = draw(4) ? PICK(ignored) : 0;
	call.to_process = draw(2);
	return call;
}

static void transfer_slowly(void)
{
	struct call call = draw_call(300000 + draw(500000));
	enum transfer kind = draw(GETRANDOM);

	transfer(kind, &call);
	log_line("%s %ld of %ld, errno %d, %ld intact", transfers[kind], call.result, call.size,
		 call.error, call.intact);
}

/* The end of an AIO context takes the kernel too long for io_getevents() to be drawn. */
static void wait_in_vain(void)
{
	struct call call = draw_call(6 + draw(10));
	enum wait kind = draw(GETEVENTS);

	time_out(kind, &call);
	log_line("%s %ld, errno %d, early %d", waits[kind], call.result, call.error,
		 call.milliseconds < call.size / 2);
}

static int child_steps(void)
{
	depth = 1;
	log_environment();
	steps(5);
	return draw(100);
}

/*
 * vfork() and posix_spawn() lend the child the memory of the caller. posix_spawn() also blocks
 * all signals for a while, so the child waits at a gate, lest its SIGCHLD come at that time.
 */
static void run_child(void)
{
	char texts[3][16], *argv[] = { program, texts[0], texts[1], texts[2], NULL };
	int how = draw(4), gate[2], status;
	pid_t child;

	pipe(gate);
	sprintf(texts[0], "%u", draw(RAND_MAX));
	sprintf(texts[1], "%d", log_fd);
	sprintf(texts[2], "%d", gate[0]);
	if (how == 0) {
		child = fork();
		if (!child)
			_exit(child_steps());
	} else if (how == 1) {
		child = fork();
		if (!child) {
			make_nan();
			_exit(execv(program, argv));
		}
	} else if (how == 2) {
		child = vfork();
		if (!child)
			_exit(execv(program, argv));
	} else {
		posix_spawn(&child, program, NULL, NULL, argv, environ);
	}
	write(gate[1], "", 1);
	waitpid(child, &status, 0);
	log_line("child %d, status %x", how, status);
	close(gate[0]);
	close(gate[1]);
}

static void steps(int nr)
{
	static void (* const quick[])(void) = {
		make_nan, make_nan, make_nan, compute, log_environment, change_environment,
		change_environment, guard_by_mxcsr, guard_by_fenv, guard_by_area,
		guard_by_generated_code, trap_on_purpose, change_mask, signal_thread, signal_thread
	};
	static void (* const outermost[])(void) = {
		transfer_slowly, transfer_slowly, wait_in_vain, run_child, signal_process
	};

	depth++;
	for (int i = 0; i < nr && depth <= MAX_DEPTH; i++) {
		if (depth == 1 && !draw(3))
			PICK(outermost)();
		else
			PICK(quick)();
	}
	depth--;
}

static void block_process_signal(int how)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGPROCESS);
	pthread_sigmask(how, &set, NULL);
}

struct worker {
	pthread_t thread;
	unsigned int seed;
	int log_fd;
};

static void *work(void *argument)
{
	struct worker *worker = argument;

	seed = worker->seed;
	log_fd = worker->log_fd;
	pthread_barrier_wait(&all_started);
	steps(12);
	flood();
	steps(12);
	return NULL;
}

static void print_log(int fd)
{
	char text[4096];
	long size;

	lseek(fd, 0, SEEK_SET);
	while ((size = read(fd, text, sizeof(text))) > 0)
		fwrite(text, 1, size, stdout);
	puts("end of log");
}

static void set_handlers(void)
{
	struct sigaction action = {
		.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_NODEFER
	};

	for (int i = 0; i < ARRAY_SIZE(handled); i++)
		sigaction(handled[i], &action, NULL);
	signal(SIGPROCESS, on_process_signal);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
}

/* A child that has called exec gets SEED, its log and its gate as arguments. */
int main(int argc, char **argv)
{
	struct worker workers[MAX_THREADS];
	char byte;
	int nr;

	program = argv[0];
	seed = atoi(argv[1]);
	set_handlers();
	if (argc > 2) {
		log_fd = atoi(argv[2]);
		read(atoi(argv[3]), &byte, 1);
		return child_steps();
	}

	generates_code = !draw(8);
	floods = !draw(16);
	nr = 1 + draw(MAX_THREADS);
	log_fd = memfd_create("log", 0);
	pthread_barrier_init(&all_started, NULL, nr + 1);
	block_process_signal(SIG_BLOCK);
	for (int i = 0; i < nr; i++) {
		workers[i].seed = draw(RAND_MAX);
		workers[i].log_fd = memfd_create("log", 0);
		pthread_create(&workers[i].thread, NULL, work, &workers[i]);
	}
	block_process_signal(SIG_UNBLOCK);
	pthread_barrier_wait(&all_started);
	for (int i = 0; i < nr; i++)
		pthread_join(workers[i].thread, NULL);

	for (int i = 0; i < nr; i++)
		print_log(workers[i].log_fd);
	print_log(log_fd);
	fflush(stdout);
	if (!draw(8))
		abort();
	return draw(100);
}
