// SPDX-License-Identifier: GPL-2.0
/*
 * A library's functions by the names that people know.
 *
 * The symbol of an IFUNC is its resolver, which runs once and returns one of
 * several variants. A name may also have several versions, of which a program
 * uses the one that it was linked to. Probe each variant of each version, but
 * not one that only passes the call on to another.
 */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "../debug.h"
#include "../probe-event.h"
#include "code.h"
#include "exported.h"

#define MAX_VARIANTS	32

struct variants {
	struct probe_code *code;
	const char *name;
	u64 address[MAX_VARIANTS];
	int nr, versions;
	/* The last IFUNC's resolver, and the GOT's entry through which its own file calls it */
	u64 resolver, got_entry;
};

static bool has(const struct variants *variants, u64 address)
{
	for (int i = 0; i < variants->nr; i++) {
		if (variants->address[i] == address)
			return true;
	}
	return false;
}

static void add(struct variants *variants, u64 address)
{
	if (variants->nr < MAX_VARIANTS && !has(variants, address))
		variants->address[variants->nr++] = address;
}

/*
 * A resolver takes the address of each variant, with lea offset(%rip), %register.
 * Return whether it has several.
 */
static bool scan_resolver(struct variants *variants, const GElf_Sym *resolver)
{
	struct code_insn insn;
	u64 start, end, first = 0;
	bool several = false;

	probe_code__for_each_insn(variants->code, insn, resolver->st_value,
				  resolver->st_value + resolver->st_size) {
		u64 variant = code_insn__lea_target(&insn);

		if (variant && elf_image__function(&variants->code->image, variant, &start, &end) &&
		    start == variant) {
			add(variants, start);
			first = first ?: start;
			several |= start != first;
		}
	}
	return several;
}

/* Does the call or jump @insn lead to the stub in the PLT that jumps through @got_entry? */
static bool goes_through(struct probe_code *code, const struct code_insn *insn, u64 got_entry)
{
	struct code_insn stub;

	probe_code__for_each_insn(code, stub, insn->target, insn->target + 8) {
		if (stub.kind != INSN_OTHER)
			return stub.kind == INSN_JUMP && !stub.target &&
			       code_insn__rip_operand(&stub) == got_entry;
	}
	return false;
}

/* Does the function at @address pass its call on to another of the variants? */
static bool is_wrapper(const struct variants *variants, u64 address)
{
	struct code_function function;
	struct code_insn insn;

	if (!probe_code__function(variants->code, address, &function))
		return false;

	probe_code__for_each_insn(variants->code, insn, address, function.end) {
		if (insn.target && insn.target != address &&
		    (has(variants, insn.target) ||
		     (variants->got_entry &&
		      goes_through(variants->code, &insn, variants->got_entry))))
			return true;
	}
	return false;
}

/*
 * Variants that hand some of their calls on to each other cannot all be probed.
 * perf's own process shows which one this machine uses, if it has the library.
 */
static int keep_variant_in_use(struct variants *variants, const char *path)
{
	void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
	void *function = library ? dlsym(library, variants->name) : NULL;
	struct link_map *loaded;
	u64 address = 0;

	if (function && !dlinfo(library, RTLD_DI_LINKMAP, &loaded))
		address = (unsigned long)function - loaded->l_addr;
	if (library)
		dlclose(library);

	if (!has(variants, address)) {
		pr_err("%s is an IFUNC whose variants call each other, so calls would count twice; probe one by its own name.\n",
		       variants->name);
		return -ENOENT;
	}
	pr_info("The variants of %s call each other, so only the one that this CPU uses is probed.\n",
		variants->name);
	variants->address[0] = address;
	variants->nr = 1;
	return 0;
}

/* Call @fn for each version of the name that has the symbol type @type. */
static int visit_versions(struct variants *variants, int type,
			  int (*fn)(struct variants *, const GElf_Sym *))
{
	GElf_Shdr header;
	Elf_Data *symbols = probe_code__section(variants->code, SHT_DYNSYM, &header);
	GElf_Sym symbol;
	int err = 0;

	for (int i = 0; !err && gelf_getsym(symbols, i, &symbol); i++) {
		const char *name = elf_strptr(variants->code->image.elf, header.sh_link,
					      symbol.st_name);

		if (symbol.st_shndx != SHN_UNDEF && GELF_ST_TYPE(symbol.st_info) == type && name &&
		    !strcmp(name, variants->name)) {
			variants->versions++;
			err = fn(variants, &symbol);
		}
	}
	return err;
}

static int add_ifunc(struct variants *variants, const GElf_Sym *symbol)
{
	/* With one, the others come from elsewhere, as gettimeofday() from the vDSO. */
	if (!scan_resolver(variants, symbol)) {
		pr_err("%s is an IFUNC whose variants are not all in this file, or cannot be told from its resolver; probe one by its own name.\n",
		       variants->name);
		return -ENOENT;
	}
	variants->resolver = symbol->st_value;
	variants->got_entry =
		probe_code__got_entry(variants->code, R_X86_64_IRELATIVE, symbol->st_value) ?:
		probe_code__got_entry(variants->code, R_X86_64_JUMP_SLOT, symbol->st_value);
	return 0;
}

static int add_function(struct variants *variants, const GElf_Sym *symbol)
{
	add(variants, symbol->st_value);
	return 0;
}

static int find_variants(struct variants *variants, const char *path)
{
	int err = visit_versions(variants, STT_GNU_IFUNC, add_ifunc), of_ifunc;
	u64 got_entry = variants->got_entry;

	/* A variant may call the function anew, as for the two halves of its input. */
	variants->got_entry = 0;
	for (int i = 0; !err && i < variants->nr; i++) {
		if (is_wrapper(variants, variants->address[i]))
			return keep_variant_in_use(variants, path);
	}
	variants->got_entry = got_entry;

	of_ifunc = variants->nr;
	err = err ?: visit_versions(variants, STT_FUNC, add_function);
	for (int i = variants->nr - 1; !err && i >= of_ifunc; i--) {
		if (is_wrapper(variants, variants->address[i]))
			variants->address[i] = variants->address[--variants->nr];
	}
	return err;
}

static int place_probe(struct probe_trace_event *tev, struct perf_probe_event *pev, u64 address)
{
	tev->uprobes = true;
	tev->point = (struct probe_trace_point) {
		.realname = strdup(pev->point.function),
		.symbol	  = strdup(pev->point.function),
		.module	  = strdup(pev->target),
		.address  = address - pev->x86->text_bias,
		.retprobe = pev->point.retprobe,
	};
	tev->args = calloc(pev->nargs + 1, sizeof(*tev->args));
	if (!tev->point.realname || !tev->point.symbol || !tev->point.module || !tev->args)
		return -ENOMEM;

	for (int i = 0; i < pev->nargs; i++) {
		if (copy_to_probe_trace_arg(&tev->args[tev->nargs++], &pev->args[i]))
			return -ENOMEM;
	}
	return 0;
}

int probe_x86__find_exported(struct perf_probe_event *pev, struct probe_trace_event **tevs)
{
	const struct perf_probe_point *point = &pev->point;
	struct variants variants = { .code = pev->x86, .name = point->function };
	int err;

	if (!point->function || point->file || point->line || point->lazy_line || point->offset)
		return 0;

	err = find_variants(&variants, pev->target);
	if (err || (!variants.resolver && variants.versions < 2))
		return err;

	*tevs = calloc(variants.nr, sizeof(**tevs));
	if (!*tevs)
		return -ENOMEM;

	for (int i = 0; i < variants.nr && !err; i++)
		err = place_probe(*tevs + i, pev, variants.address[i]);
	if (err)
		free_probe_trace_events(tevs, variants.nr);
	return err ?: variants.nr;
}
