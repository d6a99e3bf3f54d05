#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""simd-healthy.py PERF CPU [OPTION]...: no false alarm on NumPy, or on code from GCC and Clang.

CPU and the options are those of vm/run, or CPU is "sampler" for this machine's own.
"""
import gzip
import json
import os
import shutil
import sys
from collections import Counter
from pathlib import Path

import corpus
from guest import boot
from host import expect, main
from recordings import HOST, LEVELS, call, own_levels, report, sample

CPU, *OPTIONS = sys.argv[2:]
# The levels that each has, and an event with its period for about 50 microseconds
CLOCK, NMI = ("cpu-clock:u", 50_021), ("cycles:u", 8009)
CPUS = {
    "tigerlake": (4, *CLOCK), "archpebs": (4, "cycles:upp", 8009), "amx": (4, *NMI),
    "hybrid": (4, *NMI), "ryzen": (3, *NMI), "sandybridge": (2, *CLOCK), "nehalem": (2, *CLOCK),
    "qemu": (3, "cpu-clock:u", 200_003),
}
SOURCES = "maps.c", "chains.c", "reductions.c"
KERNELS = corpus.kernels(*SOURCES)
NUMPY = Path("/usr/lib/python3/dist-packages/numpy")


def programs(levels):
    for compiler in ("gcc", "clang"):
        for optimise in ("-O2", "-O3"):
            for level in levels:
                name = f"{compiler}{optimise}-{level}"
                corpus.build(name, f"{compiler} {optimise} -march={level}", *SOURCES)
                call("strip --strip-debug", name)
                yield name


def in_guest(files, command, slower=1):
    """The rarest functions stay behind, as the port is slow. Findings do not depend on that."""
    _, event, period = CPUS[CPU]
    boot(CPU, OPTIONS, files, f"""
        perf simd record -qN -m 32M -e {event} -c {period * slower} -- {command}
        perf simd report --json --percent-limit 0.02 | gzip -1 >out/report""")
    return json.loads(gzip.decompress(Path("out/report").read_bytes()))


def judge(said, files, least):
    """In each file, so many functions need the 30 samples from which on all kinds are sought."""
    events = [said, *said["other_events"]]
    enough = []
    for file in files:
        seen = Counter()
        for entry in (entry for event in events for entry in event["functions"]):
            seen[entry["name"]] += entry["register_samples"] if entry["dso"] == file else 0
        enough.append(sum(count >= 30 for count in seen.values()))
        print(f"# {file}: {seen.total()} samples with registers, 30 in {enough[-1]} functions")
    expect([finding["text"] for event in events for finding in event["findings"]
            if finding["kind"] != "scalar"], [])
    assert min(enough) >= least, said["notes"]


def test_compiled_code():
    if CPU == "sampler":
        for name in programs(own_levels()):
            sample(f"./{name}", "6000", *KERNELS)
            judge(report(), [name], 0.75 * len(KERNELS))
    else:
        names = list(programs(LEVELS[:CPUS[CPU][0]]))
        microseconds = 16_000 if CPU == "qemu" else 2400
        judge(in_guest(names, f"sh -ec 'for name in {' '.join(names)}; do "
                              f"./$name {microseconds} {' '.join(KERNELS)}; done'"),
              names, 0.75 * len(KERNELS))


def prepare_python():
    """The guest's files have new times. Mark the bytecode as unchecked, or it compiles it anew."""
    shutil.copytree(NUMPY, "numpy", ignore=shutil.ignore_patterns(
        "tests", "__pycache__", "*.pyi", "*.h", "f2py", "distutils"))
    Path("arrays").write_text("#!/usr/bin/python3\n" + (HOST / "arrays.py").read_text())
    os.chmod("arrays", 0o755)
    call("env -u PYTHONDONTWRITEBYTECODE PYTHONPYCACHEPREFIX=compiled ./arrays 0")
    os.renames(f"compiled{os.getcwd()}", "compiled/root")
    for path in Path("compiled").rglob("*.pyc"):
        path.write_bytes(path.read_bytes()[:4] + b"\1" + path.read_bytes()[5:])


def test_numpy():
    if CPU == "sampler":
        sample("/usr/bin/python3", HOST / "arrays.py", "0.1")
        said = report()
    else:
        prepare_python()
        said = in_guest(["arrays", "compiled", "numpy"],
                        "env PYTHONPYCACHEPREFIX=/root/compiled "
                        f"./arrays {0.6 if CPU == 'qemu' else 0.15}", slower=3)
    library, = NUMPY.glob("core/_multiarray_umath*.so")
    judge(said, [library.name], 15)


main(globals())
