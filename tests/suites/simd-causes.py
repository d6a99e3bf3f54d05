#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""simd-causes.py PERF: each loop's verdict, why it is slow, and that the advice ends a finding."""
import math
import re

from host import expect, main, run
from recordings import assemble, function, instructions, kinds, make_up, report
from twins import AVX2, COMPILERS, PAIRS, build, place, profile, result_and_time

GCC, CLANG, GFORTRAN = (f"{compiler} {AVX2}" for compiler in ("gcc", "clang", "gfortran"))
RUSTC = "/usr/bin/rustc -C opt-level=3 -C target-cpu=x86-64-v3"
SOURCES = {"gcc": "verdicts.c", "clang": "verdicts.c", "gfortran": "verdicts.f90",
           "/usr/bin/rustc": "verdicts.rs", "g++": "eigen.cc", "clang++": "eigen.cc"}
# glibc has gfortran include a file that declares the functions of libmvec.
NO_LIBMVEC = "-nostdinc"
INVARIANT = re.compile("never changes|does not change")


def each(check, cases):
    """Check all cases, so that one failure does not hide the next."""
    failed = 0
    for case in cases:
        try:
            check(*case)
        except AssertionError as error:
            print(f"# {case}: {' '.join(str(error).split())[:1000]}")
            failed += 1
    assert cases and not failed, f"{failed} of {len(cases)} cases have failed"


def where(item):
    return item["file"], item["line"]


def findings(said, kind):
    return [finding for finding in said["findings"] if finding["kind"] == kind]


def loops_of(said):
    return [loop for entry in said["functions"] for loop in entry["loops"]]


def hottest(said, at):
    loops = loops_of(said)
    own = [loop for loop in loops if where(loop) == at]
    assert own, f"no loop is at {at}, only at {set(map(where, loops))}"
    return max(own, key=lambda loop: loop["samples"])


def status(kind):
    return run("simd", "report", "--fail-on", kind).returncode


def verdict(compiler, name):
    """The report on a round, the place of its loop, and that loop"""
    source = SOURCES[compiler.split()[0]]
    said, at = profile(build(compiler, source), name), place(name, source)
    # gfortran may give all instructions of a loop the line of its body.
    if source.endswith(".f90") and at not in map(where, loops_of(said)):
        at = source, at[1] + 1
    return said, at, hottest(said, at)


def is_scalar(compiler, name, kind, element, *causes):
    said, at, loop = verdict(compiler, name)
    expect((loop["width"], list(map(where, findings(said, kind)))), ("scalar", [at]))
    assert re.fullmatch(element, loop["type"]), loop
    cause = findings(said, kind)[0].get("cause", "no such member")
    assert cause in causes and loop.get("cause") == cause, (cause, loop)
    expect(status(kind), 2)
    return said, loop


def is_vectorised(compiler, name):
    said, _, loop = verdict(compiler, name)
    expect((loop["width"], loop.get("cause", "no such member")), ("256", None))
    expect(status("scalar,scalar_int"), 0)
    return loop


def test_a_sum_in_order_is_scalar():
    each(is_scalar, [(compiler, "ordered", "scalar", "f32", "ordered_sum")
                     for compiler in (GCC, CLANG, GFORTRAN, RUSTC)])


def test_a_sum_in_any_order_is_vectorised():
    each(is_vectorised, [(f"{compiler} -ffast-math", "ordered")
                         for compiler in (GCC, CLANG, GFORTRAN)])


def test_one_body_a_round_is_scalar():
    """Where sqrt() may set errno, the loop also has a branch to a call."""
    one_body = "pull", "scalar", "f64", "ordered_sum", None
    each(is_scalar, [(CLANG, *one_body, "call", "branch"), (f"{CLANG} -fno-math-errno", *one_body),
                     ("gcc -O2 -fno-math-errno", *one_body), ("gfortran -O2", *one_body),
                     (RUSTC, *one_body)])


def test_a_loop_whose_time_is_in_libm_is_scalar():
    def check(compiler):
        said, _ = is_scalar(compiler, "calls", "scalar", "f64", "call")
        in_libm = sum(entry["samples"] for entry in said["functions"] if "libm." in entry["dso"])
        assert 2 * in_libm > said["samples"], in_libm
        assert "exp" in findings(said, "scalar")[0]["text"], said["findings"]

    each(check, [(GCC,), (CLANG,), (f"{GFORTRAN} {NO_LIBMVEC}",), (RUSTC,)])


def test_a_loop_that_calls_libmvec_is_not_scalar():
    def check(compiler):
        said = profile(build(compiler, SOURCES[compiler.split()[0]]), "calls")
        inside = sum(entry["samples"] for entry in said["functions"] if "libmvec" in entry["dso"])
        assert 2 * inside > said["samples"], inside
        expect((findings(said, "scalar"), status("scalar,scalar_int")), ([], 0))

    each(check, [(f"{GCC} -ffast-math",), (f"{CLANG} -ffast-math -fveclib=libmvec",),
                 (f"{GFORTRAN} -ffast-math",)])


def test_a_loop_on_integers_is_scalar():
    def check(compiler):
        is_scalar(compiler, "bytes", "scalar_int", "i8|i32", "recurrence")
        expect(status("scalar"), 0)

    each(check, [(GCC,), (CLANG,), (GFORTRAN,), (RUSTC,)])


def test_a_loop_of_gathers_has_a_width():
    each(lambda compiler: expect(is_vectorised(compiler, "lookup")["isa"], "AVX2"),
         [(GCC,), (CLANG,)])


def test_a_vector_copy_that_does_not_run():
    def check(compiler):
        said, _ = is_scalar(compiler, "overlap", "scalar", "f32", "overlap")
        told = findings(said, "scalar")[0]["text"]
        assert "overlap" in told and "compiler tells why" not in told, told
        is_vectorised(compiler, "no_overlap")

    each(check, [(GCC,), (CLANG,)])


def test_a_loop_from_a_library_is_at_the_line_of_its_user():
    def check(compiler, name, library):
        said, at, loop = verdict(compiler, name)
        assert 2 * loop["samples"] > said["samples"], loop
        assert re.fullmatch(library, loop.get("library_file") or "") and loop["library_line"], loop
        assert loop["library_file"] != loop["file"], loop
        expect(set(map(where, said["findings"])) - {at}, set())

    eigen = "-O2 -DNDEBUG -I/usr/include/eigen3"
    each(check, [(f"g++ {eigen}", "shares", r"AssignEvaluator\.h"),
                 (f"clang++ {eigen} -mllvm -inline-threshold=5000", "shares", r"\w+\.h"),
                 (RUSTC, "zipped", r"\w+\.rs"), (RUSTC, "ordered", r"\w+\.rs")])


def test_a_loop_of_the_user_has_no_library_line():
    """The loop's body is inlined from a system header, but its statement is the user's."""
    def check(compiler):
        _, _, loop = verdict(compiler, "lookup")
        expect([loop.get(member, "no such member") for member in ("library_file", "library_line")],
               [None, None])

    each(check, [(GCC,), (CLANG,)])


def gets_its_finding(pair, compiler):
    said = profile(*pair.commands(compiler)[0])
    expect([(where(finding), finding.get("cause", "no such member"))
            for finding in findings(said, pair.kind)],
           [(place(pair.name, pair.source), pair.cause)])
    expect(set(kinds(said)) - {pair.kind, *pair.beside}, set())
    expect(status(pair.kind), 2)


def its_twin_does_not(pair, compiler):
    said = profile(*pair.commands(compiler)[1])
    expect(set(kinds(said)) - (set(pair.beside) - {"scalar", "stride"}), set())
    expect(status(pair.kind), 0)


def pair_test(pairs):
    def check(name, compiler, step):
        step(next(pair for pair in pairs if pair.label() == name), compiler)

    return lambda: each(check, [(pair.label(), compiler, step) for pair in pairs
                                for compiler in COMPILERS
                                for step in (gets_its_finding, its_twin_does_not)])


def name_of_test(pair):
    return f"test_the_cause_{pair.cause}" if pair.cause else f"test_the_kind_{pair.kind}"


def test_each_twin_gets_the_result_of_its_program():
    def check(pair, compiler):
        slow, cured = (result_and_time(*command, 1)[0] for command in pair.commands(compiler))
        assert slow and math.isclose(slow, cured, rel_tol=1e-5), (slow, cured)

    each(check, [(pair, compiler) for pair in PAIRS for compiler in COMPILERS])


def commands(name, compiler):
    return next(pair for pair in PAIRS if pair.name == name).commands(compiler)


def test_a_stride_is_a_finding_only_beyond_the_first_cache():
    def check(compiler, name, elements, stride, found):
        said = profile(commands("stride", compiler)[0][0], name)
        loop = hottest(said, place("stride", "causes.c"))
        expect((loop.get("stride"), len(findings(said, "stride"))), (stride, found))
        assert math.isclose(loop["elements"] or 0, elements, rel_tol=0.1), loop
        assert all(f"{stride:,} bytes" in one["text"] for one in findings(said, "stride")), said

    each(check, [(compiler, *case) for compiler in COMPILERS
                 for case in (("stride", 2048, 16384, 1), ("stride_in_cache", 128, 192, 0))])


def test_only_a_divisor_that_never_changes_is_called_so():
    def check(compiler, name, invariant):
        found = findings(profile(commands("divide", compiler)[0][0], name), "divide")
        expect([(where(finding), bool(INVARIANT.search(finding["text"]))) for finding in found],
               [(place(name, "kinds.c"), invariant)])

    each(check, [(compiler, name, name == "divide") for compiler in COMPILERS
                 for name in ("divide", "divide_by_each", "square_root")])


def loop_code(body):
    return f"1: {body}; add $64, %rdi; cmp %rsi, %rdi; jne 1b; ret"


def in_loop(name):
    """The addresses of the instructions of loop_code() but its RET"""
    return [at for at, insn in instructions("code", name).items() if insn != "ret"]


def test_special_instructions_have_a_width_a_type_and_an_isa():
    """The type of an instruction that widens may be that of its inputs or of its result."""
    def check(body, width, element, isa):
        assemble("code", loop=loop_code(body))
        make_up("code", in_loop("loop") * 50)
        entry = function(report(), "loop")
        expect((entry["unknown"], len(entry["loops"])), (0, 1))
        for part in (entry, *entry["loops"]):
            assert (part["width"] == width and re.fullmatch(element, part["type"] or "")
                    and re.search(isa, part["isa"] or "")), part
        expect(status("scalar_int"), 0)

    tile, load = "tileloadd (%rdi,%rdx), %tmm1", "vmovups (%rdi), %zmm1"
    each(check, [
        (f"{tile}; tdpbf16ps %tmm2, %tmm1, %tmm0", "tile", "bf16|f32", "AMX"),
        (f"{tile}; tdpbssd %tmm2, %tmm1, %tmm0", "tile", "i8|i32", "AMX"),
        (f"{load}; vpdpbusd %zmm2, %zmm1, %zmm0", "512", "i8|i32", "VNNI"),
        ("vpdpwssd (%rdi), %ymm17, %ymm0", "256", "i16|i32", "VNNI"),
        ("{vex} vpdpbusd (%rdi), %ymm1, %ymm0", "256", "i8|i32", "AVX.?VNNI"),
        (f"{load}; vdpbf16ps %zmm2, %zmm1, %zmm0", "512", "bf16|f32", "BF16"),
        (f"{load}; vcvtneps2bf16 %zmm1, %ymm0; vmovups %ymm0, (%rdi)", "512", "bf16|f32", "BF16"),
        (f"{load}; vfmadd213ph %zmm2, %zmm3, %zmm1; vmovups %zmm1, (%rdi)", "512", "f16", "FP16"),
        ("vaddsh (%rdi), %xmm1, %xmm0; vmovsh %xmm0, (%rdi)", "scalar", "f16", "FP16"),
        ("movups (%rdi), %xmm0; pxor %xmm1, %xmm0; aesenc %xmm2, %xmm0; aesenclast %xmm3, %xmm0;"
         "movups %xmm0, (%rdi)", "128", r"i\d+", "AES"),
        (f"{load}; vaesenc %zmm2, %zmm1, %zmm1; vmovups %zmm1, (%rdi)", "512", r"i\d+", "AES"),
        ("movups (%rdi), %xmm0; paddd %xmm3, %xmm0; sha256rnds2 %xmm1, %xmm2", "128", r"i\d+",
         "SHA"),
        ("sha1nexte (%rdi), %xmm1; sha1rnds4 $0, %xmm1, %xmm0", "128", r"i\d+", "SHA"),
    ])


def test_a_hot_loop_with_an_approximation_gets_a_note():
    def check(insn, count, word):
        store = "vmovups %ymm0, (%rdi)"
        assemble("code", estimate=loop_code(f"{insn}; {store}"),
                 other=loop_code(f"vaddps (%rdi), %ymm1, %ymm0; {store}"))
        make_up("code", in_loop("estimate") * count + in_loop("other") * 200)
        notes = [note for note in report()["notes"] if "vendors" in note]
        expect([word in note for note in notes], [True] if word else [])

    each(check, [("vrsqrtps (%rdi), %ymm0", 200, "rsqrt"), ("vrcpps (%rdi), %ymm0", 200, "rcp"),
                 ("rsqrtss (%rdi), %xmm0", 200, "rsqrt"), ("rcpps (%rdi), %xmm0", 200, "rcp"),
                 ("vrsqrtps (%rdi), %ymm0", 1, ""), ("vsqrtps (%rdi), %ymm0", 200, "")])


main(globals() | {name: pair_test([pair for pair in PAIRS if name_of_test(pair) == name])
                  for name in map(name_of_test, PAIRS)})
