#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""simd-healthy.py PERF CPU [OPTION]...: no false alarm on NumPy, or on code from GCC and Clang.

CPU and the options are those of vm/run, or CPU is "sampler" for this machine's own.
"""
import json
import os
import sys
from pathlib import Path

import corpus
from guest import boot
from host import expect, main
from recordings import HOST, LEVELS, own_levels, report, sample

CPU, *OPTIONS = sys.argv[2:]
NR_LEVELS = {"nehalem": 2, "sandybridge": 2, "ryzen": 3, "qemu": 3}
SOURCES = "maps.c", "chains.c", "reductions.c"
KERNELS = corpus.kernels(*SOURCES)
NUMPY = "/usr/lib/python3/dist-packages/numpy"
# Only what is hot comes back, as the guest's port is slow. Findings do not depend on that.
REPORT = "perf simd report --json --percent-limit"


def programs(levels):
    for compiler in ("gcc", "clang"):
        for optimise in ("-O2", "-O3"):
            for level in levels:
                name = f"{compiler}{optimise}-{level}"
                corpus.build(name, f"{compiler} {optimise} -march={level}", *SOURCES)
                yield name


def judge(name, said, least, functions):
    """So many functions must have the 30 samples from which on each kind is looked for."""
    seen = [entry["register_samples"] for entry in said["functions"]]
    enough = sum(count >= 30 for count in seen)
    print(f"# {name}: {sum(seen)} samples with registers, and 30 or more in {enough} functions")
    alarms = [finding["text"] for finding in said["findings"] if finding["kind"] != "scalar"]
    assert sum(seen) >= least and enough >= functions, said["notes"]
    return [f"{name}: {alarm}" for alarm in alarms]


def judge_program(name, said):
    return judge(name, said, 30 * len(KERNELS), 0.75 * len(KERNELS))


def test_compiled_code():
    alarms = []
    if CPU == "sampler":
        for name in programs(own_levels()):
            sample(f"./{name}", "6000", *KERNELS)
            alarms += judge_program(name, report())
    else:
        names = list(programs(LEVELS[:NR_LEVELS.get(CPU, 4)]))
        period, microseconds = (200_000, 16_000) if CPU == "qemu" else (50_021, 1700)
        boot(CPU, OPTIONS, names, f"""for name in {' '.join(names)}; do
            perf simd record -qN -m 16M -e cpu-clock:u -c {period} \\
                ./$name {microseconds} {' '.join(KERNELS)}
            {REPORT} 0.3 >out/$name; done""")
        for name in names:
            alarms += judge_program(name, json.loads(Path("out", name).read_text()))
    expect(alarms, [])


def test_numpy():
    if CPU == "sampler":
        sample("/usr/bin/python3", HOST / "arrays.py", "0.1")
        said = report()
    else:
        Path("arrays").write_text("#!/usr/bin/python3\n" + (HOST / "arrays.py").read_text())
        os.chmod("arrays", 0o755)
        boot(CPU, OPTIONS, ["arrays", NUMPY], f"""
            PYTHONPATH=/root perf simd record -qN -m 16M -e cpu-clock:u -c 500009 \\
                ./arrays {1 if CPU == "qemu" else 0.1}
            {REPORT} 0.1 >out/numpy""")
        said = json.loads(Path("out/numpy").read_text())
    assert sum(entry["register_samples"] for entry in said["functions"]
               if entry["dso"].startswith("_multiarray") and entry["width"] != "-") >= 500
    expect(judge("NumPy", said, 3000, 20), [])


main(globals())
