#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""simd-ci.py PERF: what a script relies on, --fail-on and --json, on made-up samples."""
import json
import os
import subprocess

from host import PERF, expect, main, run
from perfdata import File, double
from recordings import MXCSR, assemble, call, instructions, kinds, make_up, report

VECTOR = "vaddpd %zmm1, %zmm1, %zmm0{%k1}"
HEALTHY = {"insn": VECTOR, "value": 1, "mxcsr": 0x1f80, "mask": 0xff}
FAULTS = {
    "scalar": {"insn": "vaddsd %xmm1, %xmm1, %xmm0"}, "idle_lanes": {"mask": 1},
    "dirty_upper": {"insn": "addpd %xmm1, %xmm0"}, "nan": {"value": float("nan")},
    "inf": {"value": float("inf")}, "subnormal": {"value": 1e-310}, "mode": {"mxcsr": 0x9fc0},
}


def loop_of(insn, count=400):
    assemble("code", loop=f"1: {insn}; jmp 1b")
    return [min(instructions("code"))] * count


def write(insn, value, mxcsr, mask, count=400):
    make_up("code", loop_of(insn, count), 6, mxcsr, 2, 8, 1, 1, *[double(value)] * 16, mask,
            file=File(MXCSR, 0b11, 8, 0b10))


def status(names, *options):
    return run("simd", "report", "--fail-on", names, *options).returncode


def cannot_show(kind, *options):
    result = run("simd", "report", "--fail-on", kind, *options)
    assert result.returncode not in (0, 2) and f"cannot show {kind}" in result.stderr, result


def test_each_kind_fails_alone():
    for kind, fault in FAULTS.items():
        write(**HEALTHY | fault)
        expect(kinds(report()), [kind])
        expect([status(kind, style) for style in ("--stdio", "--json")], [2, 2])
        expect(status(",".join(FAULTS.keys() - {kind})), 0)


def test_healthy_code_passes():
    write(**HEALTHY)
    expect(status(",".join(FAULTS)), 0)


def test_the_list_may_have_capitals_and_spaces():
    write(**HEALTHY | FAULTS["nan"])
    expect([status(names) for names in ("NaN", "inf, NAN", " Mode , nan ", "INF, Scalar")],
           [2, 2, 2, 0])
    for names in ("nans", "na", "", ",", "inf,typo"):
        result = run("simd", "report", "--fail-on", names)
        assert result.returncode not in (0, 2) and "idle_lanes" in result.stderr, result


def test_a_plain_file_shows_only_scalar_loops():
    make_up("code", loop_of(VECTOR))
    expect(status("scalar"), 0)
    for kind in FAULTS.keys() - {"scalar"}:
        cannot_show(kind)


def test_registers_that_were_not_recorded_never_pass():
    make_up("code", loop_of(VECTOR), 6, 2, 8, 0, 0, *[double(1)] * 16, file=File(0, 0b11, 8))
    for kind in ("mode", "idle_lanes"):
        cannot_show(kind)
    make_up("code", loop_of("addpd %xmm1, %xmm0"), 6, 2, 2, 0, 0, *[0] * 4, file=File(0, 0b11))
    cannot_show("dirty_upper")


def test_operands_that_were_not_recorded_never_pass():
    make_up("code", loop_of("addpd %xmm5, %xmm4"), 6, 2, 2, 0, 0, *[0] * 4, file=File(0, 0b11))
    for kind in ("nan", "inf", "subnormal"):
        cannot_show(kind)


def test_x87_never_passes_for_values():
    write(**HEALTHY | {"insn": "fadd %st(1), %st"})
    for kind in ("nan", "inf", "subnormal"):
        cannot_show(kind)


def test_missing_code_and_missing_samples_never_pass():
    write(**HEALTHY)
    for kind in FAULTS.keys() - {"mode"}:
        cannot_show(kind, "--dsos=none")
    os.remove("code")
    for kind in FAULTS.keys() - {"mode"}:
        cannot_show(kind)
    write(**HEALTHY, count=1)
    cannot_show("scalar")


def test_the_costliest_finding_is_first():
    assemble("code", **{name: "1: addsd %xmm1, %xmm0; jmp 1b" for name in "ABC"})
    make_up("code", [min(instructions("code", name)) for name in "ABBBCC"] * 100)
    expect([finding["function"] for finding in report()["findings"]], ["B", "C", "A"])


def test_odd_names_are_valid_json():
    """A byte that is no UTF-8 may become any one character."""
    for name in ('a "quoted\\ name', "tab\there\x01", "größe_π_😀", "gr\udcf6sse"):
        assemble("code", loop="1: addsd %xmm1, %xmm0; jmp 1b")
        addresses = [min(instructions("code"))] * 100
        call("objcopy code", name, f"--redefine-sym=loop={name}")
        make_up(name, addresses)
        result = subprocess.run([PERF, "simd", "report", "--json"], capture_output=True)
        assert result.returncode == 0, result
        said = json.loads(result.stdout.decode())
        for got in (said["functions"][0]["name"], said["functions"][0]["dso"],
                    said["findings"][0]["function"], said["findings"][0]["text"][:len(name)]):
            expect(got[:2] + "\udcf6" + got[3:] if "\udcf6" in name else got, name)


main(globals())
