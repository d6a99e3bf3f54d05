#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""trap-truth.py PERF: a report of perf simd trap has the true places, or says what it missed."""
import json
import os
import re
import shutil
import signal
from pathlib import Path

from host import expect, main
from traplib import (ALL, LOOPBACK_ONLY, SOURCES, TESTS, TRAP, build, build_libraries, build_places,
                     counts, execute, gaps, has_note, line_of, outcome, pick, started, status_of,
                     trap, until)

NAN = 0, "-nan\n", ""
RANK_VARIABLES = "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"
HAS_AVX512 = {"avx512vl", "avx512dq"} <= set(Path("/proc/cpuinfo").read_text().split())


def origins(*arguments, **how):
    return trap(build("origins.c"), *arguments, **how)


def only_place(report):
    assert len(report["places"]) == 1, report
    return report["places"][0]


def found_or_incomplete(*command):
    """The command computes one 0/0."""
    result, report = trap(*command)
    expect((command, outcome(result)), (command, NAN))
    found = [pick(place, "exception count") for place in report["places"]]
    assert found == [("invalid", 1)] or not found and has_note(report), (command, report)


def test_a_guard_in_ordinary_code():
    for name in "plain", "by_fesetenv":
        result, report = trap(build("guarded.c"), name)
        expect((outcome(result), counts(report), report["complete"]), (NAN, "invalid:1", True))


def test_a_guard_without_unwind_tables():
    for options in ["-g0"], ["-g"], ["-s"], ["-s", "-static"]:
        found_or_incomplete(build("guarded.c", "-fno-asynchronous-unwind-tables", *options),
                            "plain")


def test_a_guard_in_a_memfd():
    found_or_incomplete(build("guarded.c"), "from_memfd")


def test_a_guard_in_a_deleted_file():
    found_or_incomplete(shutil.copy(build("guarded.c"), "./doomed"), "from_deleted_file")


def test_a_guard_in_another_mount_namespace():
    """Outside the namespace, the program's path first has no file, and then another program."""
    os.mkdir("private")
    script = f"mount -t tmpfs none private && cp {build('guarded.c')} private/a && private/a plain"
    found_or_incomplete("unshare", "--map-root-user", "--mount", "sh", "-c", script)
    shutil.copy("/bin/true", "private/a")
    found_or_incomplete("unshare", "--map-root-user", "--mount", "sh", "-c", script)


def test_a_guard_in_a_file_that_was_rewritten():
    shutil.copy("/bin/true", "rewritten")
    found_or_incomplete("sh", "-c",
                        f"./rewritten; cat {build('guarded.c')} >rewritten; ./rewritten plain")


def test_a_guard_in_musl():
    for link in (), ("-static",):
        found_or_incomplete(build("guarded.c", *link, compiler="musl-gcc"), "by_fesetenv")


def test_a_guard_in_generated_code():
    for name in "generated", "generated_and_writable":
        found_or_incomplete(build("guarded.c"), name)


def test_a_guard_by_fxrstor_or_xrstor():
    for name in "by_fxrstor", "by_xrstor":
        found_or_incomplete(build("guarded.c"), name)


def check_silent(name, function, exception, mnemonic, output="-nan\n"):
    """The instruction raises nothing. Its bad operand comes after so many healthy rounds."""
    for rounds in 0, 50, 10_000:
        result, report = origins(name, rounds)
        expect(outcome(result), (0, output, ""))
        if rounds > 50 and has_note(report, "unwatched", function):
            continue
        place = only_place(report)
        expect(pick(place, "exception function count"), (exception, function, 1))
        assert place["instruction"].startswith(mnemonic), place


def test_approximations():
    check_silent("root", "approximate_root", "invalid", "rsqrtss")
    check_silent("roots", "approximate_roots", "invalid", "rsqrtps")
    check_silent("inverse", "approximate_inverse", "divzero", "rcpss", "inf\n")


def test_a_healthy_approximation_is_no_place():
    result, report = origins("healthy_root", 10)
    expect((result.stdout, report["places"], report["complete"]), ("0\n", [], True))


def test_avx512_approximations():
    check_silent("root14", "approximate_root14", "invalid", "vrsqrt14ps")


def test_avx512_suppressed_exceptions():
    check_silent("rounded", "rounded_quotient", "invalid", "vdivps")
    check_silent("silent", "silent_mantissa", "invalid", "vgetmantps")


def test_avx512_unsigned_conversions():
    want = {"unsigned_floats": "{1,-5*,3e+09,4}", "unsigned_doubles": "{3e+09,-5*}",
            "unsigned_longs": "{-5*,1e+19}", "unsigned_too_large": "{3e+09,5e+09*}"}
    expect({name: re.sub(r"XMM\d+:", "", only_place(origins(name)[1])["operands"])
            for name in want}, want)


def test_a_nan_from_a_constant_or_from_input():
    for arguments in ["constant"], ["input", "nan"]:
        result = execute(*TRAP, "--fail", build("origins.c"), *arguments)
        expect(outcome(result)[:2], (0, "nan\n"))
        assert result.stderr.startswith("Nothing trapped"), result
        assert re.search("(?i)constants.*input|input.*constants", result.stderr), result


def test_feraiseexcept():
    for link in (), ("-static",):
        for exception in "overflow", "invalid", "underflow":
            name = f"raises_{exception}"
            result, report = trap(build("origins.c", *link), name, on=ALL)
            expect(outcome(result), (0, "1\n", ""))
            place = only_place(report)
            expect(pick(place, "exception count function file line inside"),
                   (exception, 1, name, *line_of("origins.c", name), "feraiseexcept"))
            expect((report["complete"], gaps(report)), (True, []))


def paths(place, depth):
    """The count of each chain of callers, and the file and line of its frame at DEPTH."""
    return [(path["count"], pick(path["callers"][depth], "file line"))
            for path in place.get("paths", [])]


def test_each_caller_has_its_count():
    for rounds in 1, 1000:
        place = only_place(origins("callers", rounds)[1])
        expect(pick(place, "function count"), ("ratio", rounds + 1))
        expect(paths(place, 0), [(rounds, line_of("origins.c", "expected")),
                                 (1, line_of("origins.c", "bug"))])
        expect(place["callers"], place["paths"][0]["callers"])
    text = execute(*TRAP, build("origins.c"), "callers", 3).stderr
    for caller in "expected", "bug":
        assert "{} at {}:{}".format(caller, *line_of("origins.c", caller)) in text, text


def test_callers_that_differ_in_a_distant_frame():
    expect(paths(only_place(origins("distant_callers")[1]), 2),
           [(1, line_of("origins.c", "near")), (1, line_of("origins.c", "far"))])


def test_the_instructions_of_a_line_are_one_place():
    place = only_place(origins("one_line")[1])
    instructions = place.get("instructions", [])
    expect(sorted((each["instruction"].split()[0], each["count"]) for each in instructions),
           [("divsd", 1), ("mulsd", 1)])
    expect(pick(place, "count instruction operands"),
           (2, *pick(instructions[0], "instruction operands")))


def test_a_place_has_its_task_and_time():
    result, report = origins("tasks")
    expect([f"{place.get('pid')} {place.get('tid')}" for place in report["places"]],
           result.stdout.splitlines())
    first, second = report["places"]
    assert 0 <= first["time"] and first["time"] + 0.09 < second["time"] < 60, report
    expect((first["rank"], second["rank"]), (None, None))


def frames(place):
    return [pick(frame, "function file line") for frame in (place, *place["callers"])]


def test_lld_gives_the_callers_that_gnu_ld_gives():
    for options in [], ["-no-pie"], ["-static"]:
        gnu, lld = (frames(only_place(trap(build("origins.c", f"-fuse-ld={linker}", *options),
                                           "callers", 0)[1])) for linker in ("bfd", "lld"))
        expect([frame[0] for frame in gnu], ["ratio", "bug", "callers", "main"])
        expect(lld, gnu)


def check_ratio(program):
    expect(frames(only_place(trap(program)[1])),
           [("ratio", *line_of("ratio.c", "quotient")), ("main", *line_of("ratio-main.c", "call"))])


def test_a_library_that_lld_has_linked():
    check_ratio(build("ratio-main.c", build("ratio.c", "-shared", "-fPIC", "-fuse-ld=lld")))


def test_link_time_optimization():
    check_ratio(build("ratio-main.c", "-flto", str(SOURCES / "ratio.c")))
    check_ratio(build("ratio-main.c", "-flto", "-fuse-ld=lld", str(SOURCES / "ratio.c"),
                      compiler="clang"))


def check_eigen(tag, *options):
    program = build("eigen.cc", "-I/usr/include/eigen3", *options, compiler="g++")
    expect([frame[1:] for frame in frames(only_place(trap(program)[1]))],
           [line_of("eigen.cc", tag), line_of("eigen.cc", "call")])


def test_eigen():
    check_eigen("shallow")


def test_eigen_with_deeper_inlining():
    check_eigen("deep", "-DDEEP", "-O3")


def test_two_programs_at_one_path():
    """The second program takes over the inode of the first, or only its name."""
    for flags in [], ["-Wl,--build-id=none"]:
        first, second = build("twins.c", *flags), build("twins.c", "-DSECOND", *flags)
        for install in "cp", "cp --remove-destination":
            _, report = trap("sh", "-c", f"for each in {first} {second} {second}; do "
                             f"{install} $each twin; ./twin; done")
            expect([pick(place, "file line count") for place in report["places"]],
                   [(*line_of("twins.c", "first"), 1), (*line_of("twins.c", "second"), 2)])


def test_one_trap_in_a_flood_is_found_or_said_to_be_missable():
    _, report = origins("flood_then_one")
    assert re.fullmatch(r"invalid:\d+( ratio:1)?", counts(report)), counts(report)
    assert has_note(report, "too often", "may be missing"), report["notes"]


def test_x87_flags_of_any_thread_are_announced():
    for name in "x87_in_ended_thread", "x87_in_live_thread":
        result, report = origins(name)
        expect((outcome(result), report["places"]), (NAN, []))
        assert has_note(report, "x87", "invalid"), (name, report)


def test_x87_flags_that_were_cleared_are_not_announced():
    """The text still tells that x87 code is not watched."""
    result, report = origins("x87_cleared")
    expect((outcome(result), report["places"], gaps(report)), (NAN, [], []))
    assert re.search("x87.*not watched", execute(*TRAP, build("origins.c"), "x87_cleared").stderr)


def test_fail_on_a_program_that_was_not_watched():
    for link in (), ("-static",):
        program = build(TESTS / "cases/origin.c", "-m32", "-msse2", "-mfpmath=sse", *link)
        result = execute(*TRAP, "--fail", "-o", "text", program)
        expect(outcome(result)[:2], (125, "-nan\n"))
        assert "watched" in result.stderr, result
        expect(execute(*TRAP, program).returncode, 0)


def test_on_may_be_repeated():
    for options, want in [("--on invalid --on divzero", "invalid:1 divzero:1"),
                          ("--on invalid --on overflow", "invalid:1"),
                          ("--on divzero,underflow --on overflow --on overflow", "divzero:1")]:
        result = execute(*TRAP, "--json", *options.split(), build("origins.c"), "traps_and_waits")
        expect((options, counts(json.loads(result.stderr))), (options, want))


def test_a_dash_is_standard_output():
    result = execute(*TRAP, "-o", "-", build("guarded.c"), "plain")
    assert result.stdout.startswith("-nan\ninvalid, once, in invalid") and not result.stderr, result
    result = execute(*TRAP, "--json", "-o", "-", build("twins.c"))
    expect((counts(json.loads(result.stdout)), Path("-").exists()), ("main:1", False))


def check_ranks(name, ranks):
    """Rank N has trapped N + 1 times."""
    expect({path.name: [(place["count"], place.get("rank"))
                        for place in json.loads(path.read_text())["places"]]
            for path in Path().glob(f"{name}*")},
           {f"{name}.{rank}": [(rank + 1, rank)] for rank in ranks})


def test_each_rank_has_its_file():
    for variable in RANK_VARIABLES:
        for rank in 0, 12:
            execute(*TRAP, "--json", "-o", variable, build("origins.c"), "callers", rank,
                    env={**os.environ, variable: str(rank)})
        check_ranks(variable, [0, 12])


def test_ranks_of_mpirun():
    result = execute(*LOOPBACK_ONLY, "mpirun", "--allow-run-as-root", "--oversubscribe", "-n", 4,
                     *TRAP, "--json", "-o", "mpi", "sh", "-c",
                     f"{build('origins.c')} callers $OMPI_COMM_WORLD_RANK")
    assert result.returncode == 0, result
    check_ranks("mpi", range(4))


def test_a_killed_run_keeps_its_places():
    for file, *options in [Path("killed.txt")], [Path("killed.json"), "--json"]:
        with started(*TRAP, *options, "-o", file, build("origins.c"), "traps_and_waits") as perf:
            tracer = int(status_of(int(perf.stdout.readline()), "TracerPid"))
            assert tracer
            until(lambda: file.exists() and file.read_text().count("divsd") >= 2
                  and "{1}" in file.read_text(), seconds=5)
            os.kill(tracer, signal.SIGKILL)
            expect(perf.wait(), 125)
    expect(re.findall(r"(?m)^(\w+), once", Path("killed.txt").read_text()), ["invalid", "divzero"])
    report = json.loads(Path("killed.json").read_text())
    expect((counts(report), report["complete"]), ("invalid:1 divzero:1", False))


def test_1000_places():
    _, report = trap(build_places(1000))
    expect([pick(place, "function line count") for place in report["places"]],
           [(f"f{nr}", nr + 1, 1) for nr in range(1000)])
    expect(report["complete"], True)


def test_200_libraries():
    build_libraries(200)
    result, report = trap(build("many.c"), "libraries", 200)
    expect((result.returncode, report["complete"]), (0, True))
    expect({pick(place, "file line") for place in report["places"]},
           {line_of("ratio.c", "quotient")})
    expect(sum(place["count"] for place in report["places"]), 200)


def test_400_sleeping_threads():
    for name in "threads", "threads_and_generated_code":
        result, report = trap(build("many.c"), name, 400)
        expect((outcome(result), counts(report)), ((0, "", ""), "invalid:2000"))


for variable in RANK_VARIABLES:
    os.environ.pop(variable, None)
if not HAS_AVX512:
    print("# This CPU lacks AVX-512, so the tests test_avx512_* are left out.")
main({name: test for name, test in globals().items() if HAS_AVX512 or "avx512" not in name})
