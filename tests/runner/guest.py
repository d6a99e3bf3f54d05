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
    # On a busy machine, QEMU's guest fails to measure its TSC, and its timers then have 100 Hz.
    if cpu == "qemu":
        options = [*options, "--append=tsc_early_khz=2500000 tsc=reliable"]
    result = subprocess.run([TOP / "vm/run", "--cpu", cpu, "--perf", PERF, *options, *added,
                             "--out", os.path.abspath("out"), "--", "sh", "-ec", script],
                            cwd=START, env=ENVIRONMENT)
    assert result.returncode == 0, result.returncode
