# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2154,SC2034 # vm/run shares its variables with this file
# The emulators. Each prepare_ function sets "emulator" to the command that boots.

declare -A BOCHS_MODELS=(
	[tigerlake]=tigerlake
	[archpebs]=tigerlake
	[amx]=tigerlake
	[hybrid]=tigerlake
	[ryzen]=ryzen
	[sandybridge]=corei7_sandy_bridge_2600k
	[nehalem]=corei5_lynnfield_750
)
MEGS=1024
QEMU=(qemu-system-x86_64 -nodefaults -display none -no-reboot)

# With a thread for each CPU, QEMU 7.2 can go on running an INT3 that the kernel's
# code patching has taken out again, and the guest crashes.
prepare_qemu() {
	local first=file:$run/stdout

	if [ "$cpu" = host ]; then
		emulator=("${QEMU[@]}" "${KVM[@]}" -m "$(host_megs)" -smp "$smp")
	else
		emulator=("${QEMU[@]}" -accel 'tcg,thread=single' -cpu max -m $((here ? 3 * MEGS : MEGS))
			-smp "$smp,sockets=$smp")
		# On a busy host the guest fails to measure its TSC, and then has only a timer of 100 Hz.
		cmdline+=" tsc_early_khz=2500000 tsc=reliable"
	fi
	[ -z "$tty" ] || first=$(tty)
	emulator+=("${shares[@]}" -kernel "$kernel" -initrd "$run/initrd" -append "$cmdline"
		-serial "$first" -serial "file:$run/stderr" -serial "file:$run/console" -serial "file:$run/out")
}

# Bochs boots from a CD, but puts the initrd straight into memory, which is quicker.
# The kernel does not reserve the memory of initrdmem= by itself, hence memmap=.
# Its TSC ticks once an instruction. Its SYSRET can leave a 32-bit task with a
# 16-bit stack on Intel models too, which vdso32=0 avoids.
prepare_bochs() {
	local bochs isolinux ldlinux bios vga size khz=200000 initrd=0x10000000 first="file, dev=\"$run/stdout\""

	[ -z "$tty" ] || first="term, dev=$(tty)"
	isolinux=$(locate ISOLINUX /usr/{lib/ISOLINUX,share/syslinux,lib/syslinux/bios}/isolinux.bin)
	ldlinux=$(locate "the modules of SYSLINUX" \
		/usr/{lib/syslinux/modules/bios,share/syslinux,lib/syslinux/bios}/ldlinux.c32)
	bios=$(locate "the BIOS of Bochs" /usr/{,local/}share/bochs/BIOS-bochs-latest)
	vga=$(locate "the VGA BIOS of SeaBIOS" /usr/share/{sea{,vga}bios/vgabios-isavga,qemu/vgabios}.bin)
	bochs=$("$TOP/vm/bochs/build")/bochs
	mkdir "$run/cd"
	cp "$isolinux" "$ldlinux" "$run/cd"
	cp "$kernel" "$run/cd/linux"
	size=$(((($(stat -c %s "$run/initrd") + 4095) & ~4095) / 1024))K
	echo "default /linux $cmdline initrdmem=$initrd,$(stat -c %s "$run/initrd")" \
		"memmap=$size\$$initrd tsc_early_khz=$khz tsc=reliable no_timer_check vdso32=0" >"$run/cd/isolinux.cfg"
	xorriso -as mkisofs -quiet -o "$run/cd.iso" -b isolinux.bin -no-emul-boot \
		-boot-load-size 4 -boot-info-table "$run/cd" 2>"$run/emulator" ||
		die "cannot make the boot CD" "$(cat "$run/emulator")"

	cat >"$run/bochsrc" <<-EOT
		cpu: model=${BOCHS_MODELS[$cpu]}, ips=${khz}000, reset_on_triple_fault=0
		memory: guest=$MEGS, host=$MEGS
		romimage: file=$bios, options=fastboot
		vgaromimage: file=$vga
		optramimage1: file="$run/initrd", address=$initrd
		ata0-master: type=cdrom, path="$run/cd.iso", status=inserted
		boot: cdrom
		com1: enabled=1, mode=$first
		com2: enabled=1, mode=file, dev="$run/stderr"
		com3: enabled=1, mode=file, dev="$run/console"
		com4: enabled=1, mode=file, dev="$run/out"
		clock: sync=none, time0=1700000000
		speaker: enabled=0
		panic: action=fatal
		error: action=ignore
		info: action=ignore
	EOT
	emulator=(env "XREGS_CPU=$cpu" "$bochs" -q -f "$run/bochsrc")
}
