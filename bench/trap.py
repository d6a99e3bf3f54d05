#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""trap.py PERF: what perf simd trap costs, by the clock and in the CPU time of all processes."""
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

TRAP = [os.path.abspath(sys.argv[1]), "simd", "trap"]
SOURCE = Path(__file__).resolve().with_suffix(".c")
RUNS = int(os.environ.get("RUNS", 9))
SECONDS = 2
# Fewer than those after which it backs off
TRAPS = 4000
GDB = "break invalid\ncommands\nx/i $pc\nprint $xmm0.v2_double\ncontinue\nend\nrun\n"


def clocks():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.monotonic(), usage.ru_utime + usage.ru_stime


def cost(command):
    before = clocks()
    subprocess.run(map(str, command), check=True, capture_output=True)
    return [end - start for start, end in zip(before, clocks())]


def medians(figure, *commands):
    """For each clock, the median of figure() over runs that take the commands in turns."""
    runs = []
    for run in range(RUNS):
        order = -1 if run % 2 else 1
        runs.append([cost(command) for command in commands[::order]][::order])
    return [median(figure(*(times[clock] for times in run)) for run in runs) for clock in (0, 1)]


def row(what, form, figures, target=""):
    print(f"| {what} | {' | '.join(map(form.format, figures))} | {target} |", flush=True)


def slowdown(what, name, target, *options):
    rounds = 10**6
    while (taken := cost(["./trap", name, rounds])[1]) < 0.2:
        rounds *= 4
    command = ["./trap", name, int(rounds * SECONDS / taken)]
    row(f"{SECONDS} s of {what}", "{:.3f} times",
        medians(lambda bare, traced: traced / bare, command, [*TRAP, *options, *command]), target)


def one_stop(what, tool, name):
    figures = medians(lambda first, many: (many - first) / TRAPS * 1e6,
                      [*tool, "./trap", name, 1], [*tool, "./trap", name, 1 + TRAPS])
    row(what, "{:.0f} µs", figures)
    return figures


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    subprocess.run(["gcc", "-O2", "-g", "-fno-inline", "-o", "trap", SOURCE, "-lm"], check=True)
    Path("commands").write_text(GDB)

    print("| `perf simd trap` | by the clock | CPU time | target |\n|---|--:|--:|--:|")
    nothing = ["./trap", "none", 0]
    row("start and end", "{:.0f} ms",
        medians(lambda bare, traced: (traced - bare) * 1e3, nothing, [*TRAP, *nothing]))
    slowdown("arithmetic without exceptions", "arithmetic", "1.02")
    slowdown("libm without exceptions", "libm", "1.02")
    slowdown("a flood of 0/0", "invalid", "2")
    slowdown("a flood of subnormals", "subnormal", "2", "--on", "denormal,underflow")
    slowdown("a flood of log(-1)", "logarithm", "2")
    gdb = one_stop("gdb stops, prints and continues", "gdb -nx -batch -x commands --args".split(),
                   "invalid")
    for what, name in ("a trap", "invalid"), ("a trap in libm", "logarithm"):
        ours = one_stop(what, TRAP, name)
        row(f"{what}, to gdb's stop", "{:.2f}", [a / b for a, b in zip(ours, gdb)], "0.25")
