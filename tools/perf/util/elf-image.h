/* SPDX-License-Identifier: GPL-2.0 */
/* An ELF file as the loader sees it: bytes at addresses, and the functions of its unwind table. */
#ifndef __PERF_ELF_IMAGE_H
#define __PERF_ELF_IMAGE_H

#include <gelf.h>
#include <stdbool.h>
#include <linux/types.h>

struct elf_image {
	Elf *elf;
	const u8 *bytes;
	size_t size;
	/* The functions in order, if the file has no such table of its own */
	struct elf_range { u64 start, end; } *functions;
	size_t nr_functions;
};

/* The caller may close @fd afterwards. An image that failed to open is empty, and can be used. */
bool elf_image__open(struct elf_image *image, int fd);
void elf_image__close(struct elf_image *image);

/* Return the @size bytes at @address, or NULL if the file lacks any of them. */
const u8 *elf_image__at(const struct elf_image *image, u64 address, u64 size);
/* Convert between addresses and offsets in the file. Both return ~0 for what is not loaded. */
u64 elf_image__offset(const struct elf_image *image, u64 address);
u64 elf_image__address(const struct elf_image *image, u64 offset);

/* Find the function around @address by .eh_frame, which a stripped file still has. */
bool elf_image__function(const struct elf_image *image, u64 address, u64 *start, u64 *end);

#endif /* __PERF_ELF_IMAGE_H */
