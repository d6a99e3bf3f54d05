# SPDX-License-Identifier: GPL-2.0
"""A drawn program, whatever its language."""
import random
import struct
from collections import namedtuple
from string import Template

# A type and a literal in the language, and each scalar: {perf's name: (struct's format, number)}.
Value = namedtuple("Value", "type literal leaves")
Probe = namedtuple("Probe", "spec leaves calls style function ask")
# A function $n, its call, and the name of the value $v in it. That has the type $t, and is element
# $j of $row, which is row $i of the 2 by 3 matrix $m. For Fortran, $i1 and $j1 count from 1.
Named = namedtuple("Named", "source call ask function", defaults=["$n"])


def leaves_of(values):
    return {name: leaf for value in values for name, leaf in value.leaves.items()}


def literals(values):
    return ", ".join(value.literal for value in values)


class Program:
    """
    A language has the names of its SCALARS, the STYLES that its functions take in turn, and a
    method for each of its SHAPES. function() writes a function and returns its calls, from which
    source() makes the whole text. NAMED has the other kinds of names than a plain parameter's.
    COMMANDS and QUICK have the builds, and those of them for CI. NEW has those for the compilers
    of tests/runner/new-compilers. MEMBER and ELEMENT are how a probe names a part of a value.
    """
    PREFIX, ROW = "", "{{{}}}"
    MEMBER, ELEMENT, FIRST_INDEX = ".{}", "[{}]", 0
    BUILD = "{command} {flags} -o {name} {source}"

    def __init__(self, seed, functions):
        self.draw, self.text, self.probes, self.types = random.Random(seed), "", {}, 0
        styles = self.draw.sample(self.STYLES, len(self.STYLES))
        calls = []
        for i in range(functions):
            # The names of those values of the current function that are arrays
            self.arrays = set()
            calls.append(self.function(f"drawn{i}", styles[i % len(styles)]))
        self.named_text = ""
        kinds = self.draw.sample(list(self.NAMED), min(functions, len(self.NAMED)))
        calls += [self.named(f"named{i}", kind) for i, kind in enumerate(kinds)]
        self.text = self.source("\n".join(calls))

    def named(self, name, kind):
        code, i, j = self.draw.choice("iqfd"), self.draw.randrange(2), self.draw.randrange(3)
        matrix = [[self.scalar("x", code=code) for _ in range(3)] for _ in range(2)]
        rows = [self.ROW.format(literals(row)) for row in matrix]
        source, call, ask, function = (Template(text).substitute(
            n=name, N=name.upper(), t=self.SCALARS[code], v=matrix[i][j].literal, row=rows[i],
            m=self.ROW.format(", ".join(rows)), i=i, j=j, i1=i + 1, j1=j + 1)
            for text in self.NAMED[kind])
        self.named_text += source + "\n"
        self.expect_one(name, function, kind, ask, matrix[i][j].leaves["x"])
        return call

    def type_name(self):
        self.types += 1
        return f"t{self.types}"

    def scalar(self, name, depth=0, code=None):
        code = code or self.draw.choice("bhiIqfdfdfd")
        limit = 1 << 8 * struct.calcsize(code) - 1
        number = (self.draw.randrange(-9999, 10000) / 8 if code in "fd" else
                  self.draw.randrange(2 * limit) if code == "I" else
                  self.draw.randrange(1 - limit, limit))
        return Value(self.SCALARS[code], self.literal(code, number), {name: (code, number)})

    def literal(self, code, number):
        return str(number)

    def value(self, name, depth=0, shapes=None):
        if depth >= 2 or self.draw.random() < 0.55:
            return self.scalar(name)
        return getattr(self, self.draw.choice(shapes or self.SHAPES))(name, depth)

    def members(self, name, depth):
        return [self.value(f"{name}_m{i}", depth + 1) for i in range(self.draw.randint(1, 3))]

    def parts(self, name):
        code = self.draw.choice("fd")
        return code, [self.scalar(f"{name}_{part}", code=code) for part in ("re", "im")]

    def elements(self, name, code=None, count=None):
        code = code or self.draw.choice("hiqfdfd")
        count = count or self.draw.randint(1, 3)
        self.arrays.add(name)
        return [self.scalar(f"{name}_{i}", code=code) for i in range(count)]

    def argument_names(self, many=False):
        """Many arguments run out of registers."""
        counts = [7, 9, 12] if many else [1, 2, 3, 5, 8, 12]
        return [f"a{i}" for i in range(self.draw.choice(counts))]

    def path(self, leaf):
        """Return how a probe names a scalar of a result: retval_m1_2 is $retval.m1[2]."""
        name, *steps = leaf.split("_")
        path = f"${name}"
        for step in steps:
            path += (self.ELEMENT.format(int(step) + self.FIRST_INDEX) if name in self.arrays else
                     self.MEMBER.format(step))
            name += f"_{step}"
        return path

    def expect_one(self, name, function, style, ask, leaf, calls=1):
        """Add a probe that fetches one scalar as x."""
        event, where = (f"{name}__return", "%return") if "$retval" in ask else (name, "")
        self.probes[event] = Probe(f"{name}={self.PREFIX}{function}{where} x={ask}", {"x": leaf},
                                   calls, style, self.PREFIX + function, ask)

    def expect(self, name, style, args, results, calls=1):
        for event, where, ask, values in ((name, "", "$params", args),
                                          (f"{name}__return", "%return", "$retval", results)):
            self.probes[event] = Probe(f"{name}={self.PREFIX}{name}{where} {ask}",
                                       leaves_of(values), calls, style, self.PREFIX + name, ask)
        if len(results) == 1 and "retval" not in results[0].leaves:
            part, leaf = self.draw.choice(list(results[0].leaves.items()))
            self.expect_one(f"{name}_part", name, style, self.path(part), leaf, calls)
