// SPDX-License-Identifier: GPL-2.0
/* What the drawn programs call of flang's run-time library. */
#include <string.h>

/* CFI_cdesc_t of flang's ISO_Fortran_binding.h */
struct descriptor {
	void *base;
	size_t element_size;
	int version;
	unsigned char rank, type, attribute, extra;
	struct { long lower_bound, extent, stride; } dimensions[];
};

void assign(struct descriptor *to, const struct descriptor *from) asm("_FortranAAssign");
void assign_temporary(struct descriptor *to, const struct descriptor *from)
	asm("_FortranAAssignTemporary");

/* The programs assign only contiguous values of one shape and type. */
void assign(struct descriptor *to, const struct descriptor *from)
{
	size_t size = to->element_size;

	for (unsigned int i = 0; i < to->rank; i++)
		size *= to->dimensions[i].extent;
	memmove(to->base, from->base, size);
}

void assign_temporary(struct descriptor *to, const struct descriptor *from)
{
	assign(to, from);
}
