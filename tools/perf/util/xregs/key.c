// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <linux/bitops.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "../evlist.h"
#include "../evsel.h"
#include "field-keys.h"
#include "key.h"
#include "state-keys.h"

static const char * const endings[] = {
	[XREGS_KEY_CLASS] = "class",
	[XREGS_KEY_LOG10] = "log10",
	[XREGS_KEY_LOG2]  = "log2",
};

#define MAX_FIELD_LANES	64

static enum xregs_key_ending ending_of(const char *word)
{
	for (size_t i = XREGS_KEY_CLASS; word && i < ARRAY_SIZE(endings); i++) {
		if (!strcasecmp(word, endings[i]))
			return i;
	}
	return XREGS_KEY_VALUE;
}

/* What follows a register's name and type, or a field's name. */
static int parse_lane(struct xregs_key *key, char *rest)
{
	unsigned int bits = 64 * (key->regs.qwords ?: 1);
	unsigned int lanes = key->type ? bits / key->type->bits : MAX_FIELD_LANES;
	char *part = strsep(&rest, "."), *end;

	if (part && isdigit(*part)) {
		unsigned long lane = strtoul(part, &end, 10);

		if (*end || lane >= lanes)
			return xregs__mistake("%s: there is no lane %s; choose one from 0 to %u.",
					      key->text, part, lanes - 1);
		key->lane = lane;
		part = strsep(&rest, ".");
	} else if (part && !strcasecmp(part, "any")) {
		key->lane = XREGS_ANY_LANE;
		part = strsep(&rest, ".");
	} else {
		key->lane_is_implied = key->regs.vectors || !key->type;
	}

	key->ending = ending_of(rest ? NULL : part);
	if (!key->type)
		return part && !key->ending ? -ESRCH : 0;
	if (part && !key->ending)
		return xregs__mistake("%s: unknown ending; write REGISTER.TYPE[.LANE|.any][.class|.log10|.log2].",
				      key->text);
	if (key->ending == XREGS_KEY_CLASS && key->type->kind != 'f')
		return xregs__mistake("%s: %s has no classes; use f16, bf16, f32 or f64.",
				      key->text, key->type->name);
	return 0;
}

static int parse_type(struct xregs_key *key, const char *name, const char *type, char *rest)
{
	if (key->regs.preds && type && !rest && !strcasecmp(type, "ones")) {
		key->type = lane_type__find("u64");
		key->ending = XREGS_KEY_ONES;
		return 0;
	}

	if (!type && key->regs.words)
		type = "x64";
	key->type = lane_type__find(type ?: "");
	if (key->regs.preds && (!key->type || key->type->kind == 'f'))
		return xregs__mistake("%s: an opmask register takes .ones or an integer type, as in %s.x16.",
				      key->text, name);
	if (!key->type)
		return xregs__mistake("%s: a type must follow, as in %s.f64; the types are %s.",
				      key->text, name, LANE_TYPE_NAMES);
	return parse_lane(key, rest);
}

static int parse_field(struct xregs_key *key, const char *name)
{
	char copy[XREGS_KEY_LEN], *rest = copy;

	if (!isalpha(*name) && *name != '_')
		return -ESRCH;

	key->regs = (struct xregs_set) { };
	strcpy(key->field, name);
	strcpy(copy, key->text);
	strsep(&rest, ".");
	return parse_lane(key, rest);
}

void xregs_key__as_field(struct xregs_key *key)
{
	key->named = NULL;
	key->type = NULL;
	parse_field(key, key->text);
}

int xregs_key__parse(struct xregs_key *key, const char *text)
{
	char copy[XREGS_KEY_LEN], *rest = copy, *name, *type;
	bool too_long = strlcpy(copy, text, sizeof(copy)) >= sizeof(copy);

	*key = (struct xregs_key) { .ending = XREGS_KEY_VALUE };
	strlcpy(key->text, text, sizeof(key->text));
	name = xregs__trim(strsep(&rest, "."));
	type = strsep(&rest, ".");

	key->named = type ? NULL : xregs__named_key(name);
	if (key->named) {
		key->type = lane_type__find("u64");
		if (key->named->needs)
			xregs_set__parse(&key->regs, key->named->needs);
		return key->named->missing ? xregs__mistake("%s: %s.", text, key->named->missing) :
		       0;
	}

	if (xregs_set__parse(&key->regs, name) && !too_long) {
		/* Programs have variables named k1 too, and the register would have a type. */
		if (key->regs.preds && isdigit(name[1]) && (!type || ending_of(type)))
			return parse_field(key, name);
		/* To record, xmm and ymm are 0-15. Here a class is whatever of it was recorded. */
		if (key->regs.vectors && !strpbrk(name, "0123456789"))
			key->regs.vectors = ~0U;
		return parse_type(key, name, type, rest);
	}

	if (!type || (!lane_type__find(type) && strcasecmp(type, "ones")))
		return too_long ? -ESRCH : parse_field(key, name);
	if (too_long)
		return xregs__mistake("%s...: that is too long for a key.", key->text);
	return xregs__mistake("%s: \"%s\" is no vector or opmask register; name one like xmm0 or k1.",
			      text, name);
}

int xregs_key__parse_single(struct xregs_key *key, const char *text)
{
	int err = xregs_key__parse(key, text);

	/* Leave a field without .class, .log10 or .log2 to perf's own parser. */
	if (*key->field && !key->ending)
		return -ESRCH;
	if (!err && !key->named && key->ending != XREGS_KEY_CLASS &&
	    (key->lane == XREGS_ANY_LANE || xregs_set__count(&key->regs) > 1))
		return xregs__mistake("%s: that is several values; name one register and lane, or add .class.",
				      text);
	return err;
}

bool xregs_key__equal(const struct xregs_key *a, const struct xregs_key *b)
{
	return a->named == b->named && a->regs.vectors == b->regs.vectors &&
	       a->regs.qwords == b->regs.qwords && a->regs.preds == b->regs.preds &&
	       a->regs.words == b->regs.words && a->type == b->type && a->lane == b->lane &&
	       a->ending == b->ending && !strcmp(a->field, b->field);
}

/* Those of @wanted that @recorded has, at their width or more. */
static struct xregs_set common(const struct xregs_set *wanted, const struct xregs_set *recorded)
{
	return xregs_set__within(recorded, &(struct xregs_group) { .set = *wanted });
}

/* Return the first side that has any of @regs, or NR_XREGS_SIDES. */
static enum xregs_side side_with(struct evsel *evsel, const struct xregs_set *regs)
{
	const struct xregs_event *xregs = evsel__xregs(evsel);
	enum xregs_side side;

	for (side = 0; side < NR_XREGS_SIDES; side++) {
		struct xregs_set there = common(regs, &xregs->set[side]);

		if (!xregs_set__is_empty(&there))
			break;
	}
	return side;
}

bool evlist__has_xregs(struct evlist *evlist, const struct xregs_set *regs)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (side_with(evsel, regs) != NR_XREGS_SIDES)
			return true;
	}
	return false;
}

int evlist__need_xregs(struct evlist *evlist, const struct xregs_set *regs, const char *user)
{
	char buf[XREGS_NAME_LEN];
	const char *name;

	if (xregs_set__is_empty(regs) || evlist__has_xregs(evlist, regs))
		return 0;

	name = xreg__name(xregs_set__first(regs), buf);
	return xregs__mistake("%s: %s was not recorded; add --user-regs=%s to perf record.", user,
			      name, name);
}

int xregs_key__check(const struct xregs_key *key, struct evlist *evlist, const char *user)
{
	const char *name = key->field;
	struct evsel *evsel;
	bool found = false;

	if (!*name)
		return evlist__need_xregs(evlist, &key->regs, user);

	evlist__for_each_entry(evlist, evsel) {
		unsigned int lanes;
		const struct lane_type *type = xregs__field_type(evsel, name, &lanes);

		if (!type)
			continue;
		if (key->ending == XREGS_KEY_CLASS && type->kind != 'f')
			return xregs__mistake("%s: %s is no float in %s, and so has no class.",
					      user, name, evsel__name(evsel));
		if (key->lane_is_implied ? lanes > 1 :
		    key->lane != XREGS_ANY_LANE && key->lane >= lanes)
			return xregs__mistake("%s: choose an element from %s.0 to %s.%u, or %s.any.",
					      user, name, name, lanes - 1, name);
		found = true;
	}
	return found ? 0 :
	       xregs__mistake("%s: no event has a number named %s. A register needs a type, as in xmm0.f64 or k1.x16.",
			      user, name);
}

const struct lane_type *xregs_key__type(const struct xregs_key *key, struct evsel *evsel)
{
	unsigned int lanes;

	return *key->field ? xregs__field_type(evsel, key->field, &lanes) : key->type;
}

static enum xreg_status for_each_element(const struct xregs_key *key, const struct xregs_sample *at,
					 bool (*fn)(void *arg, u64 bits), void *arg)
{
	bool any = key->lane == XREGS_ANY_LANE;
	unsigned int lanes, lane = any ? 0 : key->lane;
	const struct lane_type *type = xregs__field_type(at->evsel, key->field, &lanes);
	u64 bits;

	if (!type || lane >= lanes)
		return XREG_NOT_RECORDED;

	do {
		if (!xregs__field_lane(at, key->field, type, lane, &bits))
			return XREG_NOT_CAPTURED;
	} while (!fn(arg, bits) && any && ++lane < lanes);
	return XREG_VALID;
}

enum xreg_status xregs_key__for_each_lane(const struct xregs_key *key,
					  const struct xregs_sample *at,
					  bool (*fn)(void *arg, u64 bits), void *arg)
{
	enum xregs_side side = side_with(at->evsel, &key->regs);
	bool any = key->lane == XREGS_ANY_LANE;
	u64 qwords[XREGS_MAX_QWORDS];
	struct xregs_block block;
	struct xregs_set left;

	if (*key->field)
		return for_each_element(key, at, fn, arg);

	if (!key->named || key->named->needs) {
		if (side == NR_XREGS_SIDES)
			return XREG_NOT_RECORDED;
		if (!xregs_block__find(&block, at->evsel, at->sample, side) || !block.captured)
			return XREG_NOT_CAPTURED;
	}

	if (key->named) {
		enum xreg_status status = key->named->get(at, &block, qwords);

		if (status == XREG_VALID)
			fn(arg, qwords[0]);
		return status;
	}

	left = common(&key->regs, &block.set);
	if (xregs_set__is_empty(&left))
		return XREG_NOT_RECORDED;

	do {
		struct xreg reg = xregs_set__first(&left);
		unsigned int end = any ? reg.qwords * 64 / key->type->bits : key->lane + 1;

		xregs_block__get(&block, reg, qwords);
		if (key->ending == XREGS_KEY_ONES)
			qwords[0] = hweight64(qwords[0]);
		for (unsigned int lane = any ? 0 : key->lane; lane < end; lane++) {
			if (fn(arg, lane_type__get(key->type, qwords, lane)))
				return XREG_VALID;
		}
		/* A set from one name has registers of one kind. */
		left.vectors &= left.vectors - 1;
		left.preds &= left.preds - 1;
		left.words &= left.words - 1;
	} while (!xregs_set__is_empty(&left));
	return XREG_VALID;
}

struct summary {
	const struct xregs_key *key;
	const struct lane_type *type;
	u64 value;
};

/* Of several classes, the one that a person would look for first counts. */
static bool summarize(void *arg, u64 bits)
{
	struct summary *summary = arg;
	const struct lane_type *type = summary->type;
	enum xregs_key_ending ending = summary->key->ending;

	if (ending == XREGS_KEY_CLASS)
		summary->value = float_class__worse(summary->value, lane_type__class(type, bits));
	else if (ending == XREGS_KEY_LOG10 || ending == XREGS_KEY_LOG2)
		summary->value = lane_type__range(type, bits, ending == XREGS_KEY_LOG2 ? 2 : 10);
	else
		summary->value = lane_type__rank(type, bits);
	return false;
}

enum xreg_status xregs_key__get(const struct xregs_key *key, const struct xregs_sample *at,
				u64 *value)
{
	struct summary summary = { key, xregs_key__type(key, at->evsel), FLOAT_ZERO };
	enum xreg_status status = xregs_key__for_each_lane(key, at, summarize, &summary);

	*value = summary.value;
	return status;
}

const char *xregs_key__format(const struct xregs_key *key, u64 value, char text[XREGS_TEXT_LEN])
{
	if (key->named && key->named->format) {
		key->named->format(value, text);
		return text;
	}
	if (key->ending == XREGS_KEY_CLASS)
		return float_class_names[value];
	if (key->ending == XREGS_KEY_LOG10 || key->ending == XREGS_KEY_LOG2)
		return lane_range__format(value, key->ending == XREGS_KEY_LOG2 ? 2 : 10, text,
					  XREGS_TEXT_LEN);
	return lane_type__format(key->type, lane_type__unrank(key->type, value), text);
}
