# SPDX-License-Identifier: GPL-2.0
# The tests of x86's extended registers, for 64-bit and 32-bit tasks.

XREGS_LIB := xregs_cpu.c xregs_ring.c xregs_source.c
XREGS_DEPS := $(XREGS_LIB) $(XREGS_LIB:.c=.h)
# Nothing but the tests themselves may touch a vector register.
XREGS_CFLAGS := -O2 -static -fno-pie -mgeneral-regs-only -fno-strict-aliasing \
		-fno-tree-loop-distribute-patterns -fcf-protection=none

xregs_can_build = $(shell ../x86/check_cc.sh "$(CC)" \
		    ../x86/trivial_$(1)bit_program.c -m$(1) -static)
XREGS_BITS := $(foreach bits,64 32,$(if $(filter 1,$(call xregs_can_build,$(bits))),$(bits)))
TEST_GEN_PROGS += $(foreach bits,$(XREGS_BITS), \
		    $(addsuffix _$(bits),xregs_values xregs_records xregs_attr))

define xregs_rule
$$(OUTPUT)/xregs_%_$(1): xregs_%.c $$(XREGS_DEPS)
	$$(CC) -m$(1) $$(CFLAGS) $$(XREGS_CFLAGS) -o $$@ $$< $$(XREGS_LIB)
endef
