# SPDX-License-Identifier: GPL-2.0
# The guest's programs that use libbpf. LINUX is the patched tree, HEADERS its UAPI, BTF a kernel's
# types, and BPFTOOL that program.

HERE := $(dir $(lastword $(MAKEFILE_LIST)))
SELFTESTS := $(LINUX)/tools/testing/selftests
vpath %.c $(HERE) $(HERE)/.. $(HERE)/../../../bench $(SELFTESTS)/perf_events

LIBBPF := libbpf/libbpf.a
LIB := xregs_cpu.c xregs_ring.c xregs_source.c
CFLAGS := -O2 -Wall -Werror -Wno-unused-function -D_GNU_SOURCE= -I. -Ilibbpf/include
OWN := -isystem $(HEADERS) -I$(HERE)/.. -I$(HERE)/../../../vm/bochs -I$(HERE)/../../../vm/module \
       -I$(SELFTESTS) -I$(SELFTESTS)/perf_events -fcf-protection=none -no-pie -mgeneral-regs-only \
       -fno-strict-aliasing -fno-tree-loop-distribute-patterns
LDLIBS := $(LIBBPF) -lelf -lz

all: bpf_selftests bpf_usdt urandom_read sweep_bpf kfunc

$(LIBBPF):
	mkdir -p libbpf
	$(MAKE) -C $(LINUX)/tools/lib/bpf OUTPUT=$(CURDIR)/libbpf/ DESTDIR=$(CURDIR)/libbpf prefix= \
		$(CURDIR)/$@ install_headers

vmlinux.h:
	$(BPFTOOL) btf dump file $(BTF) format c >$@

%.skel.h: %.o
	$(BPFTOOL) gen skeleton $< name $* >$@

BPF_CC = clang -target bpf -O2 -g -Wall -Werror -Wno-missing-declarations -fms-extensions \
	 -Wno-microsoft-anon-tag -D__TARGET_ARCH_x86 -I. -Ilibbpf/include -isystem $(HEADERS) -c -o $@ $<

user_xreg.o usdt_floats.o test_usdt_multispec.o test_urandom_usdt.o: %.o: $(SELFTESTS)/bpf/progs/%.c vmlinux.h $(LIBBPF)
	$(BPF_CC)

reader.o: reader.bpf.c $(LIBBPF)
	$(BPF_CC) -I$(HERE)/../../../vm/module

SELFTEST_CC = $(CC) $(CFLAGS) -I$(SELFTESTS)/bpf -I$(LINUX)/tools/include -I$(LINUX)/tools/include/uapi \
	      -I$(LINUX)/tools/arch/x86/include -I$(LINUX)/tools/lib -o $@

bpf_selftests: selftests.c user_xreg.skel.h usdt_floats.skel.h
	$(SELFTEST_CC) $< $(LDLIBS)

# The kernel's own test of USDT, with its two objects linked into one, and the programs that it traces.
# It is meant for -O0, where no argument is relative to RIP.
test_usdt_base.o: $(SELFTESTS)/bpf/progs/test_usdt.c vmlinux.h $(LIBBPF)
	$(BPF_CC)

test_usdt.o: test_usdt_base.o test_usdt_multispec.o
	$(BPFTOOL) gen object $@ $^

bpf_usdt: selftests.c test_usdt.skel.h test_urandom_usdt.skel.h
	$(SELFTEST_CC) -DKERNELS_USDT -O0 -Wno-error $< $(wildcard $(SELFTESTS)/bpf/usdt_[12].c) $(LDLIBS)

liburandom_read.so: $(addprefix $(SELFTESTS)/bpf/urandom_read_lib,1.c 2.c)
	$(SELFTEST_CC) -shared -fpic $^ -Wl,--version-script=$(SELFTESTS)/bpf/liburandom_read.map

liburandom_read.so urandom_read: CC = clang
urandom_read: $(addprefix $(SELFTESTS)/bpf/urandom_read,.c _aux.c) liburandom_read.so
	$(SELFTEST_CC) -Wno-error $(filter %.c,$^) -L. -lurandom_read -Wl,-rpath=.

sweep_bpf: sweep.c reader.c $(LIB) reader.skel.h
kfunc: kfunc.c $(LIB) reader.skel.h
sweep_bpf kfunc:
	$(CC) $(CFLAGS) $(OWN) -o $@ $(filter %.c,$^) $(LDLIBS)
