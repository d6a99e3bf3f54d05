#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf simd trap finds the instruction that made a NaN

set -e

skip() {
	echo "[Skip] $1"
	exit 2
}

[ "$(uname -m)" = x86_64 ] || skip "it needs x86-64"
perf check feature -q libzydis || skip "perf is built without Zydis"
command -v cc >/dev/null || skip "there is no compiler"

dir=$(mktemp -d /tmp/__perf_test.simd_trap.XXXXX)
trap 'rm -rf "$dir"' EXIT
trap 'exit 1' TERM INT
err=0

cat >"$dir/nan.c" <<'EOF'
#include <stdio.h>
#include <xmmintrin.h>

void divide(__m128 a, __m128 b)
{
	asm volatile("divps %1, %0" : "+x" (a) : "x" (b));
}

int main(void)
{
	divide((__m128){ 1, 0, 3, 4 }, (__m128){ 2, 0, 2, 2 });
	printf("mxcsr %x\n", _mm_getcsr());
	return 7;
}
EOF
cc -g -o "$dir/nan" "$dir/nan.c" || skip "the compiler does not work"

# run STATUS [OPTION]...
run() {
	local status=0

	perf simd trap "${@:2}" "$dir/nan" >"$dir/output" 2>&1 || status=$?
	[ $status != 125 ] || skip "$(cat "$dir/output")"
	echo "status $status" >>"$dir/output"
	expect "^status $1$"
}

expect() {
	grep -qE -- "$1" "$dir/output" && return
	echo "[Failed] no line matches '$1' in:"
	cat "$dir/output"
	err=1
}

echo "The place, its lanes, and the program's own view of MXCSR"
run 7
expect '^invalid, once, in divide'
expect 'divps .*:\{1,0\*,3,4\} .*:\{2,0\*,2,2\}$'
expect '^mxcsr 1f81$'

echo "JSON and --fail"
run 2 --json --fail
expect '"function": "divide"'
expect '"complete": true'

echo "An exception that is not raised"
run 7 --fail --on overflow
expect '^Nothing trapped on overflow\.$'

exit $err
