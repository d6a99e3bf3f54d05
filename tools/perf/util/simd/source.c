// SPDX-License-Identifier: GPL-2.0
/*
 * libdw's own search for the scopes at an address walks the whole unit each time. A report
 * asks about thousands of addresses, so this file sorts the ranges of a unit once.
 */
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "../string2.h"
#include "../symbol.h"
#include "source.h"

#define MAX_DIE_DEPTH	256

/* A range of addresses that belongs to a unit, a function or an inlined call */
struct source_range {
	u64 start, end;
	Dwarf_Die die;
	int depth;
	/* The index of the range around it, or -1 */
	int outer;
};

struct ranges {
	struct source_range *all;
	size_t nr, room;
};

static bool is_library(const char *path)
{
	static const char *const folders[] = {
		/* C and C++ */
		"*/usr/include/*", "/usr/local/include/*", "*/include/c++/*",
		"*/lib/gcc/*/include/*", "*/lib/clang/*", "*/include/eigen3/*", "*/include/boost/*",
		"*conda*/include/*", "*/_deps/*", "*/vcpkg_installed/*", "*/.conan*/*",
		"/nix/store/*",
		/* Rust and Go */
		"*/rustc*/library/*", "*/rustlib/src/*", "*/.cargo/registry/*", "*/.cargo/git/*",
		"/usr/lib/go*/src/*", "/usr/local/go/src/*", "*/go*/src/math/*", "*/pkg/mod/*",
		/* Python and JavaScript */
		"*/site-packages/*", "*/dist-packages/*", "*/lib/python3*/*", "*/node_modules/*",
		"node:*",
		/* Julia has the files of its Base without a folder. Java has their packages. */
		"./*.jl", "*/share/julia/*", "*/julia/stdlib/*", "*/.julia/packages/*",
		"java/*.java", "javax/*.java", "jdk/*.java", "sun/*.java",
		NULL
	};

	return strglobmatch_any(path, folders);
}

struct simd_line simd_line__of(const char *path, unsigned int line)
{
	const char *slash;

	if (!path || !line)
		return (struct simd_line) { .file = NULL };

	slash = strrchr(path, '/');
	return (struct simd_line) {
		simd_text__intern(slash ? slash + 1 : path), line, is_library(path)
	};
}

/* The line @line of @path. libdw owns @path, so its address can be the key of a cache. */
static struct simd_line line_in(struct simd_source *source, const char *path, unsigned int line)
{
	struct simd_line *known = NULL;

	if (path && line)
		known = simd_table__get(&source->paths, (long)path, sizeof(*known));
	if (!known)
		return (struct simd_line) { .file = NULL };

	if (!known->file)
		*known = simd_line__of(path, line);
	known->line = line;
	return *known;
}

const char *simd_symbol__demangle(const char *symbol)
{
	char *demangled = dso__demangle_sym(/*dso=*/NULL, /*kmodule=*/0, symbol);
	const char *name = simd_text__intern(demangled ?: symbol);

	free(demangled);
	return name;
}

static void add_range(struct ranges *ranges, struct source_range range)
{
	if (ranges->nr == ranges->room) {
		size_t room = 2 * ranges->room + 16;
		struct source_range *all = reallocarray(ranges->all, room, sizeof(*all));

		if (!all)
			return;
		ranges->all = all;
		ranges->room = room;
	}
	ranges->all[ranges->nr++] = range;
}

static void add_ranges_of(struct ranges *ranges, Dwarf_Die *die, int depth)
{
	Dwarf_Addr base, start, end;

	/* The linker gives the address 0 to code that it has dropped. */
	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		if (start && start < end)
			add_range(ranges, (struct source_range) { start, end, *die, depth, -1 });
	}
}

static int by_start(const void *a, const void *b)
{
	const struct source_range *left = a, *right = b;

	if (left->start != right->start)
		return left->start < right->start ? -1 : 1;
	return left->depth - right->depth;
}

static void sort_ranges(struct ranges *ranges)
{
	struct source_range *all = ranges->all;

	if (ranges->nr)
		qsort(all, ranges->nr, sizeof(*all), by_start);
	for (int i = 1; i < (int)ranges->nr; i++) {
		int outer = i - 1;

		while (outer >= 0 && all[outer].end <= all[i].start)
			outer = all[outer].outer;
		all[i].outer = outer;
	}
}

/* The first range from @index outwards that has @address, or NULL. */
static struct source_range *range_around(struct source_range *all, int index, u64 address)
{
	while (index >= 0 && address >= all[index].end)
		index = all[index].outer;
	return index >= 0 ? &all[index] : NULL;
}

static struct source_range *innermost_range(struct source_range *all, size_t nr, u64 address)
{
	size_t low = 0, high = nr;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (all[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return range_around(all, (int)low - 1, address);
}

/* Clang writes no .debug_aranges, so libdw cannot find its units by address. */
static void list_units(struct simd_source *source)
{
	struct ranges ranges = { .nr = 0 };
	Dwarf_CU *cu = NULL;
	Dwarf_Die unit;

	while (!dwarf_get_units(source->dwarf, cu, &cu, NULL, NULL, &unit, NULL))
		add_ranges_of(&ranges, &unit, 0);
	sort_ranges(&ranges);
	source->units = ranges.all;
	source->nr_units = ranges.nr;
	source->has_units = true;
}

static void list_scopes(struct ranges *ranges, Dwarf_Die *parent, int depth)
{
	Dwarf_Die die;

	if (depth == MAX_DIE_DEPTH || dwarf_child(parent, &die))
		return;

	do {
		switch (dwarf_tag(&die)) {
		case DW_TAG_subprogram:
		case DW_TAG_inlined_subroutine:
			add_ranges_of(ranges, &die, depth);
			fallthrough;
		case DW_TAG_lexical_block:
		case DW_TAG_namespace:
		case DW_TAG_module:
		case DW_TAG_class_type:
		case DW_TAG_structure_type:
			list_scopes(ranges, &die, depth + 1);
			break;
		default:
			break;
		}
	} while (!dwarf_siblingof(&die, &die));
}

static struct ranges *scopes_of(struct simd_source *source, Dwarf_Die *unit)
{
	struct ranges *scopes = simd_table__find(&source->scopes, (long)unit->addr);
	Dwarf_Die split;
	u8 type;

	if (scopes)
		return scopes;

	scopes = simd_table__get(&source->scopes, (long)unit->addr, sizeof(*scopes));
	if (!scopes)
		return NULL;

	/* With -gsplit-dwarf, the unit's contents are in a .dwo file. */
	if (!dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) &&
	    type == DW_UT_skeleton && split.addr)
		unit = &split;
	list_scopes(scopes, unit, 0);
	sort_ranges(scopes);
	return scopes;
}

/* With LTO, the file's number counts in the unit of the call, and not in that of the callee. */
static struct simd_line call_line(struct simd_source *source, Dwarf_Die *call)
{
	Dwarf_Attribute attr;
	Dwarf_Word file, line;
	Dwarf_Files *files;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attr), &file) ||
	    dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attr), &line) ||
	    !dwarf_diecu(call, &unit, NULL, NULL) || dwarf_getsrcfiles(&unit, &files, NULL))
		return (struct simd_line) { .file = NULL };
	return line_in(source, dwarf_filesrc(files, file, NULL, NULL), line);
}

static const char *name_of(Dwarf_Die *function)
{
	Dwarf_Attribute attr;
	const char *name = dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name,
								 &attr));

	/* The linkage name of C++ and Rust has the function's scopes, which its own name lacks. */
	if (name && *name == '_' && (name[1] == 'Z' || name[1] == 'R'))
		return simd_symbol__demangle(name);

	name = dwarf_diename(function);
	return name ? simd_text__intern(name) : NULL;
}

int simd_source__frames(struct simd_source *source, u64 address,
			struct simd_frame frames[SIMD_MAX_INLINED], bool with_names)
{
	struct source_range *unit, *scope;
	struct ranges *scopes;
	Dwarf_Line *row;
	int nr = 0, line;

	frames[0] = (struct simd_frame) { .function = NULL };
	if (source->dwarf && !source->has_units)
		list_units(source);
	unit = innermost_range(source->units, source->nr_units, address);
	if (!unit)
		return 1;

	row = dwarf_getsrc_die(&unit->die, address);
	if (!dwarf_lineno(row, &line))
		frames[0].line = line_in(source, dwarf_linesrc(row, NULL, NULL), line);

	scopes = scopes_of(source, &unit->die);
	scope = scopes ? innermost_range(scopes->all, scopes->nr, address) : NULL;
	for (; scope; scope = range_around(scopes->all, scope->outer, address)) {
		if (with_names)
			frames[nr].function = name_of(&scope->die);
		if (dwarf_tag(&scope->die) != DW_TAG_inlined_subroutine)
			break;

		/* Of too many frames, the outer ones matter more, as they are the user's own. */
		if (nr == SIMD_MAX_INLINED - 1)
			memmove(frames + 1, frames + 2, --nr * sizeof(*frames));
		frames[++nr] = (struct simd_frame) { .line = call_line(source, &scope->die) };
	}
	return nr + 1;
}

struct simd_line simd_source__own_line(struct simd_source *source, u64 address)
{
	struct simd_frame frames[SIMD_MAX_INLINED];
	int nr = simd_source__frames(source, address, frames, /*with_names=*/false);

	for (int i = 0; i < nr; i++) {
		if (!frames[i].line.is_library)
			return frames[i].line;
	}
	return frames[0].line;
}

void simd_source__exit(struct simd_source *source)
{
	simd_table__for_each(&source->scopes, entry) {
		struct ranges *scopes = entry->pvalue;

		free(scopes->all);
	}
	simd_table__exit(&source->scopes);
	simd_table__exit(&source->paths);
	free(source->units);
}
