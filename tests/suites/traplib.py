# SPDX-License-Identifier: GPL-2.0
"""What the suites of perf simd trap share."""
import json
import os
import re
import resource
import shutil
import signal
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from functools import cache
from itertools import zip_longest
from pathlib import Path
from subprocess import PIPE

from host import PERF

TESTS = Path(__file__).resolve().parents[1]
SOURCES = TESTS / "host/trap"
LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")
TRAP = [PERF, "simd", "trap"]
ALL = "invalid,denormal,divzero,overflow,underflow"
X87_NOTE = "x87 code, such as that for long double, is not watched."
# What a JVM prints of perf's agent
NOTICE = re.compile(r"Picked up JAVA_TOOL_OPTIONS: .*\n")
# This prefix runs a command in a network namespace that has only the loopback interface.
LOOPBACK_ONLY = ["unshare", "--net", *["--map-root-user"] * (os.getuid() != 0),
                 "sh", "-c", 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"', "sh"]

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


def difference(bare, traced):
    """Return the number and both versions of the first line that differs, or None."""
    pairs = zip_longest(*([*run.stdout.splitlines(), run.stderr, run.returncode]
                          for run in (bare, traced)))
    return next(((nr, *pair) for nr, pair in enumerate(pairs, 1) if pair[0] != pair[1]), None)


def pick(place, keys):
    return tuple(place[key] for key in keys.split())


def counts(report):
    """As "function:count ...", in the report's order."""
    return " ".join(f"{place['function']}:{place['count']}" for place in report["places"])


def line_of(source, tag):
    """The file and the line that ends in the comment TAG."""
    lines = (SOURCES / source).read_text().splitlines()
    number, = (nr for nr, line in enumerate(lines, 1) if re.search(rf"[*/!] {tag}( \*/)?$", line))
    return Path(source).name, number


def status_of(pid, key):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(line.split()[1] for line in lines if line.startswith(f"{key}:"))


def until(condition, seconds=30):
    for _ in range(seconds * 100):
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError("it never happened")


def gaps(report):
    """The notes, less the one on x87 that a complete report has too."""
    return [note for note in report["notes"] if note != X87_NOTE]


def has_note(report, *words):
    """Whether the report is incomplete, with a note that has all the words."""
    return not report["complete"] and any(all(word in note for word in words)
                                          for note in gaps(report))


def build_places(count):
    """Return a program that computes 0/0 in COUNT functions, which are on lines 1 to COUNT."""
    source = Path(f"places{count}.c").resolve()
    source.write_text("".join([
        *(f"void f{nr}(volatile double *x) {{ x[1] = x[0] / x[0]; }}\n" for nr in range(count)),
        "int main(void) { double x[2] = { 0 };", *(f" f{nr}(x);" for nr in range(count)), " }\n"]))
    return build(source, "-O0")


def build_libraries(count):
    """Make the libraries that "many.c libraries COUNT" opens."""
    for nr in range(count):
        shutil.copy(build("ratio.c", "-shared", "-fPIC"), f"{nr}.so")
