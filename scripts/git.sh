# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The kernel's source as a git repository, and the series as commits in it.

# shellcheck source=scripts/patches.sh
. "$(dirname "${BASH_SOURCE[0]}")/patches.sh"

# Git with a fixed identity and date: equal inputs give equal commits.
git_fixed() {
	GIT_AUTHOR_NAME=perf-xregs GIT_AUTHOR_EMAIL=perf-xregs@localhost \
		GIT_COMMITTER_NAME=perf-xregs GIT_COMMITTER_EMAIL=perf-xregs@localhost \
		GIT_AUTHOR_DATE='@0 +0000' GIT_COMMITTER_DATE='@0 +0000' \
		git -c commit.gpgSign=false "$@"
}

import_linux() {
	cd "$1"
	tar -xf "$tarball" --strip-components=1 --no-same-owner --wildcards --no-wildcards-match-slash \
		"${PART[@]/#/*/}"
	[[ $(linux_version .) = "$BASE".* ]] || die "$tarball is Linux $(linux_version .), not $BASE"
	# Debian's last rules ignore every new file.
	[ ! -f .gitignore ] || sed -i '/^# Debian packaging/,$d' .gitignore
	git init -q -b base
	git config gc.auto 0
	git config core.autocrlf false
	git -c core.bigFileThreshold=1 -c core.compression=0 add -f -A
	git_fixed commit -q --no-verify -m "Linux $(linux_version .)"
	git checkout -q --detach
}

unpack_linux() {
	step "unpack-$BASE${PART:+-part}" "Unpacking ${PART:+a part of }Linux $BASE" \
		"Check the free space (about 6 GB a base) and that SOURCE, if given, is Linux $BASE." \
		import_linux "$1"
}

clone_linux() {
	git clone -q --shared -b base -c gc.auto=0 -c core.autocrlf=false "$LINUX" "$1"
}

# Set LINUX to the repository. Its branch "base" is the unpatched kernel, and
# its checkout belongs to the builds. CHECKOUT names a further one, with its own objects.
open_linux() {
	local tarball

	"$TOP/scripts/packages" source
	tarball=$("$TOP/scripts/fetch" linux)
	LINUX=$(publish "$CACHE/linux-$BASE-$(stat -c '%n %s %Y' "$tarball" | key)${PART:+-part}" unpack_linux)
	[ -z "${CHECKOUT:-}" ] || LINUX=$(publish "$LINUX-$CHECKOUT" clone_linux)
}

# The last commit of the series as this checkout has it.
series_commit() {
	local ref commit

	ref=refs/series/$(series_key)
	git -C "$LINUX" rev-parse -q --verify "$ref" && return
	commit=$(commit_series "$LINUX" base)
	git -C "$LINUX" update-ref "$ref" "$commit"
	echo "$commit"
}

# The work tree of "make tree". Each checkout of this project has its own.
tree_dir() {
	echo "$CACHE/trees/$BASE-$(key <<<"$TOP" | cut -c1-6)"
}

# A commit of the work tree as it stands, uncommitted changes included.
tree_snapshot() (
	local index

	cd "$(tree_dir)" 2>/dev/null || die "there is no work tree for $BASE" "Run make tree."
	index=$(mktemp)
	trap 'rm -f "$index"' EXIT
	cp "$(git rev-parse --git-path index)" "$index"
	GIT_INDEX_FILE=$index git add -A
	git_fixed commit-tree -p HEAD -m snapshot "$(GIT_INDEX_FILE=$index git write-tree)"
)

# Take the builds' checkout and put it at the commit $1. Only files that differ
# are touched, so the next build is incremental.
check_out() {
	lock "checkout-$(basename "$LINUX")"
	rm -f "$LINUX/.git/index.lock" # of an interrupted run
	git -C "$LINUX" checkout -qf --detach "$1"
}

# configure_kernel OBJ FRAGMENT...: tinyconfig with the fragments on top.
configure_kernel() {
	local obj=$1

	shift
	"$TOP/scripts/packages" kernel
	mkdir -p "$obj"
	# A later line wins over an earlier one.
	cat "$LINUX"/{kernel,arch/x86}/configs/tiny.config <(echo CONFIG_EXPERT=y) "$@" >"$obj/wanted"
	make -C "$LINUX" O="$obj" KCONFIG_ALLCONFIG="$obj/wanted" allnoconfig
}

# adopt_config OBJ FILE...: a distribution's configuration, less the keys that only it has.
adopt_config() {
	local obj=$1

	shift
	"$TOP/scripts/packages" kernel
	mkdir -p "$obj"
	cat "$@" >"$obj/.config"
	"$LINUX/scripts/config" --file "$obj/.config" -u SYSTEM_TRUSTED_KEYS \
		-u SYSTEM_REVOCATION_KEYS -u MODULE_SIG_KEY -d LOCALVERSION_AUTO
	make -C "$LINUX" O="$obj" olddefconfig
}

# The system's own Python, as perf embeds it. One from pyenv or the like may come and go.
python=$(PATH=/usr/bin:$PATH type -P python3 || true)
# perf, less what needs further libraries or compilers.
# shellcheck disable=SC2034
PERF_OPTIONS=(BUILD_BPF_SKEL=0 NO_LIBNUMA=1 NO_LIBUNWIND=1 NO_LIBLLVM=1 NO_LIBPFM4=1
	NO_CAPSTONE=1 NO_BABELTRACE2=1 NO_LIBDEBUGINFOD=1 NO_RUST=1 NO_SHELLCHECK=1
	NO_PERF_READ_VDSO32=1 NO_PERF_READ_VDSOX32=1 PYTHON_SETUPTOOLS_INSTALLED=no
	"PYTHON=$python" "PYTHON_CONFIG=$python-config")
# perf's agent for the JVM needs the headers of a JDK.
jdk=$(realpath -qe "$(type -P javac)" || true)
jdk=${jdk%/bin/javac}
if [ -f "$jdk/include/jvmti.h" ]; then
	PERF_OPTIONS+=("JDIR=$jdk")
else
	PERF_OPTIONS+=(NO_JVMTI=1)
fi
