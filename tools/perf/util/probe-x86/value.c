// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "value.h"

#define MAX_VECTOR_SIZE	64

enum probe_reason value__route(const struct value *value, u64 offset, unsigned int size,
			       unsigned int count, struct route *route)
{
	const struct piece *piece = location__piece_at(&value->location, value->offset + offset);
	u64 end, room = sizeof(u64);

	if (!piece)
		return REASON_GONE;
	if (piece->reason)
		return piece->reason;
	if (piece->kind == PIECE_ADDRESS)
		return REASON_COMPUTED;

	*route = piece->route;
	offset += value->offset - piece->start;
	end = offset + size * (count ?: 1);
	if (piece->kind == PIECE_MEMORY) {
		if (piece->size != WHOLE && end > piece->size)
			return REASON_SPLIT;
		return route__load(route, piece->number + offset) ? REASON_NONE : REASON_COMPUTED;
	}

	if (route__is_vector(route))
		room = MAX_VECTOR_SIZE;
	if (end > min(piece->size, room) || offset > end || offset % size ||
	    (piece->kind == PIECE_CONSTANT && count))
		return REASON_SPLIT;

	if (piece->kind == PIECE_CONSTANT) {
		*route = (struct route){ ROUTE_CONSTANT,
					 .constant = (u64)piece->number >> 8 * offset };
		return REASON_NONE;
	}

	/* The kernel takes an array from a general register only if a lane is named. */
	if (offset || (count && !route__needs_lanes(route))) {
		if (route->start == ROUTE_RETVAL)
			*route = route__of_register(X86_AX);
		route->lane = offset / size;
	}
	route->bytes = end;
	return REASON_NONE;
}

bool value__dereference(struct value *value)
{
	const struct piece *piece = location__piece_at(&value->location, value->offset);
	enum probe_reason reason;
	struct route pointer;

	if (piece && piece->kind == PIECE_ADDRESS && piece->start == value->offset) {
		location__memory(&value->location, piece->route, piece->number);
	} else {
		reason = value__route(value, 0, sizeof(u64), 0, &pointer);
		if (reason)
			location__none(&value->location, reason);
		else
			location__memory(&value->location, pointer, 0);
	}
	value->offset = 0;
	return die_peeled_type(&value->type, &value->type);
}
