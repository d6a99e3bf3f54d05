// SPDX-License-Identifier: GPL-2.0
/*
 * GDB's manual has the list under "JIT Compilation Interface". Each entry points at an ELF
 * object whose sections have the addresses at which they were loaded. GDB learns of a new
 * entry from a breakpoint. This file only reads the list, so it never stops the program.
 */
#include <stdlib.h>
#include <linux/sizes.h>

#include "../../time-utils.h"
#include "../../x86/symbols.h"
#include "../../x86/unwind.h"
#include "debugger.h"

#define MAX_OBJECT_SIZE	SZ_512M

struct descriptor {
	u32 version, action;
	u64 changed_entry, first_entry;
};

struct entry {
	u64 next, previous, object, size;
};

static void add_functions(struct jit_object *object, struct jit_index *index, u64 time)
{
	x86_image__for_each_symbol(&object->image, symbol) {
		const u8 *bytes = x86_image__at(&object->image, symbol->address, symbol->size);
		struct jit_code *code;

		if (symbol->type != STT_FUNC || !symbol->is_defined || !bytes)
			continue;

		code = jit_index__add(index, symbol->name, symbol->address, bytes, symbol->size,
				      time);
		if (code)
			code->object = object;
	}
}

static void add_object(const struct entry *entry, const struct jit_memory *memory,
		       struct jit_index *index)
{
	struct jit_object *object = NULL;

	if (entry->size <= MAX_OBJECT_SIZE)
		object = calloc(1, sizeof(*object) + entry->size);
	if (!object || !jit_memory__read(memory, entry->object, object->bytes, entry->size) ||
	    !x86_image__open_memory(&object->image, object->bytes, entry->size)) {
		free(object);
		return;
	}

	object->next = index->objects;
	index->objects = object;
	add_functions(object, index, rdclock());
}

void jit_debugger__read(struct jit_debugger *debugger, const struct jit_memory *memory,
			struct jit_index *index)
{
	struct descriptor descriptor;
	struct entry entry;

	if (!jit_memory__read(memory, debugger->descriptor, &descriptor, sizeof(descriptor)) ||
	    descriptor.version != 1)
		return;

	/* A new entry is put at the head, so all behind the first known entry are known too. */
	for (u64 at = descriptor.first_entry; jit_memory__read(memory, at, &entry, sizeof(entry));
	     at = entry.next) {
		u64 key = simd_hash__add(simd_hash__add(at, entry.object), entry.size);

		if (simd_table__find(&debugger->seen, key) ||
		    !simd_table__get(&debugger->seen, key, 1))
			break;
		add_object(&entry, memory, index);
	}
}

/* The object's .eh_frame is as it was before the runtime relocated it, so take the process's. */
Dwarf_Frame *jit_debugger__frame(const struct jit_code *code, const struct jit_memory *memory,
				 u64 address)
{
	struct x86_image *image = &code->object->image;
	const u8 *bytes = NULL;
	GElf_Shdr section;

	if (x86_image__section(image, ".eh_frame", &section))
		bytes = x86_image__at(image, section.sh_addr, section.sh_size);
	if (!bytes || !jit_memory__read(memory, section.sh_addr,
					code->object->bytes + (bytes - image->bytes),
					section.sh_size))
		return NULL;
	return x86_image__frame(image, address);
}
