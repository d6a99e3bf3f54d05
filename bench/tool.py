# SPDX-License-Identifier: GPL-2.0
"""tool.py PERF FILE VECTORS: the time of PERF on a FILE of full samples of that program."""
import random
import re
import subprocess
import sys
import time

from perfdata import File, double

COMMANDS = [
    "script -F uregs",
    "script -F uregs --reg-type=zmm0=f64 --reg-filter=zmm0.f64=nan",
    "report --stdio --sort zmm0.f64,k1.ones",
    "report --stdio --sort sym",
    "simd report --stdio",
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
    listing = subprocess.check_output(["objdump", "-d", sys.argv[3]], text=True)
    ips = [int(at, 16) for at in re.findall(r"(?m)^ +(\w+):.*\tv?(?:add|mul)[ps][sd] ", listing)]
    samples = [file.sample(6, 32, 8, 8, 1, double(i or float("nan")),
                           *(draw.getrandbits(64) for _ in range(263)), ip=draw.choice(ips))
               for i in range(DISTINCT)]
    samples.insert(0, file.mapping(sys.argv[3], 0x401000, 0x10000, 0x1000))
    columns = []
    for count in 100_000, 1_000_000:
        file.write(sys.argv[2], samples, count // DISTINCT)
        columns.append([seconds(command) for command in COMMANDS])

    print("| Seconds of perf | 100,000 samples | 1,000,000 | ratio |\n|---|--:|--:|--:|")
    for command, small, big in zip(COMMANDS, *columns):
        print(f"| `{command}` | {small:.2f} | {big:.2f} | {big / small:.1f} |")


main()
