// SPDX-License-Identifier: GPL-2.0
/* Zydis' sets of instructions, by the names of the extensions that a CPU has or lacks. */
#include <string.h>
#include <Zydis/Zydis.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "isa.h"

static struct isa {
	char name[24];
	/* The first set that has this name. Its number stands for the extension. */
	u8 first;
	/* A newer extension has a higher rank. */
	u8 rank;
} isas[ZYDIS_ISA_SET_MAX_VALUE + 1];

static void set_name(struct isa *isa, const char *name)
{
	static const char * const renamed[][2] = {
		{ "SSE4", "SSE4.1" }, { "SSE42", "SSE4.2" }, { "AVX2GATHER", "AVX2" },
		{ "PENTIUMMMX", "MMX" }, { "SSE2MMX", "SSE2" }, { "SSSE3MMX", "SSSE3" },
		{ "SSE3X87", "X87" }, { "FCMOV", "X87" }, { "SSEMXCSR", "SSE" },
		{ "SSE_PREFETCH", "SSE" },
	};
	char *end;

	for (size_t i = 0; i < ARRAY_SIZE(renamed); i++) {
		if (!strcmp(name, renamed[i][0]))
			name = renamed[i][1];
	}

	/* AVX512F_256, AVX512F_SCALAR and AVX512F_KOP are all AVX512F. */
	strlcpy(isa->name, name, sizeof(isa->name));
	end = strrchr(isa->name, '_');
	if (end && strstarts(name, "AVX512"))
		*end = '\0';
}

static u8 rank_of(const char *name)
{
	/* A "*" stands for the extensions that no other row names. */
	static const char *const order[] = {
		"X87",	   "MMX",      "SSE",	   "SSE2",    "SSE3",	  "SSSE3", "SSE4.1",
		"SSE4.2",  "AVX",      "F16C",	   "AVX2",    "FMA4",	  "FMA",   "*",
		"AVX512F", "AVX512BW", "AVX512DQ", "AVX512*", "AMX_TILE", "AMX*",
	};
	size_t rank = 0;

	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		size_t stem = strcspn(order[i], "*");

		if (!strcmp(name, order[i]))
			return 1 + i;
		if (order[i][stem] && !strncmp(name, order[i], stem))
			rank = 1 + i;
	}
	return rank;
}

static const struct isa *isa_of(u8 set)
{
	if (*isas[ZYDIS_ISA_SET_MAX_VALUE].name)
		return &isas[set];

	for (int i = 1; i <= ZYDIS_ISA_SET_MAX_VALUE; i++) {
		set_name(&isas[i], ZydisISASetGetString(i));
		isas[i].rank = rank_of(isas[i].name);
		while (strcmp(isas[isas[i].first].name, isas[i].name))
			isas[i].first++;
	}
	return &isas[set];
}

u8 x86_isa__of_set(unsigned int set)
{
	return isa_of(set)->first;
}

const char *x86_isa__name(u8 isa)
{
	if (!isa || isa > ZYDIS_ISA_SET_MAX_VALUE || isa_of(isa)->first != isa)
		return NULL;
	return isa_of(isa)->name;
}

u8 x86_isa__newer(u8 a, u8 b)
{
	return isa_of(b)->rank > isa_of(a)->rank ? b : a;
}
