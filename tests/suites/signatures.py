#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""signatures.py [SEED]: probe drawn functions, and see that perf prints what was passed."""
import itertools
import random
import re
import struct
import subprocess
import sys
import tempfile

SEED = int(sys.argv[1]) if len(sys.argv) > 1 else 0
FUNCTIONS = 24
# C's names, and the format for struct
INTEGERS = {"signed char": "b", "short": "h", "int": "i", "unsigned": "I", "long": "q"}
FLOATS = {"float": "f", "double": "d"}
CODES = INTEGERS | FLOATS


class Program:
    """Each value is its C type, its initializer, and its leaves: (name, format, numbers)."""

    def __init__(self, seed):
        self.draw, self.text, self.leaves = random.Random(seed), "", {}
        calls = "".join(self.function(f"f{i}") for i in range(FUNCTIONS))
        self.text += f"int main(void) {{ {calls} }}\n"

    def typedef(self, before, after=""):
        name = f"t{len(self.text)}"
        self.text += f"typedef {before} {name} {after};\n"
        return name

    def numbers(self, kind, count):
        return [self.draw.randrange(-999, 1000) / 8 if kind in FLOATS else
                self.draw.randrange(1 if kind == "unsigned" else -127, 128) for _ in range(count)]

    def value(self, name, depth=0):
        kind = self.draw.choice([*INTEGERS, *FLOATS, *FLOATS, *FLOATS])
        code, shape = CODES[kind], self.draw.random()
        if shape < 0.25 and depth < 2:
            members = [self.value(f"{name}_m{i}", depth + 1)
                       for i in range(self.draw.randint(1, 3))]
            fields = "".join(f"{member[0]} m{i}; " for i, member in enumerate(members))
            return (self.typedef(f"struct {{ {fields}}}"),
                    "{%s}" % ",".join(member[1] for member in members),
                    [leaf for member in members for leaf in member[2]])
        if shape < 0.35 and kind in FLOATS:
            real, imaginary = self.numbers(kind, 2)
            return (f"_Complex {kind}", f"{real} + {imaginary}i",
                    [(f"{name}_re", code, [real]), (f"{name}_im", code, [imaginary])])
        if shape < 0.45 and struct.calcsize(code) >= 4:
            size = 2 * struct.calcsize(code) if depth else self.draw.choice([16, 16, 32])
            lanes = self.numbers(kind, size // struct.calcsize(code))
            return (self.typedef(kind, "[2]" if depth else f"__attribute__((vector_size({size})))"),
                    "{%s}" % ",".join(map(str, lanes)), [(name, code, lanes)])
        number = self.numbers(kind, 1)
        return kind, str(number[0]), [(name, code, number)]

    def function(self, name):
        """Write it, and return its call. Many arguments run out of registers."""
        args = [self.value(f"a{i}") for i in range(self.draw.choice([1, 2, 3, 5, 8, 12]))]
        result = self.value("retval")
        self.leaves[name] = [leaf for arg in args for leaf in arg[2]]
        self.leaves[f"{name}__return"] = result[2]
        for i, (kind, initializer, _) in enumerate([*args, result]):
            self.text += f"{kind} {name}_in{i} = {initializer}, {name}_out{i};\n"
        self.text += "%s %s(%s)\n{\n%s\treturn %s_in%d;\n}\n" % (
            result[0], name, ", ".join(f"{arg[0]} a{i}" for i, arg in enumerate(args)),
            "".join(f"\t{name}_out{i} = a{i};\n" for i in range(len(args))), name, len(args))
        self.text += f"typeof({name}) *volatile {name}_call = {name};\n"
        return "%s_call(%s);\n" % (name, ", ".join(f"{name}_in{i}" for i in range(len(args))))


def agrees(text, code, number):
    """Hex is the bits of a whole register, as for $retval, of which the type has the lowest."""
    if "0x" in text:
        return (int(text, 16) - number) % (1 << 8 * struct.calcsize(code)) == 0
    return float(text) == number


def judge(leaves, fields):
    """Return how many leaves are missing. Anything else in the fields must be right."""
    missing = 0
    fields = {"retval" if name == "arg1" else name: text for name, text in fields}
    for name, code, numbers in leaves:
        word = next((key for key in fields if name.startswith(key + "_m")), None)
        if word:
            # As always, a struct of integers in memory or in AX is shown as its first word.
            assert code in "bhiIq", (name, fields)
            assert agrees(hex(int(fields.pop(word), 0)), code, numbers[0]), (name, numbers)
            continue
        texts = (fields.pop(name).strip("{}").split(",") if name in fields else
                 [fields.pop(f"{name}_{i}", None) for i in range(len(numbers))])
        missing += None in texts or "(fault)" in texts
        assert len(texts) == len(numbers), (name, texts, numbers)
        for text, number in zip(texts, numbers):
            if text not in (None, "(fault)"):
                assert agrees(text, code, number), (name, texts, numbers)
    assert not fields, fields
    return missing


GUEST = """
for program in *_O?; do
    sh $program.sh 2>&1 | grep -e Cannot -e Error >&2
    perf record -qN -e "probe_$program:*" $program && perf script -F trace:event,trace
    perf probe -qd '*'
done"""


def probe_commands(name, program):
    """One refusal fails a whole command, and DWARF cannot tell where a 32-byte result is."""
    alone = [event for event, leaves in program.leaves.items() if event.endswith("__return") and
             len(leaves) == 1 and struct.calcsize(leaves[0][1]) * len(leaves[0][2]) == 32]
    options = {event: "-a '%s'" % (event.replace("__return", "%return $retval") if "_" in event
                                   else f"{event} $params") for event in program.leaves}
    groups = [options.pop(event) for event in alone] + [" ".join(options.values())]
    return "".join(f"perf probe -x {name} {group}\n" for group in groups)


def main(folder):
    programs, options, total, refused = {}, [], 0, 0
    for cc, dwarf, level in itertools.product(("gcc", "clang"), (4, 5), (0, 2)):
        name = f"{cc}{dwarf}_O{level}"
        programs[name] = Program(f"{SEED} {name}")
        subprocess.run([cc, f"-gdwarf-{dwarf}", f"-O{level}", "-mavx", "-w", "-Wno-psabi", "-o",
                        f"{folder}/{name}", "-xc", "-"], input=programs[name].text, text=True,
                       check=True)
        with open(f"{folder}/{name}.sh", "w") as script:
            script.write(probe_commands(name, programs[name]))
        options += ["--add", f"{folder}/{name}", "--add", f"{folder}/{name}.sh"]
    output = subprocess.check_output(["vm/run", "--cpu", "qemu", *options, "--", "sh", "-c", GUEST],
                                     text=True)

    for name, program in programs.items():
        events = re.findall(rf"probe_{name}:(\w+): \(.*?\)(.*)", output)
        hit = [event[0] for event in events]
        wrong = [] if hit == [event for event in program.leaves if event in hit] else ["extra hits"]
        total += sum(map(len, program.leaves.values()))
        refused += sum(len(leaves) for event, leaves in program.leaves.items() if event not in hit)
        for event, text in events:
            try:
                refused += judge(program.leaves[event], re.findall(r"(\w+)=(\S+)", text))
            except AssertionError as error:
                wrong.append(f"{event}: {error} in{text}")
        print("not ok" if wrong else "ok", "-", name, *(f"\n# {line}" for line in wrong))
    print("ok" if refused < total / 20 and total > 1000 else "not ok",
          f"- {refused} of {total} values were refused")


with tempfile.TemporaryDirectory() as scratch:
    main(scratch)
