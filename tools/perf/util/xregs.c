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

#include "debug.h"
#include "env.h"
#include "evlist.h"
#include "evsel.h"
#include "perf_regs.h"
#include "sample.h"
#include "xregs.h"
#include "../ui/ui.h"
#include "../../arch/x86/include/uapi/asm/perf_regs.h"

static const struct xreg_class {
	const char *name;
	const char *prefix;	/* of a single register */
	unsigned int first, last, class_last;
	unsigned int qwords;
} classes[] = {
	{ "XMM",    "XMM", 0,  31, 15, PERF_X86_XMM_QWORDS },
	{ "YMM",    "YMM", 0,  31, 15, PERF_X86_YMM_QWORDS },
	{ "ZMM",    "ZMM", 0,  31, 31, PERF_X86_ZMM_QWORDS },
	{ "OPMASK", "K",   0,  7,  7,  PERF_X86_OPMASK_QWORDS },
	{ NULL,     "R",   16, 31, 31, 0 },
};

static u64 low_bits(unsigned int nr)
{
	return (1ULL << nr) - 1;
}

static size_t simd_block__size(const struct simd_block *simd)
{
	return sizeof(*simd) + sizeof(u64) * (simd->nr_vectors * simd->vector_qwords +
					      simd->nr_pred * simd->pred_qwords);
}

static bool simd_block__fits(const struct simd_block *simd, const struct perf_event_attr *attr,
			     bool intr)
{
	struct xregs_set set = xregs__requested(attr, intr);

	return attr->sample_simd_regs_enabled &&
	       (xregs__class_name(set.qwords) || (!set.qwords && !set.vectors)) &&
	       attr->sample_simd_pred_reg_qwords <= PERF_X86_OPMASK_QWORDS &&
	       simd->nr_vectors <= (u64)hweight32(set.vectors) &&
	       simd->vector_qwords <= set.qwords &&
	       simd->nr_pred <= (u64)hweight32(set.preds) &&
	       simd->pred_qwords <= attr->sample_simd_pred_reg_qwords;
}

ssize_t xregs__parse(struct regs_dump *regs, const struct perf_event_attr *attr, bool intr,
		     const void *at, const void *end)
{
	const struct simd_block *simd = at;
	size_t room = end - at;

	regs->simd = NULL;
	if (!(regs->abi & PERF_SAMPLE_REGS_ABI_SIMD))
		return 0;

	if (room < sizeof(*simd) || !simd_block__fits(simd, attr, intr) ||
	    room < simd_block__size(simd)) {
		pr_err("Damaged file: a sample's SIMD registers exceed its event or its record.\n");
		return -1;
	}

	regs->simd = simd;
	return simd_block__size(simd);
}

size_t xregs__size(const struct regs_dump *regs)
{
	return regs->simd ? simd_block__size(regs->simd) : 0;
}

void *xregs__synthesize(const struct regs_dump *regs, void *to)
{
	size_t size = xregs__size(regs);

	if (size)
		memmove(to, regs->simd, size);
	return to + size;
}

struct xregs_set xregs__requested(const struct perf_event_attr *attr, bool intr)
{
	u64 mask = intr ? attr->sample_regs_intr : attr->sample_regs_user;
	struct xregs_set set = { .qwords = PERF_X86_XMM_QWORDS };

	if (!(attr->sample_type & (intr ? PERF_SAMPLE_REGS_INTR : PERF_SAMPLE_REGS_USER)))
		return set;

	if (attr->sample_simd_regs_enabled) {
		set.vectors = intr ? attr->sample_simd_vec_reg_intr :
				     attr->sample_simd_vec_reg_user;
		set.preds = intr ? attr->sample_simd_pred_reg_intr :
				   attr->sample_simd_pred_reg_user;
		set.qwords = attr->sample_simd_vec_reg_qwords;
		set.words = mask & ~XREGS_GPR_MASK;
		return set;
	}

	/* A legacy XMM register counts if both its halves are there. */
	mask >>= PERF_REG_X86_XMM0;
	for (unsigned int nr = 0; mask; nr++, mask >>= 2)
		set.vectors |= ((mask & 3) == 3) << nr;
	return set;
}

bool xregs__set_is_empty(const struct xregs_set *set)
{
	return !set->vectors && !set->preds && !set->words;
}

bool xregs__set_has(const struct xregs_set *set, struct xreg reg)
{
	if (reg.pred)
		return set->preds >> reg.nr & 1;
	return (set->vectors >> reg.nr & 1) && reg.qwords <= set->qwords;
}

bool evsel__has_xregs(struct evsel *evsel, bool intr)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	if (!(attr->sample_type & (intr ? PERF_SAMPLE_REGS_INTR : PERF_SAMPLE_REGS_USER)))
		return false;
	if (attr->sample_simd_regs_enabled)
		return true;

	/* On other architectures these bits are other registers. */
	return xregs__requested(attr, intr).vectors &&
	       !strcmp(perf_env__arch(evsel__env(evsel)), "x86");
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

static u64 parse_range(const char *name, const struct xreg_class *class)
{
	unsigned long first = 0, last;

	if (class->name && !strcasecmp(name, class->name))
		return low_bits(class->class_last + 1);

	name = parse_number(name, class, false, &first);
	last = first;
	if (name && *name == '-')
		name = parse_number(name + 1 + (name[1] == '%'), class, true, &last);

	return name && !*name ? low_bits(last + 1) & ~low_bits(first) : 0;
}

bool xregs__parse_name(const char *name, struct xregs_set *set)
{
	*set = (struct xregs_set) { .words = 0 };
	if (!strcasecmp(name, "SSP"))
		set->words = 1ULL << PERF_REG_X86_SSP;

	for (size_t i = 0; i < ARRAY_SIZE(classes) && xregs__set_is_empty(set); i++) {
		u64 mask = parse_range(name, &classes[i]);

		if (!classes[i].qwords) {
			set->words = mask << (PERF_REG_X86_R16 - 16);
		} else if (classes[i].qwords == PERF_X86_OPMASK_QWORDS) {
			set->preds = mask;
		} else if (mask) {
			set->vectors = mask;
			set->qwords = classes[i].qwords;
		}
	}
	return !xregs__set_is_empty(set);
}

/* Return the name of the vectors of that width, or NULL if there are none. */
const char *xregs__class_name(unsigned int qwords)
{
	for (size_t i = 0; classes[i].qwords >= PERF_X86_XMM_QWORDS; i++) {
		if (classes[i].qwords == qwords)
			return classes[i].name;
	}
	return NULL;
}

const char *xregs__name(struct xreg reg, char buf[XREGS_NAME_LEN])
{
	scnprintf(buf, XREGS_NAME_LEN, "%s%u", reg.pred ? "K" : xregs__class_name(reg.qwords),
		  reg.nr);
	return buf;
}

const char *xregs__word_name(unsigned int bit, bool simd, char buf[XREGS_NAME_LEN])
{
	if (!simd || bit < PERF_REG_X86_R16)
		return __perf_reg_name_x86(bit) ?: "unknown";
	if (bit > PERF_REG_X86_R31)
		return bit == PERF_REG_X86_SSP ? "SSP" : "unknown";

	scnprintf(buf, XREGS_NAME_LEN, "R%u", bit - PERF_REG_X86_R16 + 16);
	return buf;
}

static const u64 *word_of(const struct regs_dump *regs, unsigned int bit)
{
	return regs->regs + hweight64(regs->mask & low_bits(bit));
}

/*
 * The legacy bits have no way to say "not captured" but zeros. That is common
 * in the kernel, unless PEBS has recorded them: do not take those for values.
 */
static bool legacy_is_captured(const struct perf_event_attr *attr, const struct regs_dump *regs,
			       const struct perf_sample *sample, bool intr)
{
	const u64 *end = regs->regs + hweight64(regs->mask);

	if (!intr || attr->precise_ip || sample->cpumode == PERF_RECORD_MISC_USER)
		return true;

	for (const u64 *word = word_of(regs, PERF_REG_X86_XMM0); word < end; word++) {
		if (*word)
			return true;
	}
	return false;
}

/* Return false if the sample has no registers on that side. */
bool xregs__side(struct xregs_side *side, struct evsel *evsel, const struct perf_sample *sample,
		 bool intr)
{
	const struct regs_dump *regs = intr ? sample->intr_regs : sample->user_regs;
	const struct perf_event_attr *attr = &evsel->core.attr;
	const struct simd_block *simd;

	*side = (struct xregs_side) { .regs = regs, .set = xregs__requested(attr, intr) };
	if (!regs || !regs->regs)
		return false;

	simd = regs->simd;
	if (simd) {
		/* A rewriter may have moved the sample to another event. */
		if (!simd_block__fits(simd, attr, intr))
			return false;
		/* With no width at all, there is no telling. */
		side->captured = simd->vector_qwords || simd->pred_qwords ||
				 (!side->set.qwords && !attr->sample_simd_pred_reg_qwords);
	} else if (!attr->sample_simd_regs_enabled) {
		/* A sample made from a trace may have fewer registers than its event. */
		struct perf_event_attr own = *attr;

		own.sample_regs_intr = regs->mask;
		own.sample_regs_user = regs->mask;
		side->set = xregs__requested(&own, intr);
		side->captured = legacy_is_captured(attr, regs, sample, intr);
	} else {
		return false;
	}
	return true;
}

enum xreg_status xregs__value(const struct xregs_side *side, struct xreg reg,
			      u64 value[XREGS_MAX_QWORDS])
{
	const struct simd_block *simd;
	u64 index;

	if (!xregs__set_has(&side->set, reg))
		return XREG_NOT_RECORDED;
	if (!side->captured)
		return XREG_NOT_CAPTURED;

	memset(value, 0, XREGS_MAX_QWORDS * sizeof(u64));
	simd = side->regs->simd;
	index = hweight32((reg.pred ? side->set.preds : side->set.vectors) & low_bits(reg.nr));

	if (!simd) {
		memcpy(value, word_of(side->regs, PERF_REG_X86_XMM0 + 2 * reg.nr), 2 * sizeof(u64));
	} else if (!reg.pred && index < simd->nr_vectors) {
		memcpy(value, simd->data + index * simd->vector_qwords,
		       simd->vector_qwords * sizeof(u64));
	} else if (reg.pred && index < simd->nr_pred && simd->pred_qwords) {
		value[0] = simd->data[simd->nr_vectors * simd->vector_qwords + index];
	}
	return XREG_VALID;
}

void xregs__for_each(const struct xregs_side *side, xregs_fn fn, void *arg)
{
	const struct regs_dump *regs = side->regs;
	u64 value[XREGS_MAX_QWORDS];
	char name[XREGS_NAME_LEN];

	for (unsigned int bit = 0; bit < 64; bit++) {
		bool gpr = bit < PERF_REG_X86_64_MAX;

		if (!(regs->mask >> bit & 1))
			continue;
		/* The halves of a whole legacy XMM register come below. */
		if (!regs->simd && bit >= PERF_REG_X86_XMM0 &&
		    (side->set.vectors >> (bit - PERF_REG_X86_XMM0) / 2 & 1))
			continue;
		fn(arg, xregs__word_name(bit, regs->simd, name), NULL,
		   gpr || side->captured ? word_of(regs, bit) : NULL);
	}

	for (int i = 0; i < PERF_X86_SIMD_VEC_REGS_MAX + PERF_X86_SIMD_PRED_REGS_MAX; i++) {
		bool pred = i >= PERF_X86_SIMD_VEC_REGS_MAX;
		struct xreg reg = {
			.pred	= pred,
			.nr	= i % PERF_X86_SIMD_VEC_REGS_MAX,
			.qwords	= pred ? PERF_X86_OPMASK_QWORDS : side->set.qwords,
		};
		enum xreg_status status = xregs__value(side, reg, value);

		if (status != XREG_NOT_RECORDED)
			fn(arg, xregs__name(reg, name), &reg, status == XREG_VALID ? value : NULL);
	}
}

void xregs_usage_err(const char *format, ...)
{
	va_list args;

	exit_browser(/*wait_for_ok=*/false);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	exit(129);
}

void evlist__need_xreg(struct evlist *evlist, struct xreg reg, const char *user)
{
	char name[XREGS_NAME_LEN];
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		for (int intr = 0; intr < 2; intr++) {
			struct xregs_set set = xregs__requested(&evsel->core.attr, intr);

			if (evsel__has_xregs(evsel, intr) && xregs__set_has(&set, reg))
				return;
		}
	}

	xregs__name(reg, name);
	xregs_usage_err("%s: %s was not recorded; add --user-regs=%s to perf record.\n",
			user, name, name);
}
