# SPDX-License-Identifier: GPL-2.0
"""For the suites that build on this machine, record and report in a guest, and judge here."""
import os
import subprocess

from host import PERF
from recordings import TOP

# The suite leaves both for its empty folder.
START, ENVIRONMENT = os.getcwd(), dict(os.environ)


def boot(cpu, options, files, script):
    """What the script leaves in the folder "out" comes back into ours."""
    added = [f"--add={os.path.abspath(file)}" for file in files]
    result = subprocess.run([TOP / "vm/run", "--cpu", cpu, "--perf", PERF, *options, *added,
                             "--out", os.path.abspath("out"), "--", "sh", "-ec", script],
                            cwd=START, env=ENVIRONMENT)
    assert result.returncode == 0, result.returncode
