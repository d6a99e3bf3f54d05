#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""scaling.py PERF: what ten times the input costs perf simd. The status is 1 if a limit is broken.

The programs are those of the tests, so PYTHONPATH must have tests/runner and tests/suites.
"""
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from host import PERF
from perfdata import File
from traplib import TRAP, build, build_libraries, build_places

RUNS = int(os.environ.get("RUNS", 3))
TIME_LIMIT = 15
# The peak memory is flat if it grows by less than this factor.
MEMORY_LIMIT = 1.2
# A compiler would take minutes for a function with 10,000 of these loops.
LOOP = """    xor %eax, %eax
1:  movss (%rdi,%rax,4), %xmm0
    mulss %xmm0, %xmm0
    movss %xmm0, (%rdi,%rax,4)
    inc %rax
    cmp %rsi, %rax
    jne 1b
"""
broken = []


def run(*command):
    """Return the seconds by the clock, and the output."""
    start = time.monotonic()
    result = subprocess.run(map(str, command), check=True, capture_output=True, text=True)
    return time.monotonic() - start, result.stdout


def traced(traps, *command):
    """A run counts only if the report has all the traps."""
    seconds, output = run(*TRAP, "--json", "-o", "report.json", *command)
    places = json.loads(Path("report.json").read_text())["places"]
    assert sum(place["count"] for place in places) == traps, command
    return seconds, output


def places(count):
    return traced(count, build_places(count))[0]


def libraries(count):
    build_libraries(count)
    return traced(count, build("many.c"), "libraries", count)[0]


def threads(name):
    return lambda count: traced(2000, build("many.c"), name, count)[0]


def children(name):
    return lambda count: traced(count, build("many.c"), name, count)[0]


def peak_megabytes(name):
    return lambda count: int(traced(count, build("many.c"), name, count)[1]) / 1024


def loops(count):
    """Report on a made-up recording of one function, with samples all over each of its loops."""
    source = Path(f"loops{count}.s").resolve()
    source.write_text(f".globl f\n.type f, @function\nf:\n{LOOP * count}ret\n.size f, . - f\n")
    program = build(source, "-nostdlib", "-static", "-Wl,-e,f")
    listing = run("objdump", "-d", program)[1]
    addresses = re.findall(r"(?m)^ *(\w+):.*\t(?:movss|mulss|inc|cmp|jne) ", listing)
    assert len(addresses) == 6 * count
    file = File(sides=0, simd=False, qwords=0)
    file.write("perf.data", [file.mapping(os.path.abspath(program), 0x401000, 1 << 24, 0x1000),
                             *(file.sample(ip=int(address, 16)) for address in addresses * 2)])
    seconds, output = run(PERF, "simd", "report", "--json", "-i", "perf.data")
    assert source.name in output, output
    return seconds


def row(what, count, measure, form="{:.3f} s", limit=TIME_LIMIT):
    few, many = (median(measure(n) for _ in range(RUNS)) for n in (count, 10 * count))
    print(f"| {what} | {count} | {form.format(few)} | {form.format(many)} | {many / few:.2f} |",
          f"{limit} |", flush=True)
    if many > limit * few:
        broken.append(what)


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    os.environ["HOME"] = folder
    print("| Ten times the | N | for N | for 10 N | ratio | limit |\n|---|--:|--:|--:|--:|--:|")
    row("places", 1000, places)
    row("libraries from `dlopen()`", 200, libraries)
    row("threads", 400, threads("threads"))
    row("threads, with generated code", 400, threads("threads_and_generated_code"))
    row("threads, with writable code", 400, threads("threads_and_writable_code"))
    for name, what in ("forks", "forked children"), ("execs", "children that exec"):
        row(f"{what}, each with a trap in libm", 100, children(name))
        row(f"{what}: the tracer's peak memory", 100, peak_megabytes(name), "{:.0f} MB",
            MEMORY_LIMIT)
    for count in 100, 1000:
        row("loops in a function, for `report --json`", count, loops)
if broken:
    sys.exit("Over the limit: " + "; ".join(broken))
