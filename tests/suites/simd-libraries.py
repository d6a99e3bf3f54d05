#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""simd-libraries.py PERF: Debian's stripped libraries, and the ISA that each is made to choose."""
import os
import re
from collections import Counter
from pathlib import Path

from host import expect, main, perf
from recordings import HOST, build_numerics, call, own_levels, record, report

NUMPY = "OPENBLAS_NUM_THREADS=1", "/usr/bin/python3", HOST / "arrays.py"
LEGACY = {"SSE", "SSE2", "SSE3", "SSSE3", "SSE4.1", "SSE4.2"}


def known(entries):
    samples = sum(entry["samples"] for entry in entries)
    return samples and 1 - sum(entry["unknown"] for entry in entries) / samples


def profile(library, *command):
    """The library's samples by width and ISA. Its debug files, if installed, are out of sight."""
    record("env", *command)
    files = set(re.findall(r"(?m)\((/.*)\)$", "\n".join(perf("script", "-F", "ip,dso"))))
    os.makedirs("root", exist_ok=True)
    call("cp -u --preserve=timestamps --parents -t root", *files)
    said = report("--symfs=root")

    own = [entry for entry in said["functions"] if entry["dso"].startswith(library)]
    seen = Counter()
    for entry in own:
        assert not any(loop["file"] for loop in entry["loops"]), entry
        seen[entry["width"], entry["isa"]] += entry["samples"]
    print(f"# {library}: {known(own):.1%} of {seen.total()} samples are known, and",
          f"{known(said['functions']):.1%} of the process's;", seen.most_common(3))
    assert min(known(own), known(said["functions"])) >= 0.95 and seen.total() >= 500, said["notes"]
    return seen


def mostly(seen, width, isas):
    assert sum(seen[width, isa] for isa in isas) > 0.7 * seen.total(), (width, isas, seen)


def test_numpy():
    profile("_multiarray_umath", *NUMPY, "0.1")


def test_numpy_picks_its_exp():
    """For floats it has one with AVX-512 and one with AVX2 and FMA, and else calls libm."""
    off = "NPY_DISABLE_CPU_FEATURES=AVX512F AVX512CD AVX512_SKX AVX512_CLX AVX512_CNL AVX512_ICL"
    if "x86-64-v3" in own_levels():
        assert profile("_multiarray_umath", off, *NUMPY, "0.5", "exp")["256", "FMA"] >= 300
    seen = profile("_multiarray_umath", off + " AVX2 FMA3", *NUMPY, "0.5", "exp", "arithmetic")
    expect([key for key in seen if key[1] in ("FMA", "AVX512F")], [])


def test_openblas_under_numpy():
    for level, core, width, isas in [
        ("x86-64-v2", "Nehalem", "128", LEGACY), ("x86-64-v3", "Sandybridge", "256", {"AVX"}),
        ("x86-64-v3", "Haswell", "256", {"FMA"}),
        ("x86-64-v4", "SkylakeX", "512", {"AVX512F", "AVX512DQ"}),
    ]:
        if level in own_levels():
            mostly(profile("libopenblas", f"OPENBLAS_CORETYPE={core}", *NUMPY, "0.4", "product"),
                   width, isas)


def test_libmvec():
    """The caller picks a width. Without AVX2, glibc does 256 bits as twice 128."""
    for level, hidden, width, isas in [
        ("x86-64-v2", "", "128", LEGACY), ("x86-64-v3", "", "256", {"FMA"}),
        ("x86-64-v3", "-AVX2", "128", LEGACY), ("x86-64-v4", "", "512", {"AVX512F", "AVX512DQ"}),
    ]:
        if level in own_levels():
            build_numerics(level)
            mostly(profile("libmvec", f"GLIBC_TUNABLES=glibc.cpu.hwcaps={hidden}", "./numerics",
                           "libmvec"), width, isas)


def built_for_the_baseline(library, seen):
    """The oracle is objdump, which finds no VEX instruction in all of the library."""
    path, = Path("root").rglob(library + "*")
    assert not re.search(r"\tv\w+ .*%[xy]mm", call("objdump -d --no-show-raw-insn", path))
    expect({isa for _, isa in seen} - LEGACY - {"-", "X87", None}, set())


def test_zlib():
    build_numerics()
    seen = profile("libz.so", "./numerics", "zlib")
    built_for_the_baseline("libz.so", seen)
    assert seen["-", "-"] >= 500, seen


def test_sox():
    seen = profile("libsox.so", *"sox -n -n synth 100 sine 440 lowpass 100 rate 44100".split())
    built_for_the_baseline("libsox.so", seen)
    assert seen["scalar", "SSE2"] >= 300, seen


main(globals())
