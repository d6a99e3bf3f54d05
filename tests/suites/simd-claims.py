#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""simd-claims.py PERF: perf simd says only what the samples prove."""
import os
import re

from host import expect, main, perf, run
from perfdata import SAMPLE_REGS_USER, SAMPLE_TIME, File
from recordings import (BASE, LOOPS, MXCSR, assemble, call, instructions, make_up, mapped, record,
                        sample, text)

ONES = 0x3f8000003f800000
NANS = 2**64 - 1
CLEAN, INVALID = 0x1f80, 0x1f81


def row(name, least=100):
    """A function's columns, as numbers where they are."""
    printed = perf("simd", "report")
    titles = next(line for line in printed if line.startswith("# Share"))
    columns = titles.lower().replace("subnorm", "subnormal").split()[1:]
    lines = [line.split() for line in printed if f" {name} (" in line]
    assert lines and int(lines[-1][1].strip("?")) >= least, text()
    # The table leaves out a width that no function has.
    cells = dict.fromkeys(("scalar", "128", "256", "512", "unknown"), ".")
    return cells | {column: float(word[:-1]) if word.endswith("%") else word
                    for column, word in zip(columns, lines[-1])}


def sample_loops(name, rounds):
    """Yield after each compiler's build has been sampled."""
    for compiler in ("gcc", "clang"):
        call(f"{compiler} -O3 -g -march=x86-64-v3 -fno-inline -o loops", LOOPS)
        sample("./loops", name, str(rounds))
        yield


def with_registers(addresses, *vector):
    """Forty samples at each address of "code", with all 16 registers alike."""
    make_up("code", addresses * 40, 6, CLEAN, 16, len(vector), 0, 0, *vector * 16,
            file=File(MXCSR, 0xffff, len(vector)))


def test_idle_lanes_are_more_than_chance():
    """A mask that is on half of the time is often on in only 49 of 100 samples."""
    assemble("code", loop="1: vaddps %zmm1, %zmm1, %zmm0{%k1}; jmp 1b")
    address = BASE + min(instructions("code")) % BASE
    for active, count, found in ((49, 100, False), (41, 100, False), (39, 100, True),
                                 (8, 32, True), (4800, 10_000, True)):
        file = File(MXCSR, 0b11, 8, 0b10)
        file.write("perf.data", [mapped(file, "code"), *(
            file.sample(6, CLEAN, 2, 8, 1, 1, *[ONES] * 16, 0xffff * (nr < active), ip=address)
            for nr in range(count))])
        expect((active, "of its lanes active" in text()), (active, found))


def test_upper_halves_of_zeros_are_not_dirty():
    assemble("code", loop="1: mulps %xmm1, %xmm0; jmp 1b")
    for upper in (0, ONES):
        with_registers([min(instructions("code"))], ONES, ONES, upper, upper)
        expect("vzeroupper" in text(), bool(upper))


def test_padding_has_no_nans_and_is_no_active_lane():
    for _ in sample_loops("padded", 300_000):
        assert "NaNs" not in text(), text()
        expect([row("padded")[column] for column in ("lanes", "nan")], [50, "."])


def test_a_constant_in_a_comparison_is_no_bad_number():
    for _ in sample_loops("guard", 2_000_000):
        assert "Infinities" not in text(), text()
        expect(row("guard")["inf"], ".")


def test_logic_on_whole_registers_leaves_a_loop_scalar():
    for _ in sample_loops("scalar", 30_000):
        assert row("scalar")["128"] == "." and row("scalar")["scalar"] > 95, text()
        assert re.search(r"scalar has \d+% of the time in a scalar f64 loop at loops.c:32\b",
                         text()), text()


def test_subnormals_in_memory_are_named():
    for _ in sample_loops("decay", 1_000_000):
        row("decay")
        assert re.search(r"Subnormals (are likely|were first met) in decay.* perf simd trap --on "
                         r"\S*denormal", text()), text()


def test_subnormals_in_memory_whose_flag_is_first_seen_in_the_caller():
    assemble("code", caller="call decay; jmp caller",
             decay="1: vmulps (%rax), %ymm1, %ymm0; dec %ecx; jnz 1b; ret")
    caller, decay = (min(instructions("code", name)) for name in ("caller", "decay"))
    file = File(MXCSR, 0xffff, 4)
    file.write("perf.data", [file.execution(), mapped(file, "code"), *(
        file.sample(6, mxcsr, 16, 4, 0, 0, *[ONES] * 64, ip=ip)
        for ip, mxcsr in [(caller, CLEAN), (caller, CLEAN | 2), *[(decay, CLEAN | 2)] * 400])])
    assert "Subnormals are likely in decay" in text(), text()


def test_the_values_of_x87_are_unknown():
    call("gcc -O2 -g -o x87 -xc -", given="""
        volatile long double zero, sink;
        int main(void) { for (int i = 0; i < 3000000; i++) sink = zero / zero + i; }""")
    sample("./x87")
    expect([row("main")[column] for column in ("nan", "inf", "subnormal")], ["?"] * 3)
    assert row("main")["unknown"] > 95, text()
    assert "scalar f80, X87, values unknown" in text(), text()


def test_each_event_has_a_table():
    call("gcc -O2 -o loops", LOOPS)
    record("./loops", "three", "50000", options="-e page-faults/period=1/u")
    tables = text().split("# Event ")[1:]
    expect([table.split()[0] for table in tables], ["cpu-clock:u", "page-faults/period=1/u"])
    for table in tables:
        counted = sum(map(int, re.findall(r"\d% (\d+)\?? (?:[-.?\d%]+ )*(?:\S+ \(|in \d+ more)",
                                          table)))
        expect(counted, perf("script", "-F", "event").count(table.split()[0] + ":"))
        assert counted >= 20


def test_another_sort_order_is_refused():
    assemble("code", loop="1: mulps %xmm1, %xmm0; jmp 1b")
    with_registers([min(instructions("code"))], ONES, ONES)
    result = run("simd", "report", "--sort", "dso")
    assert result.returncode and "perf report --sort dso" in result.stderr, result


def test_samples_that_all_land_behind_the_arithmetic():
    assemble("code", loop="1: divps %xmm1, %xmm0; mov %rax, %rdx; dec %ecx; jnz 1b; ret")
    with_registers(list(instructions("code"))[1:2], ONES, ONES)
    expect(row("loop", 40)["128"], 100)


def flag_story(samples, *options):
    """What is said of the flag, for samples of a function, a thread and MXCSR, one a second."""
    assemble("code", **{name: "addps %xmm1, %xmm0; ret" for name in "ABCD"})
    assemble("other", X="addps %xmm1, %xmm0; ret")
    ips = {name: min(instructions("code", name)) for name in "ABCD"}
    ips["X"] = BASE + min(instructions("other"))
    file = File(MXCSR, 0b11, sides=SAMPLE_TIME | SAMPLE_REGS_USER)
    file.write("perf.data", [
        file.execution(), mapped(file, "code"),
        file.mapping(os.path.abspath("other"), 2 * BASE, 0x2000, 0),
        *(file.sample(second * 10**9, 6, mxcsr, 2, 2, 0, 0, *[ONES] * 4, ip=ips[name], tid=tid)
          for second, (name, tid, mxcsr) in enumerate(samples, 1))])
    said = re.search(r"The flag invalid was (.*?) \d+ samples are too few", text(*options))
    return said and re.sub(r"\+0\w* \(\w+\) at [\d.]+\d", "", said[1])


def test_a_flag_that_a_thread_may_have_inherited():
    expect(flag_story([("A", 7, CLEAN), ("B", 8, INVALID), ("C", 7, INVALID)]),
           "first raised in thread 8, or in the one that started it, before its first sample, B.")


def test_a_flag_that_was_cleared():
    expect(flag_story([("A", 7, CLEAN), ("B", 7, INVALID), ("C", 7, CLEAN), ("D", 7, INVALID)]),
           "raised in thread 7, after A and before B. "
           "The program clears its flags, so that need not be the first time.")


def test_a_filter_does_not_move_a_flag():
    samples = [("A", 7, CLEAN), ("X", 7, CLEAN), ("X", 7, INVALID), ("C", 7, INVALID),
               ("D", 7, INVALID)]
    right = "first raised in thread 7, after X and before X."
    expect(flag_story(samples), right)
    for options in ("--dsos code", "--time 3.5,9", "--symbols A,D"):
        assert (said := flag_story(samples, *options.split())) in (right, None), (options, said)


def test_rare_kinds_of_arithmetic_do_not_look_clean():
    """Each register is all ones, which is a NaN."""
    for insn in ("dpps $255, %xmm1, %xmm0", "rsqrtps %xmm1, %xmm0", "rcpss %xmm1, %xmm0",
                 "vdpbf16ps %xmm2, %xmm1, %xmm0", "vcvtneps2bf16 %xmm1, %xmm0",
                 "paddw %mm1, %mm0", "pfadd %mm1, %mm0", "tdpbf16ps %tmm2, %tmm1, %tmm0"):
        assemble("code", loop=f"1: {insn}; jmp 1b")
        with_registers([min(instructions("code"))], NANS, NANS)
        assert row("loop", 40)["nan"] in (100, "?"), (insn, text())


def test_a_mask_that_is_about_to_change_does_not_hide_the_others():
    assemble("code", loop="1: kmovw %eax, %k1; vaddps %zmm1, %zmm1, %zmm0{%k1}; jmp 1b")
    make_up("code", list(instructions("code")) * 40, 6, CLEAN, 2, 8, 1, 1, *[ONES] * 16, 0xf,
            file=File(MXCSR, 0b11, 8, 0b10))
    expect(row("loop")["lanes"], 25)


def test_apx_is_unknown():
    """An addition with an index in R16 to R31, a load with REX2, and a promoted ADD"""
    for code in ("62 f1 78 48 58 04 00", "d5 90 10 00", "62 f4 7c 18 01 c8"):
        assemble("code", loop=f"1: .byte 0x{code.replace(' ', ', 0x')}; jmp 1b")
        with_registers([min(instructions("code"))], ONES, ONES)
        expect(set(perf("script", "-F", "op_width")), {"unknown"})
        expect(row("loop", 40)["unknown"], 100)


def test_a_binary_without_a_build_id_that_was_rebuilt():
    assemble("code", loop="1: mulps %xmm1, %xmm0; jmp 1b")
    with_registers([min(instructions("code"))], ONES, ONES)
    expect(set(perf("script", "-F", "op_width")), {"128"})
    os.utime("code", (0, os.path.getmtime("perf.data") + 1))
    expect(set(perf("script", "-F", "op_width")), {"unknown"})
    assert "The code of 40 samples is unknown" in text() and "rebuilt" in text(), text()


def test_a_filter_that_leaves_nothing_does_not_deny_mxcsr():
    assemble("code", loop="1: mulps %xmm1, %xmm0; jmp 1b")
    with_registers([min(instructions("code"))], ONES, ONES)
    for option in ("--dsos=none", "--reg-filter=op_width=512"):
        assert not re.search("not recorded|no registers", text(option)), text(option)


main(globals())
