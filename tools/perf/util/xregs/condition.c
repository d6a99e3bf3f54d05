// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "../evlist.h"
#include "condition.h"
#include "field-keys.h"

#define QUIET_NAN	BIT(NR_FLOAT_CLASSES)
#define SIGNALLING_NAN	BIT(NR_FLOAT_CLASSES + 1)

struct xregs_condition {
	struct xregs_key key;
	/* The results of a comparison that pass, as enum lane_order bits */
	unsigned int passing;
	bool negated;
	/* The operands as they were given, and then as they are for the key's type */
	char *operands;
	/* A bit for each enum float_class, and two for the kinds of NaN */
	unsigned int classes;
	char *words;
	unsigned int nr_numbers;
	u64 numbers[];
};

/* The first match wins, so "<=" must come before "<", and so on. */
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

static int add_operand(struct xregs_condition *cond, const char *text)
{
	const struct xregs_key *key = &cond->key;
	const char *words = key->named ? key->named->words : NULL;
	bool equality = cond->passing == LANE_EQUAL, is_float = key->type->kind == 'f';

	if (words) {
		/* A word with a slash stands for any fraction. */
		bool fraction = strchr(words, '/') && strchr(text, '/') &&
				!text[strspn(text, "0123456789/")];

		if (!equality || (!fraction && strcmp(words, XREGS_ANY_WORD) &&
				  !is_among(text, strlen(text), words)))
			return xregs__mistake("--reg-filter: %s takes = or != and any of %s.",
					      key->text, words);
		strcat(strcat(cond->words, text), ",");
	} else if (is_float && equality && class_bits(text)) {
		cond->classes |= class_bits(text);
	} else if (key->ending != XREGS_KEY_CLASS &&
		   lane_type__parse(key->type, text, &cond->numbers[cond->nr_numbers])) {
		cond->nr_numbers++;
	} else if (is_float && equality) {
		return xregs__mistake("--reg-filter: unknown class \"%s\"; the classes are zero, subnormal, normal, inf, nan, qnan and snan%s.",
				      text, key->ending ? "" : ", and a number will do too");
	} else {
		return xregs__mistake("--reg-filter: \"%s\" is no number that %s can be compared with.",
				      text, key->text);
	}
	return 0;
}

static int parse_operands(struct xregs_condition *cond)
{
	const char *separators = cond->passing == LANE_EQUAL ? "," : "";
	char *copy = strdup(cond->operands), *rest = copy;
	int err = copy ? 0 : -ENOMEM;

	cond->classes = 0;
	cond->nr_numbers = 0;
	while (rest && !err)
		err = add_operand(cond, strim(strsep(&rest, separators)));
	free(copy);
	return err;
}

/* A field may have another type in each event. */
static int adopt_type(struct xregs_condition *cond, struct evsel *evsel)
{
	const struct lane_type *type = xregs_key__type(&cond->key, evsel);

	if (!type || type == cond->key.type)
		return 0;
	cond->key.type = type;
	return parse_operands(cond);
}

static int parse(struct xregs_condition *cond, char *copy, const char *text, int len)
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
		err = xregs_key__parse(&cond->key, strim(copy));
	}
	if (err == -ESRCH)
		return xregs__mistake("--reg-filter: \"%.*s\" is no condition; write it like xmm0.f64=nan or 'xmm0.f64<0'.",
				      len, text);
	if (err)
		return err;

	if (cond->key.named && cond->key.named->print)
		return xregs__mistake("--reg-filter: %s is a field only.", cond->key.text);
	if (cond->key.ending == XREGS_KEY_LOG10 || cond->key.ending == XREGS_KEY_LOG2)
		return xregs__mistake("--reg-filter: %s is a range; compare the value itself with < or >=.",
				      cond->key.text);

	cond->passing = comparison->passing;
	cond->negated = comparison->negated;
	strcpy(cond->operands, rest);
	if (cond->key.type)
		err = parse_operands(cond);

	/*
	 * A report shows one mode as "nearest,ftz". In a filter the comma means "or", so refuse
	 * it.
	 */
	if (!err && (is_among("ftz", 3, cond->words) || is_among("daz", 3, cond->words)) &&
	    strspn(cond->words, "ftzdaFTZDA,") < strlen(cond->words))
		return xregs__mistake("--reg-filter: a list means any of its words; repeat the option for a rounding and for ftz or daz.");
	return err;
}

int xregs_condition__new(struct xregs_condition **result, const char *text, size_t len)
{
	struct xregs_condition *cond = zalloc(sizeof(*cond) + (len + 2) * sizeof(u64));
	char *copy = strndup(text, len);
	int err = -ENOMEM;

	if (cond) {
		cond->words = zalloc(len + 2);
		cond->operands = zalloc(len + 2);
	}
	if (cond && cond->words && cond->operands && copy)
		err = parse(cond, copy, text, len);
	free(copy);

	if (err)
		xregs_condition__delete(cond);
	else
		*result = cond;
	return err;
}

void xregs_condition__delete(struct xregs_condition *cond)
{
	if (cond) {
		free(cond->words);
		free(cond->operands);
	}
	free(cond);
}

int xregs_condition__check(struct xregs_condition *cond, struct evlist *evlist)
{
	struct evsel *evsel;
	unsigned int lanes;
	int err;

	/* A probe may have a variable with the name of a key, such as "loop". */
	evlist__for_each_entry(evlist, evsel) {
		if (cond->key.named && xregs__field_type(evsel, cond->key.text, &lanes)) {
			xregs_key__as_field(&cond->key);
			*cond->words = '\0';
		}
	}

	err = xregs_key__check(&cond->key, evlist, "--reg-filter");
	evlist__for_each_entry(evlist, evsel)
		err = err ?: adopt_type(cond, evsel);
	return err;
}

static bool has_word(const struct xregs_condition *cond, u64 value)
{
	char buf[XREGS_TEXT_LEN];
	const char *text = xregs_key__format(&cond->key, value, buf);

	for (const char *word = cond->words; *word; word = strchr(word, ',') + 1) {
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
	const struct xregs_condition *cond;
	bool found;
};

static bool test_lane(void *arg, u64 bits)
{
	struct search *search = arg;
	const struct xregs_condition *cond = search->cond;
	const struct lane_type *type = cond->key.type;
	bool passes = (*cond->words && has_word(cond, bits)) ||
		      (cond->classes && (cond->classes & classes_of(type, bits)));

	for (unsigned int i = 0; i < cond->nr_numbers && !passes; i++)
		passes = lane_type__compare(type, bits, cond->numbers[i]) & cond->passing;

	search->found = passes != cond->negated;
	return search->found;
}

bool xregs_condition__holds(struct xregs_condition *cond, const struct xregs_sample *at)
{
	struct search search = { cond, false };
	u64 class;

	if (adopt_type(cond, at->evsel))
		return false;

	/* Several lanes have one class between them, as in a report's row. */
	if (cond->key.ending == XREGS_KEY_CLASS && !(cond->classes >> NR_FLOAT_CLASSES)) {
		return xregs_key__get(&cond->key, at, &class) == XREG_VALID &&
		       (cond->classes >> class & 1) != cond->negated;
	}

	xregs_key__for_each_lane(&cond->key, at, test_lane, &search);
	return search.found;
}
