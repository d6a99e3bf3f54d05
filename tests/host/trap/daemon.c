// SPDX-License-Identifier: GPL-2.0
/*
 * daemon: leave a daemon that has closed all its files. If the file "go" appears within five
 * seconds, the daemon computes 0/0 and writes the result to the file "answer".
 */
#include <stdio.h>
#include <unistd.h>

#include "raise.h"

int main(void)
{
	FILE *file;

	if (daemon(1, 0))
		return 1;
	closefrom(3);
	alarm(5);
	while (access("go", F_OK))
		usleep(10000);
	invalid();
	file = fopen("answer", "w");
	fprintf(file, "%g\n", sink);
	return fclose(file);
}
