# SPDX-License-Identifier: GPL-2.0
"""The CPU time and memory of a command. time(1) writes the file "cost" in the current folder."""
import resource
import subprocess
from pathlib import Path

TIME = ["/usr/bin/time", "-o", "cost", "-f", "%U %S %M"]


def used() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def cost(*command: str) -> tuple[float, float]:
    """Seconds and MiB. Only the memory is from time(1), whose clock has steps of 10 ms.

    getrusage() cannot give the memory, as a child's peak includes its parent's.
    """
    before = used()
    subprocess.run([*TIME, *command], check=True, stdout=subprocess.DEVNULL,
                   stderr=subprocess.DEVNULL)
    return used() - before, int(Path("cost").read_text().split()[2]) / 1024
