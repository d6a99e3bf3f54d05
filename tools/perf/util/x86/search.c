// SPDX-License-Identifier: GPL-2.0
/*
 * A search has two steps. The first looks for bytes that could be a wanted instruction.
 * Those may also be the middle of other instructions, or data. So the second step decodes
 * the function around them, to see what they really are.
 */
#include <string.h>
#include <linux/kernel.h>

#include "cfg.h"
#include "search.h"
#include "symbols.h"

/* An instruction has at most this many prefixes that matter here: a segment, a size and REX. */
#define MAX_PREFIXES	3
#define BLOCK_SIZE	32

#define ESCAPE		0x0f
#define VEX2		0xc5
#define VEX3		0xc4
#define EVEX		0x62

static bool is_wanted(const struct x86_insn *insn)
{
	const struct x86_vector_use *use = &insn->vector;

	return (insn->op >= X86_OP_LOAD_MXCSR && insn->op <= X86_OP_STORE_STATE) ||
	       (use->arithmetic && (x86_vector_use__estimates(use) || use->suppresses_exceptions));
}

/* Is @opcode, which has its ModRM byte behind it, a wanted one of the 0F map? */
static bool is_wanted_in_first_map(const u8 *opcode)
{
	bool has_memory = opcode[1] < 0xc0;
	unsigned int extension = opcode[1] >> 3 & 7;

	switch (*opcode) {
	case 0x52: /* rsqrt */
	case 0x53: /* rcp */
		return true;
	case 0xae: /* fxsave, fxrstor, ldmxcsr, stmxcsr, xsave, xrstor, xsaveopt */
		return has_memory && extension != 7;
	case 0xc7: /* xsavec */
		return has_memory && extension == 4;
	default:
		return false;
	}
}

/* Could a wanted instruction have its escape byte or its VEX or EVEX prefix at @at? */
static bool is_candidate(const u8 *at)
{
	switch (*at) {
	case ESCAPE:
		return is_wanted_in_first_map(at + 1);
	case VEX2:
		return is_wanted_in_first_map(at + 2);
	case VEX3:
		return (at[1] & 0x1f) == 1 && is_wanted_in_first_map(at + 3);
	case EVEX:
		if ((at[1] & 0x08) || !(at[2] & 0x04))
			return false;
		/* Between registers, the bit b means {sae}. 4C to 4F are rcp14 and rsqrt14. */
		return ((at[3] & 0x10) && at[5] >= 0xc0) || (at[4] & 0xfc) == 0x4c;
	default:
		return false;
	}
}

/* Test a block of positions at once, with operations that the compiler turns into vectors. */
static bool block_may_have_candidate(const u8 *block)
{
	typedef u8 bytes __attribute__((vector_size(16), aligned(1), may_alias));
	typedef u64 words __attribute__((vector_size(16)));
	words any = { 0, 0 };

	for (const u8 *at = block; at < block + BLOCK_SIZE; at += sizeof(bytes)) {
#define BYTE(i)		(*(const bytes *)(at + (i)))
#define IS_OPCODE(i)	((BYTE(i) == 0xae) | ((BYTE(i) & 0xfe) == 0x52))
		any |= (words)(((BYTE(0) == ESCAPE) & (IS_OPCODE(1) | (BYTE(1) == 0xc7))) |
			       ((BYTE(0) == VEX2) & IS_OPCODE(2)) |
			       ((BYTE(0) == VEX3) & IS_OPCODE(3)) | (BYTE(0) == EVEX));
	}
	return any[0] | any[1];
}

/*
 * Decode the next bytes from @*offset on that form a wanted instruction, whether or not an
 * instruction starts there. Return false at the end of @code.
 */
static bool next_candidate(const struct x86_code *code, u64 *offset, struct x86_insn *insn)
{
	const unsigned int needed = 6;

	while (*offset < code->size) {
		u64 at = (*offset)++, left = code->size - at;
		const u8 *bytes = code->bytes + at;

		if (!(at % BLOCK_SIZE) && left >= BLOCK_SIZE + needed &&
		    !block_may_have_candidate(bytes)) {
			*offset = at + BLOCK_SIZE;
			continue;
		}
		if ((left < needed || is_candidate(bytes)) &&
		    x86_insn__skim(insn, code, code->address + at) && is_wanted(insn))
			return true;
	}
	return false;
}

bool x86_code__may_use_mxcsr(const struct x86_code *code)
{
	struct x86_insn insn;
	u64 offset = 0;

	return next_candidate(code, &offset, &insn);
}

/* What the decoding of one function has shown */
struct reading {
	struct x86_function function;
	struct x86_code code;
	/* The start of the next instruction, as far as the function has been decoded */
	u64 next;
	/* The function's blocks. They are found only once a wanted instruction needs them. */
	struct x86_cfg cfg;
	bool decodes_cleanly;
};

static void start_reading(struct reading *reading, struct x86_image *image, u64 address)
{
	struct x86_function *function = &reading->function;

	x86_cfg__exit(&reading->cfg);
	if (!x86_image__frame_bounds(image, address, function) &&
	    !x86_image__function(image, address, function))
		*function = (struct x86_function) { .start = 0 };

	reading->next = function->start;
	reading->code = (struct x86_code) {
		.bytes	   = x86_image__at(image, function->start, function->end - function->start),
		.address   = function->start,
		.size	   = function->end - function->start,
		.is_64_bit = image->is_64_bit,
	};
	if (!reading->code.bytes)
		reading->code.size = 0;
}

/* Assembly may have a table amid its code. Bytes in there can decode, but never run. */
static bool is_surely_code(struct reading *reading, struct x86_image *image, u64 address)
{
	struct x86_cfg *cfg = &reading->cfg;

	if (!cfg->blocks) {
		if (x86_cfg__build(cfg, &reading->code, image, NULL))
			return false;

		reading->decodes_cleanly = true;
		for (u32 i = 0; i < cfg->nr_blocks; i++)
			reading->decodes_cleanly &= !cfg->blocks[i].is_unknown;
	}
	return reading->decodes_cleanly ||
	       (cfg->blocks[x86_cfg__block_at(cfg, address)].is_reachable &&
		!cfg->blocks[cfg->nr_blocks].is_reachable);
}

static bool is_data(struct x86_image *image, u64 address)
{
	const struct x86_symbol *symbol = x86_image__symbol_at(image, address);
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	if (symbol && symbol->size && symbol->type == STT_OBJECT)
		return true;

	/* Some linkers put constants into the segment that has the code. */
	while ((section = elf_nextscn(image->elf, section))) {
		if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_ALLOC) &&
		    header.sh_type != SHT_NOBITS && address - header.sh_addr < header.sh_size)
			return !(header.sh_flags & SHF_EXECINSTR);
	}
	return false;
}

static void check_candidate(struct reading *reading, struct x86_image *image,
			    const struct x86_insn *candidate, struct x86_search *search)
{
	u64 address = candidate->address;
	struct x86_insn insn;

	if (!x86_function__has(&reading->function, address))
		start_reading(reading, image, address);
	/* The candidate is within an instruction that an earlier candidate has led to. */
	if (x86_function__has(&reading->function, address) && address < reading->next)
		return;

	while (x86_insn__skim(&insn, &reading->code, reading->next)) {
		reading->next = x86_insn__end(&insn);
		if (reading->next <= address)
			continue;

		if (!is_wanted(&insn) || address - insn.address > MAX_PREFIXES)
			return;
		if (!is_surely_code(reading, image, insn.address))
			break;
		x86_insn__decode(&insn, &reading->code, insn.address);
		search->found(search, &insn, &reading->function);
		return;
	}
	if (!is_data(image, address))
		search->doubt(search, candidate);
}

void x86_image__search_mxcsr(struct x86_image *image, struct x86_search *search)
{
	struct reading reading = { .next = 0 };
	struct x86_insn candidate;

	for (size_t i = 0; i < image->nr_segments; i++) {
		const struct x86_segment *segment = &image->segments[i];
		u64 offset = 0;

		while (segment->is_executable &&
		       next_candidate(&segment->code, &offset, &candidate)) {
			if (!search->skips || !search->skips(search, candidate.address))
				check_candidate(&reading, image, &candidate, search);
		}
	}
	x86_cfg__exit(&reading.cfg);
}

u64 x86_image__find_syscall(const struct x86_image *image)
{
	for (size_t i = 0; i < image->nr_segments; i++) {
		const struct x86_code *code = &image->segments[i].code;
		const u8 *found;

		if (!image->segments[i].is_executable)
			continue;
		found = memmem(code->bytes, code->size, "\x0f\x05", 2);
		if (found)
			return code->address + (found - code->bytes);
	}
	return 0;
}
