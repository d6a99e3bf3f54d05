// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <linux/bitops.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "../../../arch/x86/include/uapi/asm/perf_regs.h"
#include "../../ui/ui.h"
#include "../debug.h"
#include "../perf_regs.h"
#include "names.h"

#define WORD(name)	(1ULL << PERF_REG_X86_##name)

static const struct xreg_class {
	const char *name;	/* of the whole class */
	const char *prefix;	/* of a single register */
	unsigned int first, last;
	struct xregs_set set;
} classes[] = {
	{ "XMM",    "XMM", 0,  31,
	  { .vectors = XREGS_LOW_VECTORS, .qwords = PERF_X86_XMM_QWORDS } },
	{ "YMM",    "YMM", 0,  31,
	  { .vectors = XREGS_LOW_VECTORS, .qwords = PERF_X86_YMM_QWORDS } },
	{ "ZMM",    "ZMM", 0,  31, { .vectors = ~0U, .qwords = PERF_X86_ZMM_QWORDS } },
	{ "OPMASK", "K",   0,  7,  { .preds = PERF_X86_SIMD_PRED_MASK } },
	{ NULL,     "R",   16, 31, { .words = PERF_X86_EGPRS_MASK } },
	{ "SSP",    NULL,  0,  0,  { .words = WORD(SSP) } },
	{ "MXCSR",  NULL,  0,  0,  { .words = WORD(MXCSR) } },
};

#define for_each_class(c) \
	for (const struct xreg_class *c = classes; (c) < classes + ARRAY_SIZE(classes); (c)++)

const struct xregs_group xregs_groups[NR_XREGS_GROUPS] = {
	{ "SSE",		{ XREGS_LOW_VECTORS, PERF_X86_XMM_QWORDS, 0, 0 }, 1 },
	{ "AVX",		{ XREGS_LOW_VECTORS, PERF_X86_YMM_QWORDS, 0, 0 }, 2 },
	{ "AVX-512",		{ XREGS_LOW_VECTORS, PERF_X86_ZMM_QWORDS, 0, 0 }, 6 },
	{ "AVX-512",		{ ~XREGS_LOW_VECTORS, PERF_X86_XMM_QWORDS, 0, 0 }, 7 },
	{ "AVX-512",		{ 0, 0, PERF_X86_SIMD_PRED_MASK, 0 }, 5 },
	{ "APX",		{ 0, 0, 0, PERF_X86_EGPRS_MASK }, 19 },
	{ "shadow stacks",	{ 0, 0, 0, WORD(SSP) }, 11 },
	{ "the sampling of MXCSR", { 0, 0, 0, WORD(MXCSR) }, 1 },
};

const struct xreg xreg_mxcsr = { XREG_WORD, PERF_REG_X86_MXCSR, 1 };

bool xregs_set__is_empty(const struct xregs_set *set)
{
	return !set->vectors && !set->preds && !set->words;
}

bool xregs_set__has(const struct xregs_set *set, struct xreg reg)
{
	if (reg.kind == XREG_VECTOR)
		return (set->vectors >> reg.nr & 1) && reg.qwords <= set->qwords;
	return (reg.kind == XREG_PRED ? set->preds : set->words) >> reg.nr & 1;
}

void xregs_set__add(struct xregs_set *set, const struct xregs_set *more)
{
	set->vectors |= more->vectors;
	set->qwords = max(set->qwords, more->qwords);
	set->preds |= more->preds;
	set->words |= more->words;
}

unsigned int xregs_set__count(const struct xregs_set *set)
{
	return hweight32(set->vectors) + hweight32(set->preds) + hweight64(set->words);
}

struct xreg xregs_set__first(const struct xregs_set *set)
{
	if (set->vectors)
		return (struct xreg) { XREG_VECTOR, __builtin_ctz(set->vectors), set->qwords };
	if (set->preds)
		return (struct xreg) { XREG_PRED, __builtin_ctz(set->preds), 1 };
	return (struct xreg) { XREG_WORD, __builtin_ctzll(set->words), 1 };
}

struct xregs_set xregs_set__within(const struct xregs_set *set, const struct xregs_group *group)
{
	struct xregs_set part = group->set;

	part.vectors &= part.qwords <= set->qwords ? set->vectors : 0;
	part.preds &= set->preds;
	part.words &= set->words;
	return part;
}

struct xregs_set xregs_set__whole(const struct xregs_set *set)
{
	struct xregs_set whole = *set;

	whole.preds = set->preds ? PERF_X86_SIMD_PRED_MASK : 0;
	for_each_class(class) {
		if (set->vectors && class->set.qwords >= set->qwords &&
		    !(set->vectors & ~class->set.vectors)) {
			xregs_set__add(&whole, &class->set);
			break;
		}
	}
	return whole;
}

char *xregs__trim(char *name)
{
	name = strim(name);
	return name + (*name == '%');
}

/* Parse a number, with the class's prefix if @optional is false or it is there. */
static const char *parse_number(const char *str, const struct xreg_class *class, bool optional,
				unsigned long *nr)
{
	size_t len = strlen(class->prefix);
	char *end;

	if (!strncasecmp(str, class->prefix, len))
		str += len;
	else if (!optional)
		return NULL;
	if (!isdigit(*str))
		return NULL;

	*nr = strtoul(str, &end, 10);
	return *nr >= class->first && *nr <= class->last ? end : NULL;
}

/* Return a bit for each register, from the class's first on. */
static u64 parse_range(const char *name, const struct xreg_class *class)
{
	unsigned long first = 0, last;

	name = parse_number(name, class, false, &first);
	last = first;
	if (name && *name == '-')
		name = parse_number(name + 1 + (name[1] == '%'), class, true, &last);

	return name && !*name &&
	       first <= last ? ((2ULL << last) - (1ULL << first)) >> class->first : 0;
}

bool xregs_set__parse(struct xregs_set *set, const char *name)
{
	for_each_class(class) {
		u64 mask = class->prefix ? parse_range(name, class) : 0;

		*set = class->set;
		if (class->name && !strcasecmp(name, class->name))
			return true;
		if (!mask)
			continue;

		if (set->vectors)
			set->vectors = mask;
		else if (set->preds)
			set->preds = mask;
		else
			set->words = mask << __builtin_ctzll(set->words);
		return true;
	}
	return false;
}

const char *xregs__class_name(unsigned int qwords)
{
	for_each_class(class) {
		if (class->set.vectors && class->set.qwords == qwords)
			return class->name;
	}
	return NULL;
}

/* perf script names each register of each sample, so this does without printf(). */
static const char *numbered(const char *prefix, unsigned int nr, char buf[XREGS_NAME_LEN])
{
	char *at = stpcpy(buf, prefix);

	if (nr >= 10)
		*at++ = '0' + nr / 10;
	*at++ = '0' + nr % 10;
	*at = '\0';
	return buf;
}

const char *xreg__name(struct xreg reg, char buf[XREGS_NAME_LEN])
{
	if (reg.kind == XREG_WORD)
		return xregs__word_name(reg.nr, true, buf);

	return numbered(reg.kind == XREG_PRED ? "K" : xregs__class_name(reg.qwords), reg.nr, buf);
}

const char *xregs__word_name(unsigned int bit, bool simd, char buf[XREGS_NAME_LEN])
{
	if (!simd || XREGS_GPR_MASK >> bit)
		return __perf_reg_name_x86(bit) ?: "unknown";

	for_each_class(class) {
		if (!(class->set.words >> bit & 1))
			continue;
		if (!class->prefix)
			return class->name;

		return numbered(class->prefix,
				class->first + bit - __builtin_ctzll(class->set.words), buf);
	}
	return "unknown";
}

int xregs__mistake(const char *format, ...)
{
	char text[512];
	va_list args;

	va_start(args, format);
	vscnprintf(text, sizeof(text), format, args);
	va_end(args);

	/* Not pr_err(), which -q silences and the TUI hides. */
	if (use_browser > 0)
		ui__error("%s\n", text);
	else
		fprintf(stderr, "%s\n", text);
	return XREGS_EUSAGE;
}
