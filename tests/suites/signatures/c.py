# SPDX-License-Identifier: GPL-2.0
"""C and C++."""
import struct
from string import Template

from program import Named, Program, Value, leaves_of, literals

OPTIONS = ["-O0", "-O2", "-O2 -flto", "-O2 -gsplit-dwarf",
           "-O0 -flto", "-O0 -gsplit-dwarf", "-O0 -gdwarf-4", "-O2 -gdwarf-4"]
KEEP = "__attribute__((noinline))"
# These keep LTO from knowing the inputs and from dropping the outputs.
USED = "__attribute__((used))"


def commands(compilers, options):
    return [f"{compiler} {option}" for compiler in compilers for option in options]


class C(Program):
    NAME, SUFFIX, FLAGS = "C", "c", "-g -mavx -w -std=gnu17"
    COMMANDS = commands(["gcc", "clang"], OPTIONS)
    QUICK = ["gcc -O0", "gcc -O2", "gcc -O2 -gsplit-dwarf", "clang -O0", "clang -O2 -flto"]
    NEW = commands(["gcc", "clang"], OPTIONS[:2])
    SCALARS = {"b": "signed char", "h": "short", "i": "int", "I": "unsigned", "q": "long",
               "f": "float", "d": "double"}
    SHAPES = ["struct", "struct", "struct_with_gap", "complex", "array"]
    # A compiler must keep the convention of a function that is called through a "pointer". It
    # may clone one that is "pruned": it gets constants, and its result and some arguments are not
    # used. GCC moves the body of one that is "guarded", and has only scalars, into a .part.
    STYLES = ["pointer", "pointer", "direct", "static", "pruned", "guarded", "ms_abi", "K&R"]

    NAMED = {
        "global": Named("USED $t ${n}_g = $v; KEEP void $n(void) { ${n}_g++; }", "$n();", "${n}_g"),
        "static": Named("USED static $t ${n}_g = $v; KEEP void $n(void) { ${n}_g++; }", "$n();",
                        "${n}_g"),
        "local static": Named(
            "KEEP void $n(void) { static $t s = $v; calls = s++; }", "$n();", "s"),
        "matrix": Named(
            "USED $t ${n}_g[2][3] = $m; KEEP void $n(void) { ${n}_g[1][1]++; }", "$n();",
            "${n}_g[$i][$j]"),
        "pointer to rows": Named(
            "USED $t ${n}_g[2][3] = $m; KEEP void $n($t m[][3]) { m[1][1]++; }",
            "$n(${n}_g + idle);", "m[$i][$j]"),
        "path": Named("USED struct ${n}_s { char c; $t m[2][3]; } ${n}_g = {0, $m};\n"
                      "KEEP void $n(struct ${n}_s *p) { p->c++; }", "$n(&${n}_g + idle);",
                      "p->m[$i][$j]"),
        "result's target": Named(
            "USED struct ${n}_s { char c; $t m[2][3]; } ${n}_g = {0, $m}, *${n}_out;\n"
            "KEEP struct ${n}_s *$n(void) { return &${n}_g + idle; }", "${n}_out = $n();",
            "$$retval->m[$i][$j]"),
        "result's element": Named(
            "USED $t ${n}_g[3] = $row, *${n}_out; KEEP $t *$n(void) { return ${n}_g + idle; }",
            "${n}_out = $n();", "$$retval[$j]"),
    }
    HEAD, ZERO = f"#define KEEP {KEEP}\n#define USED {USED}\n", "{0}"

    def typedef(self, before, after, values):
        name = self.type_name()
        self.text += f"typedef {before} {name}{after};\n"
        return Value(name, f"{{{literals(values)}}}", leaves_of(values))

    def struct(self, name, depth):
        members = self.members(name, depth)
        fields = "".join(f"{member.type} m{i}; " for i, member in enumerate(members))
        return self.typedef(f"struct {{ {fields}}}", "", members)

    def struct_with_gap(self, name, depth):
        """DWARF omits an unnamed bit-field, which can still decide how the struct is passed."""
        count = self.draw.randint(1, 3)
        place = self.draw.randint(0, count)
        names = [f"{'before' if i < place else 'behind'}{i}" for i in range(count)]
        # The gap matters most beside a float, whose register it can change.
        members = [self.scalar(f"{name}_{member}", code=self.draw.choice("fffffdib"))
                   for member in names]
        fields = [f"{value.type} {member}; " for value, member in zip(members, names)]
        fields.insert(place, self.draw.choice(["int :0; ", "int :8; ", "int :32; ", "long :64; "]))
        return self.typedef(f"struct {{ {''.join(fields)}}}", "", members)

    def complex(self, name, depth):
        code, parts = self.parts(name)
        suffix = "f" * (code == "f")
        return Value(f"_Complex {self.SCALARS[code]}",
                     f"{parts[0].literal}{suffix} + {parts[1].literal}{suffix}j", leaves_of(parts))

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
        args = [value(arg) for arg in self.argument_names(many=style == "references")]
        result = value("retval")
        if style == "references":
            args = [arg._replace(type=arg.type.rstrip("&") + "&") for arg in args]
        for i, arg in enumerate([*args, result]):
            kind = arg.type.rstrip("&")
            self.text += (f"{USED} {kind} {name}_in{i} = {arg.literal};\n"
                          f"{USED} {kind} {name}_out{i} = {self.ZERO};\n")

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
        return (f"{self.HEAD}volatile int idle, calls;\n{self.named_text}"
                f"{KEEP} void warm(void) {{ calls++; }}\n"
                f"{KEEP} __attribute__((cold)) void cold(void) {{ calls--; }}\n"
                f"{self.text}{KEEP} __attribute__((hot)) void run(void)\n{{\n{calls}\n}}\n"
                "int main(void) { run(); }\n")


class Cxx(C):
    NAME, SUFFIX, FLAGS = "C++", "cc", "-g -mavx -w -std=gnu++20"
    COMMANDS = commands(["g++", "clang++"], OPTIONS)
    COMMANDS += commands(["clang++ -stdlib=libc++"], OPTIONS[:2])
    QUICK = ["g++ -O0", "g++ -O2 -flto", "clang++ -O2", "clang++ -O0 -gsplit-dwarf"]
    NEW = commands(["g++", "clang++"], OPTIONS[:2])
    STYLES = [style.replace("K&R", "method") for style in C.STYLES] + ["references"]
    SHAPES = C.SHAPES + ["std_complex", "std_array", "pair", "tuple", "derived"]
    NAMED = {
        **C.NAMED,
        "inner namespace": Named(
            "USED $t ${n}_g;\n"
            "namespace ${n}_a { USED $t ${n}_g = $v; KEEP void $n() { ${n}_g++; } }",
            "${n}_a::$n();", "${n}_g", "${n}_a::$n"),
        "other namespace": Named(
            "USED $t ${n}_g; namespace ${n}_a { USED $t ${n}_g = $v; }\n"
            "KEEP void $n() { ${n}_g++; }",
            "$n();", "${n}_a::${n}_g"),
        "static member": Named(
            "struct ${n}_c { static $t s; KEEP static void $n() { s++; } };\n"
            "USED $t ${n}_c::s = $v;",
            "${n}_c::$n();", "s", "${n}_c::$n"),
        "member of a base": Named(
            "struct ${n}_a { char c; }; struct ${n}_b { $t b = $v; };\n"
            "USED struct ${n}_c : ${n}_a, ${n}_b { KEEP void $n() { b++; } } ${n}_g;",
            "(&${n}_g)[idle].$n();", "b", "${n}_c::$n"),
        "template": Named("USED $t ${n}_g = $v; template <class T> KEEP void $n(T &r) { r++; }",
                          "$n((&${n}_g)[idle]);", "r"),
        "vector": Named("USED std::vector<$t> ${n}_g = $row;\n"
                        "KEEP void $n(std::vector<$t> &v) { v[0]++; }",
                        "$n((&${n}_g)[idle]);", "v[$j]"),
    }
    HEAD = "#include <array>\n#include <complex>\n#include <tuple>\n#include <vector>\n" + C.HEAD
    ZERO = "{}"
    # Special members of the class template $k<On>, whose constraints decide which is in force.
    # Clang before 16 cannot choose among destructors.
    CONSTRAINED = [
        "$k(const $k &) requires On = default; $k(const $k &o) : $copies {}",
        "$k(const $k &) = default; $k(const $k &o) requires On : $copies {}",
        "$k(const $k &) = default; $k($k &&o) requires On : $copies {} "
        "$k &operator=(const $k &) = default;",
        "\n#if __cpp_concepts >= 202002\n~$k() requires On = default;\n#endif\n~$k() {}",
        "\n#if __cpp_concepts >= 202002\n~$k() requires On {}\n#endif\n~$k() = default;",
    ]
    UNCONSTRAINED = ["~$k() {}", "$k(const $k &o) : $copies {}", "$k(const $k &) = default;"]

    def instance(self, template, arguments, values):
        kind = f"std::{template}<{', '.join(arguments)}>"
        return Value(kind, f"{kind}{{{literals(values)}}}", leaves_of(values))

    def std_complex(self, name, depth):
        code, parts = self.parts(name)
        return self.instance("complex", [self.SCALARS[code]], parts)

    def std_array(self, name, depth):
        elements = self.elements(name)
        return self.instance("array", [elements[0].type, str(len(elements))], elements)

    def pair(self, name, depth):
        parts = [self.scalar(f"{name}_{part}") for part in ("first", "second")]
        return self.instance("pair", [part.type for part in parts], parts)

    def tuple(self, name, depth):
        parts = [self.scalar(f"{name}_{i}") for i in range(self.draw.randint(1, 3))]
        return self.instance("tuple", [part.type for part in parts], parts)

    def derived(self, name, depth):
        base, own = self.struct(name, depth + 1), self.scalar(f"{name}_own")
        kind = self.type_name()
        self.text += f"struct {kind} : {base.type} {{ {own.type} own; }};\n"
        return Value(kind, f"{{{literals([base, own])}}}", leaves_of([base, own]))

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
        constrained = self.draw.random() < 0.4
        special = Template(self.draw.choice(self.CONSTRAINED if constrained else
                                            self.UNCONSTRAINED)).substitute(k=kind, copies=copies)
        self.text += "template <bool On> " * constrained
        self.text += f"struct {kind} {{ {fields}{kind}({args}) : {inits} {{}} {special} }};\n"
        if constrained:
            kind += self.draw.choice(["<true>", "<false>"])
        return Value(kind, f"{{{literals(members)}}}", leaves_of(members))

    def head(self, name, style, args, result):
        if style != "method":
            return super().head(name, style, args, result)
        self.text += f"struct {name}_class {{ {super().head(name, style, args, result)}; }};\n"
        return super().head(f"{name}_class::{name}", style, args, result)

    def callees(self, name, style):
        return [f"{name}_class().{name}"] if style == "method" else super().callees(name, style)
