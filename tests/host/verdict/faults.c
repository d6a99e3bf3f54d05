// SPDX-License-Identifier: GPL-2.0
/*
 * seldom() has few page faults over a long time, and often() many in a short time. In frequency
 * mode a sample of often() therefore has a much larger period.
 */
#include <sys/mman.h>
#include <unistd.h>

#define PAGE	4096
#define PAGES	3000

__attribute__((noinline)) void seldom(volatile char *pages)
{
	for (long i = 0; i < PAGES; i++) {
		pages[i * PAGE] = 1;
		usleep(300);
	}
}

__attribute__((noinline)) void often(volatile char *pages)
{
	for (long i = 0; i < PAGES; i++)
		pages[i * PAGE] = 1;
}

int main(void)
{
	char *pages = mmap(NULL, PAGES * PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(pages, PAGES * PAGE, MADV_NOHUGEPAGE);
	usleep(150000);
	seldom(pages);
	for (int round = 0; round < 30; round++) {
		madvise(pages, PAGES * PAGE, MADV_DONTNEED);
		often(pages);
	}
	return 0;
}
