# SPDX-License-Identifier: GPL-2.0
"""simd.py PERF: what perf simd costs on this machine, in medians of user and system time."""
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from measure import TIME, cost
from perfdata import File

PERF = os.path.abspath(sys.argv[1])
LOOPS = Path(__file__).resolve().parents[1] / "tests/cases/loops.c"
FUNCTION = """
void f{0}(float *restrict a, float *b, int n)
{{
    for (int i = 0; i < n; i++)
        a[i] += b[i] * b[i];
}}"""
REGEX = "#include <regex>\nbool f(char *s) { return std::regex_match(s, std::regex(s)); }"


def run(*command, given=None):
    subprocess.run(command, input=given, text=True, check=True, stdout=subprocess.DEVNULL,
                   stderr=subprocess.DEVNULL)


def recording():
    """The program's own time, which includes its interrupts, against the run just before."""
    def seconds(*tool):
        run(*tool, *TIME, *program)
        return sum(map(float, Path("cost").read_text().split()[:2]))

    run("gcc", "-O3", "-g", "-fno-inline", "-o", "loops", LOOPS)
    program = "./loops", "three", "1000000"
    print("| A program under | its time, to that alone |\n|---|--:|")
    for tool in ("simd record", "record"):
        ratios = [1 / seconds() * seconds(PERF, *tool.split()) for _ in range(7)]
        print(f"| `perf {tool}` | {median(ratios):.3f} |", flush=True)
    program = "./loops", "three", "200000"
    ratios = [1 / seconds() * cost("valgrind", "--tool=callgrind", *program)[0] for _ in range(3)]
    print(f"| `valgrind --tool=callgrind` | {median(ratios):.0f} |\n", flush=True)


def record_clang():
    run(PERF, "simd", "record", *"clang++ -O2 -c -xc++ -o regex.o -".split(), given=REGEX)


def make_up(count):
    """Twenty samples in each of so many functions."""
    run(*"gcc -O3 -g -nostdlib -static -Wl,-e,f0 -o many -xc -".split(),
        given="".join(map(FUNCTION.format, range(count))))
    symbols = subprocess.check_output(["nm", "-S", "many"], text=True).splitlines()
    file = File(sides=0, simd=False, qwords=0)
    file.write("perf.data", [file.mapping(os.path.abspath("many"), 0x401000, 1 << 24, 0x1000), *(
        file.sample(ip=int(line.split()[0], 16) + int(line.split()[1], 16) * i // 20)
        for i in range(20) for line in symbols if " T " in line)])


def reporting(name):
    commands = "report --stdio --sort sym", "simd report --stdio", "simd report --json"
    runs = [[cost(PERF, *command.split()) for command in commands] for _ in range(5)]
    costs = [[median(figure) for figure in zip(*column)] for column in zip(*runs)]
    for command, (seconds, megabytes) in zip(commands, costs):
        print(f"| {name} | `{command}` | {seconds:.3f} | {seconds / costs[0][0]:.2f} |",
              f"{megabytes:.0f} | {megabytes / costs[0][1]:.2f} |", flush=True)


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    os.environ["HOME"] = folder
    recording()
    print("| File | perf | s | to the first | MB | to the first |\n|---|---|--:|--:|--:|--:|")
    record_clang()
    reporting("clang")
    for functions in (1000, 10_000):
        make_up(functions)
        reporting(f"{functions:,} functions")
