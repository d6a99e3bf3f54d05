// SPDX-License-Identifier: GPL-2.0
/* A runtime that perf does not know. Its one function computes 0/0. */
#include <string.h>
#include <sys/mman.h>

int main(void)
{
	/* divsd %xmm0, %xmm0; ret */
	static const unsigned char code[] = { 0xf2, 0x0f, 0x5e, 0xc0, 0xc3 };
	void *page = mmap(NULL, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	double (*divide)(double zero) = page;

	memcpy(page, code, sizeof(code));
	divide(0);
	return 0;
}
