# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The kernel's source as a git repository, and the series as commits in it.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# Git with a fixed identity and date: equal inputs give equal commits.
git_fixed() {
	GIT_AUTHOR_NAME=perf-xregs GIT_AUTHOR_EMAIL=perf-xregs@localhost \
		GIT_COMMITTER_NAME=perf-xregs GIT_COMMITTER_EMAIL=perf-xregs@localhost \
		GIT_AUTHOR_DATE='@0 +0000' GIT_COMMITTER_DATE='@0 +0000' \
		git -c commit.gpgSign=false "$@"
}

# The full version of the kernel tree DIR, such as 7.3.8.
linux_version() {
	awk '/^(VERSION|PATCHLEVEL|SUBLEVEL) =/ { printf "%s%s", dot, $3; dot = "." }' "$1/Makefile"
}

tested_version() {
	sed -n 's/^version=//p' "$PATCHES/base"
}

import_linux() {
	cd "$1"
	tar -xf "$tarball" --strip-components=1 --no-same-owner
	[[ $(linux_version .) = "$BASE".* ]] || die "$tarball is Linux $(linux_version .), not $BASE"
	# Debian's last rules ignore every new file.
	sed -i '/^# Debian packaging/,$d' .gitignore
	git init -q -b base
	git config gc.auto 0
	git config core.autocrlf false
	git -c core.bigFileThreshold=1 -c core.compression=0 add -f -A
	git_fixed commit -q --no-verify -m "Linux $(linux_version .)"
	git checkout -q --detach
}

unpack_linux() {
	step "unpack-$BASE" "Unpacking Linux $BASE" \
		"Check the free space (about 6 GB a base) and that SOURCE, if given, is Linux $BASE." \
		import_linux "$1"
}

# Set LINUX to the repository. Its branch "base" is the unpatched kernel, and
# its checkout belongs to the builds.
open_linux() {
	local tarball

	"$TOP/scripts/packages" base
	tarball=$("$TOP/scripts/fetch" linux)
	LINUX=$(publish "$CACHE/linux-$BASE-$(stat -c '%n %s %Y' "$tarball" | key)" unpack_linux)
}

# The files that the patch file $1 brings in.
new_files() {
	sed -n '/^diff --git /q; s/^New-file: //p' "$1"
}

# The diff of the patch file $1, with its new files written out.
whole_diff() {
	local file

	sed -n '/^diff --git /,$p' "$1"
	for file in $(new_files "$1"); do
		[ -f "$TOP/$file" ] || die "$(basename "$1") brings in $file, which is missing"
		git -C "$TOP" -c core.autocrlf=false diff --no-index --no-ext-diff --no-color \
			--src-prefix=a/ --dst-prefix=b/ /dev/null "$file" || true
	done
}

# The patch files in order. Blank lines and comments in "series" do not count.
patch_files() {
	awk -v dir="$PATCHES" '{ sub(/\r$/, ""); sub(/#.*/, "") } NF { print dir "/" $1 }' "$PATCHES/series"
}

# commit_series REPO PARENT: make a commit a patch, and print the last. This
# touches neither the checkout nor the index.
commit_series() (
	local commit=$2 patch author

	cd "$1"
	GIT_INDEX_FILE=$(mktemp -u)
	export GIT_INDEX_FILE
	trap 'rm -f "$GIT_INDEX_FILE"' EXIT
	git read-tree "$commit"
	while read -r patch; do
		[ -f "$patch" ] || die "patches/$BASE/series names $(basename "$patch"), which is missing"
		whole_diff "$patch" | git apply --cached --whitespace=nowarn ||
			die "patches/$BASE/$(basename "$patch") does not apply to Linux $(linux_version .)" \
				"It is made for $(tested_version); docs/development.md tells how to rebase."
		author=$(sed -n '1s/^From: //p' "$patch")
		commit=$(sed '1d; 2s/^Subject: //; /^---$/,$d' "$patch" |
			GIT_AUTHOR_NAME=${author% <*} GIT_AUTHOR_EMAIL=${author##* } \
				GIT_COMMITTER_NAME=${author% <*} GIT_COMMITTER_EMAIL=${author##* } \
				git commit-tree --no-gpg-sign -p "$commit" "$(git write-tree)")
	done < <(patch_files)
	git rev-parse "$commit"
)

# A hash of the series as this checkout has it.
series_key() {
	{
		hash_files "$PATCHES" .
		patch_files | while read -r patch; do new_files "$patch"; done |
			(cd "$TOP" && xargs -r git hash-object --no-filters)
	} | key
}

# The last commit of that series.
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
	mkdir -p "$obj"
	# A later line wins over an earlier one.
	cat "$LINUX"/{kernel,arch/x86}/configs/tiny.config <(echo CONFIG_EXPERT=y) "$@" >"$obj/wanted"
	make -C "$LINUX" O="$obj" KCONFIG_ALLCONFIG="$obj/wanted" allnoconfig
}

# perf, less what is slow to build or needs further libraries.
# shellcheck disable=SC2034
PERF_OPTIONS=(NO_JEVENTS=1 BUILD_BPF_SKEL=0 NO_LIBPERL=1 NO_SLANG=1 NO_LIBNUMA=1
	NO_LIBUNWIND=1 NO_LIBLLVM=1 NO_DEMANGLE=1 NO_JVMTI=1 NO_LIBPFM4=1 NO_CAPSTONE=1
	NO_LIBBABELTRACE=1 NO_LIBDEBUGINFOD=1 NO_LIBCRYPTO=1 NO_LIBCAP=1 NO_LIBAUDIT=1 NO_RUST=1
	NO_SHELLCHECK=1 NO_PERF_READ_VDSO32=1 NO_PERF_READ_VDSOX32=1
	PYTHON=/usr/bin/python3 PYTHON_CONFIG=/usr/bin/python3-config)
