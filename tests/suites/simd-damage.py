#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""simd-damage.py PERF [FIRST COUNT]: a damaged binary gives "unknown", never a crash or a hang.

Each seed damages one part of one binary. Give it a perf with the sanitizers.
"""
import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

from host import PERF, expect, main
from perfdata import File
from recordings import HOST, MXCSR, call, function, instructions, make_up, report, text

FIRST, COUNT = map(int, sys.argv[2:] or (0, 40))
SOURCES = HOST / "shapes/shapes.c", HOST / "corpus/chains.c", HOST / "corpus/reductions.c"
COMMANDS = "simd report --json", "script -F ip,loop,op_isa,op_lanes,op_class,op_values"


def build():
    link = "-O3 -g -pthread -Wl,--unresolved-symbols=ignore-all"
    call(f"gcc {link} -march=x86-64-v4 -fno-pie -no-pie -o fixed", *SOURCES)
    call(f"clang {link} -march=x86-64-v3 -fpic -shared -o shared", *SOURCES)
    for name in ("fixed", "shared"):
        call(f"strip -o {name}-stripped {name}")


def parts(binary):
    """The offset and size of each section, and of the headers"""
    found = {name: (int(offset, 16), int(size, 16)) for name, offset, size in re.findall(
        r"\] (\.\S+) +\w+ +\w+ (\w+) (\w+)", call("readelf -SW", binary))}
    table = int(re.search(r"Start of section headers: +(\d+)", call("readelf -h", binary))[1])
    return found | {"start": (0, 0x300), "table": (table, os.path.getsize(binary) - table)}


def damage(data, start, size, draw):
    for _ in range(draw.choice((1, 4, 16, 64, size // 8 + 1))):
        at = start + draw.randrange(size)
        new = draw.choice((bytes([data[at] ^ 1 << draw.randrange(8)]), draw.randbytes(1),
                           draw.randbytes(8), bytes(4), b"\xff" * 8, b"\xff\xff\xff\x7f"))
        data[at:at + len(new)] = new


def survives(seed, binaries, names):
    draw = random.Random(seed)
    binary = draw.choice(binaries)
    data, where = bytearray(Path(binary).read_bytes()), parts(binary)
    name = draw.choice(names)
    if name == "cut":
        del data[draw.randrange(len(data)):]
    else:
        damage(data, *where[name], draw)
    Path("damaged").write_bytes(data)

    start, size = where[".text"]
    addresses = [start - 64 + draw.randrange(size + 128) for _ in range(600)]
    make_up("damaged", addresses, 6, 0x1f80, 32, 8, 8, 1,
            *(draw.getrandbits(64) for _ in range(264)), file=File(MXCSR, 0xffffffff, 8, 0xff))
    for command in COMMANDS:
        # The limit is on CPU time, which a busy machine does not use up.
        result = subprocess.run(["prlimit", "--cpu=30", PERF, *command.split(), "-i", "perf.data"],
                                capture_output=True, text=True, errors="replace")
        if result.returncode or re.search("Sanitizer|runtime error", result.stderr):
            print(f"# seed {seed}, {name} of {binary}, {command}: status {result.returncode}")
            print(result.stderr[:2000])
            return False
        if "--json" in command:
            expect(json.loads(result.stdout)["samples"], len(addresses))
    return True


def check(names, binaries=("fixed", "shared", "fixed-stripped", "shared-stripped")):
    if not Path("fixed").exists():
        build()
    expect([seed for seed in range(FIRST, FIRST + COUNT) if not survives(seed, binaries, names)],
           [])


def test_damaged_code_and_jump_tables():
    check([".text", ".text", ".rodata"])


def test_damaged_symbols_and_lines():
    check([".symtab", ".symtab", ".strtab", ".debug_line", ".debug_info"], ("fixed", "shared"))


def test_damaged_frames():
    check([".eh_frame", ".eh_frame_hdr"])


def test_damaged_headers():
    check(["start", "table", "cut"])


def overwritten(binary, byte, *names):
    data = bytearray(Path(binary).read_bytes())
    for start, size in map(parts(binary).get, names):
        data[start:start + size] = bytes([byte]) * size
    Path("damaged").write_bytes(data)
    make_up("damaged", list(instructions("shared", "nested")) * 4)


def test_what_is_destroyed_is_unknown():
    overwritten("shared", 0)
    expect(function(report(), "nested")["unknown"], 0)
    for binary, byte, cause, *names in [
        ("shared", 0x06, "or is damaged", ".text"),
        ("shared-stripped", 0xff, "neither a symbol nor .eh_frame", ".eh_frame", ".eh_frame_hdr",
         ".dynsym"),
    ]:
        overwritten(binary, byte, *names)
        said = report()
        expect(sum(entry["unknown"] for entry in said["functions"]), said["samples"])
        assert said["samples"] >= 100 and not said["findings"] and cause in text(), said


main(globals())
