// SPDX-License-Identifier: GPL-2.0
/*
 * driver NAME MILLISECONDS: repeat the round NAME for that much CPU time. Print the result of the
 * first round, and the nanoseconds that a round takes.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "data.h"

#define LINE __attribute__((aligned(64)))

float fa[SIZE] LINE, fb[SIZE] LINE, fout[SIZE] LINE;
double da[SIZE] LINE, dout[SIZE] LINE;
long double xa[SIZE] LINE, xout[SIZE] LINE;
uint8_t text[SIZE] LINE;
int32_t identity[SIZE] LINE, iout[SIZE] LINE;
double matrix[COUNT * COUNT] LINE;

int main(int argc, char **argv)
{
	double (*round)(long n) = dlsym(RTLD_DEFAULT, argv[1]);
	clock_t start, spent = 0, wanted = atol(argv[2]) * (CLOCKS_PER_SEC / 1000);
	long rounds = 0, batch = 1;
	double result;

	for (int i = 0; i < SIZE; i++) {
		text[i] = i * 37 % 101;
		xa[i] = 0.5 + text[i] / 100.0;
		da[i] = xa[i];
		fa[i] = xa[i];
		fb[i] = 0.5 + i * 53 % 97 / 100.0;
		identity[i] = i;
	}
	result = round(COUNT);

	for (start = clock(); spent < wanted; spent = clock() - start) {
		/* The batches grow until reading the clock costs next to nothing. */
		if (spent < wanted / 50)
			batch *= 2;
		for (long i = 0; i < batch; i++)
			round(COUNT);
		rounds += batch;
	}
	printf("%.10g %g\n", result, 1e9 / CLOCKS_PER_SEC * spent / rounds);
	return 0;
}
