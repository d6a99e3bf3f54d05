# SPDX-License-Identifier: GPL-2.0
"""Fortran."""
from program import Named, Program, Value, leaves_of, literals

KINDS = {"b": 1, "h": 2, "i": 4, "I": 8, "q": 8, "f": 4, "d": 8}
MATRIX = "transpose(reshape($m, [3, 2]))"


def in_module(data, dummies, declared, passed, ask):
    return Named(f"module ${{n}}_m\n{data}\ncontains\nsubroutine $n({dummies})\n{declared}\n"
                 f"{ask} = {ask} + 1\nend subroutine\nend module",
                 f"block\nuse ${{n}}_m\ncall $n({passed})\nend block", ask, "${n}_m::$n")


class Fortran(Program):
    NAME, SUFFIX, FLAGS = "Fortran", "f90", "-g -fno-inline -fno-ipa-icf -ffree-line-length-none"
    COMMANDS = QUICK = NEW = ["gfortran -O0", "gfortran -O2"]
    SCALARS = {code: f"{'real' if code in 'fd' else 'integer'}({kind})"
               for code, kind in KINDS.items()}
    SHAPES = ["struct", "complex", "array"]
    # The last two have more arguments than there are registers.
    STYLES = ["pointer", "public", "private", "by reference", "by value"]
    MEMBER, ELEMENT, FIRST_INDEX = "%{}", "({})", 1
    MAIN = "use drawn\ncall run\nend\n"
    NAMED = {
        "module variable": in_module("$t :: g = $v", "", "", "", "g"),
        "module's matrix": in_module(f"$t :: g(2, 3) = {MATRIX}", "", "", "", "g($i1,$j1)"),
        "lower bounds": in_module(
            f"$t :: g(2, 3) = {MATRIX}", "a", "$t :: a(0:1, 0:2)", "g", "a($i,$j)"),
        "assumed size": in_module("$t :: g(3) = $row", "a", "$t :: a(*)", "g", "a($j1)"),
        "leading dimension": in_module(f"$t :: g(2, 3) = {MATRIX}\ninteger :: two = 2", "a, n",
                                       "integer :: n\n$t :: a(n, *)", "g, two", "a($i1,$j1)"),
        "assumed shape": in_module("$t :: g(3) = $row", "a", "$t :: a(:)", "g", "a($j1)"),
        "component": in_module(
            "type s\ninteger(1) :: c\n$t :: r(3)\nend type\ntype(s) :: g = s(0, $row)",
            "p", "type(s) :: p", "g", "p%r($j1)"),
        "external, in capitals": Named(
            "SUBROUTINE $N(A)\n$t :: A\nA = A + 1\nEND SUBROUTINE",
            "block\n$t :: g = $v\ncall $n(g)\nend block", "A", "$N"),
        "common block": Named(
            "subroutine $n\n$t :: c\ncommon /${n}_c/ c\ndata c /$v/\nc = c + 1\nend subroutine",
            "call $n", "c"),
    }
    ROW, data = "[{}]", ""

    def literal(self, code, number):
        return f"{number}_{KINDS[code]}"

    def struct(self, name, depth):
        members, kind = self.members(name, depth), self.type_name()
        fields = "".join(f"  {member.type} :: m{i}\n" for i, member in enumerate(members))
        self.data += f"type {kind}\n{fields}end type\n"
        return Value(f"type({kind})", f"{kind}({literals(members)})", leaves_of(members))

    def complex(self, name, depth):
        code, parts = self.parts(name)
        return Value(f"complex({KINDS[code]})", f"({literals(parts)})", leaves_of(parts))

    def array(self, name, depth):
        elements = self.elements(name)
        return Value(f"{elements[0].type}, dimension({len(elements)})", f"[{literals(elements)}]",
                     leaves_of(elements))

    def function(self, name, style):
        names = self.argument_names(many=style.startswith("by "))
        args = [self.value(arg) for arg in names]
        result = self.value("retval", shapes=["struct", "complex"])
        for i, value in enumerate([*args, result]):
            self.data += f"{value.type} :: {name}_in{i} = {value.literal}, {name}_out{i}\n"

        self.text += f"function {name}({', '.join(names)})\n  {result.type} :: {name}\n"
        for i, arg in enumerate(args):
            ways = ["", ", intent(in)"]
            if style != "by reference" and "dimension" not in arg.type:
                ways = [", value"] if style == "by value" else ways + [", value"] * 2
            self.text += f"  {arg.type}{self.draw.choice(ways)} :: a{i}\n"
        self.text += "".join(f"  {name}_out{i} = a{i}\n" for i in range(len(args)))
        self.text += f"  {name} = {name}_in{len(args)}\nend function\n"

        self.expect(name, style, args, [result])
        passed = ", ".join(f"{name}_in{i}" for i in range(len(args)))
        if style == "pointer":
            self.data += f"procedure({name}), pointer :: {name}_pointer\n"
            return (f"  if (idle == 0) {name}_pointer => {name}\n"
                    f"  {name}_out{len(args)} = {name}_pointer({passed})")
        self.data += f"private :: {name}\n" * (style == "private")
        return f"  {name}_out{len(args)} = {name}({passed})"

    def source(self, calls):
        return (f"{self.named_text}module drawn\ninteger, volatile :: idle = 0\n"
                f"{self.data}contains\n{self.text}"
                f"subroutine run\n{calls}\nend subroutine\nend module\n{self.MAIN}")


class Flang(Fortran):
    """conda-forge's flang has no run-time library, which a Fortran main program would need."""
    NAME, FLAGS = "Fortran by flang", "-g -fPIC -mllvm -inline-threshold=-100000"
    COMMANDS = QUICK = []
    NEW = ["flang -O0", "flang -O2"]
    BUILD = "{command} {flags} -c {source} && gcc -o {name} {name}.o {here}/flang_assign.c"
    MAIN = "integer function main() bind(c)\nuse drawn\ncall run\nmain = 0\nend function\n"
