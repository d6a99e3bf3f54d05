#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""trap-generated.py PERF SEEDS: the tracer changes no generated program, and finds its NaNs."""
import re
import sys
from collections import Counter
from functools import cache

from host import expect, main
from traplib import ALL, build, difference, execute, trap

SEEDS = range(int(sys.argv[2]))
WATCHED = "invalid,divzero,overflow", ALL, "invalid"


@cache
def runs(seed):
    """Return the run without the tracer, the run with it, and the report."""
    command = build("mixed.c", *["-static"] * (seed % 2)), seed
    bare = execute(*command)
    assert bare.stdout.endswith("end of log\n"), (seed, bare)
    return bare, *trap(*command, on=WATCHED[seed % 3], seconds=30)


def test_output_status_and_system_calls_are_the_same():
    expect({seed: found for seed in SEEDS if (found := difference(*runs(seed)[:2]))}, {})


def test_each_nan_is_found_or_the_report_is_incomplete():
    """A complete report has the count of each line. An incomplete one has no count too high."""
    wrong, total = {}, 0
    for seed in SEEDS:
        bare, _, report = runs(seed)
        made = Counter(("mixed.c", int(nr)) for nr in re.findall(r"(?m)^nan (\d+)", bare.stdout))
        found = Counter()
        for place in report["places"]:
            if place["exception"] == "invalid":
                found[place["file"], place["line"]] += place["count"]
        if found - made or report["complete"] and made - found:
            wrong[seed] = {"missed": dict(made - found), "invented": dict(found - made)}
        total += made.total()
    print(f"# {len(SEEDS)} programs made {total} NaNs")
    expect(wrong, {})
    assert total > 3 * len(SEEDS)


def test_at_least_half_of_the_reports_are_complete():
    incomplete = [runs(seed)[2] for seed in SEEDS if not runs(seed)[2]["complete"]]
    print(f"# {len(incomplete)} of {len(SEEDS)} reports are incomplete")
    assert 2 * len(incomplete) <= len(SEEDS), Counter(note for report in incomplete
                                                      for note in report["notes"])


main(globals())
