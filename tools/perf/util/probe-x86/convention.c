// SPDX-License-Identifier: GPL-2.0
/* The x86-64 psABI, and the register ABI that Go has had since 1.17. */
#include <dwarf.h>
#include <string.h>
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "../debug.h"
#include "../dwarf-aux.h"
#include "callers.h"
#include "convention.h"
#include "scalars.h"

#define NR_SSE_ARGUMENTS	8
#define NR_GO_SSE_ARGUMENTS	15

static const u8 psabi_arguments[] = { X86_DI, X86_SI, X86_DX, X86_CX, X86_R8, X86_R9 };
static const u8 go_registers[] = {
	X86_AX, X86_BX, X86_CX, X86_DI, X86_SI, X86_R8, X86_R9, X86_R10, X86_R11
};

/* One walk over all parameters of a function */
struct walk {
	struct probe_function *function;
	struct slots left;
	/* The parameter to find, or NULL, and its location, which has no pieces until then */
	Dwarf_Die *wanted;
	struct location found;

	/* The convention has given each parameter a place. */
	bool is_complete;
	/* DWARF has some parameter in another place. */
	bool is_contradicted;
	/* DWARF has a parameter where ms_abi would not have it. */
	bool rules_out_ms_abi;
	/* The registers in which DWARF has a parameter on entry */
	u64 confirmed;
	/*
	 * @has_hole: some parameter so far may hide an unnamed bit-field. @depends_on_hole: the
	 * wanted parameter, or one before it, may.
	 */
	bool has_hole, depends_on_hole;
};

static bool assign_psabi(struct walk *walk, Dwarf_Die *parameter, struct location *location)
{
	struct probe_function *function = walk->function;
	struct classified value = classify(parameter, function);
	struct route address;

	if (value.passing == PASSING_UNKNOWN || value.may_be_by_address)
		return false;
	if (value.passing == WIDE_VECTOR) {
		location__of_variable(location, parameter, function, function->entry);
		if (location->piece->kind != PIECE_REGISTER)
			return false;
		location->nr = 0;
		return slots__take_register(&walk->left, location, true, 0, value.size);
	}

	walk->has_hole |= value.has_hole;
	if (value.passing == IN_MEMORY || value.passing == IN_X87 ||
	    !slots__take_eightbytes(&walk->left, location, &value))
		slots__take_stack(&walk->left, location, value.size, value.align);

	if (value.passing == BY_ADDRESS) {
		address = location->piece->route;
		if (location->piece->kind == PIECE_MEMORY)
			route__load(&address, location->piece->number);
		location__memory(location, address, 0);
	}
	return true;
}

/* Each scalar gets a register of its own, or else the whole value goes on the stack. */
static bool assign_go(struct walk *walk, Dwarf_Die *parameter, struct location *location)
{
	struct slots next = walk->left;
	struct scalars scalars;
	Dwarf_Die type;
	bool fits;

	if (!die_peeled_type(parameter, &type))
		return false;

	scalars__of_type(&scalars, &type);
	if (scalars.damaged || !scalars.size)
		return false;

	*location = (struct location) { .nr = 0 };
	fits = !scalars.has_array && !scalars.too_many;
	for (struct scalar *s = scalars.scalar; fits && s < scalars.scalar + scalars.nr; s++)
		fits = slots__take_register(&next, location, s->kind == 'f', s->offset, s->size);

	if (fits)
		walk->left = next;
	else
		slots__take_stack(&walk->left, location, scalars.size, scalars.align);
	return true;
}

bool is_go_result(const struct probe_function *function, Dwarf_Die *parameter)
{
	return function->language == LANG_GO && die_number(parameter, DW_AT_variable_parameter);
}

bool is_repeated_go_result(struct probe_function *function, Dwarf_Die *parameter)
{
	Dwarf_Die earlier;

	if (!is_go_result(function, parameter) || die_compare_name(parameter, "_"))
		return false;

	die_for_each_child(&function->die, &earlier) {
		if (earlier.addr == parameter->addr)
			break;
		if (is_go_result(function, &earlier) &&
		    die_compare_name(&earlier, die_name(parameter)))
			return true;
	}
	return false;
}

bool is_promoted_float(struct probe_function *function, Dwarf_Die *parameter)
{
	Dwarf_Die type;

	return function->language == LANG_C && !die_number(&function->die, DW_AT_prototyped) &&
	       die_peeled_type(parameter, &type) && die_type_size(&type) == 4 &&
	       die_number(&type, DW_AT_encoding) == DW_ATE_float;
}

/* Can the byte at @offset be both in DWARF's piece and in that of the convention's @rule? */
static bool pieces_agree(const struct piece *dwarf, const struct piece *rule, u64 offset)
{
	/* DWARF may count padding to a piece, or give a constant. */
	if (!rule || dwarf->kind == PIECE_NONE || dwarf->kind == PIECE_CONSTANT)
		return true;
	return dwarf->kind == rule->kind && route__equal(&dwarf->route, &rule->route) &&
	       (dwarf->kind == PIECE_REGISTER ||
		dwarf->number == (s64)(rule->number + offset - rule->start));
}

/* Go's pieces leave out padding, so only their registers can be compared, and not their offsets. */
static bool go_piece_agrees(const struct piece *dwarf, const struct location *rule)
{
	location__for_each_piece(rule, piece) {
		if (dwarf->kind == piece->kind && route__equal(&dwarf->route, &piece->route))
			return dwarf->start || dwarf->number == piece->number;
	}
	return false;
}

/* With GCC, a slot in the caller's frame tells of the convention even before it is filled. */
static bool is_callers_slot(const struct piece *piece, const struct probe_function *function)
{
	const struct route *route = &piece->route;

	if (function->by_llvm || function->language == LANG_GO ||
	    !route__starts_in(route, BIT(X86_SP)))
		return false;
	return route->nr_loads ? route->offsets[route->nr_loads - 1] >= 0 : piece->number > 0;
}

static void compare_with_dwarf(struct walk *walk, Dwarf_Die *parameter, const struct location *rule)
{
	struct probe_function *function = walk->function;
	struct location dwarf, stored;

	location__of_variable(&dwarf, parameter, function, function->entry);
	stored = dwarf;
	location__drop_unstored(&stored, parameter, function, function->entry);

	for (unsigned int i = 0; i < dwarf.nr; i++) {
		const struct piece *piece = &dwarf.piece[i];
		bool is_stored = stored.piece[i].kind != PIECE_NONE, agrees;

		/* LLVM may give the slot that has a value's address as the place of the value. */
		if ((function->by_llvm && piece->slot) ||
		    (!is_stored && !is_callers_slot(piece, function)))
			continue;

		if (function->language == LANG_GO)
			agrees = go_piece_agrees(piece, rule);
		else
			agrees = pieces_agree(piece, location__piece_at(rule, piece->start),
					      piece->start);
		if (!agrees) {
			pr_debug("DWARF has %s where the calling convention does not.\n",
				 die_name(parameter));
			walk->is_contradicted = true;
			return;
		}

		if (is_stored && route__starts_in(&piece->route, ~0ULL))
			walk->confirmed |= BIT_ULL(piece->route.dwarf_nr);
		if (is_stored && (route__starts_in(&piece->route, BIT(X86_DI) | BIT(X86_SI)) ||
				  (i && route__is_vector(&piece->route))))
			walk->rules_out_ms_abi = true;
	}
}

/* @has_hidden tells that the first general register has an argument that DWARF does not list. */
static void walk_parameters(struct walk *walk, bool has_hidden)
{
	struct probe_function *function = walk->function;
	bool is_go = function->language == LANG_GO, in_results = false;
	struct location location = { .nr = 0 };
	Dwarf_Die child;

	if (is_go)
		walk->left = SLOTS(go_registers, NR_GO_SSE_ARGUMENTS);
	else
		walk->left = SLOTS(psabi_arguments, NR_SSE_ARGUMENTS);
	if (has_hidden)
		slots__take_register(&walk->left, &location, false, 0, 8);

	die_for_each_child(&function->die, &child) {
		if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack)
			return;
		if (dwarf_tag(&child) != DW_TAG_formal_parameter ||
		    die_compare_name(&child, ".dict") || is_repeated_go_result(function, &child))
			continue;

		/* Go's results start with the first register again, and follow on the stack. */
		if (is_go_result(function, &child) != in_results) {
			u64 stack = roundup(walk->left.stack, 8);

			walk->is_contradicted |= in_results;
			in_results = true;
			walk->left = SLOTS(go_registers, NR_GO_SSE_ARGUMENTS);
			walk->left.stack = stack;
		}

		if (!(is_go ? assign_go : assign_psabi)(walk, &child, &location))
			return;
		if (!in_results)
			compare_with_dwarf(walk, &child, &location);
		if (walk->wanted && child.addr == walk->wanted->addr) {
			walk->found = location;
			walk->depends_on_hole = walk->has_hole;
		}
	}
	walk->is_complete = true;
}

static bool is_used_on_entry(const struct walk *walk, unsigned int dwarf_nr)
{
	struct probe_function *function = walk->function;

	return (walk->confirmed & BIT_ULL(dwarf_nr)) ||
	       probe_target__used_from(function->target, function->entry, BIT_ULL(dwarf_nr));
}

/*
 * An unnamed bit-field moves an argument from a vector register to a general one. So there is
 * none if the last vector register that the walk has assigned is in use.
 */
static bool rules_out_bit_fields(const struct walk *walk)
{
	return walk->is_complete && walk->left.nr_sse && walk->left.next_sse > X86_XMM0 &&
	       is_used_on_entry(walk, walk->left.next_sse - 1);
}

/* The address of a result in memory is a hidden first argument, which moves the others on. */
static bool find_hidden_argument(struct probe_function *function, bool *is_there)
{
	struct walk without = { .function = function }, with = { .function = function };
	unsigned int next;

	if (function->abi != ABI_NORMAL || function->may_lack_arguments)
		return false;

	walk_parameters(&without, false);
	walk_parameters(&with, true);
	*is_there = without.is_contradicted;
	if (with.is_contradicted != without.is_contradicted)
		return true;
	if (with.is_contradicted || !without.is_complete || without.has_hole ||
	    !without.left.nr_general)
		return false;

	/* Only with the hidden argument does the register after the declared ones have a value. */
	next = *without.left.general;
	*is_there = is_used_on_entry(&with, next);
	/*
	 * If that register is unused, trust that there is no hidden argument only in
	 * unoptimized code, which stores all arguments, or if DI is never read: a function must
	 * return the result's address, which would come in DI.
	 */
	return *is_there || !function->optimized ||
	       !(probe_function__callers(function).may_read & BIT(X86_DI));
}

struct classified probe_function__classify_result(struct probe_function *function)
{
	struct classified result = classify(&function->die, function);
	bool is_by_address;

	if (!result.may_be_by_address || result.passing == IN_MEMORY)
		return result;

	if (!find_hidden_argument(function, &is_by_address))
		result.passing = PASSING_UNKNOWN;
	else if (is_by_address)
		result = CLASSIFIED_BY_ADDRESS;
	return result;
}

static void walk_function(struct walk *walk)
{
	struct probe_function *function = walk->function;
	struct classified result = { .passing = IN_REGISTERS };
	Dwarf_Die type;

	if (function->language != LANG_GO && die_peeled_type(&function->die, &type))
		result = probe_function__classify_result(function);
	if (result.passing == PASSING_UNKNOWN || result.passing == WIDE_VECTOR)
		return;

	/* A generic function of Go gets a hidden dictionary, which tells it its types. */
	walk_parameters(walk, result.passing == IN_MEMORY || result.passing == BY_ADDRESS ||
			is_generic_go_function(function));
}

bool probe_function__agrees_with_psabi(struct probe_function *function)
{
	struct walk walk = { .function = function };

	walk_function(&walk);
	/*
	 * The parameters behind a hidden bit-field differ from the rule, but not because of ms_abi.
	 */
	return !walk.is_contradicted || (walk.has_hole && walk.rules_out_ms_abi);
}

/* ms_abi uses XMM0 and XMM1 only for a first or a second parameter that is one float. */
static bool code_rules_out_ms_abi(struct probe_function *function)
{
	u64 used = probe_target__used_from(function->target, function->entry, 3ULL << X86_XMM0);
	u64 position = BIT_ULL(X86_XMM0);
	Dwarf_Die child, type;

	die_for_each_child(&function->die, &child) {
		if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack ||
		    dwarf_tag(&child) == DW_TAG_unspecified_parameters)
			return false;
		if (dwarf_tag(&child) != DW_TAG_formal_parameter)
			continue;
		/* The address of a result may move the parameter on by one position. */
		if (!die_peeled_type(&child, &type) ||
		    die_number(&type, DW_AT_encoding) == DW_ATE_float)
			used &= ~(position | position << 1);
		position <<= 1;
	}
	return used;
}

bool location__of_parameter(struct location *location, struct probe_function *function,
			    Dwarf_Die *parameter)
{
	struct walk walk = { .function = function, .wanted = parameter };

	if (function->abi != ABI_NORMAL || function->may_lack_arguments ||
	    !(probe_function__is_c_or_cxx(function) || function->language == LANG_GO))
		return false;

	walk_function(&walk);
	if (!walk.found.nr || walk.is_contradicted ||
	    (walk.depends_on_hole && !rules_out_bit_fields(&walk)))
		return false;

	/*
	 * GCC does not mark ms_abi. So if DWARF has no location for the parameter, the other
	 * parameters or the code must rule ms_abi out.
	 */
	if (function->language != LANG_GO && !function->by_llvm && !walk.rules_out_ms_abi &&
	    !dwarf_hasattr(parameter, DW_AT_location) && !code_rules_out_ms_abi(function))
		return false;

	*location = walk.found;
	return true;
}

/* The registers for arguments that @location uses, as bits in the order in which they are taken */
static unsigned int argument_registers(const struct location *location, bool sse, u64 written)
{
	unsigned int nr = sse ? NR_SSE_ARGUMENTS : ARRAY_SIZE(psabi_arguments), used = 0;

	location__for_each_piece(location, piece) {
		for (unsigned int i = 0; piece->kind != PIECE_NONE && i < nr; i++) {
			unsigned int dwarf_nr = sse ? X86_XMM0 + i : psabi_arguments[i];

			if (route__starts_in(&piece->route, BIT(dwarf_nr) & ~written))
				used |= BIT(i);
		}
	}
	return used;
}

static bool is_one_number(Dwarf_Die *type)
{
	return dwarf_tag(type) == DW_TAG_base_type && die_type_size(type) <= 8;
}

/*
 * LLVM may drop or split a function's arguments, but keeps their order and skips no register.
 * @own are the registers of @parameter, as argument_registers() gives them.
 */
static bool is_out_of_order(unsigned int own, bool sse, struct probe_function *function,
			    Dwarf_Die *parameter, u64 address, u64 written)
{
	struct location location;
	Dwarf_Die child, type;
	bool is_later = false;
	/* The address of a result may come first, and so does what a Rust closure has captured. */
	bool may_skip = (die_peeled_type(&function->die, &type) && !is_one_number(&type)) ||
			*die_name(&function->die) == '{';
	int nr_earlier = 0;

	die_for_each_child(&function->die, &child) {
		unsigned int other;

		if (child.addr == parameter->addr) {
			if (!may_skip && ffs(own) - 1 > nr_earlier)
				return true;
			is_later = true;
			continue;
		}
		may_skip |= dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack;
		if (dwarf_tag(&child) != DW_TAG_formal_parameter)
			continue;

		location__of_variable(&location, &child, function, address);
		other = argument_registers(&location, sse, written);
		if (other && (is_later ? ffs(other) <= fls(own) : fls(other) >= ffs(own)))
			return true;
		may_skip |= !die_peeled_type(&child, &type) || !is_one_number(&type);
		nr_earlier++;
	}
	return false;
}

bool location__is_not_as_passed(const struct location *location, struct probe_function *function,
				Dwarf_Die *parameter, u64 address, u64 written)
{
	struct walk walk = { .function = function, .wanted = parameter };
	const struct location *rule = &walk.found;

	if (function->abi != ABI_NORMAL)
		return false;
	if (!function->may_lack_arguments && probe_function__is_c_or_cxx(function))
		walk_function(&walk);

	if (!rule->nr) {
		for (int sse = 0; sse < 2; sse++) {
			unsigned int own = argument_registers(location, sse, written);

			if (own && is_out_of_order(own, sse, function, parameter, address, written))
				return true;
		}
		return false;
	}

	location__for_each_piece(location, piece) {
		if (!piece->slot && !route__starts_in(&piece->route, written | BIT(X86_SP)) &&
		    !pieces_agree(piece, location__piece_at(rule, piece->start), piece->start))
			return true;
	}
	return false;
}
