#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""trap-libraries.py PERF: the tests of NumPy and LAPACK, and the JVM, under perf simd trap."""
import os
import re

from host import expect, main
from traplib import ALL, LIBRARIES, SOURCES, execute, outcome, trap

NUMPY = ["core.tests.test_errstate", "core.tests.test_umath", "core.tests.test_half",
         "core.tests.test_umath_complex", "lib.tests.test_nanfunctions"]


def same(*command, **how):
    """Return the output, less its times, and the places."""
    bare = execute(*command, seconds=600, **how)
    traced, report = trap(*command, on=ALL, seconds=600, **how)
    for result in bare, traced:
        result.stdout = re.sub(r"(?m)( in [\d.]+s|Total time used).*", "", result.stdout)
    expect(outcome(traced), outcome(bare))
    expect(bare.returncode, 0)
    print(f"# {len(report['places'])} places, complete: {report['complete']}")
    return bare.stdout, report["places"]


def test_numpy():
    output, places = same("/usr/bin/python3", "-m", "pytest", "-q", "-p", "no:cacheprovider",
                          "--pyargs", *(f"numpy.{name}" for name in NUMPY))
    print("#", output.splitlines()[-1])
    assert int(re.search(r"(\d+) passed", output)[1]) > 1000, output
    expect({place["exception"] for place in places}, set(ALL.split(",")))


def test_lapack():
    folder = LIBRARIES / "lapack"
    env = {**os.environ, "LD_LIBRARY_PATH": f"{folder}:{LIBRARIES}/blas",
           "OPENBLAS_NUM_THREADS": "1"}
    for program, data in [("xlintstrfd", "dtest_rfp"), ("xlintstds", "dstest"), ("xeigtstd", "sep"),
                          ("xeigtsts", "sec"), ("xeigtstz", "zec"), ("xeigtstc", "nep")]:
        output, places = same(folder / program, input=(folder / f"{data}.in").read_text(), env=env)
        assert "passed the threshold" in output and places, output


def test_jvm():
    expect(execute("javac", "-d", ".", SOURCES / "Divide.java").returncode, 0)
    result, report = trap("java", "Divide", on="divzero")
    expect(outcome(result), (0, "Infinity\nInfinity\n/ by zero\n", ""))
    operands = " ".join(place["operands"] for place in report["places"])
    assert "{42}" in operands or not report["complete"], report
    assert "{1e+09}" in operands, report


main(globals())
