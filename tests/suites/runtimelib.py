# SPDX-License-Identifier: GPL-2.0
"""What the suites of the runtimes share. Their arguments after PERF are folders with runtimes."""
import shutil
import sys
from pathlib import Path

from host import PERF, expect
from recordings import HOST, call
from traplib import NOTICE, execute

SOURCES = HOST / "runtimes"
FOLDERS = ":".join(sys.argv[2:])
PYTHON, JAVA, JAVAC, NODE, JULIA = (shutil.which(name, path=FOLDERS or None)
                                    for name in ("python3", "java", "javac", "node", "julia"))
if not FOLDERS:
    PYTHON = "/usr/bin/python3"


def command(source):
    path = SOURCES / source
    if path.suffix == ".java":
        call(JAVAC, "-d", "classes", path)
        return [JAVA, "-cp", "classes", path.stem]
    return [*{".py": [PYTHON, "-B"], ".js": [NODE], ".jl": [JULIA]}[path.suffix], path]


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
