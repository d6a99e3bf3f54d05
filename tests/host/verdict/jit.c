// SPDX-License-Identifier: GPL-2.0
/*
 * jit [zeros]: generate a scalar loop, describe it in a jitdump, and run it. With an argument the
 * jitdump has zeros for the code, as from a runtime that writes the record before the code.
 */
#include <elf.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* 1: addsd %xmm1, %xmm0; dec %rdi; jnz 1b; ret */
static const uint8_t loop[] = { 0xf2, 0x0f, 0x58, 0xc1, 0x48, 0xff, 0xcf, 0x75, 0xf7, 0xc3 };

/* The layouts are those of tools/perf/Documentation/jitdump-specification.txt. */
struct header {
	uint32_t magic, version, size, machine, padding, pid;
	uint64_t time, flags;
};

struct code_load {
	uint32_t id, size;
	uint64_t time;
	uint32_t pid, tid;
	uint64_t vma, address, code_size, index;
	char name[14];
	uint8_t code[sizeof(loop)];
};

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

int main(int argc, char **argv)
{
	void *code = mmap(NULL, sizeof(loop), PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct header header = { 0x4a695444, 1, sizeof(header), EM_X86_64, 0, getpid(), now() };
	struct code_load load = {
		.size = sizeof(load), .time = now(), .pid = getpid(), .tid = getpid(),
		.vma = (uintptr_t)code, .address = (uintptr_t)code, .code_size = sizeof(loop),
		.name = "generated_sum",
	};
	void (*generated)(long rounds, double sum, double step) = code;
	char name[32];
	FILE *dump;

	memcpy(code, loop, sizeof(loop));
	if (argc == 1)
		memcpy(load.code, loop, sizeof(loop));

	sprintf(name, "jit-%d.dump", getpid());
	dump = fopen(name, "w+");
	fwrite(&header, sizeof(header), 1, dump);
	fwrite(&load, sizeof(load), 1, dump);
	fflush(dump);
	/* perf inject finds the jitdump by this mapping. */
	mmap(NULL, sizeof(header), PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0);

	generated(200000000, 0, 1);
	return 0;
}
