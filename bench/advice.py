#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""advice.py PERF: how much faster a program gets when it follows the advice of its finding."""
import os
import tempfile
from statistics import median

from twins import COMPILERS, PAIRS, profile, result_and_time

RUNS = int(os.environ.get("RUNS", 5))
MILLISECONDS = 100
LIMIT = 1.2


def gain(slow, cured):
    """Each run of the twin directly follows the run that it is compared with."""
    return median(result_and_time(*slow, MILLISECONDS)[1] / result_and_time(*cured, MILLISECONDS)[1]
                  for _ in range(RUNS))


def cell(pair, compiler):
    slow, cured = pair.commands(compiler)
    ratio = gain(slow, cured)
    found = (pair.kind, pair.cause) in [(finding["kind"], finding.get("cause"))
                                        for finding in profile(*slow)["findings"]]
    return f"{ratio:.2f}" + ", under the limit" * (ratio < LIMIT) + ", not found" * (not found)


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    print("| Time of a program to its twin's | kind | cause | GCC | Clang | at least |")
    print("|---|---|---|--:|--:|--:|")
    for pair in PAIRS:
        print(f"| {pair.label()} | `{pair.kind}` | {f'`{pair.cause}`' if pair.cause else ''} |",
              *(f"{cell(pair, compiler)} |" for compiler in COMPILERS), f"{LIMIT} |", flush=True)
