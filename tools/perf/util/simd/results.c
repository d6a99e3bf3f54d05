// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "../debug.h"
#include "../evlist.h"
#include "../evsel.h"
#include "findings.h"
#include "gate.h"
#include "print.h"
#include "results.h"
#include "words.h"

/* A first report is to fit one screen. */
#define DEFAULT_MIN_PERCENT	1

int simd_results__fail_on(struct simd_results *results, const char *list)
{
	if (simd__parse_words(list, simd_kind_names, NR_KINDS, &results->failing))
		return 0;

	pr_err("--fail-on: \"%s\" is no list of kinds; they are", list);
	for (int kind = 0; kind < NR_KINDS; kind++)
		pr_err(" %s%s", simd_kind_names[kind], kind + 1 < NR_KINDS ? "," : ".\n");
	return -EINVAL;
}

int simd_results__follow(struct simd_results *results, const struct xregs_sample *at)
{
	struct simd_profile *profile;

	if (!evsel__has_vectors(at->evsel))
		return 0;

	profile = simd_profile__of(&results->profiles, at->evsel);
	return profile ? simd_modes__follow(&profile->modes, at) : -ENOMEM;
}

int simd_results__add(struct simd_results *results, const struct xregs_sample *at)
{
	struct simd_profile *profile = simd_profile__of(&results->profiles, at->evsel);

	return profile ? simd_profile__add(profile, at) : -ENOMEM;
}

static enum simd_detail detail_for(const struct simd_results *results)
{
	if (results->min_percent >= 0 && results->min_percent < DEFAULT_MIN_PERCENT)
		return ALL_LINES;
	return results->json ? ALL_LOOPS : HOT_LOOPS;
}

static int build_report(struct simd_report *report, struct simd_profile *profile,
			enum simd_detail detail)
{
	int err = simd_report__init(report, profile, detail);

	if (err)
		return err;

	simd_report__find_bad_values(report);
	simd_report__find_slow_loops(report);
	simd_report__add_notes(report);
	return report->err;
}

static int print_reports(const struct simd_results *results, const struct simd_report *reports,
			 size_t nr, FILE *fp)
{
	double min_percent = results->min_percent;

	if (results->json)
		return simd_reports__fprintf_json(reports, nr, min_percent, fp);

	if (min_percent < 0)
		min_percent = DEFAULT_MIN_PERCENT;
	for (size_t i = 0; i < nr; i++) {
		if (nr > 1)
			fprintf(fp, "%s# Event %s\n", i ? "\n" : "",
				evsel__name(reports[i].profile->evsel));
		simd_report__fprintf(&reports[i], min_percent, fp);
	}
	return 0;
}

int simd_results__fprintf(struct simd_results *results, struct evlist *evlist, FILE *fp)
{
	struct simd_report *reports;
	struct simd_profile *profile;
	size_t nr = 0;
	int err = 0;

	if (evlist__empty(evlist)) {
		pr_err("This file has no events.\n");
		return -EINVAL;
	}
	if (list_empty(&results->profiles) &&
	    !simd_profile__of(&results->profiles, evlist__first(evlist)))
		return -ENOMEM;

	reports = calloc(evlist__nr_entries(evlist), sizeof(*reports));
	if (!reports)
		return -ENOMEM;

	list_for_each_entry(profile, &results->profiles, node) {
		if (!err)
			err = build_report(&reports[nr++], profile, detail_for(results));
	}
	if (!err)
		err = print_reports(results, reports, nr, fp);
	fflush(fp);
	if (!err)
		err = simd_gate__check(reports, nr, results->failing);

	while (nr--)
		simd_report__exit(&reports[nr]);
	free(reports);
	return err;
}

void simd_results__exit(struct simd_results *results)
{
	struct simd_profile *profile, *next;

	list_for_each_entry_safe(profile, next, &results->profiles, node)
		simd_profile__delete(profile);
}
