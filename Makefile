# SPDX-License-Identifier: GPL-2.0
# Each target is a script. Variables reach it through the environment.

.PHONY: help perf install demo report check test test-full release-check lint bench tree export series apply deb
.NOTPARALLEL:

# make would expand a $ in a variable of its command line. Hand each one on as it was typed.
given := $(foreach name,$(.VARIABLES),$(if $(filter command,$(origin $(name))),$(name)))
$(foreach name,$(given),$(eval override export $(name) := $$(value $(name))))
MAKEOVERRIDES :=

help:
	@echo 'make perf             build the patched perf alone; vm/perf runs it'
	@echo 'make install          install it as perf-xregs; PREFIX=DIR says where'
	@echo 'make demo             build, boot, and show the use of vectors, and floats by name'
	@echo 'make report           run the selftests on this CPU under KVM, and write out/report.txt'
	@echo 'make check            lint what has changed, and run the short suites that need no guest'
	@echo 'make test             the tests that CI runs; ONLY=PATTERN picks suites'
	@echo 'make test-full        those, and the long ones'
	@echo 'make release-check    what only a release needs: each patch alone, other architectures, the install'
	@echo 'make lint             checkpatch, shellcheck, sparse, W=1, pahole, Sphinx'
	@echo 'make bench            what a sample costs'
	@echo 'make tree             a git tree of the kernel with a commit a patch'
	@echo 'make export           write that tree back here'
	@echo 'make series           whole patches and cover letters, for all and for each topic, in out/'
	@echo 'make apply LINUX=DIR  put the series on a kernel tree of your own'
	@echo 'make deb              kernel and perf packages, in out/; CONFIG=FILE for your .config'
	@echo
	@echo 'BASE=7.3 or BASE=6.12 picks the kernel. The default is 7.3; for test and lint, both.'
	@echo 'SOURCE=TARBALL or SOURCE=URL gives its source, instead of the one in Debian.'

perf:
	@scripts/build perf >/dev/null && echo 'vm/perf runs it.'

report:
	@vm/report

check:
	@scripts/lint changed
	@tests/run check

test:
	@tests/run quick

test-full:
	@tests/run full

release-check:
	@tests/run release

bench:
	@bench/run

install demo lint tree export series apply deb:
	@scripts/$@
