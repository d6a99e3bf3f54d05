// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "debug.h"
#include "evsel.h"
#include "trace-filter.h"
#include "xregs/field-keys.h"
#include "xregs/key.h"

static bool is_class(const char *word, size_t len)
{
	for (int i = 0; i < NR_FLOAT_CLASSES; i++) {
		if (strlen(float_class_names[i]) == len &&
		    !strncasecmp(word, float_class_names[i], len))
			return true;
	}
	return false;
}

/* If @text starts with = or != on a float, write that as one test an operand. Return the rest. */
static const char *spell_equality(struct evsel *evsel, const char *text, FILE *out)
{
	char name[XREGS_KEY_LEN];
	const struct lane_type *type;
	bool by_class, negated;
	unsigned int lanes;
	const char *at;

	at = text + scnprintf(name, sizeof(name), "%.*s", (int)strcspn(text, ".=!<> \t"), text);
	type = xregs__field_type(evsel, name, &lanes);
	by_class = strstarts(at, ".class");
	at = skip_spaces(at + (by_class ? strlen(".class") : 0));
	negated = *at == '!';
	if (!type || type->kind != 'f' || at[negated] != '=')
		return text;

	at += strstarts(at, "==") || negated;
	fputc('(', out);
	do {
		const char *word = skip_spaces(at + 1);
		int len = strcspn(word, ",&|) \t\r\n");

		if (len == 4 && !strncasecmp(word + 1, "nan", 3) && isalpha(*word))
			pr_err("--filter: the kernel knows only one class of NaN; write nan.\n");
		fprintf(out, "%s%s %s %.*s", name, by_class || is_class(word, len) ? ".class" : "",
			negated ? "!=" : "==", len, word);
		at = skip_spaces(word + len);
		fputs(*at != ',' ? ")" : negated ? " && " : " || ", out);
	} while (*at == ',');
	return at;
}

int evsel__append_float_filter(struct evsel *evsel, const char *filter)
{
	char *spelled = NULL, quote = 0;
	bool at_field = true;
	size_t size;
	FILE *out = open_memstream(&spelled, &size);
	int err;

	if (!out)
		return -1;

	for (const char *at = filter; *at; at++) {
		if (at_field && (isalpha(*at) || *at == '_'))
			at = spell_equality(evsel, at, out);
		if (!*at)
			break;

		if (*at == quote || (!quote && strchr("\"'", *at)))
			quote ^= *at;
		at_field = !quote && (strchr("(&|", *at) ||
				      (at_field && (isspace(*at) || *at == '!')));
		fputc(*at, out);
	}

	err = fclose(out) ?: evsel__append_tp_filter(evsel, spelled);
	free(spelled);
	return err;
}
