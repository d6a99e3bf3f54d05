#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""trap-command.py PERF: the options of perf simd trap, its status, and signals sent to it."""
import fcntl
import json
import os
import resource
import termios
import time
from contextlib import contextmanager
from pathlib import Path
from signal import (SIG_DFL, SIGCONT, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGSTOP, SIGTERM, SIGTSTP,
                    SIGUSR1, SIGUSR2, signal)

from host import expect, main
from traplib import (TESTS, TRAP, build, counts, execute, outcome, pick, started, status_of, trap,
                     until)

X87 = "x87 code, such as that for long double, is not watched.\n"
REPORT = """invalid, once, in density at origin.c:8
    divsd %xmm1, %xmm0    XMM0:{0} XMM1:{0}
    called from main at origin.c:21

""" + X87
FORWARDED = SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1


def origin():
    return build(TESTS / "cases/origin.c", "-fno-inline")


def test_text():
    expect(outcome(execute(*TRAP, origin())), (0, "-nan\n", REPORT))
    expect(outcome(execute(*TRAP, "-o", "text", origin())), (0, "-nan\n", ""))
    expect(Path("text").read_text(), REPORT)
    expect(outcome(execute(*TRAP, "true")),
           (0, "", "Nothing trapped on invalid,divzero,overflow.\n"
            "A NaN or an infinity that comes from constants or from input raises nothing.\n" + X87))


def test_a_nan_that_was_only_met():
    for name, met in ("comparison", True), ("quiet_nan", False):
        text = execute(*TRAP, build("operands.c", "-lmvec"), name).stderr
        expect((name, "It did not make the NaN" in text), (name, met))


def test_json():
    report = json.loads(execute(*TRAP, "--json", origin()).stderr)
    place, = report["places"]
    dso = Path(origin()).name
    expect(pick(place, "exception count function dso file line instruction operands"),
           ("invalid", 1, "density", dso, "origin.c", 8, "divsd %xmm1, %xmm0", "XMM0:{0} XMM1:{0}"))
    expect([pick(caller, "function dso file line") for caller in place["callers"]],
           [("main", dso, "origin.c", 21)])
    expect(report["complete"], True)


def test_status():
    for status, *words in [
        (2, "--fail", origin()), (0, "--fail", "--on", "divzero", origin()),
        (7, "sh", "-c", "exit 7"), (7, "--fail", "--", "sh", "-c", "exit 7"),
        (-SIGTERM, "sh", "-c", "kill $$"), (2, "--fail", build("fenv.c"), "x87"),
        (2, "--fail", build("fenv.c"), "generated"),
    ]:
        expect((words, execute(*TRAP, *words).returncode), (words, status))


def test_the_choice_of_exceptions():
    for on, want in [("divzero", "divzero:1"), ("INVALID", "invalid:1"), ("overflow", ""),
                     (" DivZero , invalid ", "invalid:1 divzero:1")]:
        expect(counts(trap(build("fenv.c"), "reads_masks", on=on)[1]), want)


def test_mistakes():
    for text, *words in [("underflow", "--on", "invalid,nan"), ("underflow", "--on", ""),
                         ("no/such", "-o", "no/such")]:
        result = execute(*TRAP, *words, "echo", "ran")
        assert result.returncode and text in result.stderr and not result.stdout, result
    for status, text, *words in [
        (129, "perf simd trap [<options>]"), (127, "cannot run no-such", "no-such"),
        (126, "cannot run /", "/"), (125, "cannot write the report", "-o", "/dev/full", "true"),
    ]:
        result = execute(*TRAP, *words)
        assert result.returncode == status and text in result.stderr, result
        assert "Nothing trapped" not in result.stderr, result


def test_without_ptrace():
    """A process can have only one tracer."""
    result = trap(*TRAP, "echo", "ran")[0]
    assert outcome(result)[:2] == (125, "") and "ptrace" in result.stderr, result


@contextmanager
def listening(**how):
    """Yield perf and the ID of a program that prints the signals which it gets."""
    with started(*TRAP, "--json", build("signals.c"), "listens", **how) as perf:
        line = perf.stdout.readline()
        assert line, perf.stderr.read()
        yield perf, int(line)


def hears(perf, number):
    expect(perf.stdout.readline(), f"got {number.name[3:]}\n")


def finish(perf, signals):
    """A signal that was passed on wrongly would be ahead of this one."""
    perf.send_signal(SIGUSR2)
    expect((perf.stdout.read(), perf.wait()), ("done\n", 0))
    expect(counts(json.load(perf.stderr)), f"invalid:{signals} divzero:1")


def test_signals_to_perf_and_to_the_group_arrive_once():
    for send in os.kill, os.killpg:
        with listening() as (perf, _):
            for number in FORWARDED:
                send(perf.pid, number)
                hears(perf, number)
            finish(perf, len(FORWARDED))


def test_ctrl_c():
    keyboard, terminal = os.openpty()
    with listening(stdin=terminal, process_group=None, start_new_session=True,
                   preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) as (perf, _):
        for key, number in (b"\x03", SIGINT), (b"\x1c", SIGQUIT):
            os.write(keyboard, key)
            hears(perf, number)
        finish(perf, 2)


def test_ctrl_c_leaves_a_report():
    with started(*TRAP, "sh", "-c", f"{origin()}; exec cat") as perf:
        expect(perf.stdout.readline(), "-nan\n")
        print("ready", file=perf.stdin, flush=True)
        expect(perf.stdout.readline(), "ready\n")
        os.killpg(perf.pid, SIGINT)
        expect((perf.stderr.read(), perf.wait()), (REPORT, -SIGINT))


def test_job_control():
    for number in SIGTSTP, SIGSTOP:
        with listening() as (perf, program):
            os.killpg(perf.pid, number)
            expect(os.WSTOPSIG(os.waitpid(perf.pid, os.WUNTRACED)[1]), number)
            until(lambda: status_of(program, "State") in "tT")
            os.killpg(perf.pid, SIGCONT)
            hears(perf, SIGCONT)
            finish(perf, 1)


def test_the_program_outlives_perf():
    with listening() as (perf, program):
        perf.kill()
        expect(perf.wait(), -SIGKILL)
        os.kill(program, SIGUSR1)
        hears(perf, SIGUSR1)
        os.kill(program, SIGUSR2)
        expect(perf.stdout.read(), "done\n")
        expect(counts(json.load(perf.stderr)), "invalid:1 divzero:1")


def test_the_program_dies_with_the_tracer():
    with listening() as (perf, program):
        tracer = int(status_of(program, "TracerPid"))
        assert tracer
        os.kill(tracer, SIGKILL)
        expect((perf.stdout.read(), perf.wait()), ("", 125))
        assert "the tracer was killed" in perf.stderr.read()


def test_a_child_runs_on_if_its_parent_is_killed_in_fork():
    def await_state(pid, state):
        while not status_of(pid, "State").startswith(state):
            time.sleep(0.01)

    with started(*TRAP, build("tasks.c"), "forks_when_told", seconds=20) as perf:
        parent = int(perf.stdout.readline())
        tracer = int(status_of(parent, "TracerPid"))
        await_state(parent, "S")
        os.kill(tracer, SIGSTOP)
        await_state(tracer, "T")
        print(file=perf.stdin, flush=True)
        await_state(parent, "t")
        os.kill(parent, SIGKILL)
        while int(status_of(parent, "SigPnd"), 16):
            time.sleep(0.01)
        os.kill(tracer, SIGCONT)
        expect(perf.stdout.read(), "1f85\n")


def test_processes_that_have_ended_hold_no_file():
    _, report = trap("sh", "-c", f"for i in $(seq 100); do /bin/true; done; {origin()}",
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
    expect((counts(report), report["complete"]), ("density:1", True))


def test_a_daemon_runs_on():
    with started(*TRAP, "--json", build("tasks.c"), "leaves_daemon") as perf:
        expect(perf.wait(), 0)
        output, text = perf.communicate()
        report = json.loads(text)
        expect((output, counts(report), report["complete"]), ("1f85\n", "divzero:1", False))


# A job in the background may inherit these as ignored.
for ignored in SIGINT, SIGTSTP:
    signal(ignored, SIG_DFL)
main(globals())
