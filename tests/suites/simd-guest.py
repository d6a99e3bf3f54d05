#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""simd-guest.py PERF [OPTION]...: what needs the patched kernel, or some CPU of vm/run."""
import re
import sys
from pathlib import Path

from guest import boot
from host import expect, main
from recordings import LOOPS, assemble, call

OPTIONS = sys.argv[2:]
EXIT = "mov $60, %eax; xor %edi, %edi; syscall"


def said(name):
    return " ".join(Path("out", name).read_text().split())


def spin(name, before, insn, rounds):
    assemble(name, _start=f"{before}; mov ${rounds}, %ecx; 1: {insn}; dec %ecx; jnz 1b; {EXIT}")


def test_a_default_recording_with_avx_512_is_small():
    """No register is in its initial state, which would be left out."""
    spin("full", "; ".join([*(f"vpternlogd $255, %zmm{nr}, %zmm{nr}, %zmm{nr}" for nr in range(32)),
                            *(f"kxnorq %k0, %k0, %k{nr}" for nr in range(8))]),
         "kandq %k1, %k2, %k3", 70_000_000)
    boot("tigerlake", OPTIONS, ["full"], """perf simd record -q ./full; wc -c <perf.data >out/size
        perf script -F time >out/times; perf report -D | grep -cF "ZMM[31][7] 0xffff" >out/full""")
    times = [float(time) for time in said("times").replace(":", "").split()]
    seconds = max(times) - min(times)
    size, full = int(said("size")) / seconds, int(said("full")) / seconds
    print(f"# a second has {size:.0f} bytes, {len(times) / seconds:.0f} samples, {full:.0f} full")
    assert seconds > 1 and size <= 1e6 and len(times) / seconds >= 1000 and full >= 200


def test_a_cpu_that_cannot_say_what_state_is_in_use():
    for cpu, rounds in (("sandybridge", 10**7), ("qemu", 3 * 10**7)):
        spin("sse", "", "mulps %xmm1, %xmm0", rounds)
        boot(cpu, OPTIONS, ["sse"], """perf simd record -q -e cpu-clock:u -c 100003 ./sse
            perf simd report >out/report""")
        assert "vzeroupper" not in said("report"), said("report")
        assert re.search(r"% \d{3,} loop at \S+ 128-bit f32, SSE", said("report")), said("report")
        expect("QEMU emulated this CPU" in said("report"), cpu == "qemu")


def test_default_recordings_of_loops():
    """Both events of the recording make one table."""
    call("gcc -O3 -g -march=x86-64-v3 -fno-inline -o loops", LOOPS)
    rounds = {"three": 6000, "scalar": 6000, "padded": 20_000, "guard": 60_000, "decay": 60_000}
    boot("ryzen", OPTIONS, ["loops"], "\n".join(
        f"perf simd record -q ./loops {name} {count}; perf simd report >out/{name}"
        for name, count in rounds.items()))
    for name, want in {
        "three": "loop at loops.c:18: 256-bit f32, FMA.* loop at loops.c:20: scalar f32, FMA.* "
                 "loop at loops.c:22: scalar f32",
        "scalar": "in a scalar f64 loop at loops.c:32", "padded": "128-bit f32, AVX, lanes 50%",
        "guard": "256-bit f32, AVX2, lanes 100%", "decay": "Subnormals are likely in decay",
    }.items():
        assert re.search(want, said(name)), said(name)
        assert re.search(rf"% \d{{3,}} (\S+ ){{4,9}}{name} \(loops\)", said(name)), said(name)
        assert not re.search("first met|# Event|no vector registers", said(name)), said(name)


def test_a_trap_is_laid_to_the_instruction_of_the_user():
    call("gcc -D_GNU_SOURCE -shared -fpic -o trap.so -xc - -lm", given="""
        #include <fenv.h>
        __attribute__((constructor)) void unmask(void) { feenableexcept(FE_INVALID); }""")
    call("gcc -O2 -o origin -xc -", given="""
        volatile double huge = __builtin_inf();
        int main(void) { return huge - huge > 0; }""")
    boot("ryzen", OPTIONS, ["trap.so", "origin"], """
        perf simd record -q -g -e signal:signal_generate --filter 'sig == 8' -- \\
            sh -c 'LD_PRELOAD=./trap.so ./origin; true' 2>/dev/null
        perf simd report >out/report""")
    assert re.search(r"Infinities were first met in main\+\w+ \(origin\)", said("report")), \
        said("report")
    assert "kernel" not in said("report"), said("report")


main(globals())
