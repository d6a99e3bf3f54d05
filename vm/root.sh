# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2154 # vm/run shares its variables with this file
# The guest's files, in the folder "root".

# copy FILE PLACE: with the libraries that it loads. Arch's ldd gives two paths for the loader.
copy() {
	mkdir -p "$root${2%/*}"
	cp -rLT "$1" "$root$2"
	{ find -L "$1" -type f -exec ldd {} + 2>/dev/null || true; } |
		sed -n 's|^\t\(.*\) (0x.*|\1|; T; s| => |\n|; p' | sed -n '\|^/|p' | sort -u |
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

# add_perf PERF: with as much of Python's library as its scripts need to start.
add_perf() {
	local python os

	copy "$1" /usr/bin/perf
	python=$(ldd "$1" 2>/dev/null | sed -n 's/^\tlib\(python3[.0-9]*\)\.so.*/\1/p') || true
	[ -n "$python" ] || return 0
	os=$(locate "the library of $python" /usr/{,local/}lib{,64}/"$python"/os.py)
	cp --parents -t "$root" "${os%/*}"/{os,struct,encodings/{__init__,aliases,ascii,utf_8}}.py
	mkdir -p "$root${os%/*}/lib-dynload"
}

fill_root() {
	local busybox

	mkdir -p "$root"/{bin,dev,etc,proc,root,sys}
	mkdir -m 1777 "$root/tmp"
	cp /etc/ld.so.cache "$root/etc"
	if [ "${FLAVOUR:-}" = i386 ]; then
		busybox=$("$TOP/scripts/fetch" busybox32)
	else
		busybox=$(locate "a static busybox" {,/usr}/{bin,sbin}/busybox)
	fi
	copy "$busybox" /bin/busybox
	ln -s busybox "$root/bin/sh"
	cp "$TOP/vm/init" "$root"
}
