# SPDX-License-Identifier: GPL-2.0
"""For the suites that run the perf in their first argument on this machine."""
import os
import re
import subprocess
import sys
import tempfile
import traceback

PERF = os.path.abspath(sys.argv[1])


def run(*args):
    return subprocess.run([PERF, *args], capture_output=True, text=True, errors="replace",
                          timeout=120)


def perf(*args):
    result = run(*args)
    assert result.returncode == 0, result
    return [" ".join(line.split()) for line in result.stdout.splitlines() if line.strip()]


def expect(got, want):
    assert got == want, f"\n got: {got}\nwant: {want}"


def main(names):
    """Run the functions test_*() in an empty folder. The pattern ONLY_TESTS picks some."""
    wanted = f"(?=test_).*({os.environ.get('ONLY_TESTS', '')})"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(HOME=folder, ASAN_OPTIONS="detect_leaks=0")
        for name, test in [item for item in names.items() if re.match(wanted, item[0])]:
            try:
                test()
                print("ok -", name)
            except AssertionError:
                traceback.print_exc(file=sys.stdout)
                print("not ok -", name)
