// SPDX-License-Identifier: GPL-2.0
/*
 * A return probe replaces the return address on the stack. That kills a program
 * which reads it: an exception's unwinder, Go's runtime when a stack grows, and
 * setjmp(), which keeps it for later. In those cases, probe the function's return
 * instructions instead.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "../debug.h"
#include "../map.h"
#include "../probe-event.h"
#include "../probe-finder.h"
#include "../string2.h"
#include "../symbol.h"
#include "code.h"
#include "sites.h"

#define MAX_CALLEES	256

struct sites {
	struct probe_code *code;
	bool go, has_exceptions;
	struct probe_trace_event *tevs;
	int nr;
};

static bool matches_any(const char *name, const char * const *patterns)
{
	while (*patterns && !strglobmatch(name, *patterns))
		patterns++;
	return *patterns;
}

static bool has_exceptions(struct probe_code *code)
{
	static const char * const signs[] = {
		"__cxa_throw", "__gxx_personality_v0", "rust_eh_personality", "_Z*", NULL
	};
	static const unsigned int tables[] = { SHT_DYNSYM, SHT_SYMTAB };
	GElf_Shdr header;
	GElf_Sym symbol;

	for (size_t table = 0; table < ARRAY_SIZE(tables); table++) {
		Elf_Data *symbols = probe_code__section(code, tables[table], &header);

		for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
			const char *name = elf_strptr(code->image.elf, header.sh_link,
						      symbol.st_name) ?: "";

			/* _ZGV is a vector variant of a C function. */
			if ((matches_any(name, signs) && !strstarts(name, "_ZGV")) ||
			    (symbol.st_shndx == SHN_UNDEF &&
			     !strcmp(name, "_Unwind_RaiseException")))
				return true;
		}
	}
	return false;
}

struct callees {
	u64 address[MAX_CALLEES];
	int nr;
};

static bool add_callee(struct callees *callees, u64 address)
{
	for (int i = 0; i < callees->nr; i++) {
		if (callees->address[i] == address)
			return true;
	}
	if (callees->nr == MAX_CALLEES)
		return false;
	callees->address[callees->nr++] = address;
	return true;
}

static bool is_in_section(struct probe_code *code, u64 address, const char *name)
{
	GElf_Shdr section;
	GElf_Ehdr header;

	return gelf_getehdr(code->image.elf, &header) &&
	       elf_section_by_name(code->image.elf, &header, &section, name, NULL) &&
	       address - section.sh_addr < section.sh_size;
}

/* An IFUNC's resolver takes the address of each variant. */
static bool add_variants(struct probe_code *code, u64 resolver, struct callees *callees)
{
	struct code_function function;
	struct code_insn insn;
	bool any = false;

	if (!probe_code__function(code, resolver, &function))
		return false;

	probe_code__for_each_insn(code, insn, function.start, function.end) {
		if (code_insn__lea_target(&insn) - code->text >= code->text_size)
			continue;
		if (!add_callee(callees, code_insn__lea_target(&insn)))
			return false;
		any = true;
	}
	return any;
}

/* Of other libraries, only the C library is known, as perf has it too. */
static bool import_cannot_throw(struct probe_code *code, const char *name)
{
	/* These unwind the stack, or call the program back. */
	static const char * const throwers[] = {
		"__cxa_*", "*qsort*", "bsearch*", "*_once*", "pthread_exit", "thrd_exit",
		"pthread_testcancel", "?search", "?find", "twalk*", "*ftw*", "scandir*", "dl*", NULL
	};
	void *address = dlsym(RTLD_DEFAULT, name);
	GElf_Sym symbol;
	Dl_info found;

	if (!address || !dladdr(address, &found))
		return false;
	/* A thread that is cancelled unwinds from most calls that can wait. */
	return strstr(found.dli_fname, "/libm.") ||
	       (strstr(found.dli_fname, "/libc.") && !matches_any(name, throwers) &&
		!probe_code__global(code, "pthread_cancel", &symbol));
}

/* Follow "call *entry(%rip)" or such a jump, as in the PLT. Return false if it may throw. */
static bool follow_got(struct probe_code *code, const struct code_insn *insn,
		       struct callees *callees)
{
	const u8 *opcode = insn->bytes + (insn->next - insn->address) - 6;
	struct code_relocation got = { .entry = 0 };

	if (opcode < insn->bytes || opcode[0] != 0xff || (opcode[1] & 0xc7) != 5)
		return false;

	/* A pointer of the program's own may have a relocation too, but can change. */
	got.entry = code_insn__rip_operand(insn);
	if (!is_in_section(code, got.entry, ".got") && !is_in_section(code, got.entry, ".got.plt"))
		return false;
	if (!probe_code__relocation(code, &got))
		return false;
	if (got.type == R_X86_64_IRELATIVE || got.is_ifunc)
		return add_variants(code, got.target, callees);
	/* An undefined function has an address, that of its stub, if the program takes it. */
	return is_in_section(code, got.target, ".text") ? add_callee(callees, got.target) :
	       import_cannot_throw(code, got.name);
}

/* The function at @address, or its stub in the PLT up to the first jump. */
static bool find_callee(struct probe_code *code, u64 address, struct code_function *function)
{
	struct code_insn insn;

	if (address - code->text < code->text_size)
		return probe_code__function(code, address, function);

	probe_code__for_each_insn(code, insn, address, address + 8) {
		*function = (struct code_function) { .start = address, .end = insn.next };
		if (insn.kind == INSN_JUMP)
			return true;
	}
	return false;
}

/* Follow the calls from @entry on. What cannot be followed may throw. */
static bool may_throw(struct probe_code *code, u64 entry)
{
	struct callees callees = { { entry }, 1 };
	struct code_function function;
	struct code_insn insn;

	for (int i = 0; i < callees.nr; i++) {
		if (!find_callee(code, callees.address[i], &function))
			return true;

		probe_code__for_each_insn(code, insn, function.start, function.end) {
			if (insn.kind == INSN_OTHER || insn.kind == INSN_RETURN ||
			    (insn.target >= function.start && insn.target < function.end))
				continue;
			if (!(insn.target ? add_callee(&callees, insn.target) :
					    follow_got(code, &insn, &callees)))
				return true;
		}
		if (insn.next < function.end)
			return true;
	}
	return false;
}

static bool needs_return_address(struct sites *sites, const struct code_function *function)
{
	static const char * const readers[] = {
		"*setjmp", "*getcontext", "*swapcontext", "*vfork", "_Unwind_*", NULL
	};

	return sites->go || matches_any(function->name, readers) ||
	       (sites->has_exceptions && may_throw(sites->code, function->start));
}

/* At a return instruction, the kernel's name for the result does not exist. */
static void rename_retval(struct probe_trace_arg *arg)
{
	char *at = arg->value ? strstr(arg->value, "$retval") : NULL;

	if (at)
		memmove(mempcpy(at, "%ax", 3), at + 7, strlen(at + 7) + 1);
}

static char *copy_text(const char *text, int *err)
{
	char *copy = text ? strdup(text) : NULL;

	if (text && !copy)
		*err = -ENOMEM;
	return copy;
}

/* A return probe has no variable of perf's generic code, and so no argument with a ->ref. */
static int copy_probe(struct probe_trace_event *tev, const struct probe_trace_event *model)
{
	int err = 0;

	*tev = (struct probe_trace_event) { .point = model->point, .lang = model->lang,
					    .uprobes = true };
	tev->point.realname = copy_text(model->point.realname, &err);
	tev->point.symbol = copy_text(model->point.symbol, &err);
	tev->point.module = copy_text(model->point.module, &err);
	tev->args = calloc(model->nargs + 1, sizeof(*tev->args));
	if (!tev->args)
		return -ENOMEM;

	for (; tev->nargs < model->nargs; tev->nargs++) {
		const struct probe_trace_arg *arg = &model->args[tev->nargs];

		tev->args[tev->nargs] = (struct probe_trace_arg) {
			.name  = copy_text(arg->name, &err),
			.value = copy_text(arg->value, &err),
			.type  = copy_text(arg->type, &err),
		};
		rename_retval(&tev->args[tev->nargs]);
	}
	return err;
}

/* With @at_return, add a copy of @model. Else take @model itself, and leave it empty. */
static int add_site(struct sites *sites, struct probe_trace_event *model, u64 address,
		    bool at_return)
{
	struct probe_trace_event *tev = reallocarray(sites->tevs, sites->nr + 1, sizeof(*tev));
	int err = 0;

	if (!tev)
		return -ENOMEM;

	sites->tevs = tev;
	tev += sites->nr++;
	if (at_return) {
		err = copy_probe(tev, model);
		tev->point.retprobe = false;
	} else {
		*tev = *model;
		memset(model, 0, sizeof(*model));
	}
	tev->point.offset += address - sites->code->text_bias - tev->point.address;
	tev->point.address = address - sites->code->text_bias;
	return err;
}

/* Is the jump at @address made with the frame gone, as a call in tail position is? */
static bool may_be_tail_call(struct probe_code *code, u64 address)
{
	Dwarf_Frame *frame;
	Dwarf_Op *cfa;
	bool framed;
	size_t nr;

	if (dwarf_cfi_addrframe(code->cfi, address, &frame))
		return true;

	framed = !dwarf_frame_cfa(frame, &cfa, &nr) &&
		 (nr != 1 || cfa->number != 7 /* RSP */ || cfa->number2 != 8);
	free(frame);
	return !framed;
}

/* Return -ENOTSUP if the function has another way out than its return instructions. */
static int add_returns(struct sites *sites, struct probe_trace_event *model,
		       const struct code_function *whole)
{
	/* The function, and the part that GCC has moved away as rarely run */
	struct code_function parts[2] = { *whole }, other;
	struct code_insn insn;
	int err = 0;

	for (struct code_function *part = parts; part < parts + 2 && part->end; part++) {
		probe_code__for_each_insn(sites->code, insn, part->start, part->end) {
			if (insn.kind == INSN_RETURN)
				err = add_site(sites, model, insn.address, true);
			if (err)
				return err;
			if (insn.kind != INSN_JUMP ||
			    (insn.target >= whole->start && insn.target < whole->end) ||
			    (insn.target >= parts[1].start && insn.target < parts[1].end))
				continue;

			if (!insn.target) {
				if (!sites->go && may_be_tail_call(sites->code, insn.address))
					return -ENOTSUP;
			} else if (!parts[1].end &&
				   probe_code__function(sites->code, insn.target, &other) &&
				   strstr(other.name, ".cold")) {
				parts[1] = other;
			} else {
				return -ENOTSUP;
			}
		}
		if (insn.next < part->end)
			return -ENOTSUP;
	}
	return 0;
}

/*
 * A Go function starts with "cmp 16(%r14), ...; jbe", and starts again after its
 * stack has grown. Behind that check, the arguments are still where they were.
 */
static u64 skip_stack_check(struct probe_code *code, u64 entry)
{
	struct code_insn insn;
	bool compared = false;

	probe_code__for_each_insn(code, insn, entry, entry + 32) {
		if (compared)
			return insn.kind == INSN_JUMP ? insn.next : entry;
		compared = (insn.bytes[0] & 0xfb) == 0x49 &&
			   !memcmp(insn.bytes + 1, "\x3b\x66\x10", 3);
	}
	return entry;
}

static int add_sites(struct sites *sites, struct perf_probe_event *pev,
		     struct probe_trace_event *tev)
{
	const struct perf_probe_point *point = &pev->point;
	u64 address = tev->point.address + sites->code->text_bias;
	const char *name = tev->point.realname ?: point->function;
	struct code_function function;
	int before = sites->nr, err;

	if (!probe_code__function(sites->code, address, &function) || function.start != address)
		return add_site(sites, tev, address, false);

	if (tev->point.retprobe && needs_return_address(sites, &function)) {
		pr_debug("%s needs its return address; probing its return instructions.\n", name);
		err = add_returns(sites, tev, &function);
		if (err != -ENOTSUP && (err || sites->nr > before))
			return err;

		while (sites->nr > before)
			clear_probe_trace_event(&sites->tevs[--sites->nr]);
		if (!probe_conf.force_add || sites->go) {
			pr_err("Cannot probe %s%%return: a return probe can kill this program, and the function does not always end with a return instruction of its own.%s\n",
			       name, sites->go ? "" : " If no exception or longjmp() passes it, use -f.");
			return -ENOTSUP;
		}
	} else if (!point->abs_address && !point->line && !point->lazy_line) {
		if (sites->go) {
			address = skip_stack_check(sites->code, address);
		} else if (!probe_conf.force_add &&
			   probe_code__is_loop_head(sites->code, address, address)) {
			pr_err("Cannot count the calls of %s: its first instruction is part of a loop. To see each round, use -f.\n",
			       name);
			return -ENOTSUP;
		}
	}
	return add_site(sites, tev, address, false);
}

int probe_x86__make_safe(struct perf_probe_event *pev, struct probe_trace_event **tevs, int ntevs)
{
	bool pattern = pev->point.function && strisglob(pev->point.function);
	struct sites sites = { .code = pev->x86 };
	GElf_Ehdr header;
	GElf_Shdr section;
	int err = 0;

	sites.go = gelf_getehdr(sites.code->image.elf, &header) &&
		   elf_section_by_name(sites.code->image.elf, &header, &section, ".go.buildinfo",
				       NULL);
	sites.has_exceptions = pev->point.retprobe && has_exceptions(sites.code);

	/* Of the functions that match a pattern, those that are refused are left out. */
	for (int i = 0; i < ntevs && (!err || (pattern && err == -ENOTSUP)); i++)
		err = add_sites(&sites, pev, *tevs + i);
	if (pattern && err == -ENOTSUP && sites.nr)
		err = 0;

	free_probe_trace_events(tevs, ntevs);
	if (err)
		free_probe_trace_events(&sites.tevs, sites.nr);
	*tevs = sites.tevs;
	return err ?: sites.nr;
}
