# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2154 # vm/run shares its variables with this file
# The guest's files, in the folder "root".

# copy FILE PLACE: with the libraries that it loads.
copy() {
	mkdir -p "$root${2%/*}"
	cp -rLT "$1" "$root$2"
	{ find -L "$1" -type f -exec ldd {} + 2>/dev/null || true; } |
		sed -n 's|^\t\(.* => \)\?\(/.*\) (0x.*|\2|p' | sort -u |
		xargs -rd '\n' cp -uL --parents -t "$root"
}

# The program that the script $1 names in its first line, at the path where it is looked for.
add_interpreter() {
	local program rest word

	read -r program rest < <(head -c 256 "$1" | tr -d '\0' | LC_ALL=C sed -n '1s/^#!//p') || return 0
	[[ $program$rest != *$'\r' ]] || die "$1 has CRLF line ends, with which no kernel runs a script"
	[ -x "$program" ] || die "$1 needs $program, which this machine lacks"
	[ -e "$root$program" ] || copy "$program" "$program"
	if [ "${program##*/}" = env ]; then
		for word in $rest; do
			[[ $word = @(-*|*=*) ]] || break
		done
		program=$(PATH=/usr/bin:$PATH type -P "$word") || die "$1 needs $word, which this machine lacks"
		[[ $word = sh || -e $root/usr/bin/$word ]] || copy "$program" "/usr/bin/$word"
	fi
	if [[ ${program##*/} = python3* ]]; then
		word=$("$program" -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')
		rsync -aR --exclude={'config-*',test,site-packages} "$word" "$root"
		copy "$word/lib-dynload" "$word/lib-dynload"
	fi
}

# A file of the user's goes into the working directory. A plug-in or a debug file is looked for
# at its own path, so it is there too, unless it would hide a command of the guest's.
add() {
	local path

	path=$(realpath -s "$1")
	copy "$1" "/root/${path##*/}"
	if [[ $path != ?(/usr)/bin/* && ! -e $root$path && $path != "/root/${path##*/}/"* ]]; then
		mkdir -p "$root${path%/*}"
		ln -sr "$root/root/${path##*/}" "$root$path"
	fi
	find -L "$1" -type f -executable | while read -r path; do add_interpreter "$path"; done
}

# fill_root PERF
fill_root() {
	local busybox=/bin/busybox

	mkdir -p "$root"/{bin,dev,etc,proc,root,sys}
	mkdir -m 1777 "$root/tmp"
	copy "$1" /usr/bin/perf
	# As much of Python's library as perf's scripts need to start.
	cp --parents -t "$root" /etc/ld.so.cache \
		/usr/lib/python3.*/{os,struct,encodings/{__init__,aliases,ascii,utf_8}}.py
	mkdir -p "$(echo "$root"/usr/lib/python3.*)/lib-dynload"
	[ "${FLAVOUR:-}" != i386 ] || busybox=$("$TOP/scripts/fetch" busybox32)
	cp "$busybox" "$root/bin/busybox"
	ln -s busybox "$root/bin/sh"
	cp "$TOP/vm/init" "$root"
}
