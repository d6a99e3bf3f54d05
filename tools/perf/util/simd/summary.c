// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "../addr_location.h"
#include "../evlist.h"
#include "../evsel.h"
#include "../machine.h"
#include "../thread.h"
#include "names.h"
#include "report.h"
#include "summary.h"

int simd_summary__init(struct simd_summary *summary)
{
	INIT_LIST_HEAD(&summary->profiles);
	if (summary->fail_on && !simd__parse_names(summary->fail_on, simd_kind_names, KIND_NOTE,
						   &summary->failing))
		return xregs__mistake("--fail-on: \"%s\" is no list of kinds; they are %s.",
				      summary->fail_on, SIMD_KINDS);
	return 0;
}

void simd_summary__exit(struct simd_summary *summary)
{
	struct simd_profile *profile, *next;

	if (!summary->profiles.next)
		return;

	list_for_each_entry_safe(profile, next, &summary->profiles, node)
		simd_profile__delete(profile);
	INIT_LIST_HEAD(&summary->profiles);
}

int simd_summary__follow(struct simd_summary *summary, struct perf_sample *sample,
			 struct machine *machine)
{
	struct simd_profile *profile;
	struct addr_location al;
	int err = -ENOMEM;

	if (!evsel__has_vectors(sample->evsel))
		return 0;

	addr_location__init(&al);
	al.thread = machine__findnew_thread(machine, sample->pid, sample->tid);
	profile = simd_profile__of(&summary->profiles, sample->evsel);
	if (al.thread && profile)
		err = simd_profile__follow(profile,
					   &(struct xregs_sample) { sample->evsel, sample, &al });
	addr_location__exit(&al);
	return err;
}

int simd_summary__add(struct simd_summary *summary, const struct xregs_sample *at)
{
	struct simd_profile *profile = simd_profile__of(&summary->profiles, at->evsel);

	return profile ? simd_profile__add(profile, at) : -ENOMEM;
}

/* A kind that no event could have shown is an error, and never a pass. */
static int status_of(const struct simd_report *reports, size_t nr, unsigned int failing)
{
	unsigned int found = 0;

	for (size_t i = 0; i < nr; i++) {
		for (size_t j = 0; j < reports[i].nr_findings; j++)
			found |= 1U << reports[i].findings[j].kind;
	}

	for (int kind = 0; kind < KIND_NOTE; kind++) {
		size_t blind = 0;

		while (blind < nr && simd_report__cannot_show(&reports[blind], kind))
			blind++;
		if ((failing & ~found) >> kind & 1 && blind == nr)
			return xregs__mistake("--fail-on: this file cannot show %s, as %s.",
					      simd_kind_names[kind],
					      simd_report__cannot_show(reports, kind));
	}
	return found & failing ? 2 : 0;
}

int simd_summary__fprintf(struct simd_summary *summary, struct evlist *evlist, float min_percent,
			  FILE *fp)
{
	struct simd_report *reports = calloc(evlist__nr_entries(evlist) + 1, sizeof(*reports));
	struct simd_profile *profile;
	int err = reports ? 0 : -ENOMEM;
	size_t nr = 0;

	if (list_empty(&summary->profiles) && !evlist__empty(evlist))
		simd_profile__of(&summary->profiles, evlist__first(evlist));

	list_for_each_entry(profile, &summary->profiles, node) {
		err = err ?: simd_profile__finish(profile, summary->json ? 0 : MIN_LOOP_SHARE) ?:
		      simd_report__build(&reports[nr++], profile, summary->json);
	}

	if (!err && !nr)
		err = xregs__mistake("This file has no events.");
	if (!err && summary->json)
		simd_reports__fprintf_json(reports, nr, min_percent, fp);
	for (size_t i = 0; !err && !summary->json && i < nr; i++) {
		if (nr > 1)
			fprintf(fp, "%s# Event %s\n", i ? "\n" : "", reports[i].event);
		simd_report__fprintf(&reports[i], min_percent, fp);
	}

	fflush(fp);
	summary->status = err ?: status_of(reports, nr, summary->failing);
	while (nr--)
		simd_report__exit(&reports[nr]);
	free(reports);
	return err;
}
