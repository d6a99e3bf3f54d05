#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""runtimes.py PERF [FOLDER]...: loops and NaNs in the code of numba, Julia, the JVM and node.

The runtimes are this machine's, without Julia, or else those in the FOLDERs.
"""
import os
import re
import shutil
import sys
from pathlib import Path

from host import PERF, expect, main, perf, run
from recordings import HOST, call, report
from traplib import NOTICE, execute, outcome, pick, trap

SOURCES = HOST / "runtimes"
FOLDERS = ":".join(sys.argv[2:])
PYTHON, JAVA, JAVAC, NODE, JULIA = (shutil.which(name, path=FOLDERS or None)
                                    for name in ("python3", "java", "javac", "node", "julia"))
if not FOLDERS:
    PYTHON = "/usr/bin/python3"
KILLED = -9


def command(source):
    path = SOURCES / source
    if path.suffix == ".java":
        call(JAVAC, "-d", "classes", path)
        return [JAVA, "-cp", "classes", path.stem]
    return [*{".py": [PYTHON, "-B"], ".js": [NODE], ".jl": [JULIA]}[path.suffix], path]


def at(source, tag):
    lines = (SOURCES / source).read_text().splitlines()
    return source, next(nr for nr, text in enumerate(lines, 1) if text.endswith(f" {tag}"))


def files():
    return {path.name for path in Path().iterdir()} - {".debug", ".julia", "perf.data"}


def record(words, *options, program=PERF, **how):
    """The finished process. It leaves no file behind."""
    Path("perf.data").unlink(missing_ok=True)
    before = files()
    result = execute(program, "simd", "record", "-q", *options, "--", *words, **how)
    expect(files(), before)
    result.stderr = NOTICE.sub("", result.stderr)
    return result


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
    script = "let s = 0; for (let i = 0; i < 50; i++) s += 1e20 * i; console.log(s | 0, [s])"
    expect(trap(NODE, "-e", script, on="invalid")[1]["places"], [])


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


def test_the_users_options_stay():
    given = {"JAVA_TOOL_OPTIONS": "-Dgiven='a b'", "NODE_OPTIONS": "--title=given"}
    how = {"env": {**os.environ, **given}}
    expect(record([NODE, "-p", "process.title"], **how).stdout, "given\n")
    assert "given = a b" in record([JAVA, "-XshowSettings:properties", "-version"], **how).stderr

    show = ["sh", "-c", 'echo "$JAVA_TOOL_OPTIONS,$NODE_OPTIONS,$ENABLE_GDBLISTENER"']
    unchanged = "-Dgiven='a b',--title=given,\n"
    expect(record(show, "--no-jit", **how).stdout, unchanged)
    expect(execute(PERF, "simd", "trap", "--no-jit", "--", *show, **how).stdout, unchanged)


def test_a_jitdump_that_the_user_wants_stays():
    wait = "-e 'setTimeout(() => 0, 500)'"
    for nr, line in enumerate([f"{NODE} --perf-prof", f"NODE_OPTIONS=--perf-prof {NODE}"]):
        os.mkdir(f"wanted{nr}")
        Path("script").write_text(f"cd wanted{nr}; {line} {wait}")
        run("simd", "record", "--", "sh", "script")
        expect(len(list(Path(f"wanted{nr}").glob("jit-*.dump"))), 1)


def test_an_old_log_of_node_stays():
    os.mkdir("old")
    run("simd", "record", "--", "sh", "-c",
        f"cd old; touch -d yesterday isolate-0x1-$$-v8.log; exec {NODE} -e 1")
    expect([path.name[:12] for path in Path("old").iterdir()], ["isolate-0x1-"])


def test_java_with_the_users_own_agent():
    java, *rest = command("Loops.java")
    agent = Path(PERF).with_name("libperf-jvmti.so")
    expect(record([java, f"-agentpath:{agent}", *rest]).stdout, "NaN NaN\n")
    check_loop(report(), "Loops.scal Loops.main", at("Loops.java", "scal"), False, "f64",
               "recurrence", 2000)


def test_node_in_a_folder_that_cannot_be_written():
    result = record([NODE, "-p", "1 + 1"], "-o", os.path.abspath("perf.data"), cwd="/proc")
    expect(outcome(result), (0, "2\n", ""))


def unharmed(wrapper, *words):
    """What the runtime prints when WRAPPER starts it. It waits first, so perf is always in time."""
    Path("wait.c").write_text("int usleep(unsigned);"
                              "__attribute__((constructor)) void f(void) { usleep(200000); }")
    call("gcc -shared -o wait.so wait.c")
    bare = outcome(execute(*wrapper, *words))
    slowed = record([*wrapper, "env", f"LD_PRELOAD={os.path.abspath('wait.so')}", *words])
    traced, _ = trap(*wrapper, *words)
    traced.stderr = NOTICE.sub("", traced.stderr)
    expect([outcome(slowed), outcome(traced)], [bare, bare])
    return bare[1]


def test_node_that_is_started_in_a_folder_that_cannot_be_written():
    """Another variable, and another option, only look like perf's."""
    wrapper = ["sh", "-c", 'cd /proc; exec env -i COPY=--perf_prof '
               'NODE_OPTIONS="--title=a--perf_prof $NODE_OPTIONS" "$@"', "sh"]
    expect(unharmed(wrapper, NODE, "-p", "process.title + process.env.COPY"),
           "a--perf_prof--perf_prof\n")


def test_java_in_a_container_without_the_agent():
    agent = Path(PERF).resolve().with_name("libperf-jvmti.so")
    container = ["unshare", "-rm", "sh", "-c", 'mount --bind /dev/null "$0" && exec "$@"', agent]
    assert "Runtime Environment" in unharmed(container, JAVA, "--version")


def test_a_worker_of_node_with_options_of_its_own():
    script = """new worker_threads.Worker("console.log(2)", {
        eval: true, env: process.env, execArgv: process.execArgv.slice(2) })"""
    expect(outcome(record([NODE, "-e", script])), (0, "2\n", ""))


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
