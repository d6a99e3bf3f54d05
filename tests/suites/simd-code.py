#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""simd-code.py PERF: perf simd finds the functions and loops of real code, in plain samples."""
import os
import re

from host import expect, main, perf
from recordings import (HOST, LOOPS, assemble, call, function, instructions, kinds, make_up, record,
                        report, text)

SHAPES = HOST / "shapes"


def line(comment, file="shapes.c"):
    return file, (SHAPES / file).read_text().split(f"/* {comment} */")[0].count("\n") + 1


def place(loop):
    return loop["file"], loop["line"]


def hot_loops(entry, *members):
    """Those with a twentieth of the function's samples"""
    return sorted({(place(loop), *(loop[member] for member in members)) for loop in entry["loops"]
                   if 20 * loop["samples"] >= entry["samples"]})


def run_shape(name, compiler="gcc"):
    call(f"{compiler} -O3 -g -pthread -o shapes", SHAPES / "shapes.c")
    record("./shapes", name)
    return report()


def test_a_file_of_plain_perf_record():
    call("gcc -O3 -g -fno-inline -o loops", LOOPS)
    for how in ("record", "simd record"):
        perf(*how.split(), *"-qN -o perf.data ./loops three 200000".split())
        expect(hot_loops(function(report(), "three"), "width", "type", "isa")[-2:],
               [(("loops.c", at), "scalar", "f32", "SSE") for at in (20, 22)])
    record("./loops", "three", "50000")
    expect(text().count("This file has no vector registers"), 1)


def test_two_jump_tables_in_two_loops():
    for compiler in ("gcc", "clang"):
        for options, jump in (("-fpie -pie", r"\*%r"), ("-fno-pie -no-pie", r"\*0x\w+\(,%r")):
            entry = function(run_shape("switches", f"{compiler} {options}"), "switches")
            code = " ".join(instructions("shapes", "switches").values())
            assert len(re.findall("jmp " + jump, code)) >= 2, code
            expect(hot_loops(entry, "depth", "width", "type"),
                   [(line("first switch"), 0, "scalar", "f32"),
                    (line("second switch"), 0, "scalar", "f64")])
            assert sum(loop["samples"] for loop in entry["loops"]) > 0.95 * entry["samples"], entry


def test_nested_and_inlined_loops():
    for compiler in ("gcc", "clang -fno-unroll-loops"):
        entry = function(run_shape("nested", compiler), "nested")
        expect(hot_loops(entry, "depth", "width"),
               [(line("inlined"), 1, "128"), (line("inner"), 1, "scalar")])
        expect({place(loop) for loop in entry["loops"] if not loop["depth"]}, {line("outer")})
        assert sum(loop["samples"] for loop in entry["loops"]) <= entry["samples"], entry


def check_names(compiler, file, name, width):
    call(f"{compiler} -g -o names", SHAPES / file)
    record("./names")
    entry = function(report(), name)
    expect(hot_loops(entry, "width", "type"), [(line("inlined", file), width, "f64")])
    expect({place(loop) for loop in entry["loops"] if not loop["depth"]}, {line("outer", file)})


def test_names_and_loops_of_cxx():
    for compiler in ("g++ -O3 -fno-ipa-cp", "clang++ -O3"):
        check_names(compiler, "names.cc", "phys::Field<double>::step(int)", "128")


def test_names_and_loops_of_rust():
    check_names("/usr/bin/rustc -O", "names.rs", "names::phys::step", "scalar")


def test_short_names_of_c_are_not_demangled():
    assemble("code", f="ret", x="ret", Pi="ret")
    make_up("code", [min(instructions("code", name)) for name in ("f", "x", "Pi")])
    expect({entry["name"] for entry in report()["functions"]}, {"f", "x", "Pi"})


def test_a_vector_loop_and_its_remainder():
    """Of seven elements, four fill a vector."""
    for compiler in ("gcc", "clang"):
        said = run_shape("leftovers", compiler)
        expect(hot_loops(function(said, "leftovers"), "width", "remainder"),
               [(line("short"), "128", False), (line("short"), "scalar", True)])
        expect(set(kinds(said)) - {"divide"}, {"scalar"})
        assert "scalar remainder of the vector loop" in text(), said


def test_a_remainder_behind_a_loop_that_has_lost_its_statement():
    """Clang gives all of this vector loop the line of its body."""
    call("clang -O3 -g -shared -o down -xc -", given="""
        void down(float *restrict out, float *a, float *b, int n) {
            for (int i = n; i > 0; i--)
                out[i] = a[i] * b[n - i];
        }""")
    make_up("down", list(instructions("down", "down")) * 10)
    expect([(loop["width"], loop["remainder"]) for loop in function(report(), "down")["loops"]],
           [("128", False), ("scalar", True)])


def test_x87():
    said = run_shape("extended")
    expect(hot_loops(function(said, "extended"), "width", "type", "isa"),
           [(line("x87"), "scalar", "f80", "X87")])
    assert "x87, which has no vectors" in said["findings"][0]["text"], said


def test_threads_and_processes_add_up():
    said = run_shape("crowd")
    samples = [sample.split() for sample in perf("script", "-F", "tid,ip,sym")]
    expect(said["samples"], len(samples))
    for name, threads, loops in (("switches", 2, 2), ("nested", 1, 2), ("extended", 1, 1)):
        own = [sample[0] for sample in samples if sample[-1] == name]
        entry = function(said, name)
        expect((entry["samples"], len(set(own)), len(hot_loops(entry))), (len(own), threads, loops))


def test_a_separate_debug_file():
    want = hot_loops(function(run_shape("nested"), "nested"), "width", "depth")
    call("objcopy --only-keep-debug --compress-debug-sections shapes shapes.debug")
    call("objcopy --strip-all --add-gnu-debuglink=shapes.debug shapes")
    record("./shapes", "nested")
    expect(hot_loops(function(report(), "nested"), "width", "depth"), want)

    build_id = re.search(r"Build ID: (..)(\w+)", call("readelf -n shapes"))
    os.renames("shapes.debug", f"root/usr/lib/debug/.build-id/{build_id[1]}/{build_id[2]}.debug")
    call("cp --parents -t root", os.path.abspath("shapes"))
    expect(hot_loops(function(report("--symfs=root"), "nested"), "width", "depth"), want)


def test_a_stripped_library_has_a_row_for_each_function():
    call("gcc -O3 -pthread -fpic -shared -Wl,--version-script=/dev/stdin -o libshapes.so",
         SHAPES / "shapes.c", given="{ global: main; local: *; };")
    want = {hex(min(instructions("libshapes.so", name))): kind
            for name, kind in (("switches", "f64"), ("nested", "f32"), ("extended", "f80"))}
    call("strip libshapes.so")
    call("gcc -o stub ./libshapes.so")
    record("./stub", "crowd")
    said = report()
    expect({name: function(said, name)["type"] for name in want}, want)
    for entry in (function(said, name) for name in want):
        expect({place(loop) for loop in entry["loops"]}, {(None, None)})


def test_node_without_a_jitdump_is_told_the_steps():
    record("node", SHAPES / "jit.js")
    unknown = re.search(r"code of (\d+) samples is unknown: it was generated at run time", text())
    assert unknown and int(unknown[1]) >= 500, text()
    assert re.search("perf simd record keeps.* node.* -k 1.* perf inject --jit", text()), text()


def test_node_with_those_steps():
    record("node", "--perf-prof", SHAPES / "jit.js", options="-k 1")
    perf(*"inject --jit -i perf.data -o jit.data".split())
    entry = report("-i", "jit.data")["functions"][0]
    assert "jit.js" in entry["name"] and entry["samples"] >= 500, entry
    loop = max(entry["loops"], key=lambda loop: loop["samples"], default=None)
    assert loop and loop["samples"] > 0.8 * entry["samples"], entry
    expect((loop["width"], loop["type"]), ("scalar", "f64"))


main(globals())
