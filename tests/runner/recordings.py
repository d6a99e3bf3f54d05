# SPDX-License-Identifier: GPL-2.0
"""For the suites of perf simd: build a program, get a perf.data of it, and read the report."""
import json
import os
import re
import subprocess
from pathlib import Path

from host import perf, run
from perfdata import File

TOP = Path(__file__).resolve().parents[2]
HOST = TOP / "tests/host"
LOOPS = TOP / "tests/cases/loops.c"
MXCSR = 1 << 63
BASE = 0x400000
LEVELS = ["x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"]


def call(words, *more, given=None):
    """The output of a command that is not under test."""
    return subprocess.run([*words.split(), *more], input=given, stdout=subprocess.PIPE, text=True,
                          errors="replace", check=True).stdout


def own_levels():
    said = call("/lib64/ld-linux-x86-64.so.2 --help")
    return LEVELS[:1] + [level for level in LEVELS if f"{level} (supported" in said]


def assemble(name, **functions):
    """The first function is the entry."""
    source = "".join(f".globl {function}; .type {function}, @function; .p2align 4\n"
                     f"{function}: {code}; .size {function}, . - {function}\n"
                     for function, code in functions.items())
    call(f"gcc -nostdlib -static -Wl,--build-id=none,-e,{next(iter(functions))} -xassembler - -o",
         name, given=source)


def build_numerics(cpu="native"):
    # -ffast-math at the link would turn on flush-to-zero.
    call(f"gcc -O3 -Wall -Werror -D_GNU_SOURCE -ffast-math -march={cpu} "
         "-mprefer-vector-width=512 -c", HOST / "numerics.c")
    call("gcc -o numerics numerics.o -lopenblas -lz -lmvec -lm")


def instructions(binary, function=None):
    """By address, from objdump."""
    listing = call("objdump --no-show-raw-insn", f"--disassemble={function}" if function else "-d",
                   binary)
    return {int(at, 16): " ".join(text.split())
            for at, text in re.findall(r"(?m)^ +(\w+):\t(.*)", listing)}


def record(*command, options=""):
    """10,000 plain samples a second, on any kernel."""
    perf(*f"record -qN -o perf.data -e cpu-clock:u -c 100000 {options} --".split(), *command)


def sample(*command):
    """Samples with registers, on any kernel, from timer signals."""
    if not Path("sampler.so").exists():
        call("gcc -O2 -Wall -Werror -D_GNU_SOURCE -shared -fpic -o sampler.so", HOST / "sampler.c")
    subprocess.run(command, check=True, env={**os.environ, "OPENBLAS_NUM_THREADS": "1",
                                             "LD_PRELOAD": os.path.abspath("sampler.so")})
    file = File(MXCSR, 0xffffffff, 8, 0xff)
    maps = re.findall(r"(\w+)-(\w+) r-xp (\w+) .*? (/.*)", Path("maps").read_text())
    file.write("perf.data", [file.execution(), *(
        file.mapping(path, int(start, 16), int(end, 16) - int(start, 16), int(offset, 16))
        for start, end, offset, path in maps), Path("samples").read_bytes()])


def mapped(file, binary):
    """The whole binary at BASE, which is where GNU ld puts one that is no PIE."""
    return file.mapping(os.path.abspath(binary), BASE, os.path.getsize(binary), 0)


def make_up(binary, addresses, *words, file=None):
    """A sample at each address, with these register blocks."""
    file = file or File(sides=0, simd=False, qwords=0)
    file.write("perf.data", [mapped(file, binary),
                             *(file.sample(*words, ip=BASE + at % BASE) for at in addresses)])


def text(*options):
    return " ".join(perf("simd", "report", "--stdio", *options))


def report(*options):
    result = run("simd", "report", "--json", *options)
    assert result.returncode == 0, result
    return json.loads(result.stdout)


def function(said, name, least=100):
    found = [entry for entry in said["functions"] if entry["name"] == name]
    assert len(found) == 1 and found[0]["samples"] >= least, (name, said)
    return found[0]


def kinds(said):
    return sorted({finding["kind"] for finding in said["findings"]})
