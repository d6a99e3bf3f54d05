# SPDX-License-Identifier: GPL-2.0
"""tool.py FILE VECTORS PERF [OLDER]: the time and memory of perf on files that it makes up."""
import random
import re
import subprocess
import sys
from collections.abc import Callable

from perfdata import File, double

PATH, VECTORS, PERF, *OLDER = sys.argv[1:]
DISTINCT = 1000


def cost(perf: str, command: str) -> tuple[float, float] | None:
    """Seconds of CPU and MB, or None if this perf cannot do it."""
    result = subprocess.run(["/usr/bin/time", "-f", "%U %S %M", perf, *command.split(), "-i", PATH],
                            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if result.returncode:
        assert perf != PERF, result.stderr
        return None
    user, system, kib = map(float, result.stderr.split()[-3:])
    return user + system, kib / 1024


def full_samples(count: int) -> None:
    """32 ZMM and 8 masks of random bits, at the arithmetic of VECTORS."""
    draw = random.Random(1)
    file = File(vectors=0xffffffff, qwords=8, preds=0xff)
    listing = subprocess.check_output(["objdump", "-d", VECTORS], text=True)
    ips = [int(at, 16) for at in re.findall(r"(?m)^ +(\w+):.*\tv?(?:add|mul)[ps][sd] ", listing)]
    samples = [file.sample(6, 32, 8, 8, 1, double(i or float("nan")),
                           *(draw.getrandbits(64) for _ in range(263)), ip=draw.choice(ips))
               for i in range(DISTINCT)]
    file.write(PATH, [file.mapping(VECTORS, 0x401000, 0x10000, 0x1000), *samples],
               count // DISTINCT)


def distinct_values(count: int) -> None:
    """XMM0, and an address without a symbol, which perf report takes for a symbol of its own."""
    draw = random.Random(1)
    file = File(vectors=1)
    file.write(PATH, [file.sample(6, 1, 2, 0, 0, double(draw.random()), 0, ip=draw.getrandbits(44))
                      for _ in range(count)])


def one_gpr(count: int) -> None:
    draw = random.Random(1)
    file = File(regs=1, qwords=0, simd=False)
    file.write(PATH, [file.sample(2, draw.getrandbits(64)) for _ in range(count)])


CASES: list[tuple[Callable[[int], None], int, list[str]]] = [
    (full_samples, 200_000, ["script -F uregs", "script -F uregs --reg-type=f64",
                             "report --stdio --sort sym", "simd report --stdio"]),
    (one_gpr, 1_000_000, ["script -F uregs"]),
    (distinct_values, 1_000_000, ["script -F xmm0.f64"]),
    (distinct_values, 500_000, ["report --stdio --sort sym", "report --stdio --sort xmm0.f64"]),
]


def main() -> None:
    print("| File | Samples | perf | s | MB | s at a tenth | MB | s of the older |")
    print("|---|--:|---|--:|--:|--:|--:|--:|")
    for write, count, commands in CASES:
        write(count // 10)
        tenths = [cost(PERF, command) for command in commands]
        write(count)
        for command, tenth in zip(commands, tenths):
            cells = "{:.2f} | {:.0f} | {:.2f} | {:.0f}".format(*cost(PERF, command), *tenth)
            # An older perf can take many minutes for that many floats.
            old = cost(OLDER[0], command) if OLDER and "--reg-type" not in command else None
            print(f"| {write.__name__} | {count} | `{command}` | {cells} |",
                  f"{old[0]:.2f} |" if old else "- |", flush=True)


main()
