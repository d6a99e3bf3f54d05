#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf probe fetches floats, vectors and small structs by name (exclusive)
# shellcheck disable=SC2016 # $retval is for perf probe

set -e

skip() {
	echo "[Skip] $1"
	exit 2
}

[ "$(uname -m)" = x86_64 ] || skip "This is not x86-64"
[ "$(id -u)" = 0 ] || skip "Probes need root"
command -v cc >/dev/null || skip "There is no C compiler"
perf check feature -q dwarf,libtraceevent || skip "perf lacks libdw or libtraceevent"
perf probe -l >/dev/null 2>&1 || skip "There is no tracefs"
grep -qs f32/64 /sys/kernel/{,debug/}tracing/README || skip "The kernel's probes have no floats"

dir=$(mktemp -d /tmp/__perf_test.probe_floats.XXXXX)
trap 'perf probe -qd "test_floats:*" || true; rm -rf "$dir"' EXIT
cd "$dir"

cc -O2 -g -o floats -x c - <<'EOT'
#define KEPT __attribute__((noinline, used))
typedef float v4 __attribute__((vector_size(16)));
struct record { int id; double w; };

KEPT double scale(double x, int n) { return x * n; }
KEPT v4 twice(v4 v) { return v + v; }
KEPT struct record weigh(struct record r, _Complex double z, int step)
{
	return (struct record) { r.id + step, r.w * __real__ z * __imag__ z };
}
KEPT long double extend(long double l) { return l + 1; }

double (*volatile call_scale)(double, int) = scale;
v4 (*volatile call_twice)(v4) = twice;
struct record (*volatile call_weigh)(struct record, _Complex double, int) = weigh;

int main(void)
{
	call_scale(1.5, 2);
	call_scale(__builtin_nan(""), 3);
	call_twice((v4) { 1, -2, 0.1, 4 });
	call_weigh((struct record) { 7, 0.125 }, __builtin_complex(3.0, 4.0), 1);
	return 0;
}
EOT

# expect PROBE VALUES [OPTION]...
expect() {
	local got

	perf probe -qx ./floats "test_floats:it=$1"
	perf record -qN -o perf.data -e 'test_floats:*' "${@:3}" ./floats
	perf probe -qd 'test_floats:*'
	got=$(perf script -i perf.data -F trace:trace | cut -d')' -f2 | xargs)
	[ "$got" = "$2" ] || { echo "[Failed] $1 gave '$got', not '$2'"; exit 1; }
}

expect 'scale x n' 'x=1.5 n=2 x=nan n=3'
expect 'scale n x' 'n=3 x=nan' --filter 'x.class == nan'
expect 'scale%return y=$retval' 'y=3 y=nan'
expect 'twice v' 'v={1,-2,0.1,4}'
expect 'weigh r z w=r.w' 'r_id=7 r_w=0.125 z_re=3 z_im=4 w=0.125'
expect 'weigh%return $retval' 'retval_id=8 retval_w=1.5'

perf probe -x ./floats -D 'extend%return $retval' 2>&1 | grep 'it is a long double'
