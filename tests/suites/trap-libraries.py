#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""trap-libraries.py PERF: the tests of CPython, NumPy and LAPACK, and the JVM, under the tracer."""
import os
import re
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from host import expect, main
from traplib import ALL, LIBRARIES, LOOPBACK_ONLY, NOTICE, SOURCES, execute, outcome, trap

PYTHON = "/usr/bin/python3"
NUMPY = ["core.tests.test_errstate", "core.tests.test_umath", "core.tests.test_half",
         "core.tests.test_umath_complex", "lib.tests.test_nanfunctions"]
# These cases of test_socket ask a name server, or use sockets that a network namespace lets out.
NOT_LOOPBACK = ["*VSOCK*", "*Bluetooth*", "*QIPCRTR*", "testHostnameRes", "test_host_resolution*",
                "test_getfqdn*", "testSockName", "test_idna"]
# Each program, its input, and how many groups of routines that input tests against a threshold.
LAPACK = [("xlintstrfd", "dtest_rfp", 4), ("xlintstds", "dstest", 2), ("xeigtstd", "sep", 10),
          ("xeigtsts", "sec", 1), ("xeigtstz", "zec", 1), ("xeigtstc", "nep", 5)]


def verdicts(result):
    """Take the verdict on each test case from the JUnit file that the command has written."""
    file = Path("cases.xml")
    assert file.exists(), result
    cases = ElementTree.parse(file).iter("testcase")
    file.unlink()
    return Counter((case.get("classname", ""), case.get("name", ""),
                    next((part.tag for part in case if part.tag in ("failure", "error", "skipped")),
                         "passed")) for case in cases)


def same_verdicts(at_least, *command):
    """Check that each case ends as it does without the tracer, where AT_LEAST cases pass."""
    command = *command, "--junit-xml", os.path.abspath("cases.xml")
    bare = execute(*command, seconds=900)
    want = verdicts(bare)
    traced, report = trap(*command, on=ALL, seconds=900)
    got = verdicts(traced)
    totals = Counter(case[2] for case in want.elements())
    print(f"# {dict(totals)}, {len(report['places'])} places, complete: {report['complete']}")
    expect(sorted(got - want), sorted(want - got))
    expect(traced.returncode, bare.returncode)
    assert totals["passed"] >= at_least, bare
    return bare


def cpython(name, at_least, *options):
    """regrtest enables no resource, such as the network, unless it is asked to."""
    same_verdicts(at_least, *LOOPBACK_ONLY, PYTHON, "-m", "test", name, *options)


def test_cpython_subprocess():
    cpython("test_subprocess", 250)


def test_cpython_signal():
    cpython("test_signal", 40)


def test_cpython_socket():
    """The cases for UDP-Lite abort the whole run on a kernel that lacks that protocol."""
    cpython("test_socket", 400, *(f"--ignore={name}" for name in [*NOT_LOOPBACK, "*UDPLITE*"]))


def test_cpython_io():
    cpython("test_io", 500)


def test_numpy():
    bare = same_verdicts(1000, PYTHON, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--pyargs",
                         *(f"numpy.{name}" for name in NUMPY))
    expect(bare.returncode, 0)


def numpy_traps(operation, rounds):
    script = ("import numpy; numpy.seterr(all='ignore'); array = numpy.array\n"
              f"for _ in range({rounds}): {operation}")
    result, report = trap(PYTHON, "-c", script, on=ALL)
    expect(outcome(result), (0, "", ""))
    return sum((Counter({place["exception"]: place["count"]}) for place in report["places"]),
               Counter())


def test_each_operation_of_numpy_traps_once():
    """NumPy raises some exceptions as it starts, so these are subtracted."""
    start = numpy_traps("pass", 0)
    for operation, exceptions in [
        ("array([6.]) / array([3.])", []),
        ("array([numpy.inf]) - array([numpy.inf])", ["invalid"]),
        ("array([1.]) / array([0.])", ["divzero"]),
        ("array([1e300]) * array([1e300])", ["overflow"]),
        ("array([1e-300]) * array([1e-300])", ["underflow"]),
        ("array([2.**-1000]).astype('f4')", ["underflow"]),
    ]:
        expect((operation, numpy_traps(operation, 25) - start),
               (operation, dict.fromkeys(exceptions, 25)))


def test_lapack():
    folder = LIBRARIES / "lapack"
    env = {**os.environ, "LD_LIBRARY_PATH": f"{folder}:{LIBRARIES}/blas",
           "OPENBLAS_NUM_THREADS": "1"}
    on_purpose = set()
    for program, data, groups in LAPACK:
        how = {"input": (folder / f"{data}.in").read_text(), "env": env, "seconds": 600}
        bare = execute(folder / program, **how)
        traced, report = trap(folder / program, on=ALL, **how)
        for result in bare, traced:
            result.stdout = re.sub("Total time used.*", "", result.stdout)
        expect(outcome(traced), outcome(bare))
        expect((program, bare.returncode, bare.stdout.count("passed the threshold")),
               (program, 0, groups))
        on_purpose |= {place["exception"] for place in report["places"]
                       if place["function"] == "ieeeck_"}
    # IEEECK checks the arithmetic by making infinities and NaNs.
    expect(on_purpose, {"divzero", "invalid"})


def test_jvm():
    expect(execute("javac", "-d", ".", SOURCES / "Divide.java").returncode, 0)
    result, report = trap("java", "Divide", on="divzero")
    result.stderr = NOTICE.sub("", result.stderr)
    expect(outcome(result), (0, "Infinity\nInfinity\n/ by zero\n", ""))
    # The interpreter may do both divisions with one instruction.
    expect(sum(place["count"] for place in report["places"]), 2)
    assert "{42}" in report["places"][0]["operands"], report


main(globals())
