// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "reg-filter.h"

#define QUIET_NAN	BIT(NR_FLOAT_CLASSES)
#define SIGNALLING_NAN	BIT(NR_FLOAT_CLASSES + 1)

/* A longer one comes before its own beginning. */
static const struct comparison {
	const char *text;
	unsigned int passing;
	bool negated;
} comparisons[] = {
	{ "==", LANE_EQUAL, false },
	{ "=",  LANE_EQUAL, false },
	{ "!=", LANE_EQUAL, true },
	{ "<=", LANE_LESS | LANE_EQUAL, false },
	{ "<",  LANE_LESS, false },
	{ ">=", LANE_GREATER | LANE_EQUAL, false },
	{ ">",  LANE_GREATER, false },
};

static unsigned int class_bits(const char *name)
{
	for (int class = 0; class < NR_FLOAT_CLASSES; class++) {
		if (!strcasecmp(name, float_class_names[class]))
			return 1U << class;
	}
	if (!strcasecmp(name, "qnan"))
		return QUIET_NAN;
	return !strcasecmp(name, "snan") ? SIGNALLING_NAN : 0;
}

/* Is the @len bytes long @word one of the comma-separated @words? */
static bool is_among(const char *word, size_t len, const char *words)
{
	for (; words; words = strchr(words, ',') ? strchr(words, ',') + 1 : NULL) {
		if (strcspn(words, ",") == len && !strncasecmp(words, word, len))
			return true;
	}
	return false;
}

static int add_operand(struct xregs_filter *filter, const char *text)
{
	const struct xregs_key *key = &filter->key;
	const char *words = key->named ? key->named->words : NULL;
	bool equality = filter->passing == LANE_EQUAL, is_float = key->type->kind == 'f';

	if (words) {
		/* A word with a slash stands for any fraction. */
		bool fraction = strchr(words, '/') && strchr(text, '/') &&
				!text[strspn(text, "0123456789/")];

		if (!equality || (!fraction && strcmp(words, XREGS_ANY_WORD) &&
				  !is_among(text, strlen(text), words)))
			return xregs__mistake("--reg-filter: %s takes = or != and any of %s.",
					      key->text, words);
		strcat(strcat(filter->words, text), ",");
	} else if (is_float && equality && class_bits(text)) {
		filter->classes |= class_bits(text);
	} else if (key->ending != XREGS_KEY_CLASS &&
		   lane_type__parse(key->type, text, &filter->numbers[filter->nr_numbers])) {
		filter->nr_numbers++;
	} else if (is_float && equality) {
		return xregs__mistake("--reg-filter: unknown class \"%s\"; the classes are zero, subnormal, normal, inf, nan, qnan and snan%s.",
				      text, key->ending ? "" : ", and a number will do too");
	} else {
		return xregs__mistake("--reg-filter: \"%s\" is no number that %s can be compared with.",
				      text, key->text);
	}
	return 0;
}

static int parse(struct xregs_filter *filter, char *copy, const char *text)
{
	char *rest = copy + strcspn(copy, "=!<>");
	const struct comparison *comparison = comparisons;
	int err = -ESRCH;

	while (comparison < comparisons + ARRAY_SIZE(comparisons) &&
	       !strstarts(rest, comparison->text))
		comparison++;
	if (comparison < comparisons + ARRAY_SIZE(comparisons)) {
		*rest = '\0';
		rest += strlen(comparison->text);
		err = xregs_key__parse(&filter->key, strim(copy));
	}
	if (err == -ESRCH)
		return xregs__mistake("--reg-filter: \"%s\" is no condition; write it like xmm0.f64=nan or 'xmm0.f64<0'.",
				      text);
	if (err)
		return err;

	if (filter->key.named && filter->key.named->print)
		return xregs__mistake("--reg-filter: %s is a field only.", filter->key.text);
	if (filter->key.ending == XREGS_KEY_LOG10 || filter->key.ending == XREGS_KEY_LOG2)
		return xregs__mistake("--reg-filter: %s is a range; compare the value itself with < or >=.",
				      filter->key.text);

	filter->passing = comparison->passing;
	filter->negated = comparison->negated;
	if (filter->passing != LANE_EQUAL)
		return add_operand(filter, strim(rest));

	while (rest && !err)
		err = add_operand(filter, strim(strsep(&rest, ",")));

	/* That is how a report shows one mode, but here it would be any of those words. */
	if (!err && (is_among("ftz", 3, filter->words) || is_among("daz", 3, filter->words)) &&
	    strspn(filter->words, "ftzdaFTZDA,") < strlen(filter->words))
		return xregs__mistake("--reg-filter: a list means any of its words; repeat the option for a rounding and for ftz or daz.");
	return err;
}

int xregs_filter__new(struct xregs_filter **result, const char *text)
{
	size_t size = strlen(text) + 2;
	struct xregs_filter *filter = zalloc(sizeof(*filter) + size * sizeof(u64));
	char *copy = strdup(text);
	int err = -ENOMEM;

	if (filter)
		filter->words = zalloc(size);
	if (filter && filter->words && copy)
		err = parse(filter, copy, text);
	free(copy);

	if (err)
		xregs_filter__delete(filter);
	else
		*result = filter;
	return err;
}

void xregs_filter__delete(struct xregs_filter *filter)
{
	if (filter)
		free(filter->words);
	free(filter);
}

static bool has_word(const struct xregs_filter *filter, u64 value)
{
	char buf[XREGS_TEXT_LEN];
	const char *text = xregs_key__format(&filter->key, value, buf);

	for (const char *word = filter->words; *word; word = strchr(word, ',') + 1) {
		if (is_among(word, strcspn(word, ","), text))
			return true;
	}
	return false;
}

static unsigned int classes_of(const struct lane_type *type, u64 bits)
{
	enum float_class class = lane_type__class(type, bits);

	if (class != FLOAT_NAN)
		return 1U << class;
	return 1U << class | (bits >> (type->fraction_bits - 1) & 1 ? QUIET_NAN : SIGNALLING_NAN);
}

struct search {
	const struct xregs_filter *filter;
	bool found;
};

static bool test_lane(void *arg, u64 bits)
{
	struct search *search = arg;
	const struct xregs_filter *filter = search->filter;
	const struct lane_type *type = filter->key.type;
	bool passes = (*filter->words && has_word(filter, bits)) ||
		      (filter->classes && (filter->classes & classes_of(type, bits)));

	for (unsigned int i = 0; i < filter->nr_numbers && !passes; i++)
		passes = lane_type__compare(type, bits, filter->numbers[i]) & filter->passing;

	search->found = passes != filter->negated;
	return search->found;
}

bool xregs_filter__matches(const struct xregs_filter *filter, const struct xregs_sample *at)
{
	struct search search = { filter, false };
	u64 class;

	/* Several lanes have one class between them, as in a report's row. */
	if (filter->key.ending == XREGS_KEY_CLASS && !(filter->classes >> NR_FLOAT_CLASSES)) {
		return xregs_key__get(&filter->key, at, &class) == XREG_VALID &&
		       (filter->classes >> class & 1) != filter->negated;
	}

	xregs_key__for_each_lane(&filter->key, at, test_lane, &search);
	return search.found;
}
