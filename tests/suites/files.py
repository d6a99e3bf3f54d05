#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""files.py PERF [DRAWS]: what PERF, on this machine, makes of files with known contents."""
import json
import random
import struct
import sys
from pathlib import Path

from host import expect, main, perf, run
from perfdata import SAMPLE_REGS_INTR, SAMPLE_REGS_USER, File, double

DRAWS = int(sys.argv[2]) if sys.argv[2:] else 60
RELEASED = Path(__file__).resolve().parents[1] / "released"
AX, R17, SSP = 1, 1 << 25, 1 << 40
WHOLE = [6, 1, 0x17, 0x7f00, 2, 4, 1, 1, double(5), double(0.1), 3, 4, 5, 6, 7, 8, 0xff]
SHORTENED = [6, 1, 0x17, 0x7f00, 1, 2, 1, 1, double(5), 1, 3]
NOT_CAPTURED = [6, 1, 0, 0, 0, 0, 0, 0]


def three_samples(**options):
    """From a CPU with APX and AVX-512, whatever this one has."""
    file = File(AX | R17 | SSP, 1 << 3 | 1 << 20, 4, 1 << 1, **options)
    sides = 2 if "sides" in options else 1
    return file.write("perf.data", [file.sample(*words * sides)
                                    for words in (WHOLE, SHORTENED, NOT_CAPTURED)])


def one_xmm(*pairs):
    file = File(vectors=1)
    file.write("perf.data", [file.sample(6, 1, 2, 0, 0, *pair) for pair in pairs])


def test_names_and_values_in_either_byte_order():
    for order in "<>":
        three_samples(order=order)
        expect(perf("script", "-F", "uregs"), [
            "ABI:6 AX:0x1 R17:0x17 SSP:0x7f00 YMM[3][0]:0x4014000000000000 "
            "YMM[3][1]:0x3fb999999999999a YMM[3][2]:0x3 YMM[3][3]:0x4 YMM[20][0]:0x5 "
            "YMM[20][1]:0x6 YMM[20][2]:0x7 YMM[20][3]:0x8 OPMASK[1]:0xff",
            "ABI:6 AX:0x1 R17:0x17 SSP:0x7f00 YMM[3][0]:0x4014000000000000 YMM[3][1]:0x1 "
            "YMM[3][2]:0x0 YMM[3][3]:0x0 YMM[20][0]:0x0 YMM[20][1]:0x0 YMM[20][2]:0x0 "
            "YMM[20][3]:0x0 OPMASK[1]:0x3",
            "ABI:6 AX:0x1 SIMD:<not captured>"])
        expect(perf("script", "-F", "uregs", "--reg-type=xmm3=f64,ymm20=u32,k1=x32")[0],
               "ABI:6 AX:0x1 R17:0x17 SSP:0x7f00 XMM3:{5,0.1} YMM20:{5,0,6,0,7,0,8,0} "
               "K1:{0xff,0x0}")


def test_the_raw_dump_shows_the_record_as_it_is():
    three_samples()
    dump = perf("report", "-D")
    at = dump.index("... SIMD nr_vectors 1 vector_qwords 2 nr_pred 1 pred_qwords 1")
    expect(dump[at + 1:at + 4], [".... YMM[3][0] 0x4014000000000000",
                                 ".... YMM[3][1] 0x0000000000000001",
                                 ".... OPMASK[1][0] 0x0000000000000003"])


def test_each_type():
    one_xmm((0xbf803c00bff00001, 0))
    for name, lanes in {
        "f16": "6e-08,-1.984,1,-1.875,0,", "bf16": "9e-41,-1.875,0.0078,-1,0,",
        "f32": "-1.8750001,-1.001831,0,0}", "i8": "1,0,-16,-65,0,60,-128,-65,0,",
        "u16": "1,49136,15360,49024,0,", "x32": "0xbff00001,0xbf803c00,0x0,0x0}",
        "i64": f"{0xbf803c00bff00001 - 2**64},0}}", "u64": f"{0xbf803c00bff00001},0}}",
    }.items():
        line, = perf("script", "-F", "uregs", "--reg-type", name)
        expect(line[:len(lanes) + 12], "ABI:6 XMM0:{" + lanes)


def test_special_floats():
    one_xmm((1 << 63, double(float("inf"))), (double(float("nan")), 1), (double(1e23), 0))
    expect(perf("script", "-F", "uregs", "--reg-type=f64"),
           ["ABI:6 XMM0:{-0,inf}", "ABI:6 XMM0:{nan,5e-324}", "ABI:6 XMM0:{1e+23,0}"])
    expect(perf("script", "-F", "uregs", "--reg-type=f64", "--reg-filter=xmm0.f64.1=inf,zero"),
           ["ABI:6 XMM0:{-0,inf}", "ABI:6 XMM0:{1e+23,0}"])


def test_legacy_bits():
    file = File(AX | 3 << 34, simd=False, qwords=0)
    file.write("perf.data", [file.sample(2, 1, double(5), 0)])
    expect(perf("script", "-F", "uregs"), ["ABI:2 AX:0x1 XMM1:0x4014000000000000 XMM1:0x0"])
    expect(perf("script", "-F", "uregs", "--reg-type=f64"), ["ABI:2 AX:0x1 XMM1:{5,0}"])


def test_sort_keys():
    three_samples()
    for keys, rows in {
        "xmm3.f64": ["1 not captured", "2 5"],
        "ymm3.f64.1.class,k1.ones": ["1 normal 8", "1 not captured not captured", "1 subnormal 2"],
        "r17,ssp": ["1 not captured not captured", "2 0x17 0x7f00"],
        "%YMM20.u64.3, vec_width": ["1 0 128", "1 8 256", "1 not captured not captured"],
    }.items():
        report = perf("report", "--stdio", "-q", "-n", "--sort", keys)
        expect(sorted(row.split(" ", 1)[1] for row in report), rows)


def test_json():
    three_samples()
    perf("data", "convert", "--force", "--to-json", "out.json")
    regs = [sample["user_regs"] for sample in json.loads(Path("out.json").read_text())["samples"]]
    expect(regs[0], {"AX": "0x1", "R17": "0x17", "SSP": "0x7f00", "K1": "0xff",
                     "YMM3": ["0x4014000000000000", "0x3fb999999999999a", "0x3", "0x4"],
                     "YMM20": ["0x5", "0x6", "0x7", "0x8"]})
    expect(regs[2], {"AX": "0x1", **dict.fromkeys(["R17", "SSP", "K1", "YMM3", "YMM20"])})


def test_json_with_types_and_a_filter():
    one_xmm((double(0.1), double(float("-inf"))), (double(2), 0))
    perf("data", "convert", "--force", "--to-json", "out.json", "--reg-type=f64",
         "--reg-filter=xmm0.f64<1")
    expect([sample["user_regs"] for sample in json.loads(Path("out.json").read_text())["samples"]],
           [{"XMM0": [0.1, "-inf"]}])


def test_python_gets_the_text_of_user_registers_alone():
    file = File(AX, simd=False, qwords=0)
    struct.pack_into("<Q", file.attr, 96, 0)
    file.write("perf.data", [file.sample(2, 7)])
    Path("show.py").write_text("def process_event(event): print(event['uregs'])\n")
    expect(perf("script", "-s", "show.py"), ["AX:0x7"])


def test_python_gets_bytes():
    three_samples()
    Path("show.py").write_text("def process_event(event):\n"
                               "    regs = event['user_regs']\n"
                               "    print(*[regs[n] and regs[n].hex() for n in ('XMM3', 'K1')])\n")
    expect(perf("script", "-s", "show.py"), ["00000000000014409a9999999999b93f ff00000000000000",
                                             "00000000000014400100000000000000 0300000000000000",
                                             "None None"])


def test_stripping_both_sides():
    three_samples(sides=SAMPLE_REGS_USER | SAMPLE_REGS_INTR)
    perf("inject", "--strip-xregs", "-i", "perf.data", "-o", "old.data")
    expect(perf("script", "-i", "old.data", "-F", "iregs,uregs"), ["ABI:2 AX:0x1 ABI:2 AX:0x1"] * 3)


def test_a_mistake_gets_one_line():
    three_samples()
    for command, cause in {
        "script --reg-type=f128": 'unknown type "f128"; the types are',
        "script --reg-type=ax=f64": '"ax" is no vector or opmask register; name one like',
        "script --reg-type=k1=f32": "k1 holds no floats; use",
        "script --reg-type=zmm3=f64": "ZMM3 was not recorded; add --user-regs=ZMM3",
        "script --reg-filter=xmm3.f64=odd": 'unknown class "odd"; the classes are',
        "script --reg-filter=xmm0.f64=nan": "XMM0 was not recorded; add",
        "report --stdio --sort xmm3.f64.2": "there is no lane 2; choose one from 0 to 1",
        "report --stdio --sort xmm3": "a type must follow, as in xmm3.f64",
        "report --stdio --sort xmm3.i8.class": "i8 has no classes; use",
        "report --stdio --sort xmm32.f64": '"xmm32" is no vector or opmask register',
        "report --stdio --sort sym,k2.ones": "K2 was not recorded; add",
        "report --stdio --sort fp_mode": "MXCSR was not recorded; add",
        "report --stdio -F xmm3.f32.any": "that is several values",
        "script -F r16": "R16 was not recorded; add",
        "script --reg-type=nothing:f64": 'there is no event "nothing"',
        "script --reg-filter=xmm3.f64<1e": '"1e" is no number',
        "script --reg-filter=xmm3.u8=256": '"256" is no number',
        "script --reg-filter=xmm3.f64": "is no condition",
        "script --reg-filter=xmm3.f64=0&&": "is no condition",
        "script --reg-filter=(xmm3.f64=0": "a bracket is not closed",
        "script --reg-filter=xmm3.f64=0|xmm3.f64=1": "&& or || must come before",
        f"script --reg-filter={'(' * 99999}": "over 32 levels",
        "script --reg-filter=x=nan": "no event has a number named x",
        "script --reg-filter=fp_mode=nearest,ftz": "a list means any of its words",
        "script -F xmm3.x64 --reg-type=f32": "is for the uregs and iregs fields",
        "report --stats --reg-filter=xmm3.f64=0": "does not apply to --stats",
        "script --reg-filter=fp_mode=fast": "takes = or != and any of nearest,",
        "annotate --stdio --reg-filter=xmm0.f64=nan": "XMM0 was not recorded; add",
        "data convert --force --to-json out.json --reg-filter=k2.ones=1": "K2 was not recorded",
    }.items():
        result = run(*command.split())
        assert result.returncode > 0 and cause in result.stderr, result
        expect(len(result.stderr.splitlines()), 1)


def test_nothing_is_ignored_in_silence():
    file = File(AX, simd=False, qwords=0)
    file.write("perf.data", [file.sample(2, 7)])
    result = run("script", "--reg-type=f64")
    assert result.returncode and "no vector register that it names" in result.stderr, result
    assert run("report", "--stdio", "--sort", "no.such").returncode > 0

    one_xmm((1, 2))
    expect(perf("script", "-F", "uregs", "--reg-type=f64", "--no-reg-type",
                "--reg-filter=xmm0.f64=nan", "--no-reg-filter"),
           ["ABI:6 XMM[0][0]:0x1 XMM[0][1]:0x2"])
    assert "# Overhead xmm0.f32 (lane 0) xmm0.f32.1" in perf(
        "report", "--stdio", "--sort", "xmm0.f32,xmm0.f32.1")


def test_counts_beyond_the_attr_or_the_record():
    file = File(vectors=3, preds=1)
    for words in [(3, 2, 1, 1, *range(7)), (2, 4, 1, 1, *range(9)), (2, 2, 2, 1, *range(6)),
                  (2, 2, 1, 1, 0), (1 << 61, 8, 0, 0), (2, 2)]:
        file.write("perf.data", [file.sample(6, *words)])
        result = run("script", "-F", "uregs")
        assert "Damaged file" in result.stderr and not result.stdout, result


def test_drawn_damage_crashes_nothing():
    """Under AddressSanitizer, a bad read is a crash too."""
    draw = random.Random(1)
    good = Path(three_samples(sides=SAMPLE_REGS_USER | SAMPLE_REGS_INTR)).read_bytes()
    start, size = struct.unpack_from("<2Q", good, 40)
    # The attr's masks and widths, and the samples.
    places = [*range(184, 192), *range(200, 208), *range(248, 280), *range(start, start + size)]
    refused = 0
    for _ in range(DRAWS):
        bad = bytearray(good)
        for place in draw.sample(places, draw.randint(1, 6)):
            bad[place] = draw.choice([0, 1, 2, 4, 8, 255, draw.randrange(256)])
        Path("perf.data").write_bytes(bad)
        result = run(*draw.choice([
            "script -F uregs,iregs", "script --reg-type=f32", "report -D",
            "report --stdio --sort ymm20.f64.3,k1.ones,vec_width",
            "inject --strip-xregs -i perf.data -o out.data",
            "data convert --force --to-json out.json"]).split())
        assert result.returncode >= 0 and "Sanitizer" not in result.stderr, result
        # Of a record that passes the file's end, the base's own reader tells only with -v.
        assert result.returncode == 0 or result.stderr or "fuzzed" in run("script", "-v").stderr
        refused += "Damaged file" in result.stderr
    print(f"# {DRAWS} damaged files, {refused} refused for their registers")
    assert refused >= DRAWS // 10


def test_released_files_still_open():
    files = list(RELEASED.glob("*.data"))
    assert files
    for file in files:
        expect(perf("script", "--force", "-i", file, "-F", "event,uregs,iregs"),
               file.with_suffix(".txt").read_text().splitlines())


main(globals())
