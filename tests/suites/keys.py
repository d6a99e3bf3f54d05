#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""keys.py PERF: each key in each command that takes keys, and the names and lines in a report."""
import re
import subprocess
from pathlib import Path

from host import expect, main, perf, run
from perfdata import File, double

KEYS = ["xmm0.f64", "xmm0.f64.class", "xmm0.f64.log10", "xmm.f32.any.class", "k1.ones",
        "vec_width", "fp_mode", "fp_flags", "loop", "op_width", "op_type", "op_isa", "op_lanes",
        "op_class"]
SPIN = "{ for (volatile int i = 0; i < 50000000; i++); }"


def values(path, *numbers):
    file = File(vectors=1)
    file.write(path, [file.sample(6, 1, 2, 0, 0, double(number), 0) for number in numbers])


def record(compiler, name, source):
    Path(name).write_text(source)
    subprocess.run([compiler, "-g", "-pie", "-fPIE", "-o", "program", name], check=True)
    perf("record", "-qN", "-o", "perf.data", "-e", "cpu-clock:u", "./program")


def hottest(key):
    return perf("report", "--stdio", "-q", "-F", f"overhead,{key}")[0].split(None, 1)[1]


def test_diff_pairs_the_rows_of_two_files():
    values("perf.data.old", 1.5, 1.5, 1.5, float("nan"))
    values("perf.data", 1.5, 2, float("nan"), float("nan"))
    expect(sorted(perf("diff", "-q", "-s", "xmm0.f64")),
           ["+25.00% 2", "25.00% +25.00% nan", "75.00% -50.00% 1.5"])
    expect(sorted(perf("diff", "-q", "-s", "xmm0.f64.class")),
           ["25.00% +25.00% nan", "75.00% -25.00% normal"])


def test_a_key_works_or_is_refused():
    values("perf.data.old", 1.5)
    values("perf.data", 1.5, 2)
    for command in ["report --stdio -s {}", "report --stdio -F {}", "diff -s {}", "script -F {}",
                    "report --stdio --hierarchy -s dso,{}", "mem report --stdio -s {}",
                    "c2c report --stdio -c {}", "c2c report --stdio -d {}",
                    "annotate --stdio --reg-filter {}=1"]:
        for key in KEYS:
            done = run(*command.format(key).split())
            assert done.returncode >= 0 and (done.stdout + done.stderr).strip(), done


def test_a_pie_has_source_lines():
    for compiler in "gcc", "clang":
        record(compiler, "spin.c", f"\n\nint main(void) {SPIN}\n")
        expect(hottest("srcline"), "spin.c:3")


def test_names_are_those_of_the_source():
    record("g++", "spin.cc", f"namespace phys {{ void spin() {SPIN} }}"
           "int main() { phys::spin(); }")
    assert re.fullmatch(r"\[\.\] phys::spin(\(\))?", hottest("sym")), hottest("sym")
    record("gcc", "spin.c", f"void f(void) {SPIN} int main(void) {{ f(); }}")
    expect(hottest("sym"), "[.] f")


main(globals())
