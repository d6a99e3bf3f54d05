# SPDX-License-Identifier: GPL-2.0
# The programs that run in the guest. LINUX is the patched tree, and HEADERS its UAPI.

SELFTESTS := $(LINUX)/tools/testing/selftests
LIB := xregs_cpu.c xregs_ring.c xregs_source.c
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
vpath %.c $(HERE) $(HERE)/../../bench $(SELFTESTS)/perf_events

CFLAGS := -O2 -Wall -Werror -Wno-unused-function -D_GNU_SOURCE= -isystem $(HEADERS) -I$(HERE) -I$(HERE)/../../vm/bochs \
	  -I$(SELFTESTS) -I$(SELFTESTS)/perf_events -fcf-protection=none
BARE := -static -fno-pie -mgeneral-regs-only -fno-strict-aliasing -fno-tree-loop-distribute-patterns
HARNESSED := pmu sweep stress memory judge_model instructions

all: $(HARNESSED) sweep_32 stop_stepping workload dlfilter.so example

%.o: %.c
	$(CC) $(CFLAGS) $(BARE) -c $<

$(HARNESSED): %: %.o $(LIB:.c=.o)
	$(CC) $(BARE) -o $@ $^

sweep_32: sweep.c $(LIB)
	$(CC) -m32 $(CFLAGS) $(BARE) -o $@ $^

stop_stepping: stop_stepping.c
	$(CC) $(CFLAGS) $(BARE) -nostdlib -o $@ $<

workload: workload.c
	$(CC) $(CFLAGS) -O1 -g -fno-omit-frame-pointer -mno-red-zone -no-pie -o $@ $<

dlfilter.so: dlfilter.c
	$(CC) $(CFLAGS) -I$(LINUX)/tools/perf/include -shared -fpic -o $@ $<

# The example of the kernel's documentation, straight from that page.
example: $(LINUX)/Documentation/arch/x86/perf-xregs.rst
	sed -n '/^\.\. code-block:: c/,/^[A-Z]/s/^   //p' $< | $(CC) $(CFLAGS) -o $@ -x c -
