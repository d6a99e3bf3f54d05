#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""
probe-libraries.py PERF [OPTION]...: $params and $retval beside gdb, in other people's libraries.

libm is Debian's, with libc6-dbg. LAPACK and GeographicLib are built from Debian's sources, with
Debian's -g -O2. Options go to vm/run.
"""
import glob
import os
import re
import struct
import subprocess
import sys
from pathlib import Path

from guest import ENVIRONMENT, boot
from host import expect, main
from oracle import ask_gdb, fields, hits_of, offsets_of
from recordings import TOP

LIBM = "/lib/x86_64-linux-gnu/libm.so.6"
LIBM_CALLS = (
    [f"{name}(0.625)" for name in """sin cos tan asin acos atan sinh cosh tanh asinh atanh exp exp2
     exp10 expm1 log log2 log10 log1p sqrt cbrt erf erfc tgamma lgamma j0 j1 y0 y1 sinf cosf tanf
     expf exp2f logf log2f erff tanhf""".split()]
    + [f"{name}(7.25, 1.5)" for name in """pow atan2 hypot fmod remainder fdim nextafter powf atan2f
       hypotf""".split()]
    + [f"{name}(-7.75)" for name in "round lround logb ilogb".split()]
    + [f"{name}(0.5 + 1.25j)" for name in "cexp clog csqrt csin cabs cexpf".split()]
    + ["acosh(2.5)", "jn(3, 1.5)", "ldexp(1.5, 4)", "frexp(6.5, &n)", "modf(6.5, &x)"])

LAPACK_CALLS = """
    dgetrf(3, 3, a, 3, pivots, info); dgetrs('N', 3, 1, a, 3, pivots, b, 3, info)
    dgesv(3, 1, a, 3, pivots, b, 3, info); dpotrf('U', 3, a, 3, info)
    dposv('L', 3, 1, a, 3, b, 3, info); dgeqrf(3, 2, a, 3, b, work, 99, info)
    dgels('N', 3, 2, 1, a, 3, b, 3, work, 99, info); dsyev('V', 'U', 3, a, 3, b, work, 99, info)
    dgesvd('N', 'N', 3, 3, a, 3, b, c, 3, c, 3, work, 99, info)
    dgeev('N', 'N', 3, a, 3, b, c, c, 3, c, 3, work, 99, info)
    dgecon('1', 3, a, 3, 7.5d0, x, work, pivots, info); dtrtri('U', 'N', 3, a, 3, info)
    dlascl('G', 0, 0, 2d0, 5d0, 3, 3, a, 3, info); dlaset('A', 3, 3, 0.5d0, 1.5d0, a, 3)
    dlarfg(3, x, b, 1, y); dlartg(3d0, 4d0, x, y, z); dlae2(2d0, 1d0, 3d0, x, y)
    dlasv2(2d0, 1d0, 3d0, x, y, z, b(1), b(2), b(3)); dlassq(3, b, 1, x, y)
    x = dlange('F', 3, 3, a, 3, work); x = dlansy('M', 'U', 3, a, 3, work); x = dlapy2(3d0, 4d0)
    x = dlapy3(1d0, 2d0, 2d0); x = slapy2(5.0, 12.0); x = zladiv((1d0, 2d0), (3d0, 4d0))
    x = iladlc(3, 3, a, 3)"""
LAPACK_HEAD = """character(8) :: text
real(8) :: a(3, 3) = reshape([4, 1, 2, 1, 5, 1, 2, 1, 6], [3, 3]), b(3) = [1, 2, 3], c(9) = 0
real(8) :: work(99) = 0, x = 1.25, y = 2.5, z = 3.75
integer :: pivots(3) = [1, 2, 3], info = 77
real(8) :: dlange, dlansy, dlapy2, dlapy3
complex(8) :: zladiv
call get_command_argument(1, text)
"""

GEOGRAPHIC_CALLS = (
    [f"EllipticFunction(0.25, 0.125).{call}" for call in [
        "F(0.5)", "E(0.5)", "Ed(30)", "Einv(0.5)", "Pi(0.6, 0.8, 0.9)", "D(0.5)", "G(0.5)",
        "H(0.5)", "deltaF(0.6, 0.8, 0.9)", "deltaEinv(0.6, 0.8)", "sncndn(0.5, x, y, z)"]]
    + [f"EllipticFunction::{call}" for call in [
        "RF(1, 2, 3)", "RC(1, 2)", "RG(1, 2)", "RJ(1, 2, 3, 4)", "RD(1, 2, 3)"]]
    + [f"Math::{call}" for call in [
        "sum(1.5, 1e-20, x)", "AngNormalize(725.0)", "AngDiff(10.0, 350.0, x)", "tand(40.0f)",
        "sincosd(30.0, x, y)", "atan2d(1.0, 2.0)", "taupf(0.5, 0.08)", "tauf(0.5f, 0.08f)"]])

GUEST = r"""
for probe in $(cat probes); do
    index=${probe%%=*}
    echo >/sys/kernel/tracing/uprobe_events
    perf probe -x $library "$probe \$params" || true
    perf probe -x $library "$probe%return \$retval" || true
    cat /sys/kernel/tracing/uprobe_events
    perf record -qNB --no-bpf-event -e 'probe_*:*' ./driver ${index#call}
    perf script -F trace:event,trace
done >out/said 2>&1"""


def sh(command):
    subprocess.run(command, shell=True, check=True, env=ENVIRONMENT)


def unpack(name):
    sh(f"tar --strip-components=1 -xf $({TOP}/scripts/fetch {name})")


def write_driver(path, head, calls):
    cases = "".join(f"case {i}: {call}; break;\n" for i, call in enumerate(calls))
    Path(path).write_text(
        f"{head}\n#include <stdlib.h>\nint n = 5;\ndouble x = 1.25, y = 2.5, z = 3.75;\n"
        f"int main(int argc, char **argv) {{ switch (atoi(argv[1])) {{\n{cases}}} }}\n")


def is_same(ours, theirs):
    if theirs == "(address)":
        return ours.startswith("0x")
    if re.fullmatch(r"-?\d+", theirs):
        return int(ours, 0) == int(theirs)
    return any(struct.pack(code, float(ours)) == struct.pack(code, float(theirs)) and
               struct.unpack(code, struct.pack(code, float(theirs)))[0] == float(theirs)
               for code in "df")


def compare(library, functions, least, files=()):
    """The driver calls one function a run. That is the first call to begin and the last to end."""
    Path("probes").write_text("".join(f"call{i}={name}\n" for i, name in enumerate(functions)))
    boot("qemu", sys.argv[2:], ["driver", "probes", *files], f"library={library}\n{GUEST}")
    said = Path("out/said").read_text()
    hits, offsets = hits_of(said, r"probe_\w+"), offsets_of(said)
    of_gdb = ask_gdb(os.path.abspath("driver"), [
        (str(i), library, {f"call{i}{suffix}": (name, offsets[f"call{i}"], ask)})
        for i, name in enumerate(functions)
        for suffix, ask in (("", "$params"), ("__return", "$retval"))])

    whole, values, wrong = 0, 0, []
    for i, name in enumerate(functions):
        ours, theirs = {}, {}
        for event, which in ((f"call{i}", 0), (f"call{i}__return", -1)):
            ours.update(fields(hits[event][which]) if hits[event] else [])
            theirs.update(fields(of_gdb[event][0]) if of_gdb[event] else [])
        wrong += [f"{name}: {key}={ours[key]}, and gdb has {theirs[key]}" for key in theirs
                  if key in ours and not is_same(ours[key], theirs[key])]
        lacking = [key for key in theirs if key not in ours]
        print(f"# {name}:", *(f"{key}={text}" for key, text in ours.items()),
              *(["-- only gdb:", *lacking] if lacking else []))
        whole += bool(theirs) and not lacking
        values += len(theirs) - len(lacking)
    print(f"# {whole} of {len(functions)} functions have all that gdb prints; {values} values")
    expect(wrong, [])
    assert whole >= least, whole


def test_libm():
    write_driver("driver.c", "#define _GNU_SOURCE\n#include <complex.h>\n#include <math.h>",
                 [f"z = {call}" for call in LIBM_CALLS])
    sh("gcc -w -fno-builtin -o driver driver.c -lm")
    build_id = re.search(r"Build ID: (..)(\w+)", subprocess.getoutput(f"readelf -n {LIBM}"))
    compare(LIBM, [call.split("(")[0] for call in LIBM_CALLS], len(LIBM_CALLS),
            [f"/usr/lib/debug/.build-id/{build_id[1]}/{build_id[2]}.debug"])


def test_lapack():
    """The routines that are not probed come from the system's library."""
    calls = [call.strip() for call in re.split("[;\n]", LAPACK_CALLS.strip())]
    names = [re.search(r"(\w+)\(", call)[1] for call in calls]
    unpack("lapack")
    sources = " ".join(path for name in names for path in glob.glob(f"SRC/{name}.f*"))
    sh("gfortran -c SRC/la_constants.f90 SRC/la_xisnan.F90 -fPIC")
    sh(f"gfortran -g -O2 -frecursive -fPIC -shared -o libreference.so {sources} la_*.o "
       "-l:liblapack.so.3 -l:libblas.so.3")
    Path("driver.f90").write_text(LAPACK_HEAD + "".join(
        f"if (text == '{i}') {'' if '=' in call else 'call '}{call}\n"
        for i, call in enumerate(calls)) + "end\n")
    sh("gfortran -o driver driver.f90 $PWD/libreference.so")
    compare(os.path.abspath("libreference.so"), [name.upper() for name in names], len(names))


def test_geographiclib():
    unpack("geographiclib")
    Path("include/GeographicLib/Config.h").write_text("#define GEOGRAPHICLIB_PRECISION 2\n")
    sh("g++ -g -O2 -fPIC -shared -Iinclude -o libgeographic.so "
       "src/EllipticFunction.cpp src/Math.cpp")
    write_driver("driver.cc", "#include <GeographicLib/EllipticFunction.hpp>\n"
                 "using namespace GeographicLib;", GEOGRAPHIC_CALLS)
    sh("g++ -Iinclude -o driver driver.cc $PWD/libgeographic.so")
    compare(os.path.abspath("libgeographic.so"),
            [re.sub(r"\(0.25, 0.125\)\.", "::", call).split("(")[0] for call in GEOGRAPHIC_CALLS],
            len(GEOGRAPHIC_CALLS))


main(globals())
