#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""probe.py PERF UNPATCHED_PERF: what perf probe takes on a C++ program with 100 MB of DWARF."""
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

PERFS = [os.path.abspath(path) for path in sys.argv[1:3]]
RUNS = int(os.environ.get("RUNS", 5))
DWARF_BYTES = 100 * 10**6
FILLER = """#include <regex>
bool matches(const char *a, const char *b) { return regex_match(a, std::regex(b)); }"""
# The unpatched perf can fetch only integers, and this kernel may have no floats either.
PROBED = """volatile long total;
extern "C" __attribute__((noinline)) long probed(long a, int b) { return total += a * b; }
int main(int argc, char **) { return probed(argc, argc); }"""


def run(*command: object, text: str = "") -> str:
    return subprocess.run(map(str, command), input=text, check=True, capture_output=True,
                          text=True).stdout


def dwarf_bytes(path: str) -> int:
    return sum(int(line.split()[1]) for line in run("size", "-A", path).splitlines()
               if line.startswith(".debug"))


def build() -> None:
    """Copies of one unit under other names stand for the rest of the program. It is never run."""
    for name, source in ("filler.o", FILLER), ("probed.o", PROBED):
        run("g++", "-g", "-O2", "-xc++", "-c", "-o", name, "-", text=source)
    copies: list[str] = []
    while not copies or dwarf_bytes("program") < DWARF_BYTES:
        for _ in range(20):
            copies.append(f"copy{len(copies)}.o")
            run("objcopy", f"--prefix-symbols=c{len(copies)}", "filler.o", copies[-1])
        run("g++", "-no-pie", "-Wl,--unresolved-symbols=ignore-all", "-o", "program", *copies,
            "probed.o")


def cpu_milliseconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (usage.ru_utime + usage.ru_stime)


def cost(perf: str, probe: str) -> tuple[float, float]:
    """Milliseconds and MiB. time(1) counts in steps of 10 ms, too coarse for a return probe."""
    before = cpu_milliseconds()
    run("/usr/bin/time", "-o", "taken", "-f", "%M", perf, "probe", "-x", "program", "-D", probe)
    return cpu_milliseconds() - before, int(Path("taken").read_text()) / 1024


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    build()
    print(f"| `perf probe` with {dwarf_bytes('program') // 10**6} MB of DWARF | ms | "
          "unpatched | MiB | unpatched |\n|---|--:|--:|--:|--:|")
    for probe in "probed", "probed $params", "probed total", "probed%return $retval":
        runs = [[cost(perf, probe) for perf in PERFS] for _ in range(RUNS)]
        print(f"| `{probe}` |", *(f"{median(each[who][what] for each in runs):.0f} |"
                                  for what in (0, 1) for who in (0, 1)))
