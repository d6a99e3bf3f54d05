// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <string.h>

#include "../dso.h"
#include "../map.h"
#include "../probe-event.h"
#include "../symbol.h"
#include "units.h"

/* Only a copy that is not inlined returns, and its symbol has its name somewhere in it. */
void function_copies__init(struct function_copies *copies, const struct perf_probe_event *pev)
{
	const char *name = pev->point.function;
	struct rb_node *node;
	struct symbol *sym;

	copies->nr = 0;
	if (!pev->x86 || !pev->point.retprobe || !name || pev->entry)
		return;

	name = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
	map__for_each_symbol(pev->x86->map, sym, node) {
		if (!strcasestr(sym->name, name))
			continue;

		/* Any unit may have inlined a function of a header's, which the user is told. */
		if (copies->nr == MAX_COPIES || symbol__binding(sym) == STB_WEAK) {
			copies->nr = 0;
			return;
		}
		copies->address[copies->nr++] = sym->start + pev->x86->text_bias;
	}
}

bool function_copies__may_be_in(const struct function_copies *copies, Dwarf_Die *unit)
{
	for (int i = 0; i < copies->nr; i++) {
		if (dwarf_haspc(unit, copies->address[i]) > 0)
			return true;
	}
	/* These two inline any function anywhere. */
	return !copies->nr || dwarf_srclang(unit) == DW_LANG_Rust ||
	       dwarf_srclang(unit) == DW_LANG_Go;
}

bool die_refers_to_other_units(Dwarf_Die *unit)
{
	unsigned int name, form;
	Dwarf_Abbrev *abbrev;
	Dwarf_Off at = 0;
	size_t size;

	while ((abbrev = dwarf_getabbrev(unit, at, &size)) && abbrev != DWARF_END_ABBREV) {
		at += size;
		for (size_t i = 0; !dwarf_getabbrevattr(abbrev, i, &name, &form, NULL); i++) {
			if (name == DW_AT_abstract_origin &&
			    (form < DW_FORM_ref1 || form > DW_FORM_ref_udata))
				return true;
		}
	}
	return !abbrev;
}
