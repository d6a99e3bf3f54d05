#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""trap-places.py PERF: perf simd trap names the instruction, its operands and its line."""
import os
import re
import struct
import subprocess

from host import expect, main
from traplib import ALL, LIBRARIES, SOURCES, TESTS, build, counts, line_of, pick, trap

QUOTIENTS = {"invalid": ("0", "0"), "denormal": ("1e-310", "1e-300"), "divzero": ("1", "0"),
             "overflow": ("1e+300", "1e-300"), "underflow": ("1e-300", "1e+300")}


def places(*command, **how):
    result, report = trap(*command, **how)
    expect((result.returncode, result.stderr), (0, ""))
    return report["places"]


def bits(*numbers):
    return struct.unpack("2Q", struct.pack("2d", *map(float, numbers)))


def divisions(*command, runtime=False):
    """Yield the first place for each form and exception, once its operands are seen to be right.

    A runtime raises exceptions of its own as it starts, which must not come first.
    """
    healthy = places(*command, "scalar", *bits(6, 3), on=ALL)
    assert runtime or not healthy, healthy
    assert not any("div" in place["instruction"] for place in healthy), healthy
    for form, suffix in ("scalar", "sd"), ("vector", "pd"):
        for exception, numbers in QUOTIENTS.items():
            found = places(*command, form, *bits(*numbers), on=exception)
            assert found, (form, exception)
            place = found[0]
            expect(pick(place, "exception count"), (exception, 1))
            assert re.match(f"v?div{suffix}", place["instruction"]), place
            operands = [text.split(",") for text in re.findall("{(.*?)}", place["operands"])]
            mark = "*" * (form == "vector")
            expect([[lane for lane in lanes if lane != other]
                    for lanes, other in zip(operands, "63")], [[n + mark] for n in numbers])
            expect(*(lanes.index(n + mark) for lanes, n in zip(operands, numbers)))
            yield form, place


def check_language(program, source, function, caller, vector_source=None):
    for form, place in divisions(program):
        file = vector_source if form == "vector" and vector_source else source
        expect(pick(place, "file line"), line_of(file, form))
        assert re.fullmatch(function.format(form), place["function"]), place
        assert place["callers"] and re.fullmatch(caller, place["callers"][0]["function"]), place


def test_c():
    for compiler in "gcc", "clang":
        check_language(build("divide.c", "-O3", "-fno-inline", compiler=compiler), "divide.c",
                       "{}", "main")


def test_cxx():
    check_language(build("divide.cc", "-O3", "-std=c++20", compiler="g++"), "divide.cc",
                   r"Field::{}(\(\))?", "main")


def test_fortran():
    check_language(build("divide.f90", "-O3", "-fno-inline", compiler="gfortran"), "divide.f90",
                   "(field::|__field_MOD_)?{}", "divide|MAIN__")


def test_rust():
    subprocess.run(["/usr/bin/rustc", "-gO", "-o", "rust", SOURCES / "divide.rs"], check=True)
    check_language("./rust", "divide.rs", "(divide::)?{}", "(divide::)?main")


def test_go():
    subprocess.run(["go", "build", "-buildvcs=false", "-o", os.path.abspath("go")], check=True,
                   cwd=SOURCES / "go")
    check_language("./go", "go/divide.go", r"main\.{}(\.abi0)?", r"main\.main", "go/divide_amd64.s")


def test_numpy():
    for _, place in divisions("/usr/bin/python3", SOURCES / "divide.py", runtime=True):
        expect(pick(place, "function file line"), ("<module>", "divide.py", 10))
        assert place["instructions"][0]["dso"].startswith("_multiarray_umath"), place


def test_node():
    for _, place in divisions("node", "--allow-natives-syntax", SOURCES / "divide.js",
                              runtime=True):
        assert place["dso"].startswith("[JIT]"), place


def test_libm_points_at_the_call():
    for link in (), ("-static",):
        program = build("operands.c", "-lmvec", *link)
        for name, exception, *more in [
            ("logarithm", "invalid", "second"), ("pole", "divzero"), ("exponential", "overflow"),
            ("power", "invalid"), ("libmvec", "invalid"), ("intrinsic", "invalid"),
        ]:
            found = places(program, name)
            expect([pick(place, "exception function file line") for place in found],
                   [(exception, name, *line_of("operands.c", tag)) for tag in (name, *more)])
            assert all(place["inside"] for place in found), found


def test_operands_and_their_lanes():
    want = {
        "memory": [("divzero", "{5,7*} memory:{2,0*}")],
        "relative": [("divzero", "{5,7*} memory:{1,0*}")],
        "thread_local": [("invalid", "memory:{-4}")],
        "conversion": [("invalid", "{1,2,1e+20*,4}")],
        "comparison": [("invalid", "{1,nan*} {2,3*}")],
        "quiet_nan": [("invalid", "{0*,nan} {0*,2}")],
        "three_exceptions": [("invalid", "{0*,1,1e+38,4} {0*,0,0.25,2}"),
                             ("divzero", "{0,1*,1e+38,4} {0,0*,0.25,2}"),
                             ("overflow", "{0,1,1e+38*,4} {0,0,0.25*,2}")],
    }
    found = {name: places(build("operands.c", "-lmvec"), name) for name in want}
    expect({name: [(place["exception"], re.sub(r"XMM\d+:", "", place["operands"]))
                   for place in found[name]] for name in want}, want)
    expect([name for name in want if found[name][0]["padding"]], [])


def loops(name, rounds):
    program = build(TESTS / "cases/loops.c", "-O3", "-march=x86-64-v3", "-fno-inline")
    return places(program, name, rounds, on=ALL)


def test_padding():
    place, = loops("padded", 1)
    expect(pick(place, "exception function count padding"), ("invalid", "padded", 256, True))
    expect(re.sub("{[1-7],[1-7],", "{", place["operands"]), "XMM0:{0*,0*} XMM1:{0*,0*}")


def test_healthy_loops():
    for name in "three", "scalar", "guard":
        expect(loops(name, 10), [])


def test_decaying_weights():
    place, = loops("decay", 2)
    lines = (TESTS / "cases/loops.c").read_text().splitlines()
    expect((*pick(place, "exception function count"), lines[place["line"] - 1].strip()),
           ("denormal", "decay", 2 * 512 // 8, "c[i] = weights[i] * a[i] + b[i];"))
    assert place["instruction"].startswith("vfmadd"), place
    assert "{" + ",".join(["1.1755e-41*"] * 8) + "}" in place["operands"], place


def test_an_audio_filter_that_decays():
    command = "sox -n -n synth 0.1 sine 440 pad 0 3 lowpass 100".split()
    expect(places(*command), [])
    place = places(*command, on="underflow")[0]
    assert place["dso"].startswith("libsox") and place["instruction"].startswith("mulsd"), place
    a, b = map(float, re.findall(r"{(.*?)}", place["operands"]))
    assert 0 < abs(a * b) < 2**-1022, place
    listing = subprocess.check_output(["objdump", "-d", "--no-show-raw-insn", "--start-address",
                                       place["address"], f"{LIBRARIES}/{place['dso']}"], text=True)
    expect(*(text.replace(" ", "")
             for text in (place["instruction"], re.search(r":\t(.*)", listing)[1])))


def test_an_integration_that_diverges():
    source = TESTS / "guest/diverge.c"
    first, *later = places(build(source, "-lgsl"))
    lines = source.read_text().splitlines()
    expect((*pick(first, "exception function"), lines[first["line"] - 1].strip()),
           ("overflow", "slope", "dy[0] = y[0] * y[0] - y[0];"))
    assert first["instruction"].startswith("mulsd"), first
    assert first["callers"][0]["dso"].startswith("libgsl"), first
    expect(first["callers"][-1]["function"], "main")
    assert any(place["exception"] == "invalid" for place in later), later


def test_a_flood_hides_no_new_place():
    _, report = trap(build("fenv.c"), "flood")
    assert re.fullmatch(r"invalid:\d+ divzero:1 flood:1", counts(report)), counts(report)
    assert 4096 <= report["places"][0]["count"] < 500_000, counts(report)
    assert not report["complete"] and "too often" in report["notes"][0], report


main(globals())
