#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""keys.py PERF: each key in each command that takes keys, and the names and lines in a report."""
import re
import subprocess
from pathlib import Path

from host import expect, main, perf, run
from perfdata import SAMPLE_REGS_USER, File, double
from recordings import MXCSR, assemble, instructions, mapped

# Each key's value for the samples in wide() and for those in narrow(). See two_loops().
KEYS = {
    "xmm0.f64": ("1.5", "5e-324"),
    "xmm0.f64.class": ("normal", "subnormal"),
    "xmm0.f64.log10": ("[1,10)", "[1e-324,1e-323)"),
    "xmm.f32.any.class": ("normal", "subnormal"),
    "k1.ones": ("3", "0"),
    "vec_width": ("512", "128"),
    "fp_mode": ("nearest,ftz", "down"),
    "fp_flags": ("invalid", "divzero"),
    "loop": ("program+0x401000", "program+0x401010"),
    "op_width": ("512", "scalar"),
    "op_type": ("f64", "f32"),
    "op_isa": ("AVX512F", "SSE"),
    "op_lanes": ("3/8", "1/1"),
    "op_class": ("normal", "subnormal"),
}
SAMPLE_DATA_SRC = 1 << 15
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


def two_loops():
    """Samples in two loops that differ in every key: 3 to 1, and 1 to 1 in perf.data.old."""
    assemble("program", wide="1: vaddpd %zmm0, %zmm0, %zmm1{%k1}; jmp 1b",
             narrow="1: addss %xmm0, %xmm1; jmp 1b")
    file = File(MXCSR, 0xffffffff, 8, 0xff, sides=SAMPLE_REGS_USER | SAMPLE_DATA_SRC)

    def sample(function, mxcsr, zmm0, k1):
        vectors = zmm0 + [0] * (32 * 8 - len(zmm0))
        return file.sample(6, mxcsr, 32, 8, 8, 1, *vectors, 0, k1, *[0] * 6, 0,
                           ip=min(instructions("program", function)))

    wide = sample("wide", 0x9f81, [double(1.5)] * 8, 0b111)
    narrow = sample("narrow", 0x3f84, [1], 0)
    file.write("perf.data.old", [mapped(file, "program"), wide, narrow])
    file.write("perf.data", [mapped(file, "program"), wide, wide, wide, narrow])


def test_each_key_has_its_value_in_each_command():
    two_loops()
    for key, (wide, narrow) in KEYS.items():
        # Rows are in the order of their shares, but ranges outside a hierarchy in their own.
        order = -1 if key.endswith("log10") else 1
        shares = [f"75.00% {wide}", f"25.00% {narrow}"]
        for command, lines in {
            f"report --stdio -q -s {key}": shares[::order],
            f"report --stdio -q -F overhead,{key}": shares[::order],
            f"report --stdio -q --hierarchy -s dso,{key}": ["100.00% program", *shares],
            f"mem report --stdio -q -s {key}": [f"75.00% 3 {wide}", f"25.00% 1 {narrow}"][::order],
            f"script -F {key}": [wide, wide, wide, narrow],
        }.items():
            expect((command, perf(*command.split())), (command, lines))
        expect(sorted(perf("report", "--stdio", "-q", "-F", key)), sorted([wide, narrow]))
        expect(sorted(perf("diff", "-q", "-s", key)),
               [f"50.00% +25.00% {wide}", f"50.00% -25.00% {narrow}"])


def refused(status, message, *command):
    done = run(*command)
    assert (done.returncode, done.stdout) == (status, "") and message in done.stderr, done


def test_each_key_filters_annotate():
    two_loops()
    for key, pair in KEYS.items():
        if key.endswith("log10"):
            refused(129, f"{key} is a range", "annotate", "--stdio", "--reg-filter", f"{key}=1")
            continue
        for function, value in zip(["wide", "narrow"], pair):
            command = "annotate", "--stdio", "--reg-filter", f"{key}={value.split(',')[-1]}"
            shown = re.findall(r"<(\w+)>:", " ".join(perf(*command)))
            expect((command, shown), (command, [function]))


def test_c2c_refuses_each_key():
    two_loops()
    for key in KEYS:
        refused(255, f"unrecognized sort token: {key}", "c2c", "report", "--stdio", "-c", key)
        refused(255, f"unknown display type: {key}", "c2c", "report", "--stdio", "-d", key)


def test_a_key_names_the_register_that_was_not_recorded():
    values("perf.data.old", 1.5)
    values("perf.data", 1.5)
    for key, value, register in [("k1.ones", 3, "K1"), ("vec_width", 512, "YMM0"),
                                 ("fp_mode", "ftz", "MXCSR"), ("fp_flags", "invalid", "MXCSR")]:
        for command in ["report --stdio -s {}", "report --stdio -F {}", "diff -s {}",
                        "report --stdio --hierarchy -s dso,{}", "mem report --stdio -s {}",
                        "script -F {}", "annotate --stdio --reg-filter {}={}"]:
            refused(129, f"{register} was not recorded; add --user-regs={register}",
                    *command.format(key, value).split())


def test_code_without_a_file_is_unknown():
    values("perf.data", 1.5)
    for key in "loop", "op_width", "op_type", "op_isa", "op_lanes", "op_class":
        expect(perf("report", "--stdio", "-q", "-s", key), ["100.00% unknown"])
        expect(perf("script", "-F", key), ["unknown"])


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
