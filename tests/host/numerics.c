// SPDX-License-Identifier: GPL-2.0
/* numerics NAME: for half a second, run healthy code of others, or one of two loops of ours. */
#include <cblas.h>
#include <dlfcn.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <zlib.h>

#define SIDE	64
#define COUNT	(SIDE * SIDE)

static double a[COUNT], b[COUNT], c[COUNT];
static float x[COUNT], y[COUNT];
static char text[COUNT], copy[2 * COUNT];
size_t sink;

static void strings(void)
{
	const char *from = text + random() % 64;

	strcpy(copy, from);
	sink = strlen(copy) + !strchr(from, 1) + !strrchr(from, 2) + strcmp(copy, from) +
	       !strstr(from, "needle") + memcmp(copy, from, sink % 999) + strcasecmp(copy, from);
	memmove(copy + 3, copy, sink % COUNT);
}

static void loader(void)
{
	dlclose(dlopen("libstdc++.so.6", RTLD_NOW));
	sink = !dlsym(RTLD_DEFAULT, "strlen");
}

/* The compiler turns these into calls of libmvec, at the widths that this CPU has. */
static void libmvec(void)
{
	for (int i = 0; i < COUNT; i++)
		c[i] = sin(a[i]) + exp(b[i]) + log(a[i]) + pow(a[i], b[i]);
	for (int i = 0; i < COUNT; i++)
		y[i] = cosf(x[i]) + expf(x[i]) + logf(x[i]);
	sink = c[sink % COUNT] + y[sink % COUNT] > 0;
}

static void openblas(void)
{
	int side = SIDE - random() % 8;

	cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, side, side, side, 1, a, SIDE, b, SIDE,
		    0, c, SIDE);
	cblas_sgemv(CblasRowMajor, CblasNoTrans, side, side, 1, x, SIDE, x, 1, 0, y, 1);
	sink = cblas_ddot(COUNT - 3, a, 1, b, 1) + cblas_isamax(COUNT, x, 1);
}

static void zlib(void)
{
	compress((void *)copy, &(uLongf) { sizeof(copy) }, (void *)text, sizeof(text));
}

/* A sample tends to land on the store after the slow multiplication. */
#define TWIN(name, value)								\
static __attribute__((__noipa__)) void name(void)					\
{											\
	double state = value;								\
											\
	for (int i = 0; i < COUNT; i++)							\
		asm volatile(".rept 8; mulsd %2, %0; movsd %0, %1; .endr"		\
			     : "+x" (state), "=m" (c[0]) : "x" (1.0));			\
}

TWIN(decayed, DBL_MIN / 100)
TWIN(healthy, DBL_MIN * 100)

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} loads[] = {
		{ "strings", strings }, { "loader", loader }, { "libmvec", libmvec },
		{ "openblas", openblas }, { "zlib", zlib }, { "decayed", decayed },
		{ "healthy", healthy },
	};
	size_t load = 0;

	for (int i = 0; i < COUNT; i++) {
		a[i] = 0.5 + drand48();
		b[i] = 0.5 + drand48();
		x[i] = 0.5 + drand48();
		text[i] = i == COUNT - 1 ? 0 : 3 + random() % 253;
	}
	while (strcmp(loads[load].name, argv[1]))
		load++;
	for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 2;)
		loads[load].run();
	return 0;
}
