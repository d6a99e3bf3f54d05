#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""runtimes.py PERF [FOLDER]...: loops and NaNs in the code of numba, Julia, the JVM and node.

The runtimes are this machine's, without Julia, or else those in the FOLDERs.
"""
import os
import re
import shutil
from pathlib import Path

from host import PERF, expect, main, perf
from recordings import call, report
from runtimelib import FOLDERS, NODE, SOURCES, command, files, record
from traplib import NOTICE, execute, outcome, pick, trap

KILLED = -9


def at(source, tag):
    lines = (SOURCES / source).read_text().splitlines()
    return source, next(nr for nr, text in enumerate(lines, 1) if text.endswith(f" {tag}"))


def profile(source, status=0, options=()):
    """The report, in which nearly all generated code is known"""
    result = record(command(source), *options)
    expect((result.returncode, result.stderr), (status, ""))
    dsos = perf("script", "-G", "-F", "ip,dso")
    known, unknown = (sum(word in dso for dso in dsos) for word in ("(/jit/", "/tmp/perf-"))
    assert known >= 200 and unknown <= known / 19, (known, unknown)
    return report()


def check_loop(said, functions, place, is_vector, element, cause=None, elements=None):
    """FUNCTIONS has the loop's own function, and the callers that may have inlined it."""
    loops = [loop for entry in said["functions"] if entry["name"] in functions.split()
             for loop in entry["loops"] if place in (None, pick(loop, "file line"))
             and loop["width"] and (loop["width"] != "scalar") == is_vector]
    assert loops, (functions, place, said["functions"][:4])
    loop = max(loops, key=lambda loop: loop["samples"])
    assert sum(loop["samples"] for loop in loops) >= 60, loops
    expect(pick(loop, "type cause"), (element, cause))
    for loop in loops:
        assert not loop["elements"] or abs(loop["elements"] - elements) <= elements / 10, loop


def advice():
    text = " ".join(perf("simd", "report"))
    assert not re.search("GCC|-O3|pragma|-march", text), text
    return text


def nans(source):
    """Ten times the places that make a NaN. The program's output stays as it is."""
    words = command(source)
    bare = outcome(execute(*words))
    for _ in range(10):
        before = files() | {"report.json"}
        result, said = trap(*words, on="invalid")
        result.stderr = NOTICE.sub("", result.stderr)
        expect(outcome(result), bare)
        expect(files(), before)
        yield [place for place in said["places"] if "div" in place["instruction"]]


def where(frames):
    return [pick(frame, "function file line") for frame in frames]


def test_loops_of_numba():
    said = profile("loops.py")
    check_loop(said, "vec", None, True, "f64", elements=2000)
    check_loop(said, "scal", None, False, "f64", "recurrence", 2000)

    said = profile("second.py", KILLED)
    check_loop(said, "work", None, False, "f32", "ordered_sum", 100000)
    check_loop(said, "work", None, True, "f32", elements=100000)
    assert "fastmath" in advice()


def test_nan_of_numba():
    for places in nans("loops.py"):
        place, = (place for place in places if place["function"] == "bad")
        expect(where(place["callers"]), [("<module>", *at("loops.py", "call"))])


def test_loops_of_java():
    said = profile("Loops.java")
    check_loop(said, "Loops.vec Loops.main", at("Loops.java", "vec"), True, "f64", elements=2000)
    check_loop(said, "Loops.scal Loops.main", at("Loops.java", "scal"), False, "f64",
               "recurrence", 2000)

    said = profile("Second.java", KILLED)
    check_loop(said, "Second.total Second.lambda$main$0", at("Second.java", "sum"), False, "f32",
               "ordered_sum", 100000)
    check_loop(said, "Second.scale Second.main", at("Second.java", "vec"), True, "f32",
               elements=100000)
    assert "partial sums" in advice()


def test_nans_of_java():
    """The JVM may give an inlined instruction the line of its call."""
    for places in nans("Loops.java"):
        interpreted, = (place for place in places if place["function"] == "Interpreter")
        expect(pick(interpreted, "in_runtime line"), (True, None))
        compiled, = where(place for place in places if not place["in_runtime"])
        assert compiled in [("Loops.bad", *at("Loops.java", "bad")),
                            ("Loops.main", *at("Loops.java", "bad")),
                            ("Loops.main", *at("Loops.java", "call"))], compiled


def test_loops_of_node():
    said = profile("loops.js")
    check_loop(said, "wasm-function[0]", None, True, "f64", elements=2000)
    check_loop(said, "scal (anonymous)", at("loops.js", "scal"), False, "f64", "recurrence", 2000)

    said = profile("second.js", KILLED)
    check_loop(said, "total (anonymous)", at("second.js", "sum"), False, "f64", "ordered_sum",
               100000)
    assert "partial sums" in advice()


def test_nans_of_node():
    """V8 gives an inlined function the name of its caller."""
    for interpreted, compiled in nans("loops.js"):
        expect(pick(interpreted, "in_runtime line"), (True, None))
        expect(pick(compiled, "file line"), at("loops.js", "bad"))
        assert compiled["function"] in ("bad", "(anonymous)"), compiled


def test_loops_of_julia():
    said = profile("loops.jl")
    check_loop(said, "vec!", at("loops.jl", "vec"), True, "f64", elements=2000)
    check_loop(said, "scal", at("loops.jl", "scal"), False, "f64", "recurrence", 2000)

    said = profile("second.jl", KILLED)
    check_loop(said, "work", at("second.jl", "sum"), False, "f32", "ordered_sum", 100000)
    check_loop(said, "work", at("second.jl", "vec"), True, "f32", elements=100000)
    assert "@simd" in advice()


def test_nan_of_julia():
    for places in nans("loops.jl"):
        expect(where(places), [("bad", *at("loops.jl", "bad"))])
        expect(places[0]["callers"][0]["function"], "main")


def test_large_numbers_in_node_are_no_nans():
    renamed = ["sh", "-c", 'exec /lib64/ld-linux-x86-64.so.2 "$@"', "sh"]
    for loop in "i < 50; i++) s += 1e20 * i", "i < 5e5; i++) s += 1e20 * i | 0":
        script = f"let s = 0; for (let i = 0; {loop}; console.log(s | 0, [s])"
        for start in [], ["env", "-i"], renamed:
            expect(trap(*start, NODE, "-e", script, on="invalid")[1]["places"], [])


def test_other_ways_to_record():
    for options in ["-z"], ["--threads"], ["-g"]:
        said = profile("loops.js", options=options)
        check_loop(said, "wasm-function[0]", None, True, "f64", elements=2000)
        call("rm -r perf.data")


def test_the_report_needs_only_the_file_and_the_cache():
    profile("loops.js")
    os.mkdir("elsewhere")
    shutil.copytree(".debug", "elsewhere/.debug", symlinks=True)
    shutil.rmtree(".debug")
    result = execute(PERF, "report", "-i", "../perf.data", "--stdio", "-s", "sym", cwd="elsewhere",
                     env={**os.environ, "HOME": os.path.abspath("elsewhere")})
    assert "wasm-function[0]" in result.stdout, result


def test_java_with_the_users_own_agent():
    java, *rest = command("Loops.java")
    agent = Path(PERF).with_name("libperf-jvmti.so")
    expect(record([java, f"-agentpath:{agent}", *rest]).stdout, "NaN NaN\n")
    check_loop(report(), "Loops.scal Loops.main", at("Loops.java", "scal"), False, "f64",
               "recurrence", 2000)


def test_java_without_the_agent():
    os.mkdir("alone")
    result = execute(shutil.copy(PERF, "alone"), "simd", "record", "--", *command("Loops.java"))
    expect((result.returncode, result.stdout), (0, "NaN NaN\n"))
    assert "Install a JDK" in result.stderr, result


def test_a_runtime_that_is_not_known():
    """Generated code that no runtime tells of gets no name."""
    call("gcc -O1 -o unknown", SOURCES / "unknown.c")
    _, said = trap("./unknown", on="invalid")
    expect(where(said["places"]), [("[unknown]", None, None)])
    assert any("has no name" in note for note in said["notes"]), said


main({name: test for name, test in globals().items() if FOLDERS or "julia" not in name})
