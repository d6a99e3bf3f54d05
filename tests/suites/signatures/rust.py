# SPDX-License-Identifier: GPL-2.0
"""Rust."""
from program import Named, Program, Value, leaves_of, literals

# std::hint::black_box() is newer than Debian 12's compiler.
HIDE = "fn hide<T: Copy>(x: T) -> T { unsafe { std::ptr::read_volatile(&x) } }\n"


class Rust(Program):
    # Without the standard library's DWARF, perf is done sooner.
    NAME, SUFFIX, FLAGS = "Rust", "rs", "-g -Awarnings -Cprefer-dynamic"
    COMMANDS = QUICK = ["/usr/bin/rustc -Copt-level=0", "/usr/bin/rustc -Copt-level=2"]
    NEW = []
    SCALARS = {"b": "i8", "h": "i16", "i": "i32", "I": "u32", "q": "i64", "f": "f32", "d": "f64"}
    SHAPES = ["struct", "tuple", "array"]
    STYLES = ["pointer", "no_mangle", "private", "pruned", "extern"]

    NAMED = {
        "static": Named("mod ${n}_m { static mut G: $t = $v;\n"
                        "#[inline(never)] pub fn $n() { unsafe { G = crate::hide(G) } } }",
                        "${n}_m::$n();", "G", "${n}_m::$n"),
        "reference": Named("#[inline(never)] fn $n(r: &$t) { hide(r); }", "$n(hide(&$v));", "r"),
        "matrix": Named("#[inline(never)] fn $n(m: &[[$t; 3]; 2]) { hide(m); }", "$n(hide(&$m));",
                        "m[$i][$j]"),
        "slice": Named(
            "#[inline(never)] fn $n(s: &[$t]) { hide(s); }", "$n(hide(&$row[..]));", "s[$j]"),
        "generic": Named("#[inline(never)] fn $n<T: Copy>(t: (u8, T)) { hide(t); }",
                         "$n(hide((1, $v)));", "t.1"),
        "method": Named("struct ${n}_s { c: u8, m: $t }\n"
                        "impl ${n}_s { #[inline(never)] fn $n(&self) { hide(self); } }",
                        "hide(&${n}_s { c: 1, m: $v }).$n();", "self.m", "${n}_s::$n"),
    }
    ROW = "[{}]"

    def literal(self, code, number):
        return f"{number}{self.SCALARS[code]}"

    def struct(self, name, depth):
        members, kind = self.members(name, depth), self.type_name()
        fields = ", ".join(f"m{i}: {member.type}" for i, member in enumerate(members))
        inits = ", ".join(f"m{i}: {member.literal}" for i, member in enumerate(members))
        layout = self.draw.choice(["", "", "#[repr(C)] "])
        self.text += f"#[derive(Clone, Copy)] {layout}pub struct {kind} {{ {fields} }}\n"
        return Value(kind, f"{kind} {{ {inits} }}", leaves_of(members))

    def tuple(self, name, depth):
        members = [self.value(f"{name}_{i}", depth + 1) for i in range(self.draw.randint(2, 3))]
        return Value(f"({', '.join(member.type for member in members)})", f"({literals(members)})",
                     leaves_of(members))

    def array(self, name, depth):
        elements = self.elements(name)
        return Value(f"[{elements[0].type}; {len(elements)}]", f"[{literals(elements)}]",
                     leaves_of(elements))

    def function(self, name, style):
        args, result = [self.value(arg) for arg in self.argument_names()], self.value("retval")
        before = {"no_mangle": "#[no_mangle] pub ", "extern": '#[no_mangle] pub extern "C" '}
        declared = ", ".join(f"a{i}: {arg.type}" for i, arg in enumerate(args))
        passed, body = [], ""
        for i, arg in enumerate(args):
            fate = self.draw.choice(["used", "unused", "constant"]) if style == "pruned" else "used"
            passed.append(arg.literal if fate == "constant" else f"hide({arg.literal})")
            body += f"    hide(a{i});\n" * (fate != "unused")
        self.text += (f"#[inline(never)] {before.get(style, '')}fn {name}({declared}) -> "
                      f"{result.type} {{\n{body}    hide({result.literal})\n}}\n")

        self.expect(name, style, args, [result])
        types = ", ".join(arg.type for arg in args)
        callee = f"hide({name} as fn({types}) -> {result.type})" if style == "pointer" else name
        call = f"{callee}({', '.join(passed)})"
        return f"    {call};" if style == "pruned" else f"    hide({call});"

    def source(self, calls):
        return f"{HIDE}{self.text}{self.named_text}fn main() {{\n{calls}\n}}\n"
