# SPDX-License-Identifier: GPL-2.0
# The programs that run in the guest. LINUX is the patched tree, and HEADERS its UAPI.

SELFTESTS := $(LINUX)/tools/testing/selftests
LIB := xregs_cpu.c xregs_ring.c xregs_source.c
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
vpath %.c $(HERE) $(HERE)/../../bench $(SELFTESTS)/perf_events

CFLAGS := -O2 -Wall -Werror -Wno-unused-function -D_GNU_SOURCE= -isystem $(HEADERS) -I$(HERE) \
	  -I$(HERE)/../../vm/bochs -I$(HERE)/../../vm/module \
	  -I$(SELFTESTS) -I$(SELFTESTS)/perf_events -fcf-protection=none
BARE := -static -fno-pie -mgeneral-regs-only -fno-strict-aliasing -fno-tree-loop-distribute-patterns
HARNESSED := pmu sweep stress memory judge_model instructions one_register probe_opcodes \
	     probe_library probe_floats

all: $(HARNESSED) probe_library.addresses linux_7.4.so libfast.so sweep_32 stop_stepping workload \
     example floats floats_clang conversions vectors diverge

%.o: %.c
	$(CC) $(CFLAGS) $(BARE) -c $<

$(HARNESSED): %: %.o $(LIB:.c=.o)
	$(CC) $(BARE) -o $@ $^ -lmvec -lm

# The kernel refuses a probe on a gather or a scatter.
probe_library.addresses: probe_library
	for name in $$(grep -oE '\b(__(str|mem)|_ZGV)\w+' $(HERE)/$<.c | sort -u); do \
		objdump --disassemble=$$name --no-show-raw-insn $<; \
	done | grep -vE 'gather|scatter' | sed -n 's/^ *\([0-9a-f]*\):\t.*/\1/p' | sort -u >$@

sweep: module_reader.o

sweep_32: sweep.c module_reader.c $(LIB)
	$(CC) -m32 $(CFLAGS) $(BARE) -o $@ $^

stop_stepping: stop_stepping.c
	$(CC) $(CFLAGS) $(BARE) -nostdlib -o $@ $<

workload: workload.c
	$(CC) $(CFLAGS) -O1 -g -fno-omit-frame-pointer -mno-red-zone -no-pie -o $@ $< -lmvec -lm

floats: floats.c
	$(CC) -O2 -g -o $@ $< -lm

floats_clang: floats.c
	clang -O2 -g -o $@ $< -lm

vectors: vectors.c
	$(CC) $(CFLAGS) -g -fno-omit-frame-pointer -mno-red-zone -no-pie -o $@ $<

diverge: diverge.c
	$(CC) $(CFLAGS) -g -o $@ $< -lgsl

conversions: conversions.c
	for name in bitops ctype minmax sprintf string; do install -D /dev/null empty/linux/$$name.h; done
	$(CC) -O2 -Wall -Iempty -o $@ $< -lm

%.so: %.c
	$(CC) $(CFLAGS) -shared -fpic -o $@ $< -lm

# Nothing but the start-up code that -ffast-math brings, which turns on flush-to-zero.
libfast.so:
	$(CC) -shared -o $@ $$($(CC) -print-file-name=crtfastmath.o)

# The example of the kernel's documentation, straight from that page.
example: $(LINUX)/Documentation/arch/x86/perf-xregs.rst
	sed -n '/^\.\. code-block:: c/,/^[A-Z]/s/^   //p' $< | $(CC) $(CFLAGS) -o $@ -x c -
