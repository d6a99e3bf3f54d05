# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2154,SC2034 # vm/run shares its variables with this file
# The host's side of --here. The guest's side is vm/mount-host.

shares=()

check_here() {
	[[ $cpu = @(qemu|host) ]] || die "$cpu cannot see this machine's files" "Add --cpu qemu or --cpu host."
	[[ ${#files[@]} = 0 && -z $out ]] ||
		die "--here goes with neither --add nor --out" "The guest reads your files, and writes in this directory."
	# The dot keeps a newline at the end of the name.
	directory=$(pwd -P && echo .)
	directory=${directory%$'\n.'}
	[[ $directory != @(/|/run|/dev|/@(proc|sys)?(/*)) ]] ||
		die "--here cannot let the guest write in $directory" "Change to another directory."
}

# share TAG FOLDER [OPTION]: QEMU acts as the caller, and it is QEMU that refuses a write.
share() {
	shares+=(-fsdev "local,id=$1,path=${2//,/,,},security_model=none,multidevs=remap${3:+,$3}"
		-device "virtio-9p-pci,fsdev=$1,mount_tag=$1")
}

# prepare_here PERF: set "shares" to QEMU's options, and "enter" to what goes before the command.
prepare_here() {
	local env setpriv variables own=$root/vm

	share host / readonly=on
	share here "$directory"
	printf %s "$directory" >"$root/here"
	cp "$TOP/vm/mount-host" "$root"

	# The guest has this folder at /run/vm.
	mkdir -p "$own/bin"
	ln -s "$(realpath "$1")" "$own/bin/perf"
	{
		cat "${PERF_CONFIG:-${HOME:-}/.perfconfig}" 2>/dev/null || true
		printf '\n[buildid]\ndir = /run/vm/debug\n'
		[ -n "$tty" ] || printf '[tui]\nreport = off\nannotate = off\ntop = off\n'
	} >"$own/perfconfig"

	# As the caller gave them, without what this script has exported since.
	mapfile -d '' variables </proc/$$/environ
	variables+=("PATH=/run/vm/bin:$PATH" PERF_CONFIG=/run/vm/perfconfig ${TMPDIR:+TMPDIR=/tmp})
	[ -n "$tty" ] || variables+=(TERM=dumb {,PERF_,GIT_}PAGER=cat)

	# Not as root, for perf and git refuse the files of another user.
	env=$(locate env {/usr,}/bin/env)
	setpriv=$(locate "util-linux's setpriv" {/usr,}/bin/setpriv)
	enter=(sh -c "umask $(umask)"' && exec "$@"' sh chroot /host "$env" -iC "$directory" -- "${variables[@]}"
		"$setpriv" --reuid "$(id -u)" --regid "$(id -g)" --groups "$(id -G | tr ' ' ,)"
		--securebits +no_setuid_fixup --inh-caps +all --ambient-caps +all --)
}
