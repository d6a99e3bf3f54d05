# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2154 # vm/run shares its variables with this file
# For --cpu host: the guest's size, and whether KVM works.

KVM=(-accel kvm -cpu 'host,migratable=off')
WITHOUT_KVM="--cpu qemu needs no KVM."

# QEMU's PC takes no more than 255.
host_cpus() {
	env -u OMP_NUM_THREADS OMP_THREAD_LIMIT=255 nproc
}

# Half of the memory that is available.
host_megs() {
	awk -v least="$MEGS" '$1 == "MemAvailable:" { half = int($2 / 2048); print (half > least ? half : least) }' \
		/proc/meminfo
}

# try_kvm SECONDS WHAT OPTION...: a small guest runs WHAT, and must reset within that time.
try_kvm() {
	local ended=0

	timeout --foreground -s KILL "$1" "${QEMU[@]}" "${KVM[@]}" -m 256 "${@:3}" \
		</dev/null >"$run/emulator" 2>&1 || ended=$?
	[ $ended != 0 ] || return 0
	head -n 5 "$run/emulator" >&2
	[ $ended = 137 ] || die "QEMU cannot use KVM; its message is above" "$WITHOUT_KVM"
	die "the guest makes no progress under KVM: $2 did not get through in $1 s" "$WITHOUT_KVM"
}

# What can be told without a kernel. The BIOS resets when it finds nothing to boot.
check_kvm() {
	local device=${XREGS_KVM:-/dev/kvm} # the tests have a stand-in

	[ -e "$device" ] || die "there is no $device, which --cpu host needs" \
		"Turn on virtualization in the firmware, or pass the device to this container." "$WITHOUT_KVM"
	[[ -r $device && -w $device ]] || die "you have no permission to use $device" \
		"Its owner, group and mode are $(stat -Lc '%U, %G and %a' "$device")." "$WITHOUT_KVM"
	try_kvm 3 "the BIOS" -boot reboot-timeout=0
}

# check_kvm_boots KERNEL: some nested KVMs run a BIOS, but no kernel. This one has no root, and resets.
check_kvm_boots() {
	try_kvm 7 "the kernel's boot" -kernel "$1" -append 'panic=-1 reboot=t'
}
