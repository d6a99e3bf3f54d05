/* SPDX-License-Identifier: GPL-2.0 */
/* Where the functions of an image start and end. */
#ifndef __PERF_X86_BOUNDS_H
#define __PERF_X86_BOUNDS_H

#include "image.h"

struct x86_function {
	u64 start, end;
	/* As the linker has it, or "" if the function has no symbol */
	const char *name;
	bool is_global;
};

/* Find the function around @address by its symbol, or else by .eh_frame. */
bool x86_image__function(struct x86_image *image, u64 address, struct x86_function *function);
/* Go by .eh_frame alone, which a stripped file still has. This reads no symbol. */
bool x86_image__frame_bounds(struct x86_image *image, u64 address, struct x86_function *function);

static inline bool x86_function__has(const struct x86_function *function, u64 address)
{
	return address >= function->start && address < function->end;
}

#endif /* __PERF_X86_BOUNDS_H */
