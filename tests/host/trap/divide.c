// SPDX-License-Identifier: GPL-2.0
/*
 * divide scalar|vector A B: divide the doubles whose bits are A and B. In a vector they are
 * element 1, and the others are 6 and 3. The files beside this one do so in other languages.
 */
#include <stdlib.h>
#include <string.h>

#define N 64

double a[N], b[N], c[N];

void scalar(void)
{
	c[1] = a[1] / b[1];	/* scalar */
}

void vector(void)
{
	for (int i = 0; i < N; i++)
		c[i] = a[i] / b[i];	/* vector */
}

int main(int argc, char **argv)
{
	long bits[] = { atol(argv[2]), atol(argv[3]) };

	for (int i = 0; i < N; i++) {
		a[i] = 6;
		b[i] = 3;
	}
	memcpy(&a[1], &bits[0], sizeof(double));
	memcpy(&b[1], &bits[1], sizeof(double));
	(strcmp(argv[1], "scalar") ? vector : scalar)();
	return 0;
}
