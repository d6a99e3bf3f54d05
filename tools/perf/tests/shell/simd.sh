#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf simd tells vectorised loops from scalar ones

set -e

err=0
test_dir=$(mktemp -d /tmp/__perf_test.simd.XXXXX)
perf_data="${test_dir}/perf.data"
output="${test_dir}/output"

trap 'rm -rf "${test_dir}"' EXIT
trap 'exit 1' TERM INT

skip() {
	echo "perf simd [Skipped: $1]"
	exit 2
}

# check NAME PATTERN...: the output has a line for each pattern.
check() {
	local name=$1 pattern

	shift
	for pattern; do
		if ! grep -qE -- "${pattern}" "${output}"; then
			cat "${output}"
			echo "${name} [Failed: no line matches '${pattern}']"
			err=1
			return
		fi
	done
	echo "${name} [Success]"
}

# The loops are at the lines 7, 9 and 11. Any x86 with SSE2 can run them.
build() {
	cat >"${test_dir}/loops.c" <<'EOF'
#include <time.h>
#define N 512
float a[N], b[N], c[N];
__attribute__((noinline)) float three(void)
{
	float sum = 0;
	for (int i = 0; i < N; i++)
		c[i] = a[i] / (b[i] + 1) + 1;
	for (int i = 1; i < N; i++)
		c[i] = c[i - 1] * 0.5f + a[i];
	for (int i = 0; i < N; i++)
		sum += c[i];
	return sum;
}
int main(void)
{
	while (clock() < CLOCKS_PER_SEC)
		for (int round = 0; round < 1000; round++)
			b[0] = three() / N;
	return 0;
}
EOF
	cc -std=gnu99 -O3 -g -msse2 -mno-sse3 -mfpmath=sse \
		-o "${test_dir}/loops" "${test_dir}/loops.c"
}

test_table() {
	perf simd report -i "${perf_data}" --stdio >"${output}"
	check "Table of loops" '% +[0-9]{3,} .* three \(loops\)$' \
		'loop at loops.c:7: 128-bit f32, SSE\b' \
		'loop at loops.c:9: scalar f32, SSE\b' \
		'loop at loops.c:11: scalar f32, SSE\b' \
		'^three has [0-9]+% of the time in a scalar f32 loop at loops.c:9, of 511 elements'
}

test_json() {
	local loop='"period":[0-9]+,"width"'

	# Without white space, and with a line for each object
	perf simd report -i "${perf_data}" --json | tr -d ' \t\n' | tr '{' '\n' >"${output}"
	check "JSON" '"name":"three","dso":"loops"' \
		'"file":"loops.c","line":7,.*'"${loop}"':"128","type":"f32","isa":"SSE"' \
		'"file":"loops.c","line":9,.*'"${loop}"':"scalar","type":"f32","isa":"SSE"' \
		'"file":"loops.c","line":11,.*'"${loop}"':"scalar","type":"f32","isa":"SSE"' \
		'"kind":"scalar","cause":"recurrence","function":"three","file":"loops.c","line":9,'
}

fail_on() {
	local status=0

	perf simd report --stdio --fail-on "$@" 2>&1 || status=$?
	echo "$1: status ${status}"
}

test_fail_on() {
	perf record -q -N -e cpu-clock:u -o "${perf_data}.plain" "${test_dir}/loops"
	{
		fail_on scalar -i "${perf_data}"
		fail_on nan -i "${perf_data}.plain"
	} >"${output}"
	check "--fail-on" '^scalar: status 2$' 'cannot show nan' '^nan: status (1|[0-9]{2,})$'
}

test_keys() {
	perf report -i "${perf_data}" --stdio -q --sort loop,op_isa >"${output}"
	# In a short loop, all samples can land on an instruction without a vector.
	check "Sort keys" '% +loops.c:7 +(SSE|-) *$' '% +loops.c:9 +SSE *$' \
		'% +loops.c:11 +(SSE|-) *$'

	perf script -i "${perf_data}" -F loop,op_isa --reg-filter=loop=loops.c:9 \
		--reg-filter=op_isa=SSE | sort -u | xargs >"${output}"
	check "Fields and filter" '^loops.c:9 SSE$'
}

uname -m | grep -qE '^(x86_64|i.86)$' || skip "not x86"
perf check feature -q libzydis || skip "perf was built without Zydis"
perf check feature -q dwarf || skip "perf was built without libdw"
command -v cc >/dev/null || skip "no compiler"
perf record -q -N -e cpu-clock:u -o "${perf_data}" true || skip "no permission to record"

build
perf simd record -q -N -o "${perf_data}" "${test_dir}/loops"

test_table
test_json
test_fail_on
test_keys
exit ${err}
