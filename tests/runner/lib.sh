# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the tests that run on this machine.

# shellcheck source=scripts/git.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/git.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$TOP" || exit

# check COMMAND...: a test, which ends at the first command that fails. The pattern ONLY_TESTS picks some.
check() {
	[[ $* =~ ${ONLY_TESTS:-} ]] || return 0
	set +e
	(
		set -e
		"$@"
	) 2>&1 | sed 's/^/# /'
	[ "${PIPESTATUS[0]}" = 0 ] || printf 'not '
	set -e
	echo "ok - ${*//_/ }"
}

same() {
	[ "$1" = "$2" ] || die "got '$1', not '$2'"
}

# fails STATUS TEXT COMMAND...: COMMAND ends with STATUS, and says TEXT.
fails() {
	local status=0

	"${@:3}" >"$scratch/said" 2>&1 || status=$?
	grep -qE -- "$2" "$scratch/said" || die "it did not say '$2':" "$(tail "$scratch/said")"
	same "$status" "$1"
}

# demo_works COMMAND...
demo_works() {
	"$@" | tee "$scratch/demo"
	# What pow() leaves in XMM1 is its own affair.
	same "$(tail -n 2 "$scratch/demo" | sed '2s/XMM1.*//' | xargs)" \
		'probe_libm:pow: ABI:6 XMM0:{5,0} XMM1:{4,0} probe_libm:pow__return: ABI:6 XMM0:{625,0}'
	same "$(awk '/%  / && NF == 3 { print $2, $3 }' "$scratch/demo" | xargs)" '70 4 20 9 10 0.1'
	grep -q '^Subnormals were first met in vex_subnormal' "$scratch/demo"
	grep -q '^evex_low_floats has only 25% of its lanes active' "$scratch/demo"
	same "$(grep -o ') x=.*' "$scratch/demo" | xargs)" ') x=-1.5 n=8 ) x=-1.5 n=4'
}

# the_unit_tests_pass PERF: the series' tests in C, of "perf test".
the_unit_tests_pass() {
	# One test reads the frames of python3, so that must be Debian's.
	PATH=/usr/bin:$PATH "$1" test 'extended registers' 'generated code' \
		'x86 '{code,probes,loops,traps}: 'several globs' 2>&1 | tee "$scratch/out"
	[ "$(grep -c ': Ok' "$scratch/out")" -ge 50 ]
	same "$(grep -cE ': (FAILED|Skip)' "$scratch/out")" 0
}
