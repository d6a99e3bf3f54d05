# SPDX-License-Identifier: GPL-2.0
"""What the suites of perf simd trap share."""
import json
import os
import resource
import signal
import subprocess
import threading
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from subprocess import PIPE

from host import PERF

TESTS = Path(__file__).resolve().parents[1]
SOURCES = TESTS / "host/trap"
LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")
TRAP = [PERF, "simd", "trap"]
ALL = "invalid,denormal,divzero,overflow,underflow"

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@cache
def build(source, *options, compiler="gcc"):
    """Return the path of the program. SOURCE is relative to SOURCES."""
    name = "./" + "".join(filter(str.isalnum, "".join([Path(source).name, compiler, *options])))
    libraries = ["-D_GNU_SOURCE", "-lm"] if str(source).endswith(".c") else []
    subprocess.run([compiler, "-O2", "-g", "-o", name, SOURCES / source, *options, *libraries],
                   check=True)
    return name


@contextmanager
def started(*command, seconds=60, **how):
    """A process with pipes, in a group of its own, which is killed at the end or if it hangs."""
    def kill():
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)

    how = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE, "process_group": 0, **how}
    with subprocess.Popen([*map(str, command)], text=True, **how) as process:
        watchdog = threading.Timer(seconds, kill)
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            kill()


def execute(*command, input="", **how):
    with started(*command, **how) as process:
        output = process.communicate(input)
        return subprocess.CompletedProcess(command, process.returncode, *output)


def trap(*command, on="invalid,divzero,overflow", **how):
    """Return the finished process and its report."""
    report = Path("report.json")
    report.unlink(missing_ok=True)
    result = execute(*TRAP, "--on", on, "--json", "-o", report, "--", *command, **how)
    assert report.exists() and report.read_text(), result
    return result, json.loads(report.read_text())


def outcome(result):
    return result.returncode, result.stdout, result.stderr


def pick(place, keys):
    return tuple(place[key] for key in keys.split())


def counts(report):
    """As "function:count ...", in the report's order."""
    return " ".join(f"{place['function']}:{place['count']}" for place in report["places"])
