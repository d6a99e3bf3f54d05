// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <string.h>

#include "../probe-event.h"
#include "../x86/symbols.h"
#include "units.h"

/* A return probe needs a copy that is not inlined. Its symbol contains the function's name. */
void function_copies__init(struct function_copies *copies, const struct perf_probe_event *pev)
{
	const char *name = pev->point.function;

	copies->nr = 0;
	if (!pev->point.retprobe || !name || pev->entry)
		return;

	if (strrchr(name, ':'))
		name = strrchr(name, ':') + 1;
	x86_image__for_each_symbol(&pev->x86->image, symbol) {
		if (!x86_symbol__is_code(symbol) || !strcasestr(symbol->name, name))
			continue;

		/*
		 * A weak function comes from a header, so any unit may have inlined it. Search
		 * all units, so that the user can be told of those copies.
		 */
		if (copies->nr == MAX_COPIES || symbol->binding == STB_WEAK) {
			copies->nr = 0;
			return;
		}
		copies->address[copies->nr++] = symbol->address;
	}
}

bool function_copies__may_be_in(const struct function_copies *copies, Dwarf_Die *unit)
{
	for (int i = 0; i < copies->nr; i++) {
		if (dwarf_haspc(unit, copies->address[i]) > 0)
			return true;
	}
	/* Rust and Go may inline any function into any unit. */
	return !copies->nr || dwarf_srclang(unit) == DW_LANG_Rust ||
	       dwarf_srclang(unit) == DW_LANG_Go;
}
