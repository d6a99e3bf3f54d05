#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""trap-harm.py PERF: perf simd trap cuts no system call short, kills nothing and holds nothing."""
import fcntl
import os
import resource
import signal
import termios
from pathlib import Path

from host import expect, main
from traplib import TRAP, build, counts, execute, line_of, outcome, pick, started, trap, until

TRANSFERS = "write writev send sendmsg recv recvmsg read_zero getrandom".split()
# Each call that waits, and its errno when the time is up.
WAITS = {"semtimedop": "EAGAIN", "io_getevents": "0", "epoll_wait": "0", "sigtimedwait": "EAGAIN",
         "socket": "EAGAIN"}
NAN = 0, "-nan\n", ""


def unharmed(want, *command, **how):
    """Check that the command has the outcome WANT with and without tracer. Return the report."""
    expect((command, outcome(execute(*command, **how))), (command, want))
    result, report = trap(*command, **how)
    expect((command, outcome(result)), (command, want))
    return report


def bytes_from_python(script, reader):
    """Unbuffered, Python makes one write() for a string and does not look at its result."""
    result = execute("bash", "-o", "pipefail", "-c", f'"$@" | ({reader})', "bash", *TRAP,
                     "/usr/bin/python3", "-u", "-c", script)
    expect(result.returncode, 0)
    return int(result.stdout)


def test_python_writes_all_while_a_child_ends():
    script = "import subprocess; subprocess.Popen(['sleep', '0.1']); print('x' * 1000000)"
    expect(bytes_from_python(script, "read -n 1; sleep 0.5; wc -c"), 1_000_000)


def test_python_writes_all_with_a_callback():
    script = "import ctypes; f = ctypes.CFUNCTYPE(None)(lambda: 0); print('x' * 100000000)"
    expect(bytes_from_python(script, "read -n 1; sleep 0.3; wc -c"), 100_000_000)


def check_transfers(disturbance, length="whole", calls=TRANSFERS):
    want = 0, "".join(f"{call} {length} intact\n" for call in calls), ""
    for caller in "main", "thread":
        unharmed(want, build("calls.c"), disturbance, caller, *calls)


def test_transfers_while_children_end():
    check_transfers("children")


def test_transfers_under_an_ignored_signal():
    check_transfers("ignored")


def test_transfers_under_a_signal_that_is_ignored_by_default():
    check_transfers("ignored_by_default")


def test_transfers_beside_generated_code():
    check_transfers("generated")


def test_transfers_beside_a_flood():
    check_transfers("flood")


def test_a_handled_signal_still_cuts_a_transfer_short():
    check_transfers("handled", "short", TRANSFERS[:6])


def test_ignored_signals_do_not_prolong_a_timeout():
    """Each call waits 300 ms. A timeout that each signal restarts takes over 3,000 ms."""
    for disturbance, caller, calls in [("ignored", "thread", list(WAITS)),
                                       ("ignored_by_default", "main", list(WAITS)[:2])]:
        result, _ = trap(build("calls.c"), disturbance, caller, *calls)
        rows = [line.split() for line in result.stdout.splitlines()]
        expect((result.returncode, [row[:2] for row in rows]),
               (0, [[call, WAITS[call]] for call in calls]))
        expect([row for row in rows if not 280 <= int(row[2]) < 2000], [])


def test_a_handled_signal_still_ends_a_wait():
    result, _ = trap(build("calls.c"), "handled", "main", *WAITS)
    expect([line.split()[:2] for line in result.stdout.splitlines()],
           [[call, "EINTR"] for call in WAITS])


def mode_test(name):
    def test():
        for rounds in 1, 1000, 1_000_000:
            report = unharmed(NAN, build("modes.c"), name, rounds)
            # The tracer may give up on an instruction that writes MXCSR a million times.
            gave_up = (name in ("reads_and_writes", "disables") and rounds > 1000
                       and not report["complete"])
            assert counts(report) == "invalid:1" or gave_up, (rounds, report)
    return test


globals().update({f"test_mode_{name}": mode_test(name) for name in [
    "from_fegetenv", "from_stmxcsr", "from_fxsave", "from_xsave", "from_another_thread",
    "from_generated_code", "with_other_rounding", "with_one_more_mask", "reads_and_writes",
    "disables"]})


def test_fortran_sets_its_halting_mode():
    for rounds in 400, 20_000:
        report = unharmed((0, f"{rounds} NaN\n", ""), build("halting.f90", compiler="gfortran"),
                          rounds)
        found = [pick(place, "exception file line") for place in report["places"]]
        assert (found == [("invalid", *line_of("halting.f90", "quotient"))]
                or rounds > 400 and not report["complete"]), report


def test_300_programs_from_one_shell():
    script = f"for i in $(seq 300); do {build('modes.c')} disables 1 || exit; done"
    expect(counts(unharmed((0, "-nan\n" * 300, ""), "sh", "-c", script)), "invalid:300")


def test_more_children_than_the_tracer_may_open_files():
    for children, files in (1100, 1024), (100, 32):
        report = unharmed(
            (0, "0 failed\n", ""), build("many.c"), "children_at_once", children,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (files, files)))
        assert counts(report) == "invalid:1" or not report["complete"], report


def test_children_that_have_ended_cost_no_memory():
    for name in "forks", "execs":
        peaks = []
        for children in 10, 100:
            result, report = trap(build("many.c"), name, children)
            expect((result.returncode, counts(report)), (0, f"logarithm:{children}"))
            peaks.append(int(result.stdout))
        assert 0 < peaks[1] < 1.2 * peaks[0], (name, peaks)


def check_seccomp(*names):
    for name in names:
        for state in "default", "blocked", "ignored", "handled":
            report = unharmed((0, "nan\n", ""), build("confined.c"), name, state)
            assert counts(report) == "invalid:2" or not report["complete"], (name, state, report)


def test_a_seccomp_filter():
    check_seccomp("kills_on_sigaction", "traps_on_sigaction", "allows_only_write")


def test_strict_seccomp():
    check_seccomp("strict", "strict_by_seccomp")


def test_strict_seccomp_still_kills():
    unharmed((-signal.SIGKILL, "nan\n", ""), build("confined.c"), "strict_and_broken")


def status_after_key(key, *command):
    keyboard, terminal = os.openpty()
    with started(*command, stdin=terminal, process_group=None, start_new_session=True,
                 preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) as process:
        expect(process.stdout.readline(), "ready\n")
        os.write(keyboard, key)
        status = process.wait()
    os.close(keyboard)
    os.close(terminal)
    return status


def test_ctrl_c_ends_a_command_with_its_own_process_group():
    """If the key is lost, each command ends with status 0 after five seconds."""
    sleeper = ("import signal, time; signal.signal(signal.SIGINT, signal.SIG_DFL);"
               "print('ready', flush=True); time.sleep(5)")
    leader = "import os; os.getpgrp() == os.getpid() or os.setpgid(0, 0);"
    for command in (["timeout", "60", "/usr/bin/python3", "-c", sleeper],
                    ["/usr/bin/python3", "-c", leader + sleeper]):
        for key, number in (b"\x03", signal.SIGINT), (b"\x1c", signal.SIGQUIT):
            bare = status_after_key(key, *command)
            assert bare in (-number, 128 + number), bare
            expect(status_after_key(key, *TRAP, *command), bare)


def test_a_daemon_holds_no_pipe_of_the_command():
    """The daemon answers only if all the pipes have closed while it is still alive."""
    go, answer = Path("go"), Path("answer")
    for tool in [], TRAP, [*TRAP, "-o", "text"]:
        go.unlink(missing_ok=True)
        answer.write_text("")
        reader, writer = os.pipe()
        with started(*tool, build("daemon.c"), pass_fds=[writer]) as process:
            os.close(writer)
            expect((process.communicate()[0], process.returncode), ("", 0))
            expect(os.read(reader, 1), b"")
            os.close(reader)
            go.touch()
            until(answer.read_text, seconds=5)
        expect(answer.read_text(), "-nan\n")


# A job in the background may inherit these signals as ignored.
for ignored in signal.SIGINT, signal.SIGQUIT:
    signal.signal(ignored, signal.SIG_DFL)
main(globals())
