#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""simd-corpus.py PERF: the width and line of each hot loop, against its compiler's remarks.

A remark calls a sum in order vectorised, so the source decides there. simd-lengths.py judges by
what a loop does.
"""
import re
from collections import Counter, defaultdict
from pathlib import Path

import corpus
from host import expect, main, perf
from recordings import call, function, instructions, own_levels, record, report

# These are the remarks of -fopt-info-vec and -Rpass=loop-vectorize, with their functions' names.
GCC = "-fdump-tree-vect-optimized-missed=remarks"
CLANG = "-foptimization-record-file=remarks -foptimization-record-passes=loop-vectorize"
C = [("maps.c", ""), ("chains.c", ""), ("reductions.c", ""), ("reductions.c", "-ffast-math")]

ARITHMETIC = re.compile(
    r"v?((add|sub|addsub|hadd|mul|div|sqrt|min|max|round|rndscale|rcp|rsqrt|cmp|fn?m)\w*p[sd]"
    r"|cvtt?(p[sd]|u?[dq]q)2\w+"
    r"|p(add|sub|mul|madd|avg|min|max|cmp|abs|s[lr][la]v?[wdq]\b|sad|lzcnt)\w*) ")
LOGIC = re.compile(r"v?(p(and|or|xor|ternlog)\w*|(and|or|xor)n?p[sd]) ")
SCALAR = re.compile(r"v?(add|sub|mul|div|sqrt|min|max|round|u?comi|cmp|fn?m)\w*s[sd] |v?cvtt?s"
                    r"|f(add|mul)")
# These add floats to one sum, and so must do that one at a time unless -ffast-math allows more.
IN_ORDER = {"sum_floats", "dot_doubles", "sum_of_ratios", "sum_if", "two_sums", "array_dot"}
BITS = {"x": 128, "y": 256, "z": 512}


def gcc_remarks():
    """For each function and place of a loop, its bits, or 0 if it is not vectorised."""
    remarks = defaultdict(Counter)
    for part in Path("remarks").read_text().split(";; Function ")[1:]:
        for file, line, size in re.findall(r"([\w.]+):(\d+):\d+: (?:missed: couldn't vectorize loop"
                                           r"|optimized: loop vectorized using (\d+))", part):
            loops, place = remarks[part.split()[0]], (file, int(line))
            loops[place] = max(loops[place], 8 * int(size or 0))
    return remarks


def clang_remarks():
    """The same, but Clang tells lanes."""
    remarks = defaultdict(Counter)
    for part in Path("remarks").read_text().split("--- !"):
        found = re.search(r"(?s)Name: +(?:Vectorized|MissedDetails|VectorizationNotBeneficial)\n"
                          r".*?([\w.]+)',\s+Line: (\d+).*?Function: +(\w+)", part)
        lanes = re.search(r"VectorizationFactor: '(\d+)", part)
        if found:
            loops, place = remarks[found[3]], (found[1], int(found[2]))
            loops[place] = max(loops[place], int(lanes[1]) if lanes else 0)
    return remarks


def hottest_code(name, offsets):
    """From objdump: what the shortest backward jump over the most samples spans."""
    code = instructions("program", name)
    spans = [(int(text.split()[1], 16), at) for at, text in code.items()
             if re.match(r"j\w+ \w+ <", text) and min(code) <= int(text.split()[1], 16) <= at]
    samples = Counter()
    for offset, count in offsets.items():
        around = [span for span in spans if span[0] <= min(code) + offset <= span[1]]
        if around:
            samples[min(around, key=lambda span: span[1] - span[0])] += count
    first, last = samples.most_common(1)[0][0]
    return {at: text for at, text in code.items() if first <= at <= last}


def statement_for(place, code, statements):
    """If the loop has no instruction of its statement, the first line of its body stands for it."""
    def places(options):
        said = call(f"addr2line {options} -e program", *map(hex, code))
        return {(file, int(line)) for file, line in re.findall(r"(.*):(\d+)", said)}

    with_callers = places("-si")
    for statement in sorted(statements.keys() - with_callers, reverse=True):
        body = [at for at in with_callers if at[0] == statement[0] and at > statement]
        if place == min(body, default=None) or {place} == places("-s"):
            return statement


def width_of(code):
    """That of the widest packed arithmetic; else scalar; else that of logic; else none."""
    def widest(pattern):
        return max((BITS[register] for text in code if pattern.match(text)
                    for register in re.findall(r"[xyz](?=mm| )", text)), default=0)

    return str(widest(ARITHMETIC) or any(map(SCALAR.match, code)) and "scalar" or widest(LOGIC)
               or "-")


def agrees(loop, remark, in_lanes):
    if not remark or not loop["width"].isdigit():
        return not remark and not loop["width"].isdigit()
    return int(loop["width"]) == (remark * int(loop["type"][1:]) if in_lanes else remark)


def judge(compiler, source):
    """Yield a verdict for each kernel."""
    clang = compiler.startswith("clang")
    corpus.build("program", f"{compiler} {CLANG if clang else GCC}", source)
    remarks = clang_remarks() if clang else gcc_remarks()
    record("./program", "12000", *corpus.kernels(source))
    # Each kernel has about 1% of the time, and by default a function with less gets no lines.
    said, offsets = report("--percent-limit", "0"), defaultdict(Counter)
    for name, offset in re.findall(r"(\w+)\+(0x\w+)", " ".join(perf("script", "-Fip,sym,symoff"))):
        offsets[name][int(offset, 16)] += 1

    for name in corpus.kernels(source):
        loop = max(function(said, name, 15)["loops"], key=lambda loop: loop["samples"], default={})
        place = (loop.get("library_file") or loop.get("file"),
                 loop.get("library_line") or loop.get("line"))
        # objdump's view below has no width for arithmetic in general registers.
        if loop.get("width") == "scalar" and loop["type"].startswith("i"):
            loop["width"] = "-"
        if place not in remarks[name]:
            print(f"# {compiler}: {name} is not at its statement, but at {place}")
            place = statement_for(place, hottest_code(name, offsets[name]), remarks[name])
        remark = remarks[name].get(place)
        if remark is None:
            verdict = f"wrong line: the remarks have {list(remarks[name])}"
        elif name in IN_ORDER and "-ffast-math" not in compiler:
            verdict = "not vectorised" if loop["width"] == "scalar" else "wrong width"
        elif agrees(loop, remark, clang):
            verdict = "vectorised" if remark else "not vectorised"
        elif loop["width"] != (width := width_of(hottest_code(name, offsets[name]).values())):
            verdict = f"wrong width: the remark has {remark}, and objdump {width}"
        else:
            verdict = "only moves" if width == "-" else "settled by objdump"
        if verdict not in ("vectorised", "not vectorised"):
            print(f"# {compiler}: {name} is {loop.get('width')}: {verdict}")
        yield verdict.split(":")[0]


def check(compiler, builds):
    verdicts = Counter(verdict for level in own_levels() for source, options in builds
                       for verdict in judge(f"{compiler} -O3 -march={level} {options}", source))
    print(f"# {compiler}: {dict(verdicts)}")
    expect([verdict for verdict in verdicts if verdict.startswith("wrong")], [])
    assert verdicts["vectorised"] > verdicts.total() / 3 > verdicts["settled by objdump"]


def test_the_corpus_has_a_hundred_loops():
    assert len(set(corpus.kernels(*(path.name for path in corpus.FOLDER.iterdir())))) >= 100


def test_gcc():
    check("gcc", [*C, ("algorithms.cc", "")])


def test_clang():
    check("clang", [*C, ("algorithms.cc", "")])


def test_gfortran():
    check("gfortran", [("arrays.f90", "")])


main(globals())
