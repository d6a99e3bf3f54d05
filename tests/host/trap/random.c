// SPDX-License-Identifier: GPL-2.0
/*
 * random SEED: threads take steps drawn from the seed, and log all that they can see of them.
 * Each thread's log depends on the seed alone, whatever the scheduler and the timer do.
 */
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/wait.h>
#include <xmmintrin.h>

#define PICK(array)	((array)[draw(sizeof(array) / sizeof(*(array)))])
#define LOG(...)	fprintf(output, __VA_ARGS__)

static const int signals[] = { SIGFPE, SIGTRAP, SIGUSR1, SIGUSR2 };
static const int exceptions[] = { FE_INVALID, FE_DIVBYZERO, FE_OVERFLOW, FE_UNDERFLOW };
static __thread unsigned int seed, depth;
static __thread sigjmp_buf *back;
static __thread FILE *output;

static void steps(int nr);

static unsigned int draw(unsigned int limit)
{
	return rand_r(&seed) % limit;
}

static double number(void)
{
	static const double numbers[] = {
		0, 1, -1, 3, DBL_MAX, DBL_MIN / 3, DBL_MIN, DBL_TRUE_MIN, INFINITY, NAN
	};

	return PICK(numbers);
}

static void log_vector(__m128d x)
{
	LOG("%llx %llx ", ((__m128i)x)[0], ((__m128i)x)[1]);
}

static void arithmetic(void)
{
	static double (* const functions[])(double) = {
		log, exp, sin, sqrt, acos, nearbyint, tgamma
	};
	__m128d a = { number(), number() }, b = { number(), number() };

	switch (draw(6)) {
	case 0: return log_vector(a / b);
	case 1: return log_vector(a * b);
	case 2: return log_vector(_mm_sub_sd(a, b));
	case 3: return log_vector(_mm_cmplt_pd(a, b));
	case 4: return log_vector((__m128d)_mm_cvtpd_ps(a));
	default: return log_vector(_mm_set1_pd(PICK(functions)(a[0])));
	}
}

static void environment(void)
{
	fenv_t saved;

	switch (draw(9)) {
	case 0:
		feclearexcept(FE_ALL_EXCEPT);
		break;
	case 1:
		fesetround(draw(4) << 10);
		break;
	case 2:
		fesetenv(FE_DFL_ENV);
		break;
	case 3:
		feholdexcept(&saved);
		arithmetic();
		(draw(2) ? feupdateenv : fesetenv)(&saved);
		break;
	case 4:
		feclearexcept(FE_ALL_EXCEPT);
		feenableexcept(PICK(exceptions));
		break;
	case 5:
		fedisableexcept(PICK(exceptions));
		break;
	case 6:
		feraiseexcept(PICK(exceptions));
		break;
	case 7:
		/* Flush-to-zero, denormals-are-zero, or a mask */
		_mm_setcsr(_mm_getcsr() ^ PICK(((int[]) { 0x8000, 0x40, 0x80, 0x200, 0x400 })));
		break;
	default:
		LOG("%x %x %x ", _mm_getcsr(), fetestexcept(FE_ALL_EXCEPT), fegetexcept());
	}
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
	LOG("signal %d %d %x ", signal, info->si_code,
	    ((ucontext_t *)context)->uc_mcontext.fpregs->mxcsr);
	if (signal == SIGFPE && info->si_code > 0)
		siglongjmp(*back, 1);
	steps(2);
}

/* It comes at any time, and leaves no trace. */
static void on_timer(int signal)
{
	volatile double zero = 0;

	zero /= zero;
}

static void change_mask(void)
{
	sigset_t set, old;

	sigemptyset(&set);
	sigaddset(&set, PICK(signals));
	pthread_sigmask(draw(3) ? SIG_UNBLOCK : SIG_BLOCK, &set, &old);
	LOG("mask %lx ", old.__val[0]);
}

static int is_blocked(int signal)
{
	sigset_t set;

	pthread_sigmask(SIG_BLOCK, NULL, &set);
	return sigismember(&set, signal);
}

static void use_signal(void)
{
	int signal = PICK(signals);

	if (is_blocked(signal) && (signal == SIGFPE || signal == SIGTRAP))
		return;
	if (signal == SIGTRAP && draw(2))
		asm volatile("int3" ::: "memory");
	else
		raise(signal);
}

/* An exception that the program has unmasked would kill it while SIGFPE is blocked. */
static void step(void)
{
	int kind = draw(10);

	if (kind < 7 && is_blocked(SIGFPE)) {
		fedisableexcept(FE_ALL_EXCEPT);
		_mm_setcsr(_mm_getcsr() | _MM_MASK_MASK);
		arithmetic();
	} else if (kind < 7) {
		(kind < 4 ? arithmetic : environment)();
	} else {
		(kind < 9 ? use_signal : change_mask)();
	}
}

static void steps(int nr)
{
	sigjmp_buf here, *outer = back;
	unsigned int level = depth + 1;

	for (volatile int i = 0; i < nr && level < 4; i++) {
		back = &here;
		depth = level;
		if (!sigsetjmp(here, 1))
			step();
		LOG("\n");
	}
	back = outer;
	depth = level - 1;
}

static void *run(void *first)
{
	char *text;
	size_t size;

	seed = (long)first;
	output = open_memstream(&text, &size);
	steps(40);
	fclose(output);
	return text;
}

int main(int argc, char **argv)
{
	struct sigaction action = {
		.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_NODEFER
	};
	pthread_t threads[4];
	int nr, status;
	void *text;

	seed = atoi(argv[1]);
	for (int i = 0; i < 4; i++)
		sigaction(signals[i], &action, NULL);
	signal(SIGALRM, on_timer);
	if (!draw(4) && fork()) {
		wait(&status);
		printf("status %x\n", status);
	}
	if (draw(2))
		ualarm(1000, 3000);

	nr = 1 + draw(4);
	for (int i = 0; i < nr; i++)
		pthread_create(&threads[i], NULL, run, (void *)(long)draw(RAND_MAX));
	for (int i = 0; i < nr; i++) {
		pthread_join(threads[i], &text);
		puts(text);
	}

	fflush(stdout);
	if (!draw(8))
		abort();
	return draw(100);
}
