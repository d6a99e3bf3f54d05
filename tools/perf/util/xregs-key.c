// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <linux/bitops.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/list.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "debug.h"
#include "evlist.h"
#include "evsel.h"
#include "sample.h"
#include "xregs-key.h"
#include "../../arch/x86/include/uapi/asm/perf_regs.h"

struct filter {
	struct list_head node;
	struct xregs_key key;
	unsigned int classes;
};

static LIST_HEAD(filters);

/* What follows a register's name and type: [.LANE][.class] */
static void parse_lane(struct xregs_key *key, char *rest, const char *text)
{
	unsigned int lanes = key->reg.qwords * 64 / key->type->bits;
	char *part = strsep(&rest, "."), *end;

	if (part && isdigit(*part)) {
		unsigned long lane = strtoul(part, &end, 10);

		if (*end || lane >= lanes)
			xregs_usage_err("%s: there is no lane %s; choose one from 0 to %u.\n", text,
					part, lanes - 1);
		key->lane = lane;
		part = strsep(&rest, ".");
	}
	if (!part)
		return;

	if (rest || strcasecmp(part, "class"))
		xregs_usage_err("%s: unknown ending; write REGISTER.TYPE[.LANE][.class].\n", text);
	if (key->type->kind != 'f')
		xregs_usage_err("%s: %s has no classes; use f16, bf16, f32 or f64.\n", text,
				key->type->name);
	key->kind = XREGS_KEY_CLASS;
}

bool xregs_key__parse(struct xregs_key *key, const char *text)
{
	char copy[64], *rest = copy, *name, *type;
	struct xregs_set set;

	*key = (struct xregs_key) { .kind = XREGS_KEY_LANE };
	strlcpy(copy, text, sizeof(copy));
	name = xregs__trim(strsep(&rest, "."));
	if (!strcasecmp(name, "vec_width") && !rest) {
		key->kind = XREGS_KEY_WIDTH;
		return true;
	}

	type = strsep(&rest, ".");
	if (!xregs__parse_name(name, &set) || hweight32(set.vectors | set.preds) != 1) {
		/* Anything else with a dot may be a tracepoint's field. */
		if (!type || (!lane_type__find(type) && strcasecmp(type, "ones")))
			return false;
		xregs_usage_err("%s: \"%s\" is no vector or opmask register; name one like xmm0 or k1.\n",
				text, name);
	}
	key->reg = (struct xreg) { set.preds, __builtin_ctz(set.vectors | set.preds),
				   set.qwords ?: PERF_X86_OPMASK_QWORDS };

	if (set.preds && type && !rest && !strcasecmp(type, "ones")) {
		key->kind = XREGS_KEY_ONES;
		return true;
	}

	key->type = type ? lane_type__find(type) : NULL;
	if (set.preds && (!key->type || key->type->kind == 'f'))
		xregs_usage_err("%s: an opmask register takes .ones or an integer type, as in %s.x16.\n",
				text, name);
	if (!key->type)
		xregs_usage_err("%s: a type must follow, as in %s.f64; the types are %s.\n", text,
				name, LANE_TYPE_NAMES);
	parse_lane(key, rest, text);
	return true;
}

static bool side_has_key(const struct xregs_key *key, struct evsel *evsel, bool intr)
{
	struct xregs_set set = xregs__requested(&evsel->core.attr, intr);

	if (!evsel__has_xregs(evsel, intr))
		return false;
	if (key->kind == XREGS_KEY_WIDTH)
		return set.vectors && set.qwords > PERF_X86_XMM_QWORDS;
	return xregs__set_has(&set, key->reg);
}

void xregs_key__check(const struct xregs_key *key, struct evlist *evlist, const char *text)
{
	struct xreg reg = key->reg;
	struct evsel *evsel;

	if (key->kind == XREGS_KEY_WIDTH) {
		evlist__for_each_entry(evlist, evsel) {
			if (side_has_key(key, evsel, false) || side_has_key(key, evsel, true))
				return;
		}
		/* Any register that is wide enough would do. */
		reg = (struct xreg) { .qwords = PERF_X86_YMM_QWORDS };
	}
	evlist__need_xreg(evlist, reg, text);
}

enum xreg_status xregs_key__get(const struct xregs_key *key, struct evsel *evsel,
				const struct perf_sample *sample, u64 *value)
{
	bool intr = !side_has_key(key, evsel, false);
	u64 qwords[XREGS_MAX_QWORDS];
	enum xreg_status status;
	struct xregs_side side;

	*value = 0;
	if (intr && !side_has_key(key, evsel, true))
		return XREG_NOT_RECORDED;
	if (!xregs__side(&side, evsel, sample, intr) || !side.captured)
		return XREG_NOT_CAPTURED;

	if (key->kind == XREGS_KEY_WIDTH) {
		*value = 64 * side.regs->simd->vector_qwords;
		return XREG_VALID;
	}

	status = xregs__value(&side, key->reg, qwords);
	if (status != XREG_VALID)
		return status;

	if (key->kind == XREGS_KEY_ONES) {
		*value = hweight64(qwords[0]);
		return XREG_VALID;
	}

	*value = lane_type__get(key->type, qwords, key->lane);
	if (key->kind == XREGS_KEY_CLASS)
		*value = lane_type__class(key->type, *value);
	else if (key->type->kind == 'f' && lane_type__class(key->type, *value) == FLOAT_NAN)
		*value = ~0ULL >> (64 - key->type->bits);	/* all NaNs print alike */
	return XREG_VALID;
}

const char *xregs_key__format(const struct xregs_key *key, enum xreg_status status, u64 value,
			      char text[LANE_TEXT_LEN])
{
	if (status != XREG_VALID)
		return status == XREG_NOT_CAPTURED ? "not captured" : "not recorded";
	if (key->kind == XREGS_KEY_CLASS)
		return float_class_names[value];
	return lane_type__format(key->kind == XREGS_KEY_LANE ? key->type : lane_type__find("u64"),
				 value, text);
}

static unsigned int class_bit(const char *name)
{
	for (int class = 0; class < NR_FLOAT_CLASSES; class++) {
		if (!strcasecmp(name, float_class_names[class]))
			return 1 << class;
	}
	xregs_usage_err("--reg-filter: unknown class \"%s\"; the classes are zero, subnormal, normal, inf and nan.\n",
			name);
}

int xregs__parse_filter(const struct option *opt __maybe_unused, const char *str, int unset)
{
	struct filter *filter;
	char *copy, *rest;

	if (unset)
		return 0;

	filter = zalloc(sizeof(*filter));
	copy = strdup(str);
	if (!filter || !copy) {
		free(filter);
		free(copy);
		return -ENOMEM;
	}

	rest = copy;
	if (!xregs_key__parse(&filter->key, strim(strsep(&rest, "="))) || !rest ||
	    !filter->key.type || filter->key.type->kind != 'f')
		xregs_usage_err("--reg-filter: \"%s\" names no float and class; write it like xmm0.f64=nan.\n",
				str);

	filter->key.kind = XREGS_KEY_CLASS;
	while (rest)
		filter->classes |= class_bit(strim(strsep(&rest, ",")));
	list_add_tail(&filter->node, &filters);
	free(copy);
	return 0;
}

bool xregs__filter_out(struct evsel *evsel, const struct perf_sample *sample)
{
	static bool checked;
	struct filter *filter;
	u64 class;

	if (!checked) {
		list_for_each_entry(filter, &filters, node)
			xregs_key__check(&filter->key, evsel->evlist, "--reg-filter");
		checked = true;
	}

	list_for_each_entry(filter, &filters, node) {
		if (xregs_key__get(&filter->key, evsel, sample, &class) != XREG_VALID ||
		    !(filter->classes >> class & 1))
			return true;
	}
	return false;
}
