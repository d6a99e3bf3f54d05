# SPDX-License-Identifier: GPL-2.0
"""tool.py PERF FILE: how the time of PERF grows with a FILE of full samples."""
import random
import subprocess
import sys
import time

from perfdata import File, double

COMMANDS = [
    "script -F uregs",
    "script -F uregs --reg-type=zmm0=f64 --reg-filter=zmm0.f64=nan",
    "report --stdio --sort zmm0.f64,k1.ones",
]
DISTINCT = 1000


def seconds(command: str) -> float:
    start = time.monotonic()
    subprocess.run([sys.argv[1], *command.split(), "-i", sys.argv[2]], check=True,
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.monotonic() - start


def main() -> None:
    draw = random.Random(1)
    file = File(vectors=0xffffffff, qwords=8, preds=0xff)
    samples = [file.sample(6, 32, 8, 8, 1, double(i or float("nan")),
                           *(draw.getrandbits(64) for _ in range(263))) for i in range(DISTINCT)]
    columns = []
    for count in 100_000, 1_000_000:
        file.write(sys.argv[2], samples, count // DISTINCT)
        columns.append([seconds(command) for command in COMMANDS])

    print("| Seconds of perf | 100,000 samples | 1,000,000 | ratio |\n|---|--:|--:|--:|")
    for command, small, big in zip(COMMANDS, *columns):
        print(f"| `{command}` | {small:.2f} | {big:.2f} | {big / small:.1f} |")


main()
