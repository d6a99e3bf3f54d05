#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""probe.py PERF UNPATCHED_PERF: what perf probe takes on a C++ program with 100 MB of DWARF."""
import os
import subprocess
import sys
import tempfile
from statistics import median

from measure import cost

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


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    build()
    print(f"| `perf probe` with {dwarf_bytes('program') // 10**6} MB of DWARF | ms | "
          "unpatched | MiB | unpatched |\n|---|--:|--:|--:|--:|")
    for probe in "probed", "probed $params", "probed total", "probed%return $retval":
        runs = [[cost(perf, "probe", "-x", "program", "-D", probe) for perf in PERFS]
                for _ in range(RUNS)]
        print(f"| `{probe}` |", *(f"{scale * median(each[who][what] for each in runs):.0f} |"
                                  for what, scale in enumerate((1000, 1)) for who in (0, 1)))
