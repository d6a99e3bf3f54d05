#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""simd-verdict.py PERF [FIRST COUNT]: shares are by period, and what was not checked never passes.

FIRST and COUNT choose the seeds of the damage to a recording.
"""
import os
import random
import signal
import struct
import subprocess
import sys
from collections import Counter
from pathlib import Path

from host import PERF, expect, main, perf, run
from perfdata import HEADER_SIZE, File
from recordings import (HOST, assemble, call, function, instructions, kinds, make_up, mapped,
                        record, report, text)

FIRST, COUNT = map(int, sys.argv[2:] or (0, 200))
PROGRAMS = HOST / "verdict"
PASSED, ERROR, FOUND, USAGE = 0, 1, 2, 129
SAMPLE_PERIOD = 1 << 8
RECORD_SAMPLE, MISC_KERNEL = 9, 1
DATA_SIZE_AT = 48
UNMAPPED, KERNEL = 0x7000_0000, 0xffff_ffff_8100_0000

SCALAR = "1: addsd (%rdi), %xmm0; add $8, %rdi; cmp %rsi, %rdi; jne 1b; ret"
VECTOR = ("1: vaddps (%rdi), %ymm1, %ymm0; vmovaps %ymm0, (%rdi); add $32, %rdi; cmp %rsi, %rdi;"
          "jne 1b; ret")


def gate(*options):
    """The status of --fail-on scalar. An error must come with a message."""
    result = run("simd", "report", "--fail-on", "scalar", *options)
    assert result.returncode in (PASSED, FOUND) or result.stderr.strip(), result
    return result.returncode


def notes(*options):
    return " ".join(report(*options)["notes"])


def start_of(name):
    return min(instructions("code", name))


def weighted(*groups):
    """Make up samples of "code". A group is an address, a number of samples and their period."""
    file = File(sides=SAMPLE_PERIOD, simd=False, qwords=0)
    records = [mapped(file, "code")]
    for address, count, period in groups:
        sample = bytearray(file.sample(period, ip=address))
        if address == KERNEL:
            struct.pack_into("<H", sample, 4, MISC_KERNEL)
        records += [sample] * count
    file.write("perf.data", records)


def test_the_json_has_periods_beside_samples():
    assemble("code", scalar=SCALAR, vector=VECTOR)
    weighted((start_of("scalar"), 900, 3), (start_of("vector"), 100, 1 << 33))
    said = report()
    expect((said["samples"], said.get("period")), (1000, 2700 + (100 << 33)))
    expect([(entry["name"], part["samples"], part.get("period"))
            for entry in said["functions"] for part in (entry, *entry["loops"])],
           [("vector", 100, 100 << 33)] * 2 + [("scalar", 900, 2700)] * 2)


def test_a_loop_is_hot_by_its_period():
    assemble("code", scalar=SCALAR, vector=VECTOR)
    weighted((start_of("scalar"), 900, 1), (start_of("vector"), 100, 1000))
    expect((kinds(report()), gate()), ([], PASSED))
    weighted((start_of("scalar"), 100, 120), (start_of("vector"), 4000, 1))
    expect((kinds(report()), gate()), (["scalar"], FOUND))
    assert "75%" in report()["findings"][0]["text"], report()


def test_findings_are_in_the_order_of_their_periods():
    assemble("code", A=SCALAR, B=SCALAR, C=SCALAR)
    weighted((start_of("A"), 400, 1), (start_of("B"), 100, 12), (start_of("C"), 200, 4))
    expect([finding["function"] for finding in report()["findings"]], ["B", "C", "A"])


def test_shares_in_frequency_mode_are_those_of_perf_report():
    """The delay leaves out the loader, whose burst of faults may set a period for all of seldom."""
    call("gcc -O2 -g -o faults", PROGRAMS / "faults.c")
    perf(*"record -qN -o perf.data -e page-faults:u -F 1000 -D 100 ./faults".split())
    rows = map(str.split, perf(*"report -q --stdio -F period,sym".split()))
    periods = {row[-1]: int(row[0]) for row in rows}
    said = report()
    seldom, often = function(said, "seldom", 50), function(said, "often", 10)
    assert periods["often"] / often["samples"] > 5 * periods["seldom"] / seldom["samples"], said
    expect([entry.get("period") for entry in (often, seldom, said)],
           [periods["often"], periods["seldom"], sum(periods.values())])
    expect(said["functions"][0]["name"], "often")


def record_scalar():
    """The bytes of a sound recording, which is also in perf.data"""
    call("gcc -O2 -g -nostdlib -static -Wl,--build-id -o scalar", PROGRAMS / "scalar.c")
    perf(*"simd record -qN -o perf.data ./scalar".split())
    function(report(), "_start")
    expect(gate(), FOUND)
    return Path("perf.data").read_bytes()


def parts(data):
    """The offset and size of each part of a recording"""
    attrs, attrs_size, start, size = struct.unpack_from("<4Q", data, 24)
    return {"header": (0, HEADER_SIZE), "attrs": (attrs, attrs_size), "records": (start, size),
            "features": (start + size, len(data) - start - size)}


def records_of(data):
    """The offset, type and size of each record"""
    at, left = parts(data)["records"]
    while left:
        kind, _, size = struct.unpack_from("<IHH", data, at)
        yield at, kind, size
        at, left = at + size, left - size


def is_an_error(name):
    for options in ("--stdio", "--json", "--fail-on=scalar"):
        result = run("simd", "report", "-i", name, options)
        assert result.returncode == ERROR and result.stderr.strip(), result


def test_a_recording_whose_perf_was_killed():
    """The small buffer makes perf write samples before the shell, which is its child, kills it."""
    record_scalar()
    result = run(*"simd record -qN -m 2 -o killed.data sh -c".split(), "./scalar; kill -9 $PPID")
    expect(result.returncode, -signal.SIGKILL)
    assert os.path.getsize("killed.data") > 4096
    is_an_error("killed.data")


def test_a_recording_that_cannot_be_read_to_its_end():
    """Enough samples for a verdict come before the damage."""
    sound = record_scalar()
    at = [at for at, kind, _ in records_of(sound) if kind == RECORD_SAMPLE][-2]
    for name, data in {
        "no-data-size": sound[:DATA_SIZE_AT] + bytes(8) + sound[DATA_SIZE_AT + 8:],
        "no-record-size": sound[:at + 6] + bytes(2) + sound[at + 8:],
        "short-sample": sound[:at + 6] + struct.pack("<H", 8) + sound[at + 8:],
        "cut-in-a-record": sound[:at + 12],
        "cut-between-records": sound[:at],
    }.items():
        Path(name).write_bytes(data)
        is_an_error(name)


def test_a_file_that_is_no_recording():
    Path("empty").touch()
    Path("words").write_text("This is no recording.\n" * 100)
    for name in ("missing", "empty", "words"):
        is_an_error(name)


def damage(sound, seed):
    """The kind of this seed's damage, and the damaged recording"""
    draw, data, where = random.Random(seed), bytearray(sound), parts(sound)
    kind = draw.choice([*where, "a record's header", "no sample", "cut", "no data size"])
    if kind == "no data size":
        data[DATA_SIZE_AT:DATA_SIZE_AT + 8] = bytes(8)
        return kind, data[:draw.choice((None, where["features"][0], draw.randrange(len(data))))]
    if kind == "cut":
        start, size = draw.choice(list(where.values()))
        return kind, data[:start + draw.randrange(size)]

    records = list(records_of(sound))
    where["a record's header"] = draw.choice(records)[0], 8
    where["no sample"] = draw.choice([(at, size) for at, its_kind, size in records
                                      if its_kind != RECORD_SAMPLE])
    start, size = where[kind]
    for _ in range(draw.choice((1, 1, 2, 4, 16))):
        data[start + draw.randrange(size)] ^= draw.choice((1 << draw.randrange(8), 0xff))
    return kind, data


def test_a_damaged_recording_of_a_scalar_program_never_passes():
    """A crash in perf's reader of the file is no pass, so the test only prints it."""
    sound, statuses, wrong = record_scalar(), Counter(), []
    for seed in range(FIRST, FIRST + COUNT):
        kind, data = damage(sound, seed)
        Path("damaged").write_bytes(data)
        # The limit is on CPU time, which a busy machine does not use up.
        result = subprocess.run(["prlimit", "--cpu=10", "--core=0", PERF,
                                 *"simd report --fail-on scalar -i damaged".split()],
                                capture_output=True)
        status = result.returncode
        statuses[status] += 1
        if status < 0:
            print(f"# seed {seed}, {kind}: signal {-status}")
        elif status != FOUND and (status != ERROR or not result.stderr.strip()):
            wrong.append((seed, kind, status))
    print("# statuses:", dict(statuses))
    expect([case for case in wrong if case[2] == PASSED], [])
    expect(wrong, [])
    assert COUNT < 50 or statuses[ERROR] and statuses[FOUND], statuses


def test_one_sample_with_a_damaged_period_does_not_outweigh_the_rest():
    assemble("code", vector=VECTOR, scalar=SCALAR)
    weighted((start_of("scalar"), 500, 1), (start_of("vector"), 1, 1 << 40))
    expect(gate(), ERROR)


def test_many_small_scalar_loops_are_a_finding():
    names = [f"small{nr}" for nr in range(60)]
    assemble("code", vector=VECTOR, **dict.fromkeys(names, SCALAR))
    small = [(start_of(name), 10, 1) for name in names]
    for others, found, status in ((5400, [], PASSED), (2400, ["scalar"], FOUND),
                                  (0, ["scalar"], FOUND)):
        weighted(*small, (start_of("vector"), others, 1))
        expect((others, kinds(report()), gate()), (others, found, status))


def test_nine_tenths_of_the_time_must_be_in_known_code():
    assemble("code", vector=VECTOR)
    for count, period, status in ((80, 1, PASSED), (400, 1, ERROR), (120, 1, ERROR),
                                  (20, 30, ERROR)):
        weighted((start_of("vector"), 1000 - count, 1), (UNMAPPED, count, period))
        expect((count, gate()), (count, status))
        expect(report()["samples"], 1000)


def test_time_in_the_kernel_is_neither_known_nor_unknown():
    assemble("code", vector=VECTOR)
    for unknown, status in ((0, PASSED), (200, ERROR)):
        weighted((start_of("vector"), 600, 1), (KERNEL, 3000, 1), (UNMAPPED, unknown, 1))
        expect((unknown, gate()), (unknown, status))


def test_a_library_that_was_rebuilt_never_passes():
    build = "gcc -O2 -g -fpic -shared -Wl,--build-id -o library.so", PROGRAMS / "library.c"
    call(*build, "-DFACTOR=0.5f")
    call("gcc -O3 -g -o caller", PROGRAMS / "caller.c", "./library.so")
    record("./caller")
    function(report(), "decay")
    expect(gate(), FOUND)
    call(*build, "-DFACTOR=0.25f")
    assert "rebuilt" in notes(), notes()
    expect(gate(), ERROR)


def test_a_stream_that_is_cut_within_a_record():
    record_scalar()
    stream = subprocess.run([PERF, *"simd record -qN -o - ./scalar".split()], check=True,
                            stdout=subprocess.PIPE).stdout
    at, last = 16, 0
    while at < len(stream):
        kind, _, size = struct.unpack_from("<IHH", stream, at)
        at, last = at + size, at if kind == RECORD_SAMPLE else last
    Path("cut").write_bytes(stream[:last + 12])
    is_an_error("cut")


def test_time_in_libm_without_its_callers_never_passes():
    call("gcc -O2 -g -o tangents -xc - -lm", given="""
        volatile double huge = 1e22, sink;
        int main(void) { for (int i = 0; i < 3000000; i++) sink = __builtin_tan(huge); }""")
    record("./tangents")
    expect(gate(), ERROR)
    perf(*"simd record -qN -o perf.data ./tangents".split())
    expect([finding["function"] for finding in report()["findings"]], ["main"])


def test_a_kind_that_needs_registers_does_not_pass_without():
    assemble("code", vector=VECTOR)
    weighted((start_of("vector"), 1000, 1))
    for kind in "short", "stride", "misaligned", "chain":
        expect((kind, run("simd", "report", "--fail-on", kind).returncode), (kind, ERROR))


def is_no_option(*options):
    assemble("code", scalar=SCALAR)
    make_up("code", [start_of("scalar")] * 400)
    result = run("simd", "report", *options)
    assert result.returncode == USAGE and result.stderr.strip() and not result.stdout, result


def test_header_only_is_no_way_around_the_check():
    is_no_option("--fail-on", "scalar", "--header-only")


def test_no_header_gets_into_the_json():
    is_no_option("--json", "--header")


def test_a_symbol_without_a_size_ends_where_its_code_ends():
    """The symbol's code goes on behind its first RET. The code after it has lost its symbols."""
    call("gcc -nostdlib -static -Wl,--build-id=none,-e,sizeless -o code -xassembler -", given=f"""
        .globl sizeless, last; .type sizeless, @function; .type last, @function
        sizeless: test %rsi, %rsi; jnz 1f; ret; {VECTOR}
        .p2align 4; {SCALAR}
        .fill 200000, 1, 0xcc; {SCALAR}
        last: ret; .size last, 1\n""")
    code = instructions("code").items()
    own, near, far = (at for at, insn in code if insn.startswith(("vaddps", "addsd")))
    make_up("code", [own] * 300 + [near] * 200 + [far] * 100)
    said = report()
    entry = function(said, "sizeless")
    expect((entry["samples"], entry["width"], said["samples"]), (300, "256", 600))
    expect([finding for finding in said["findings"] if finding["function"] == "sizeless"], [])
    assert gate() in (ERROR, FOUND)


def test_a_function_of_over_a_mebibyte_is_too_large():
    assemble("code", huge=f"{SCALAR}; .fill {1 << 20}, 1, 0x90; ret")
    make_up("code", [int(call("nm -P code").split("huge T ")[1].split()[0], 16)] * 400)
    expect(function(report(), "huge")["unknown"], 400)
    assert "too large" in notes() and "symbol" not in notes(), notes()
    expect(gate(), ERROR)


def test_a_jitdump_whose_code_is_all_zeros():
    def generated(*arguments):
        record("./jit", *arguments, options="-k 1")
        perf(*"inject --jit -i perf.data -o jit.data".split())
        return function(report("-i", "jit.data"), "generated_sum")

    call("gcc -O2 -o jit", PROGRAMS / "jit.c")
    expect((generated()["width"], gate("-i", "jit.data")), ("scalar", FOUND))
    assert "all zeros" not in notes("-i", "jit.data")

    entry = generated("zeros")
    assert "all zeros" in notes("-i", "jit.data"), notes("-i", "jit.data")
    assert "no float or vector arithmetic" not in text("-i", "jit.data")
    expect((entry["unknown"], gate("-i", "jit.data")), (entry["samples"], ERROR))


def test_record_writes_to_a_pipe_only_when_asked():
    def piped(*options):
        Path("perf.data").unlink(missing_ok=True)
        return subprocess.run([PERF, "simd", "record", "-qN", *options, "--", "sh", "-c",
                               "./scalar; echo done"], capture_output=True, check=True).stdout

    record_scalar()
    expect(piped()[:16], b"done\n")
    function(report("-i", "perf.data"), "_start")
    expect((piped("-o", "other.data"), os.path.exists("perf.data")), (b"done\n", False))
    function(report("-i", "other.data"), "_start")
    expect((piped("-o", "-")[:8], os.path.exists("perf.data")), (b"PERFILE2", False))


main(globals())
