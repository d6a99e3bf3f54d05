#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""trap-stop.py PERF: --stop leaves a program for gdb, and the program can go on."""
import os
import re
import signal
from contextlib import contextmanager
from pathlib import Path

from host import expect, main
from traplib import SOURCES, TRAP, build, execute, line_of, outcome, started, status_of, until


@contextmanager
def stopped(*command):
    """perf, which has ended, and the ID that it gives for gdb. The program still has its pipes."""
    with open("said", "w") as said, started(*TRAP, "--stop", "--", *command, stderr=said) as perf:
        expect(perf.wait(), 0)
        tid = int(re.search(r"gdb -p (\d+)", Path("said").read_text())[1])
        for thread in os.listdir(f"/proc/{tid}/task"):
            until(lambda: status_of(thread, "State") == "T")
            expect(status_of(thread, "TracerPid"), "0")
        yield perf, tid


def gdb(tid, *commands):
    return execute("gdb", "-nx", "-batch", "-p", tid,
                   *(word for command in commands for word in ("-ex", command))).stdout


def test_gdb_shows_the_frame_and_the_operands():
    with stopped(build("stop.c"), 0) as (perf, tid):
        shown = gdb(tid, "bt", "x/i $pc", "p $xmm0.v2_double[0]", "p $xmm1.v2_double[0]")
        for frame in r"#0 .*difference .* at \S*%s:%d" % line_of("stop.c", "difference"), \
                     r"#1 .*main .* at \S*%s:%d" % line_of("stop.c", "call"):
            assert re.search(frame, shown), shown
        assert re.search(r"subsd .*\n\$1 = inf\n\$2 = inf\n", shown), shown

        os.kill(tid, signal.SIGCONT)
        expect(perf.stdout.read(), "1 NaNs, MXCSR 0x1f81, mmap 1\n")


def test_threads_go_on_to_their_normal_end():
    bare = execute(build("stop.c"), 6).stdout
    for _ in range(20):
        with stopped(build("stop.c"), 6) as (perf, tid):
            os.kill(tid, signal.SIGCONT)
            expect(perf.stdout.read(), bare)


def test_a_child_stops_and_its_parent_goes_on_afterwards():
    with stopped("sh", "-c", f"{build('stop.c')} 0; echo $?; /bin/echo more") as (perf, tid):
        os.kill(tid, signal.SIGCONT)
        expect(perf.stdout.read(), "1 NaNs, MXCSR 0x1f81, mmap 1\n0\nmore\n")


def test_python_goes_on():
    script = f"import runpy; runpy.run_path('{SOURCES}/script.py')['called'](); print('end')"
    with stopped("/usr/bin/python3", "-B", "-c", script) as (perf, tid):
        os.kill(tid, signal.SIGCONT)
        expect(perf.stdout.read(), "end\n")


def test_a_healthy_program_is_not_stopped():
    result = execute(*TRAP, "--stop", "-o", "report", "--", "sh", "-c", "echo end; exit 3")
    expect(outcome(result), (3, "end\n", ""))


main(globals())
