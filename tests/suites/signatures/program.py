# SPDX-License-Identifier: GPL-2.0
"""A drawn program, whatever its language."""
import random
import struct
from collections import namedtuple

# A type and a literal in the language, and each scalar: {perf's name: (struct's format, number)}.
Value = namedtuple("Value", "type literal leaves")
Probe = namedtuple("Probe", "spec leaves calls style")


def leaves_of(values):
    return {name: leaf for value in values for name, leaf in value.leaves.items()}


def literals(values):
    return ", ".join(value.literal for value in values)


class Program:
    """
    A language has the names of its SCALARS, the STYLES that its functions take in turn, and a
    method for each of its SHAPES. function() writes a function and returns its calls, from which
    source() makes the whole text. COMMANDS and QUICK have the builds, and those of them for CI.
    """
    PREFIX = ""

    def __init__(self, seed, functions):
        self.draw, self.text, self.probes, self.types = random.Random(seed), "", {}, 0
        styles = self.draw.sample(self.STYLES, len(self.STYLES))
        calls = [self.function(f"drawn{i}", styles[i % len(styles)]) for i in range(functions)]
        self.text = self.source("\n".join(calls))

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
        if depth == 2 or self.draw.random() < 0.55:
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
        return [self.scalar(f"{name}_{i}", code=code) for i in range(count)]

    def argument_names(self):
        """Many arguments run out of registers."""
        return [f"a{i}" for i in range(self.draw.choice([1, 2, 3, 5, 8, 12]))]

    def expect(self, name, style, args, results, calls=1):
        for event, probe, values in ((name, " $params", args),
                                     (f"{name}__return", "%return $retval", results)):
            self.probes[event] = Probe(f"{name}={self.PREFIX}{name}{probe}", leaves_of(values),
                                       calls, style)
