# SPDX-License-Identifier: GPL-2.0
"""C and C++."""
import struct

from program import Program, Value, leaves_of, literals

OPTIONS = ["-O0", "-O2", "-O2 -flto", "-O2 -gsplit-dwarf",
           "-O0 -flto", "-O0 -gsplit-dwarf", "-O0 -gdwarf-4", "-O2 -gdwarf-4"]
KEEP = "__attribute__((noinline))"
# These keep LTO from knowing the inputs and from dropping the outputs.
USED = "__attribute__((used))"


def commands(compilers, options):
    return [f"{compiler} {option}" for compiler in compilers for option in options]


class C(Program):
    NAME, SUFFIX, FLAGS = "C", "c", "-g -mavx -w"
    COMMANDS = commands(["gcc", "clang"], OPTIONS)
    QUICK = ["gcc -O0", "gcc -O2", "gcc -O2 -gsplit-dwarf", "clang -O0", "clang -O2 -flto"]
    SCALARS = {"b": "signed char", "h": "short", "i": "int", "I": "unsigned", "q": "long",
               "f": "float", "d": "double"}
    SHAPES = ["struct", "struct", "complex", "array"]
    # A compiler must keep the convention of a function that is called through a "pointer". It
    # may clone one that is "pruned": it gets constants, and its result and some arguments are not
    # used. GCC moves the body of one that is "guarded", and has only scalars, into a .part.
    STYLES = ["pointer", "pointer", "direct", "static", "pruned", "guarded", "ms_abi", "K&R"]

    def typedef(self, before, after, values):
        name = self.type_name()
        self.text += f"typedef {before} {name}{after};\n"
        return Value(name, f"{{{literals(values)}}}", leaves_of(values))

    def struct(self, name, depth):
        members = self.members(name, depth)
        fields = "".join(f"{member.type} m{i}; " for i, member in enumerate(members))
        return self.typedef(f"struct {{ {fields}}}", "", members)

    def complex(self, name, depth):
        code, parts = self.parts(name)
        suffix = "f" * (code == "f")
        return Value(f"_Complex {self.SCALARS[code]}",
                     f"{parts[0].literal}{suffix} + {parts[1].literal}{suffix}i", leaves_of(parts))

    def array(self, name, depth):
        """Only a member can be an array, so an argument is a vector."""
        if depth:
            elements = self.elements(name)
            return self.typedef(elements[0].type, f"[{len(elements)}]", elements)
        code, size = self.draw.choice("iqfdfd"), self.draw.choice([16, 16, 32])
        return self.typedef(self.SCALARS[code], f" __attribute__((vector_size({size})))",
                            self.elements(name, code, size // struct.calcsize(code)))

    def head(self, name, style, args, result):
        before = {"static": f"static {KEEP}", "pruned": f"static {KEEP}", "guarded": "",
                  "ms_abi": f"{KEEP} __attribute__((ms_abi))"}.get(style, KEEP)
        declared = [f"{arg.type} a{i}" for i, arg in enumerate(args)]
        if style == "K&R":
            names = ", ".join(f"a{i}" for i in range(len(args)))
            return f"{before} {result.type} {name}({names}) {'; '.join(declared)};"
        return f"{before} {result.type} {name}({', '.join(declared)})"

    def callees(self, name, style):
        if style in ("direct", "static", "pruned"):
            return [name]
        self.text += f"__typeof__({name}) *volatile {name}_pointer = {name};\n"
        return [f"{name}_pointer"] + [name] * (style == "guarded")

    def function(self, name, style):
        value = self.scalar if style == "guarded" else self.value
        args, result = [value(arg) for arg in self.argument_names()], value("retval")
        for i, arg in enumerate([*args, result]):
            kind = arg.type.rstrip("&")
            self.text += (f"{USED} {kind} {name}_in{i} = {arg.literal};\n"
                          f"{USED} {kind} {name}_out{i} = {{0}};\n")

        passed, body = [], ""
        end = f"return {name}_in{len(args)};"
        for i, arg in enumerate(args):
            fate = self.draw.choice(["used", "unused", "constant"]) if style == "pruned" else "used"
            constant = fate == "constant" and arg.type in self.SCALARS.values()
            passed.append(arg.literal if constant else f"{name}_in{i}")
            body += f"\t{name}_out{i} = a{i};\n" * (fate != "unused")
        if style == "guarded":
            # A .part that is not cold is inlined again.
            rest = self.draw.choice(["warm(); ", "cold(); ", "cold(); "]) * 12
            body = f"\tif (__builtin_expect(idle, 1))\n\t\t{end}\n{body}\t{rest}\n"
        head = self.head(name, style, args, result)
        self.text += f"{head}\n{{\n{body}\tcalls++;\n\t{end}\n}}\n"

        callees = self.callees(name, style)
        self.expect(name, style, args, [result], len(callees))
        store = f"{name}_out{len(args)} = " * (style != "pruned")
        return "\n".join(f"\t{store}{callee}({', '.join(passed)});" for callee in callees)

    def source(self, calls):
        return (f"volatile int idle, calls;\n{KEEP} void warm(void) {{ calls++; }}\n"
                f"{KEEP} __attribute__((cold)) void cold(void) {{ calls--; }}\n"
                f"{self.text}{KEEP} __attribute__((hot)) void run(void)\n{{\n{calls}\n}}\n"
                "int main(void) { run(); }\n")


class Cxx(C):
    NAME, SUFFIX = "C++", "cc"
    COMMANDS = commands(["g++", "clang++"], OPTIONS)
    QUICK = ["g++ -O0", "g++ -O2 -flto", "clang++ -O2", "clang++ -O0 -gsplit-dwarf"]
    STYLES = [style.replace("K&R", "method") for style in C.STYLES]

    def value(self, name, depth=0):
        if not depth and self.draw.random() < 0.2:
            return self.object(name)
        value = super().value(name, depth)
        if not depth and name != "retval" and self.draw.random() < 0.2:
            return value._replace(type=value.type + "&")
        return value

    def object(self, name):
        """A class is passed by a hidden pointer, unless what copies and destroys it is trivial."""
        kind = self.type_name()
        members = [self.scalar(f"{name}_m{i}") for i in range(self.draw.randint(1, 3))]
        fields = "".join(f"{member.type} m{i}; " for i, member in enumerate(members))
        args = ", ".join(f"{member.type} m{i} = 0" for i, member in enumerate(members))
        inits = ", ".join(f"m{i}(m{i})" for i in range(len(members)))
        copies = ", ".join(f"m{i}(o.m{i})" for i in range(len(members)))
        special = self.draw.choice([f"~{kind}() {{}}", f"{kind}(const {kind} &o) : {copies} {{}}",
                                    f"{kind}(const {kind} &) = default;"])
        self.text += f"struct {kind} {{ {fields}{kind}({args}) : {inits} {{}} {special} }};\n"
        return Value(kind, f"{{{literals(members)}}}", leaves_of(members))

    def head(self, name, style, args, result):
        if style != "method":
            return super().head(name, style, args, result)
        self.text += f"struct {name}_class {{ {super().head(name, style, args, result)}; }};\n"
        return super().head(f"{name}_class::{name}", style, args, result)

    def callees(self, name, style):
        return [f"{name}_class().{name}"] if style == "method" else super().callees(name, style)
