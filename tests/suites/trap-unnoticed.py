#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""trap-unnoticed.py PERF: programs do under perf simd trap what they do without it."""
import os
import re
import shutil
import signal
from signal import SIGFPE, SIGTERM, SIGTRAP

from host import PERF, expect, main
from traplib import ALL, TESTS, TRAP, build, counts, execute, outcome, trap

BOTH = "invalid:1 divzero:1"
MANY = r"invalid:\d+"
SLEPT = "epoll_wait ok; nanosleep ok; sigtimedwait EAGAIN"
# The source, the case, the lines that it prints, its places, and its status unless that is 0.
# The places are a pattern. Where it has a + or a ?, the report need not be complete.
CASES = [
    ("fenv", "reads_masks", "1f80; 1f81; 4 0", BOTH),
    ("fenv", "sets_environment", "7f84", BOTH),
    ("fenv", "holds_exceptions", "1f81; 1f84", "divzero:1 invalid:1"),
    ("fenv", "busy_reads", "1 0", "invalid:1"),
    ("fenv", "busy_copy", "-nan", "invalid:1"),
    ("fenv", "busy_guard", "-nan", r"invalid:\d+"),
    ("fenv", "busy", "-nan", "(invalid:1)?"),
    ("fenv", "exact_tiny", "0", ""),
    ("fenv", "flush_to_zero", "9fb0; 0x0p+0", "flush_to_zero:1"),
    ("fenv", "enables", "went on; SIGFPE 3", BOTH),
    ("fenv", "unmasks", "went on; SIGFPE 3", BOTH),
    ("fenv", "unmasks_when_busy", "went on; SIGFPE 3", BOTH),
    ("fenv", "unmasks_old_flag", "SIGFPE 7", "divzero:1"),
    ("fenv", "dies_of_its_trap", "", "invalid:1", -SIGFPE),
    ("fenv", "integer_division", "SIGFPE 1", BOTH, -SIGFPE),
    ("signals", "blocked", "blocked same; blocked same", "invalid:1"),
    ("signals", "ignored", "open same; open same", "invalid:1"),
    ("signals", "blocked_handler", "blocked same; blocked same", "invalid:1"),
    ("signals", "blocked_in_another_thread", "1000", MANY),
    ("signals", "pending_fpe", "unblocking; got FPE", "invalid:1"),
    ("signals", "pending_trap", "unblocking; got TRAP", "invalid:1"),
    ("signals", "own_breakpoint", "got TRAP; got FPE", "invalid:1", -SIGTRAP),
    ("signals", "handler", "1f80 3f80; 3f84", BOTH),
    ("signals", "sleeps", SLEPT, MANY),
    ("signals", "sleeps_through_ignored", SLEPT, "invalid:1"),
    ("signals", "interrupted", "epoll_wait EINTR; pause EINTR", MANY),
    ("tasks", "threads", "1f80", "invalid:800"),
    ("tasks", "leader_leaves", "", "invalid:100"),
    ("tasks", "forks", "3f81; status 300", BOTH),
    ("tasks", "vforks", "status 300", BOTH),
    ("tasks", "spawns", "1f81; status 300", BOTH),
    ("tasks", "execs", "1f81", "divzero:1 invalid:1", 3),
    ("tasks", "thread_execs", "1f81", "divzero:1 invalid:1", 3),
    ("tasks", "stops_child", "status 137f; 1f81; status 300", "divzero:1 invalid:1"),
]


def case(source, name, lines, places, status=0):
    def test():
        want = status, "".join(f"{line}\n" for line in lines.split("; ") if line), ""
        for link in (), ("-static",):
            program = build(f"{source}.c", *link)
            expect(outcome(execute(program, name)), want)
            result, report = trap(program, name, on=ALL.replace("denormal,", ""), seconds=20)
            expect(outcome(result), want)
            assert re.fullmatch(places, counts(report)), counts(report)
            assert report["complete"] or re.search("[+?]", places), report
    return test


globals().update({f"test_{row[1]}": case(*row) for row in CASES})


def test_never_a_false_clean():
    for name, status in [("generated", 0), ("generated_and_cleared", 0), ("busy", 0),
                         ("generated_and_killed", -SIGTERM), ("busy_masking", 0)]:
        result, report = trap(build("fenv.c"), name)
        expect(result.returncode, status)
        assert counts(report) == "invalid:1" or not report["complete"], (name, report)


def test_masks_of_generated_code_are_undone():
    _, report = trap(build("fenv.c"), "generated_and_later")
    expect((counts(report), report["complete"]), ("invalid:1", False))


def test_x87_is_said_not_to_be_watched():
    result, report = trap(build("fenv.c"), "x87")
    expect((result.stdout, report["places"], report["complete"]), ("-nan\n", [], False))
    assert any("x87" in note and "raised invalid" in note for note in report["notes"]), report


def test_a_32_bit_program_is_said_not_to_be_watched():
    result, report = trap(build(TESTS / "cases/origin.c", "-m32", "-msse2", "-mfpmath=sse"))
    expect((outcome(result), report["complete"]), ((0, "-nan\n", ""), False))
    assert any("32-bit" in note for note in report["notes"]), report


def test_environment_and_files():
    for env in {}, {"PATH": "/usr/bin", "A": "b=c", "PERF_BUILDID_DIR": "x"}:
        bare = execute("/usr/bin/env", env=env).stdout
        expect(execute(*TRAP, "--no-jit", "/usr/bin/env", env=env).stdout, bare)
        added = trap("/usr/bin/env", env=env)[0].stdout.removeprefix(bare).splitlines()
        expect([line.split("=")[0] for line in added], ["ENABLE_GDBLISTENER", "PERF_JIT_ROOM"])
    for command in ["ls", "/proc/self/fd"], ["cat", "/proc/self/limits"], ["cat"]:
        expect(outcome(trap(*command, input="text")[0]), outcome(execute(*command, input="text")))


def test_inherited_signal_masks_and_dispositions():
    command = "grep", "^Sig[BI]", "/proc/self/status"
    for numbers in [], signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
        for prepare in (lambda: signal.pthread_sigmask(signal.SIG_SETMASK, numbers),
                        lambda: [signal.signal(number, signal.SIG_IGN) for number in numbers]):
            expect(trap(*command, preexec_fn=prepare)[0].stdout,
                   execute(*command, preexec_fn=prepare).stdout)


def as_ordinary_user(program, name):
    nobody = {"user": 65534, "group": 65534, "extra_groups": []} if os.getuid() == 0 else {}
    perf = shutil.copy(PERF, "./perf")
    for path in ".", program, perf:
        os.chmod(path, 0o755)
    return execute(perf, *TRAP[1:], program, name, **nobody)


def test_an_ordinary_user():
    result = as_ordinary_user(build("signals.c"), "blocked_handler")
    expect((result.returncode, result.stdout), (0, "blocked same\n" * 2))
    assert result.stderr.startswith("invalid, once, in invalid at raise.h:"), result


def test_a_program_that_is_not_dumpable():
    result = as_ordinary_user(build("tasks.c"), "forks_undumpable")
    expect((result.returncode, result.stdout), (0, "3f81\nstatus 300\n"))


main(globals())
