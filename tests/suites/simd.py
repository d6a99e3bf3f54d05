#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""simd.py PERF VECTORS: perf simd on samples from this machine's own CPU, and on made-up ones."""
import os
import re
import struct
import subprocess
import sys
from collections import Counter

import perfdata
from host import expect, main, perf, run
from perfdata import File, double
from recordings import MXCSR, build_numerics, instructions, make_up, sample, text

VECTORS = os.path.abspath(sys.argv[2])
BAD = ("nan", "inf", "subnormal")


def rows(*options):
    return Counter({row.split(" ", 2)[2]: int(row.split()[1])
                    for row in perf("report", "--stdio", "-qn", *options)})


def classes_in(symbol, *options):
    """Not with -S, by which 6.12 drops or keeps a whole row for the symbol of its first sample."""
    return Counter({row.split()[-1]: count
                    for row, count in rows("--sort", "sym,op_class", *options).items()
                    if row.split()[1] == symbol})


def test_no_false_alarm_in_healthy_code():
    build_numerics()
    total = 0
    for file, floats, *command in [
        ("libc.so", 0, "./numerics", "strings"), ("ld-linux", 0, "./numerics", "loader"),
        ("libmvec", 1, "./numerics", "libmvec"), ("libopenblas", 1, "./numerics", "openblas"),
        ("libz.so", 0, "./numerics", "zlib"),
        ("mawk", 0, "mawk", "BEGIN { for (i = 1; i < 2e6; i++) x += sqrt(i) / length(i) }"),
    ]:
        seen = Counter()
        while sum(count for row, count in seen.items() if row.startswith(file)) < 17000:
            sample(*command)
            seen += rows("--sort", "dso,op_class")
            assert any(row.startswith(file) for row in seen), seen
        expect([row for row in seen if row.endswith(BAD)], [])
        judged = sum(count for row, count in seen.items() if re.match(f"{file}.* normal", row))
        assert judged >= 1000 * floats, seen
        # Operands in memory are unknown, but not the code itself.
        assert any(re.match(f"{file}.* -", row) and seen[row] > 1000 for row in seen), seen
        total += seen.total()
        print(f"# {file}: {seen.total()} samples, {judged} of them on normal floats")
    assert total >= 100_000


def test_skid_past_a_slow_instruction():
    build_numerics()
    sample("./numerics", "decayed")
    seen = classes_in("decayed")
    landed = classes_in("decayed", "--reg-filter=op_class=subnormal")
    print(f"# {seen['subnormal']} of {seen.total()} samples met a subnormal")
    assert seen["subnormal"] == landed.total() > max(seen.total() / 2, 1000), seen
    assert re.match(r"Subnormals were first met in decayed\+", perf("simd", "report")[1])
    assert any(re.search(r"(mulsd|movsd).*# subnormal 100%", line)
               for line in perf("annotate", "--stdio", "decayed"))

    sample("./numerics", "healthy")
    seen = classes_in("healthy")
    assert seen["normal"] > 1000 and not seen.keys() & BAD, seen


def test_an_audio_filter_that_decays():
    sample(*"sox -n -n synth 0.1 sine 440 pad 0 30 lowpass 100".split())
    report = " ".join(perf("simd", "report"))
    assert re.search(r"Subnormals were first met in libsox", report), report
    assert "NaNs" not in report and "The flag denormal was first raised" in report, report


def at_loop(name, *samples, mapped=VECTORS, misc=2):
    """Samples at a loop's second instruction, each from MXCSR, K1 and vector 1 as doubles."""
    listing = subprocess.check_output(["objdump", f"--disassemble={name}", VECTORS], text=True)
    ip = int(re.findall(r"(?m)^ +([0-9a-f]+):.*\t\w+ ", listing)[1], 16)
    file = File(MXCSR, 0b111, 8, 0b10)
    records = [bytearray(file.sample(6, mxcsr, 3, 8, 1, 1, *[double(7)] * 8, *map(double, lanes),
                                     *[double(1)] * 8, k1, ip=ip)) for mxcsr, k1, lanes in samples]
    for record in records:
        struct.pack_into("<H", record, 4, misc)
    file.write("perf.data", [file.mapping(mapped, 0x401000, 0x10000, 0x1000), *records])


NAN_IN_LANE_2 = [1, 2, float("nan"), 4, 5, 6, 7, 8]
KEYS = "op_width,op_type,op_lanes,op_class"


def test_a_mask_decides_what_counts():
    at_loop("evex_low_doubles", *((0x1f80, k1, NAN_IN_LANE_2) for k1 in (0x03, 0xff04, 0)))
    expect(perf("script", "-F", KEYS), ["512 f64 2/8 normal", "512 f64 1/8 nan", "512 f64 0/8 -"])
    expect(perf("script", "-F", "op_values", "--reg-filter=op_lanes=2/8"),
           ["vaddpd %zmm2, %zmm1, %zmm0 {%k1} ZMM1:{1,2,_,_,_,_,_,_} ZMM2:{1,1,_,_,_,_,_,_}"])
    expect(rows("--sort", "simd"), {"[p] AVX512": 2, "[e] AVX512": 1})
    assert any(line.endswith("# lanes 1.0/8 nan 33.3%") for line in perf("annotate", "--stdio"))


def test_what_cannot_be_known_is_unknown():
    at_loop("evex_low_doubles", (0x1f80, 3, NAN_IN_LANE_2), mapped="/no/such/file")
    expect(perf("script", "-F", KEYS), ["unknown unknown unknown unknown"])
    assert any("code of 1 samples is unknown" in line for line in perf("simd", "report"))

    # An exact IP is PEBS on Intel, where the result is there too, and IBS on AMD.
    at_loop("evex_low_doubles", (0x1f80, 3, NAN_IN_LANE_2), misc=2 | 1 << 14)
    assert perf("script", "-F", "op_values")[0].endswith("-> ZMM0:{7,7,_,_,_,_,_,_}")
    intel, perfdata.FEATURES[-1] = perfdata.FEATURES[-1], perfdata.text("AuthenticAMD,25,1,1")
    at_loop("evex_low_doubles", (0x1f80, 3, NAN_IN_LANE_2), misc=2 | 1 << 14)
    perfdata.FEATURES[-1] = intel
    expect(perf("script", "-F", KEYS), ["512 f64 unknown unknown"])


def test_flags_modes_and_too_few_samples():
    at_loop("evex_low_doubles", *((mxcsr, 3, NAN_IN_LANE_2) for mxcsr in (0x1f80, 0x1f81, 0x9fc1)))
    report = [re.sub(r"evex_low_doubles\S* \(vectors\)", "F", line)
              for line in perf("simd", "report")]
    expect(report[:7], [
        "Time: 100% 512-bit (AVX512F), 0% other code.",
        "The mode first became nearest,ftz,daz in thread 7,", "after F and before F.",
        "If that is not meant, look for a program or library that was linked with -ffast-math.",
        "The flag invalid was first raised in thread 7,", "after F and before F.",
        "3 samples are too few to show what is rare; record for longer, or with a higher -F."])
    expect(report[-2], "100.00% 3? 100.0% 25.0% . . . F [nearest,ftz,daz in 33.3%]")
    assert re.fullmatch(r"100.00% 3\? loop at \S+ 512-bit f64, AVX512F, lanes 25%", report[-1])


def test_instructions_that_zydis_describes_loosely():
    """Each register is all ones, which is a NaN, and so is K1."""
    want = {
        "vcvtqq2pd %zmm1, %zmm0": "512 f64 8/8 -", "vpmovqb %zmm1, %xmm0{%k1}": "512 i8 8/8 -",
        "vgatherqps (%rax,%xmm1,4), %xmm0{%k1}": "128 f32 2/2 -",
        "vextractf32x4 $1, %zmm1, (%rax){%k1}": "512 f32 4/4 -",
        "vucomisd %xmm17, %xmm16": "scalar f64 1/1 nan",
        "roundsd $1, %xmm1, %xmm0": "scalar f64 1/1 nan",
        "vpsllvq %ymm1, %ymm2, %ymm0": "256 i64 4/4 -", "movddup %xmm1, %xmm0": "128 f64 2/2 -",
        "movq %rax, %xmm0": "scalar i64 1/1 -", "pextrb $1, %xmm0, %eax": "128 i8 16/16 -",
        "cvtpd2ps %xmm1, %xmm0": "128 f32 2/2 nan",
        "vcvtsi2sd %eax, %xmm1, %xmm0": "scalar f64 1/1 -",
        "vpminsd %ymm1, %ymm2, %ymm0": "256 i32 8/8 -",
        "vbroadcastsd %xmm1, %ymm0": "256 f64 4/4 -",
    }
    code = ".globl _start; .type _start, @function; _start:\n" + "".join(
        f"{insn}; ret; .p2align 4\n" for insn in want) + ".size _start, . - _start\n"
    subprocess.run("gcc -nostdlib -static -o loose -xassembler -".split(), input=code, text=True,
                   check=True)
    file = File(0, 0xffffffff, 8, 0b10)
    file.write("perf.data", [file.mapping(os.path.abspath("loose"), 0x401000, 0x1000, 0x1000), *(
        file.sample(6, 32, 8, 1, 1, *[2**64 - 1] * 257, ip=0x401000 + 16 * i)
        for i in range(len(want)))])
    expect(dict(zip(want, perf("script", "-F", KEYS))), want)


def test_a_file_without_vectors_has_widths_but_no_values():
    make_up(VECTORS, list(instructions(VECTORS, "evex_low_doubles"))[1:2])
    expect(perf("script", "-F", "op_width,op_type,op_isa"), ["512 f64 AVX512F"])
    expect(text().count("This file has no vector registers"), 1)
    result = run("report", "--stdio", "--sort", "op_class")
    assert result.returncode and "XMM0 was not recorded" in result.stderr, result
    assert any(re.match(r"libzydis: \[ on", line) for line in perf("version", "--build-options"))


main(globals())
