# SPDX-License-Identifier: GPL-2.0
# Each target is a script. Variables reach it through the environment.

.PHONY: help demo test test-full lint bench tree export series apply deb
.NOTPARALLEL:

help:
	@echo 'make demo             build, boot, and show the use of vectors, and floats by name'
	@echo 'make test             the tests that CI runs; ONLY=PATTERN picks suites'
	@echo 'make test-full        those, and the long ones'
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

test:
	@tests/run quick

test-full:
	@tests/run full

bench:
	@bench/run

demo lint tree export series apply deb:
	@scripts/$@
