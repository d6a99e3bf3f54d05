// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/zalloc.h>

#include "../namespaces.h"
#include "../probe-event.h"
#include "target.h"

/* Look at most this many instructions ahead for a use of a register. */
#define MAX_DISTANCE	32

static bool open_image(struct x86_image *image, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	GElf_Shdr symbols;

	if (fd < 0)
		return false;
	x86_image__open(image, fd);
	close(fd);

	/* The names of a stripped file's local functions are in its debug file. */
	if (image->is_64_bit && !x86_elf__section_data(image->elf, SHT_SYMTAB, &symbols))
		x86_image__find_dwarf(image, path, /*debug_path=*/NULL);
	return image->is_64_bit && gelf_getclass(image->elf) == ELFCLASS64;
}

void probe_target__open(struct perf_probe_event *pev)
{
	struct probe_target *target = pev->uprobes && pev->target ? zalloc(sizeof(*target)) : NULL;
	struct nscookie cookie;
	GElf_Shdr text;
	bool is_open;

	pev->x86 = target;
	if (!target)
		return;

	nsinfo__mountns_enter(pev->nsi, &cookie);
	is_open = open_image(&target->image, pev->target);
	nsinfo__mountns_exit(&cookie);
	if (!is_open || !x86_image__section(&target->image, ".text", &text)) {
		probe_target__close(pev);
		return;
	}

	target->text = text.sh_addr;
	target->text_size = text.sh_size;
	target->text_bias = text.sh_addr - text.sh_offset;
}

void probe_target__close(struct perf_probe_event *pev)
{
	if (pev->x86)
		x86_image__close(&pev->x86->image);
	zfree(&pev->x86);
}

bool probe_target__is_loop_head(struct probe_target *target, u64 entry, u64 address)
{
	struct x86_function function;
	struct x86_insn insn;

	if (!x86_image__function(&target->image, entry, &function))
		return false;

	x86_image__for_each_insn(&target->image, &insn, address, function.end) {
		if (x86_insn__jumps(&insn) && insn.target == address)
			return true;
	}
	return false;
}

u64 probe_target__used_from(struct probe_target *target, u64 address, u64 registers)
{
	struct x86_insn insn;
	int distance = 0;
	u64 used = 0;

	x86_image__for_each_insn(&target->image, &insn, address, ~0ULL) {
		used |= insn.uses & registers;
		registers &= ~insn.writes;
		if ((insn.flow != X86_FLOW_NEXT && insn.flow != X86_FLOW_BRANCH) ||
		    ++distance == MAX_DISTANCE)
			break;
	}
	return used;
}
