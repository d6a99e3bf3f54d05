#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""trap-random.py PERF SEEDS: random programs have the same output and status under the tracer."""
import sys

from host import expect, main
from traplib import ALL, build, difference, execute, trap

WATCHED = "invalid,divzero,overflow", ALL, "underflow"


def test_random_programs():
    seeds, traps, differences = int(sys.argv[2]), 0, {}
    for seed in range(seeds):
        command = build("random.c", *["-static"] * (seed % 2)), seed
        bare = execute(*command)
        assert bare.stdout.count("\n") > 40, bare
        traced, report = trap(*command, on=WATCHED[seed % 3])
        traps += sum(place["count"] for place in report["places"])
        if found := difference(bare, traced):
            differences[seed] = found
    print(f"# {seeds} programs, {traps} traps")
    expect(differences, {})
    assert traps > 3 * seeds


main(globals())
