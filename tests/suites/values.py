#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""values.py PERF WORKLOAD: filters, classes and ranges beside plain Python, and the TUI."""
import fcntl
import math
import operator
import os
import pty
import random
import re
import select
import struct
import subprocess
import sys
import termios
from collections import Counter
from decimal import Decimal

from host import PERF, expect, main, perf
from perfdata import File, double

WORKLOAD = os.path.abspath(sys.argv[2])
MXCSR = 1 << 63
NAN = float("nan")
# The format for struct, and for a float the least normal one and the bit that makes a NaN quiet
TYPES = {"f64": ("d", 2.0**-1022, 51), "f32": ("f", 2.0**-126, 22), "f16": ("e", 2.0**-14, 9),
         "i8": ("b",), "i32": ("i",), "u16": ("H",), "i64": ("q",), "u64": ("Q",)}
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
               "=": operator.eq, "!=": operator.ne}
WORST_FIRST = ["nan", "inf", "subnormal", "normal", "zero"]


def draw_lane(draw, name):
    """Mostly the values at which something changes."""
    code = TYPES[name][0]
    size = struct.calcsize(code)
    if draw.random() < 0.3:
        return draw.randbytes(size)
    if name[0] != "f":
        value = draw.choice([0, 1, 9, 10, 99, 100, -1, -10, 1 << 8 * size - 1])
        return (value % (1 << 8 * size)).to_bytes(size, "little")
    value = draw.choice([0.0, 0.1, 0.001, 1, 10, 1000, TYPES[name][1], math.inf, 2.5, 7])
    bits = int.from_bytes(struct.pack(code, value * draw.choice([1, -1])), "little")
    return ((bits + draw.choice([0] * 8 + [1, -1])) % (1 << 8 * size)).to_bytes(size, "little")


class Drawn:
    """A file of samples with YMM0 and YMM1. Each sample's IP is its number."""

    def __init__(self, name, seed, count=150):
        self.draw, self.name, self.code = random.Random(seed), name, TYPES[name][0]
        self.size = struct.calcsize(self.code)
        self.samples = [[[draw_lane(self.draw, name) for _ in range(32 // self.size)]
                         for _ in range(2)] for _ in range(count)]
        file = File(vectors=3, qwords=4)
        file.write("perf.data", [
            file.sample(6, 2, 4, 0, 0, *struct.unpack("<8Q", b"".join(regs[0] + regs[1])), ip=ip)
            for ip, regs in enumerate(self.samples)])

    def value(self, lane):
        return struct.unpack(self.code, lane)[0]

    def classes(self, lane):
        value = abs(self.value(lane))
        if value != value:
            quiet = int.from_bytes(lane, "little") >> TYPES[self.name][2] & 1
            return "nan", "qnan" if quiet else "snan"
        return ("inf" if value == math.inf else "zero" if not value else
                "subnormal" if value < TYPES[self.name][1] else "normal",)

    def key(self):
        """A key, and what picks its lanes from a sample."""
        lane, half = self.draw.randrange(16 // self.size), 16 // self.size
        return self.draw.choice([
            (f"ymm1.{self.name}.{lane}", lambda regs: [regs[1][lane]]),
            (f"xmm0.{self.name}", lambda regs: [regs[0][0]]),
            (f"ymm1.{self.name}.any", lambda regs: regs[1]),
            (f"xmm1.{self.name}.any", lambda regs: regs[1][:half]),
            (f"xmm.{self.name}", lambda regs: [regs[0][0], regs[1][0]]),
            (f"ymm.{self.name}.any", lambda regs: regs[0] + regs[1])])

    def check_filter(self, text, lanes, holds):
        kept = perf("script", "-F", "ip", "--reg-filter", text)
        want = [f"{ip:x}" for ip, regs in enumerate(self.samples) if any(map(holds, lanes(regs)))]
        assert kept == want, f"{text}: {kept} != {want}"
        return 0 < len(want) < len(self.samples)


def test_comparisons():
    telling = 0
    for seed, name in enumerate(TYPES):
        drawn = Drawn(name, seed)
        for sign, compare in list(COMPARISONS.items()) * 2:
            (key, lanes), bound = drawn.key(), NAN
            while bound != bound or bound in (math.inf, -math.inf):
                bound = drawn.value(draw_lane(drawn.draw, name))
            # Six digits are seldom a value of the type, and must be rounded to one.
            text = f"{bound:.6g}" if name[0] == "f" else str(bound)
            if name[0] == "f":
                bound = drawn.value(struct.pack(drawn.code, float(text)))
            telling += drawn.check_filter(f"{key} {sign} {text}", lanes,
                                          lambda lane: compare(drawn.value(lane), bound))
    assert telling >= 50, telling


def test_classes():
    for seed, name in enumerate(("f64", "f32", "f16")):
        drawn = Drawn(name, seed)
        for wanted in *WORST_FIRST, "snan", "qnan", "nan,inf":
            key, lanes = drawn.key()
            for sign in "=", "!=":
                drawn.check_filter(f"{key}{sign}{wanted}", lanes, lambda lane: (sign == "=") == any(
                    kind in wanted.split(",") for kind in drawn.classes(lane)))
            expect(perf("script", "-F", f"{key}.class"),
                   [min((drawn.classes(lane)[0] for lane in lanes(regs)), key=WORST_FIRST.index)
                    for regs in drawn.samples])


def bound_of(text):
    return Decimal(2) ** int(text.split("^")[1]) * (-1 if text[0] == "-" else 1) \
        if "^" in text else Decimal(text)


def test_ranges_hold_their_values_and_come_in_order():
    for seed, name in enumerate(TYPES):
        Drawn(name, seed)
        for base in 10, 2:
            key = f"ymm1.{name}.1"
            pairs = [line.split() for line in perf("script", "-F", f"{key},{key}.log{base}")]
            for text, shown in pairs:
                if shown in ("nan", "inf", "-inf", "0"):
                    assert text.replace("-0", "0") == shown, (text, shown)
                    continue
                near, far = sorted(abs(bound_of(end)) for end in shown[1:-1].split(","))
                value = Decimal(text)
                # The text of a power of two may be a little less than the number.
                if base == 2 and name[0] == "f":
                    value = Decimal(struct.unpack(TYPES[name][0],
                                                  struct.pack(TYPES[name][0], float(text)))[0])
                assert round(far / near, 9) == base and (value < 0) == (shown[0] == "("), shown
                assert near * (1 - Decimal("1e-25")) <= abs(value) < far, (text, shown)

            pairs.sort(key=lambda pair: (pair[0] == "nan", Decimal(pair[0].replace("nan", "0"))))
            rows = perf("report", "--stdio", "-q", "-n", "--sort", f"{key}.log{base}")
            expect([row.split()[1:] for row in rows],
                   [[str(count), shown] for shown, count in Counter(p[1] for p in pairs).items()])


def doubles(*values):
    file = File(vectors=1)
    file.write("perf.data", [file.sample(6, 1, 2, 0, 0, double(value), 0) for value in values])


def test_doubles_print_with_the_digits_of_python():
    draw = random.Random(1)
    bits = [draw.getrandbits(64) >> draw.choice([0, 0, 0, 12]) for _ in range(20000)]
    bits += [(power << 52) + step for power in range(1, 2047) for step in (-1, 0, 1)]
    bits += [double(draw.getrandbits(draw.randrange(1, 70)) / 10**draw.randrange(25))
             for _ in range(20000)]
    file = File(vectors=1)
    file.write("perf.data", [file.sample(6, 1, 2, 0, 0, word, 0) for word in bits])
    lines = perf("script", "-F", "xmm0.f64,xmm0.x64,xmm0.u64")
    expect(len(lines), len(bits))
    for word, (text, *integers) in zip(bits, map(str.split, lines)):
        value, = struct.unpack("<d", struct.pack("<Q", word))
        expect([str(Decimal(text).normalize()), *integers],
               [str(Decimal(repr(value)).normalize()), hex(word), str(word)])


def test_numbers_sort_as_numbers():
    doubles(0.1, 4, NAN, -9, -math.inf)
    expect(perf("report", "--stdio", "-q", "-F", "xmm0.f64", "--sort", "xmm0.f64"),
           ["-inf", "-9", "0.1", "4", "nan"])


def test_many_values_give_a_few_ranges():
    doubles(*range(300))
    expect([row.split()[1:] for row in perf("report", "--stdio", "-qn", "--sort=xmm0.f64.log10")],
           [["1", "0"], ["9", "[1,10)"], ["90", "[10,100)"], ["200", "[100,1000)"]])
    assert perf("report", "--stdio", "-qt,", "--sort=xmm0.f64.log10")[-1].endswith(",[100:1000)")
    expect(perf("report", "--stdio", "-q", "--hierarchy",
                "--sort=xmm0.f64.class,xmm0.f64.log10")[:2],
           ["99.67% normal", "66.67% [100,1000)"])


def test_vectors_above_15():
    file = File(vectors=1 | 1 << 17, qwords=4)
    file.write("perf.data", [file.sample(6, 2, 4, 0, 0, 1, 0, upper, 0, double(NAN), 0, 0, 0)
                             for upper in (0, 1)])
    # YMM1 to YMM15 may be dirty, for all that this file says.
    expect(perf("script", "-F", "vec_width", "--reg-filter=ymm.f64.any=nan"), ["n/a", "256"])


def test_any_number_of_keys_and_a_hierarchy():
    file = File(vectors=1)
    file.write("perf.data", [file.sample(6, 1, 2, 0, 0, 0x0706050403020100, top) for top in (8, 9)])
    keys = ",".join(f"xmm0.u8.{lane}" for lane in range(12))
    expect(perf("report", "--stdio", "-q", "--sort", keys),
           [f"50.00% 0 1 2 3 4 5 6 7 {top} 0 0 0" for top in (8, 9)])
    expect(perf("report", "--stdio", "-q", "--hierarchy", "--sort", "xmm0.u8.1,xmm0.u8.8"),
           ["100.00% 1", "50.00% 8", "50.00% 9"])


def test_mxcsr_in_words():
    file = File(MXCSR)
    file.write("perf.data", [file.sample(6, mxcsr, 0, 2, 0, 0)
                             for mxcsr in (0x1f80, 0x9fc0, 0x3fa1, 0x5f9e, 0x7fc0)])
    expect(perf("script", "-F", "mxcsr,fp_mode,fp_flags"), [
        "0x1f80 nearest -", "0x9fc0 nearest,ftz,daz -", "0x3fa1 down invalid",
        "0x5f9e up denormal,divzero,overflow,underflow", "0x7fc0 zero,daz -"])
    expect(perf("script", "-F", "mxcsr", "--reg-filter=fp_mode=daz",
                "--reg-filter=fp_mode=zero,up"), ["0x7fc0"])
    expect(perf("script", "-F", "mxcsr", "--reg-filter=fp_flags=-"), ["0x1f80", "0x9fc0", "0x7fc0"])


def two_places_in_power():
    """Three NaNs at its first instruction, and a normal number at its second."""
    listing = subprocess.check_output(["objdump", "--disassemble=power", WORKLOAD], text=True)
    first, second = (int(at, 16) for at in re.findall(r"(?m)^ +([0-9a-f]+):", listing)[:2])
    file = File(vectors=1)
    file.write("perf.data", [
        file.mapping(WORKLOAD, 0x401000, 0x10000, 0x1000),
        *(file.sample(6, 1, 2, 0, 0, double(value), 0, ip=ip)
          for value, ip in [(NAN, first)] * 3 + [(1, second)])])


def shares(text):
    return [share for share in re.findall(r"\b\d+\.\d\d\b", text) if share != "0.00"]


def test_annotate_takes_a_filter():
    two_places_in_power()
    expect(shares(" ".join(perf("annotate", "--stdio"))), ["75.00", "25.00"])
    expect(shares(" ".join(perf("annotate", "--stdio", "--reg-filter=xmm0.f64=nan"))), ["100.00"])


def test_the_tui_annotates_a_row():
    def type_until(keys, wanted):
        os.write(terminal, keys)
        seen = ""
        # The screen is drawn once that text is there and nothing has come for a while.
        while select.select([terminal], [], [], 1 if wanted in seen else 60)[0]:
            seen += os.read(terminal, 65536).decode(errors="replace")
        assert wanted in seen, seen
        return re.sub(r"\x1b(\[[0-9;?]*[a-zA-Z]|\(.)", " ", seen)

    two_places_in_power()
    terminal, device = pty.openpty()
    fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 50, 120, 0, 0))
    tui = subprocess.Popen(["setsid", "-c", PERF, "report", "--sort", "sym,xmm0.f64.class"],
                           stdin=device, stdout=device, stderr=device,
                           env={**os.environ, "TERM": "xterm"})
    try:
        rows = type_until(b"", "normal")
        assert re.search(r"(?s)75.00%.*power.*nan.*25.00%.*power.*normal", rows), rows
        of_nan = type_until(b"a", "movapd")
        type_until(b"q", "normal")
        # The first arrow only shows the cursor.
        type_until(b"\x1bOB", "nan")
        type_until(b"\x1bOB", "normal")
        of_normal = type_until(b"a", "movapd")
    finally:
        tui.kill()
    assert re.search(r"100.00\W+movapd", of_nan) and "25.00 " not in of_nan, of_nan
    assert re.search(r"100.00\W+lea", of_normal) and "75.00 " not in of_normal, of_normal


main(globals())
