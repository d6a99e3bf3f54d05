# SPDX-License-Identifier: GPL-2.0
"""Go."""
from program import Named, Program, Value, leaves_of, literals

GROW = "//go:noinline\nfunc touch(pad *[8192]byte) { pad[1]++ }\n"


class Go(Program):
    # perf would inflate the runtime's DWARF anew for each probe.
    NAME, SUFFIX, FLAGS = "Go", "go", "-ldflags=-compressdwarf=false"
    COMMANDS = QUICK = NEW = ["go build -gcflags='-N -l'", "go build"]
    PREFIX = "main."
    SCALARS = {"b": "int8", "h": "int16", "i": "int32", "I": "uint32", "q": "int64",
               "f": "float32", "d": "float64"}
    SHAPES = ["struct", "struct", "complex", "array"]
    # A function that "grows" its stack has it moved, and then starts again at its entry.
    # The DWARF of one that "defers" a call can list its results twice.
    STYLES = ["one result", "results", "named results", "grows",
              "one result, defers", "results, defers", "named results, defers"]

    NAMED = {
        "package variable": Named(
            "var ${n}_g $t = $v\n//go:noinline\nfunc $n() { ${n}_g++ }", "$n()",
            "${n}_g"),
        "matrix": Named(
            "var ${n}_g = [2][3]$t$m\n//go:noinline\nfunc $n() { ${n}_g[1][1]++ }", "$n()",
            "main.${n}_g[$i][$j]"),
        "slice": Named("//go:noinline\nfunc $n(s []$t) { s[0]++ }", "$n([]$t$row)", "s[$j]"),
        "method": Named("type ${n}_s struct { c int8; m $t }\n//go:noinline\n"
                        "func (s ${n}_s) $n() $t { return s.m }", "${n}_s{1, $v}.$n()", "s.m",
                        "${n}_s.$n"),
    }

    def struct(self, name, depth):
        members, kind = self.members(name, depth), self.type_name()
        fields = "; ".join(f"m{i} {member.type}" for i, member in enumerate(members))
        self.text += f"type {kind} struct {{ {fields} }}\n"
        return Value(kind, f"{kind}{{{literals(members)}}}", leaves_of(members))

    def complex(self, name, depth):
        code, parts = self.parts(name)
        return Value("complex64" if code == "f" else "complex128", f"complex({literals(parts)})",
                     leaves_of(parts))

    def array(self, name, depth):
        elements = self.elements(name)
        kind = f"[{len(elements)}]{elements[0].type}"
        return Value(kind, f"{kind}{{{literals(elements)}}}", leaves_of(elements))

    def function(self, name, style):
        args, several = [self.value(arg) for arg in self.argument_names()], self.draw.randint(2, 4)
        form = style.removesuffix(", defers")
        names = {"results": [f"retval_{i}" for i in range(several)],
                 "named results": [f"r{i}" for i in range(several)]}.get(form, ["retval"])
        results = [self.value(result) for result in names]
        for i, value in enumerate(args + results):
            self.text += f"var {name}_in{i}, {name}_out{i} {value.type} = "
            self.text += f"{value.literal}, *new({value.type})\n"

        declared = ", ".join(f"a{i} {arg.type}" for i, arg in enumerate(args))
        returned = ", ".join(f"r{i} " * (form == "named results") + result.type
                             for i, result in enumerate(results))
        body = "".join(f"\t{name}_out{i} = a{i}\n" for i in range(len(args)))
        body += "\tvar pad [8192]byte\n\ttouch(&pad)\n" * (style == "grows")
        body += "\tdefer func() { deferred++ }()\n" * (form != style)
        inputs = [f"{name}_in{i}" for i in range(len(args + results))]
        self.text += (f"//go:noinline\nfunc {name}({declared}) ({returned}) {{\n{body}"
                      f"\treturn {', '.join(inputs[len(args):])}\n}}\n")

        self.expect(name, style, args, results)
        return f"\tgo func() {{ {name}({', '.join(inputs[:len(args)])}); done <- true }}(); <-done"

    def source(self, calls):
        return (f"package main\nvar deferred int\n{GROW}{self.text}{self.named_text}"
                f"func main() {{\n\tdone := make(chan bool)\n{calls}\n}}\n")
