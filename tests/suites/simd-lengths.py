#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""simd-lengths.py PERF [full]: each loop's length, stride and lanes, against what the loop does.

A program is told its lengths and prints its strides, and callgrind counts its instructions. An
answer may be null, but never wrong, and nine tenths of the counted loops must have both answers.
"""
import functools
import itertools
import math
import os
import re
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from host import expect, main, perf
from recordings import HOST, call, instructions, own_levels, report

FULL = sys.argv[2:] == ["full"]
FOLDER = HOST / "lengths"
LIBRARIES = "/usr/lib/x86_64-linux-gnu"
MILLISECONDS, LEAST_SAMPLES = 130, 30
LENGTHS = [7, 1027, 100_000, 61, 2048, 300, 20_001]
STEPS = [3, 2048, 16, 1500, 5]
# A strided kernel spans at most this many elements.
MAX_SPAN = 3_200_000
ROWS = 3

SOURCES = {"gcc": "loops.c", "clang": "loops.c", "g++ -std=gnu++20": "containers.cc",
           "clang++ -std=gnu++20": "containers.cc", "gfortran": "arrays.f90",
           "/usr/bin/rustc": "slices.rs"}
QUICK = [(1, "x86-64"), (2, "x86-64-v2"), (3, "x86-64-v3"), (3, "x86-64-v4")]
BUILDS = [(optimisation, level) for optimisation in (1, 2, 3) for level in own_levels()
          if FULL or (optimisation, level) in QUICK]
ARITHMETIC = re.compile(r"v?(p?(add|sub|mul)|fn?m(add|sub))\w*(?= .*%[xyz]mm)")


class Run(NamedTuple):
    """A kernel's call. Of several lengths, `elements` is the median that is weighted by time."""
    name: str
    elements: int
    step: int = 1
    lengths: tuple[int, ...] = ()
    milliseconds: int = MILLISECONDS

    def words(self, milliseconds=None):
        return [self.name, str(self.milliseconds if milliseconds is None else milliseconds),
                str(self.step), ",".join(map(str, self.lengths or [self.elements]))]

    def is_counted(self):
        return not self.name.startswith("early_") and not self.lengths

    def total(self):
        """The elements of one round"""
        return self.elements * (ROWS if self.name.startswith("nested_") else 1)


class Tally:
    def __init__(self):
        self.counts, self.wrong = Counter(), []

    def fault(self, label, what):
        self.wrong.append(label)
        print(f"# WRONG: {label}: {what}")

    def judge(self, label, run, loops, samples, truths):
        """Each of `truths` is a right pair of elements and stride. The loops have `samples`."""
        label = f"{label}: {run.name} of {run.elements}, step {run.step}"
        if samples < LEAST_SAMPLES:
            return self.fault(label, f"it has only {samples} samples")

        hot = sorted((loop for loop in loops if 4 * loop["samples"] >= samples),
                     key=lambda loop: -loop["samples"])
        answers = [(loop.get("elements"), loop.get("stride")) for loop in hot]
        for elements, stride in answers:
            if not any((elements is None or abs(elements - length) <= length / 10)
                       and stride in (None, distance) for length, distance in truths):
                self.fault(label, f"{elements, stride} is not in {truths}")

        # A compiler may unroll all of a short run, which is then in no loop of the machine code.
        if not run.is_counted() or not hot and run.elements < 100:
            self.counts["not counted" if hot else "in no loop"] += 1
        elif answers and None not in answers[0]:
            self.counts["answered"] += 1
        else:
            self.counts["null"] += 1
            print(f"# null: {label}: {answers}")

    def check(self, least, share=0.9):
        print("#", dict(self.counts))
        expect(self.wrong, [])
        counted = self.counts["answered"] + self.counts["null"]
        assert counted >= least and self.counts["answered"] >= share * counted, self.counts


def kernels(source):
    return re.findall(r"(?m)^(?:KERNEL\(|kernel!\(|  integer\(c_long\) function )(\w+)",
                      (FOLDER / source).read_text())


def build(compiler, source, optimisation=2, level="x86-64", link=""):
    """Make "program" and its copy "stripped". At -O1 it is no PIE, so addresses are absolute."""
    fixed = optimisation == 1
    if source.endswith(".rs"):
        part = "kernels.a"
        options = (f"-C opt-level={optimisation} -C target-cpu={level} -C panic=abort "
                   "--crate-type=staticlib")
    else:
        part = "kernels.o"
        options = f"-O{optimisation} -march={level} -mprefer-vector-width=512 -c"
        options += " -fno-pie" * fixed
    call(f"{compiler} {options} -g -o {part}", FOLDER / source)

    names = kernels(source)
    table = "".join(f"long {name}();" for name in names) + "const struct kernel kernels[] = {"
    table += "".join(f'{{ "{name}", {name} }},' for name in names) + "};"
    if not os.path.exists("driver.o"):
        call("gcc -O2 -c", FOLDER / "driver.c")
    call(f"gcc {'-no-pie' * fixed} -Wl,--build-id,--gc-sections -o program -include",
         FOLDER / "kernel.h", *f"-xc - -xnone driver.o {part} {link}".split(), given=table)
    call("strip -o stripped program")


def record(*command):
    """The strides that the program prints, by kernel"""
    said = perf(*"simd record -qN -o perf.data --".split(), *command)
    return {name: int(stride) for name, stride in map(str.split, said)}


def arguments(runs, milliseconds=None):
    return [word for run in runs for word in run.words(milliseconds)]


def plan(names, turn):
    """Each turn gives a kernel another length and step."""
    def run(nr, name):
        length = LENGTHS[(nr + turn) % len(LENGTHS)]
        # The outer loop of a short inner one is hot too, and has another length.
        if name.startswith("nested_"):
            length = max(length, 1000)
        steps = [step for step in STEPS if step * length <= MAX_SPAN]
        return Run(name, length, steps[(nr + turn) % len(steps)] if "strided_" in name else 1)

    return [run(nr, name) for nr, name in enumerate(names)]


def bounds():
    return {name: range(int(start, 16), int(start, 16) + int(size, 16)) for name, start, size in
            re.findall(r"(?m)^(\w+) T (\w+) (\w+)$", call("nm -P program"))}


def loops_in(said, program, addresses):
    """The loops at these addresses, and the samples of their functions. No name is needed."""
    entries = [entry for entry in said["functions"] if entry["dso"] == program
               and any(int(loop["address"], 16) in addresses for loop in entry["loops"])]
    return ([loop for entry in entries for loop in entry["loops"]],
            sum(entry["samples"] for entry in entries))


def measure(tally, label, program, runs):
    """Judge a recording of the runs, and return the hottest loop of each."""
    strides, hottest, where = record(f"./{program}", *arguments(runs)), {}, bounds()
    said = report()
    assert said["samples"] >= 2 * LEAST_SAMPLES * len(runs), said["samples"]
    for run in runs:
        loops, samples = loops_in(said, program, where[run.name])
        if not loops and run.elements < 100:
            tally.counts["in no loop"] += 1
            continue
        tally.judge(f"{label}, {program}", run, loops, samples, [(run.elements, strides[run.name])])
        # A loop with two entrances is seen as two, and only one of them has the arithmetic.
        busy = [loop for loop in loops if loop["width"] != "-" and 8 * loop["samples"] > samples]
        hottest[run] = max(busy or loops, key=lambda loop: loop["samples"], default={})
    return hottest


def executed(runs):
    """From callgrind, how often one round of the runs executes each instruction of the program"""
    call("valgrind -q --tool=callgrind --dump-instr=yes --dump-line=no --compress-pos=no "
         "--compress-strings=no --callgrind-out-file=counts ./stripped", *arguments(runs, 0))
    counts, own, is_call = Counter(), False, False
    for line in Path("counts").read_text().splitlines():
        if line.startswith("ob="):
            own = line.endswith("/stripped")
        # The line after "calls=" has the instructions of the callee.
        elif line.startswith("0x") and own and not is_call:
            address, count = line.split()
            counts[int(address, 16)] += int(count)
        is_call = line.startswith("calls=")
    return counts


def check_lanes(tally, label, hottest):
    """A body has no operation twice. So the loop is scalar if one runs once for each element.

    Otherwise it is vectorised, unless it has no arithmetic in vector registers at all.
    """
    runs = [run for run in hottest if run.elements >= 1000]
    counts, code, where = executed(runs), instructions("program"), bounds()
    for run in runs:
        own = {at: count for at, count in counts.items() if at in where[run.name]}
        operations = Counter()
        for at, count in own.items():
            if found := ARITHMETIC.match(code[at]):
                operations[re.sub("132|213|231", "", found[0])] += count
        share = max(operations.values(), default=0) / run.total()
        assert sum(own.values()) > run.total() / 64, (label, run, own)
        assert not 0.6 < share < 0.9, (label, run, operations)

        truth = "vectorised" if 0 < share <= 0.6 else "scalar"
        tally.counts[truth] += 1
        width = hottest[run].get("width")
        widths = {"scalar"} if truth == "scalar" else {"128", "256"}
        # A search that only compares integers may count as having no arithmetic.
        if not operations and not run.is_counted():
            widths.add("-")
        if width not in widths:
            tally.fault(f"{label}: {run.name}",
                        f"its width is {width}, but {run.total()} elements take {dict(operations)}")


@functools.cache
def corpus(compiler):
    tally, source, turns = Tally(), SOURCES[compiler], itertools.count()
    names = kernels(source)
    for optimisation, level in BUILDS:
        label = f"{compiler.split()[0]} -O{optimisation} {level}"
        build(compiler, source, optimisation, level)
        for program in ("program", "stripped"):
            hottest = measure(tally, label, program, plan(names, 3 * next(turns)))
            # Valgrind has no AVX-512.
            if level != "x86-64-v4":
                check_lanes(tally, label, hottest)
    return tally


def check_corpus(compiler):
    """One compiler may have more nulls than the whole corpus, but not many more.

    At -O1, rustc leaves a call in each round of an iterator, which hides its length.
    """
    tally = corpus(compiler)
    tally.check(least=len(BUILDS) * len(kernels(SOURCES[compiler])), share=0.7)
    assert min(tally.counts["scalar"], tally.counts["vectorised"]) >= 2, tally.counts


def test_the_kernels_do_as_many_elements_as_they_are_told():
    """At -O1, GCC makes one round of the machine code of each round of the source."""
    for compiler in ("gcc", "g++ -std=gnu++20", "gfortran"):
        build(compiler, SOURCES[compiler], 1)
        runs = [Run(name, 1000, 3 if "strided_" in name else 1)
                for name in kernels(SOURCES[compiler])]
        counts, where = executed(runs), bounds()
        rounds = {run: max(counts[at] for at in where[run.name]) for run in runs}
        assert len(runs) >= 6, runs
        expect([(run.name, count) for run, count in rounds.items()
                if not math.isclose(count, run.total(), abs_tol=ROWS)], [])


def test_c_from_gcc():
    check_corpus("gcc")


def test_c_from_clang():
    check_corpus("clang")


def test_cxx_from_gcc():
    check_corpus("g++ -std=gnu++20")


def test_cxx_from_clang():
    check_corpus("clang++ -std=gnu++20")


def test_fortran():
    check_corpus("gfortran")


def test_rust():
    check_corpus("/usr/bin/rustc")


def test_nine_tenths_of_the_corpus_have_a_length_and_a_stride():
    whole = Tally()
    whole.counts = sum((corpus(compiler).counts for compiler in SOURCES), Counter())
    # The few builds of a quick run leave more to chance.
    whole.check(least=300, share=0.9 if FULL else 0.87)


def test_lengths_that_vary():
    """Most runs of the first two kernels are short, but most of their time is in the long ones.

    The others run over a triangle, half of whose elements are in rows of over 1/sqrt(2) of its
    side. They need more samples, as their median is less sharp.
    """
    mostly_short, triangle = (*[100] * 10, 20_000), tuple(range(10, 4001, 10))
    runs = [Run("up_floats", 20_000, 1, mostly_short),
            Run("strided_index", 20_000, 3, mostly_short),
            *(Run(name, 2830, 1, triangle, 600) for name in ("ordered_sum", "pointer_down"))]
    tally = Tally()
    for compiler in ("gcc", "clang"):
        for optimisation, level in BUILDS if FULL else (BUILDS[0], BUILDS[-1]):
            build(compiler, "loops.c", optimisation, level)
            loops = measure(tally, f"{compiler} -O{optimisation} {level}", "program", runs).values()
            tally.counts["with a stride"] += sum(bool(loop.get("stride")) for loop in loops)
    tally.check(least=0)
    # The stride is the same in all runs, so the samples agree on it.
    assert tally.counts["with a stride"] >= 0.9 * tally.counts["not counted"] > 0, tally.counts


def check_library(tally, label, library, command, run, unrolled=1):
    """Where the library's source is unrolled by hand, a round of it may count as an element too."""
    stride = record("env", "OPENBLAS_NUM_THREADS=1", *command, *run.words())[run.name]
    own = [entry for entry in report()["functions"] if entry["dso"].startswith(library)]
    tally.judge(label, run, [loop for entry in own for loop in entry["loops"]],
                sum(entry["samples"] for entry in own),
                [(run.elements // by, stride * by) for by in {1, unrolled}])


SIZES = [(2048, 1), (100_000, 1), (1500, 3), (1000, 1500)]


def test_the_reference_blas():
    tally, folder = Tally(), f"{LIBRARIES}/blas"
    unrolled = {"daxpy": 4, "saxpy": 4, "ddot": 5, "dscal": 5, "dasum": 6}
    build("gcc", "blas.c", link=f"{folder}/libblas.so -Wl,-rpath,{folder}")
    for name, (length, step) in itertools.product(kernels("blas.c"), SIZES):
        check_library(tally, "BLAS", "libblas.so", ["./program"], Run(name, length, step),
                      unrolled.get(name, 1) if step == 1 else 1)
    tally.check(least=30)


def test_openblas():
    """Its dgemv works in blocks, whose lengths are its own. Its strided loops are unrolled by 4."""
    cores = {"x86-64-v2": "Nehalem", "x86-64-v3": "Haswell", "x86-64-v4": "SkylakeX"}
    cores = [core for level, core in cores.items() if level in own_levels()][0 if FULL else -2:]
    names = [name for name in kernels("blas.c") if name not in ("dgemv", "zaxpy")]
    tally = Tally()
    build("gcc", "blas.c", link="-lopenblas")
    for (turn, core), name in itertools.product(enumerate(cores), names):
        for length, step in SIZES if FULL else SIZES[turn::2]:
            check_library(tally, core, "libopenblas", [f"OPENBLAS_CORETYPE={core}", "./program"],
                          Run(name, length, step), 1 if step == 1 else 4)
    tally.check(least=12)


def test_numpy():
    tally = Tally()
    names = re.findall(r'(?m)^    "(\w+)": ', (FOLDER / "ufuncs.py").read_text())
    for name, (length, step) in itertools.product(names, [(50_000, 1), (5000, 3)]):
        check_library(tally, "NumPy", "_multiarray_umath",
                      ["/usr/bin/python3", FOLDER / "ufuncs.py"],
                      Run(name, length, step, milliseconds=2 * MILLISECONDS))
    tally.check(least=14)


main(globals())
