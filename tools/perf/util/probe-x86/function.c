// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "../debug.h"
#include "../dwarf-aux.h"
#include "../string2.h"
#include "function.h"

#define DW_CC_LLVM_WIN64	0xc1

u64 die_number(Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute attr;
	Dwarf_Word number;
	bool flag;

	if (!dwarf_formflag(dwarf_attr_integrate(die, attribute, &attr), &flag))
		return flag;
	return dwarf_formudata(dwarf_attr_integrate(die, attribute, &attr), &number) ? 0 : number;
}

bool die_peeled_type(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attr;

	if (!die_get_type(die, type) || dwarf_peel_type(type, type))
		return false;
	/* With -fdebug-types-section, a unit has only a stub that leads to the type. */
	return !dwarf_attr(type, DW_AT_signature, &attr) || dwarf_formref_die(&attr, type);
}

static enum probe_language language_of_unit(Dwarf_CU *cu)
{
	Dwarf_Die unit;

	if (dwarf_cu_info(cu, NULL, NULL, &unit, NULL, NULL, NULL, NULL))
		return LANG_OTHER;

	switch (dwarf_srclang(&unit)) {
	case DW_LANG_C89: case DW_LANG_C: case DW_LANG_C99: case DW_LANG_C11:
	case 0x2c: /* C17 */
		return LANG_C;
	case DW_LANG_C_plus_plus: case DW_LANG_C_plus_plus_03: case DW_LANG_C_plus_plus_11:
	case DW_LANG_C_plus_plus_14: case 0x2a: case 0x2b: /* C++17 and C++20 */
		return LANG_CXX;
	case DW_LANG_Fortran77: case DW_LANG_Fortran90: case DW_LANG_Fortran95:
	case DW_LANG_Fortran03: case DW_LANG_Fortran08: case 0x2d: /* Fortran 2018 */
		return LANG_FORTRAN;
	case DW_LANG_Rust:
		return LANG_RUST;
	case DW_LANG_Go:
		return LANG_GO;
	default:
		return LANG_OTHER;
	}
}

/* With LTO, the code's unit mixes languages. So prefer the unit that has the name of @die. */
enum probe_language die_language(Dwarf_Die *die)
{
	Dwarf_Attribute name;

	if (dwarf_attr_integrate(die, DW_AT_name, &name) && language_of_unit(name.cu) != LANG_OTHER)
		return language_of_unit(name.cu);
	return language_of_unit(die->cu);
}

static int find_register_variable(Dwarf_Die *die, void *data __maybe_unused)
{
	Dwarf_Addr base, start, end;
	Dwarf_Attribute attr;
	Dwarf_Op *op;
	size_t nr;

	if (dwarf_attr(die, DW_AT_location, &attr) &&
	    dwarf_getlocations(&attr, 0, &base, &start, &end, &op, &nr) > 0 && nr &&
	    ((op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31) || op->atom == DW_OP_regx))
		return DIE_FIND_CB_END;
	return DIE_FIND_CB_CONTINUE;
}

/*
 * Guess whether the function is optimized, which DWARF does not tell. At worst, a wrong yes
 * makes perf refuse to fetch a value.
 */
static bool is_optimized(struct probe_function *function, Dwarf_Die *unit, const char *producer)
{
	const char *level = NULL;
	Dwarf_Die found;

	for (const char *at = producer; (at = strstr(at, " -O")); at++)
		level = at + 3;
	if (level && *level != '0')
		return true;

	/* Clang describes the calls of optimized functions only. */
	if (function->by_llvm && (dwarf_hasattr(&function->die, DW_AT_call_all_calls) ||
				  dwarf_hasattr(&function->die, DW_AT_GNU_all_call_sites)))
		return true;
	return function->language == LANG_GO ||
	       die_find_child(unit, find_register_variable, NULL, &found);
}

/* LLVM marks the end of the prologue. With GCC, it is the second row of the line table. */
static u64 find_body(struct probe_function *function, Dwarf_Die *unit)
{
	u64 second = function->entry;
	Dwarf_Addr address;
	Dwarf_Lines *lines;
	size_t nr;
	bool mark;

	for (size_t i = 0; !dwarf_getsrclines(unit, &lines, &nr) && i < nr; i++) {
		Dwarf_Line *line = dwarf_onesrcline(lines, i);

		if (dwarf_lineaddr(line, &address) || address < function->entry)
			continue;
		if (dwarf_haspc(&function->die, address) <= 0)
			break;
		if (!dwarf_lineprologueend(line, &mark) && mark)
			return address;
		if (second == function->entry)
			second = address;
	}
	return second;
}

bool is_generic_go_function(struct probe_function *function)
{
	return function->language == LANG_GO &&
	       strglobmatch(die_name(&function->die), "*\\[go.shape.*]");
}

static void judge_convention(struct probe_function *function, const char *producer)
{
	u64 convention = die_number(&function->die, DW_AT_calling_convention);
	struct x86_function symbol;
	const char *name;

	if (!x86_image__function(&function->target->image, function->entry, &symbol))
		return;

	name = symbol.name;
	/* Where a generic method or closure has its hidden argument depends on Go's version. */
	if (function->language == LANG_GO) {
		if (strstr(producer, "regabi") &&
		    (!strchr(die_name(&function->die), '[') || is_generic_go_function(function)))
			function->abi = ABI_NORMAL;
		return;
	}
	if (strstr(producer, " -ff2c") || strstr(producer, " -fpcc-struct-return") ||
	    strstr(name, ".simdclone") || strstr(name, "_ZGV"))
		return;

	if (convention == DW_CC_LLVM_WIN64 || strstr(producer, " -mabi=ms"))
		function->abi = ABI_MS;
	else if (!convention || convention == DW_CC_normal || convention == DW_CC_nocall)
		function->abi = ABI_NORMAL;

	/* GCC changes only clones, but LLVM any function whose callers it has all seen. */
	if (function->by_llvm)
		function->may_lack_result = convention == DW_CC_nocall ||
					    (function->optimized && !symbol.is_global);
	else if (*name)
		function->may_lack_result = strstr(name, ".isra") || strstr(name, ".part");
	else
		function->may_lack_result = dwarf_hasattr(&function->die, DW_AT_abstract_origin);
	function->may_lack_arguments = function->may_lack_result || strstr(name, ".constprop");
}

void probe_function__init(struct probe_function *function, Dwarf_Die *die,
			  struct probe_target *target)
{
	bool keeps_convention;
	const char *producer;
	Dwarf_Attribute attr;
	Dwarf_Addr entry = 0;
	Dwarf_Die unit;

	*function = (struct probe_function) { .die = *die, .target = target };
	if (!dwarf_diecu(die, &unit, NULL, NULL) || die_entrypc(die, &entry))
		return;

	producer = dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attr)) ?: "";
	function->language = die_language(die);
	function->entry = entry;
	function->by_llvm = !strstarts(producer, "GNU ") && !strstarts(producer, "Go ");
	function->by_flang = function->by_llvm && function->language == LANG_FORTRAN;
	function->optimized = is_optimized(function, &unit, producer);
	if (function->optimized && !function->by_llvm)
		function->body = entry;
	else
		function->body = find_body(function, &unit);
	judge_convention(function, producer);

	keeps_convention = function->abi == ABI_NORMAL && !function->may_lack_arguments;
	pr_debug("%s is %soptimized, its prologue has %d bytes, and it %s its calling convention.\n",
		 die_name(die), function->optimized ? "" : "not ", (int)(function->body - entry),
		 keeps_convention ? "keeps" : "may not keep");
}
