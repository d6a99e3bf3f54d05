# SPDX-License-Identifier: GPL-2.0
"""The slow programs of tests/host/why, and their twins that follow the advice of a finding."""
import functools
import itertools
import os
import re
from typing import NamedTuple

from host import perf
from recordings import HOST, call, own_levels, report

FOLDER = HOST / "why"
AVX2 = "-O3 -march=x86-64-v3"
AVX512 = "-O3 -march=x86-64-v4 -mprefer-vector-width=512"
# Each compiler with the floats that a round of its vector loops does with AVX2
COMPILERS = {"gcc": 8, "clang": 32}
numbers = itertools.count()


class Pair(NamedTuple):
    """With a cure, the twin is the same round built with those options too. Else it is NAME_cured.

    The kinds in `beside` are also true of the program or its twin, or may be.
    """
    name: str
    source: str
    kind: str
    cause: str | None = None
    options: str = AVX2
    cure: str = ""
    beside: tuple[str, ...] = ()

    def label(self):
        return self.name + (" with AVX-512" if self.options == AVX512 else "")

    def commands(self, compiler):
        """Those of the program and of its twin. An option that starts with "gcc:" is for GCC."""
        def program(options):
            options = re.sub(r"(gcc|clang):(\S+)", lambda own: own[2] * (own[1] == compiler),
                             options)
            return build(f"{compiler} -fopenmp-simd -DVECTOR_ROUND={COMPILERS[compiler]} {options}",
                         self.source)

        return ((program(self.options), self.name),
                (program(f"{self.options} {self.cure}"), self.name + "_cured" * (not self.cure)))


NO_VECTORS = f"{AVX2} -fno-tree-vectorize -fno-tree-slp-vectorize"
# At -O3, GCC unrolls a remainder so that it is no loop.
REMAINDER_LOOPS = "-O2 -march=x86-64-v3 -ftree-vectorize gcc:--param=vect-epilogues-nomask=0"
# A tiny loop whose code crosses a cache line waits for its instructions, and not for its data.
ALIGNED_CODE = f"{AVX2} -falign-loops=32"
PAIRS = [
    Pair("plain_floats", "causes.c", "scalar", None, NO_VECTORS, "-ftree-vectorize"),
    Pair("plain_integers", "causes.c", "scalar_int", None, NO_VECTORS, "-ftree-vectorize"),
    Pair("hash", "causes.c", "scalar_int", "recurrence", beside=("chain",)),
    Pair("ordered_sum", "causes.c", "scalar", "ordered_sum", beside=("chain",)),
    Pair("recurrence", "causes.c", "scalar", "recurrence", beside=("short",)),
    Pair("call", "causes.c", "scalar", "call", cure="-ffast-math clang:-fveclib=libmvec",
         beside=("gather",)),
    Pair("overlap", "causes.c", "scalar", "overlap"),
    Pair("leftovers", "causes.c", "scalar", "remainder", REMAINDER_LOOPS, beside=("short",)),
    Pair("stride", "causes.c", "scalar", "stride", beside=("stride",)),
    Pair("indirect", "causes.c", "scalar", "indirect"),
    Pair("branch", "causes.c", "scalar", "branch"),
    Pair("x87", "causes.c", "scalar", "x87"),
    Pair("short_rows", "kinds.c", "short", beside=("scalar",)),
    Pair("stride", "causes.c", "stride", beside=("scalar",)),
    Pair("misaligned", "kinds.c", "misaligned", options=ALIGNED_CODE),
    *[Pair("misaligned", "kinds.c", "misaligned", options=AVX512)] * ("x86-64-v4" in own_levels()),
    Pair("chain", "kinds.c", "chain"),
    Pair("divide", "kinds.c", "divide"),
    Pair("gather", "kinds.c", "gather"),
]


def build(compiler, source):
    """The path of a program. The options stay out of the link, where -ffast-math sets a mode."""
    return build_once(" ".join(compiler.split()), source)


@functools.cache
def build_once(compiler, source):
    name = os.path.abspath(f"why{next(numbers)}")
    if not os.path.exists("why-driver.o"):
        call("gcc -O1 -D_GNU_SOURCE -c -o why-driver.o", FOLDER / "driver.c")
    how, part = ("--crate-type=cdylib", ".so") if source.endswith(".rs") else ("-c", ".o")
    call(f"{compiler} -g {how} -o", name + part, FOLDER / source)
    call("gcc -rdynamic -Wl,--no-as-needed,-rpath,$ORIGIN why-driver.o -o", name, name + part,
         "-lmvec", "-lm")
    return name


def place(name, source):
    """The file and the line that ends with a comment of that name"""
    lines = (FOLDER / source).read_text().splitlines()
    found, = (nr for nr, line in enumerate(lines, 1)
              if re.search(rf"\S (/\*|!) (\w+, )*{name}(, \w+)*( \*/)?$", line))
    return source, found


def result_and_time(program, name, milliseconds):
    return tuple(map(float, call("env", program, name, str(milliseconds)).split()))


def profile(program, name):
    """The report of a default recording, which stays in perf.data"""
    perf(*"simd record -qN -o perf.data --".split(), program, name, "400")
    said = report()
    assert said["samples"] >= 300, (name, said["samples"])
    return said
