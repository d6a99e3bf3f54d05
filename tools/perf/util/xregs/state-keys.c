// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <strings.h>
#include <linux/kernel.h>

#include "state-keys.h"

static enum xreg_status get_width(const struct xregs_sample *at __maybe_unused,
				  const struct xregs_block *block, u64 *value)
{
	*value = xregs_block__width_in_use(block);
	return *value ? XREG_VALID : XREG_NOT_RECORDED;
}

static enum xreg_status get_mxcsr(const struct xregs_block *block, u64 mask, u64 *value)
{
	u64 qwords[XREGS_MAX_QWORDS] = { 0 };
	enum xreg_status status = xregs_block__get(block, xreg_mxcsr, qwords);

	*value = qwords[0] & mask;
	return status;
}

static enum xreg_status get_mode(const struct xregs_sample *at __maybe_unused,
				 const struct xregs_block *block, u64 *value)
{
	return get_mxcsr(block, MXCSR_MODE, value);
}

static enum xreg_status get_flags(const struct xregs_sample *at __maybe_unused,
				  const struct xregs_block *block, u64 *value)
{
	return get_mxcsr(block, MXCSR_FLAGS, value);
}

void mxcsr__format_mode(u64 mxcsr, char text[XREGS_TEXT_LEN])
{
	static const char * const roundings[] = { "nearest", "down", "up", "zero" };

	scnprintf(text, XREGS_TEXT_LEN, "%s%s%s", roundings[mxcsr >> 13 & 3],
		  mxcsr & MXCSR_FTZ ? ",ftz" : "", mxcsr & MXCSR_DAZ ? ",daz" : "");
}

void mxcsr__format_flags(u64 mxcsr, char text[XREGS_TEXT_LEN])
{
	static const char * const flags[] = {
		"invalid", "denormal", "divzero", "overflow", "underflow",
	};
	int len = 0;

	strcpy(text, "-");
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		if (mxcsr >> i & 1)
			len += scnprintf(text + len, XREGS_TEXT_LEN - len, "%s%s", len ? "," : "",
					 flags[i]);
	}
}

static const struct xregs_named_key keys[] = {
	{ .name = "vec_width", .needs = "ymm", .get = get_width },
	{ .name = "fp_mode", .needs = "mxcsr", .get = get_mode, .format = mxcsr__format_mode,
	  .words = "nearest,down,up,zero,ftz,daz" },
	{ .name = "fp_flags", .needs = "mxcsr", .get = get_flags, .format = mxcsr__format_flags,
	  .words = "-,invalid,denormal,divzero,overflow,underflow" },
	{ .name = NULL }
};

static const struct xregs_named_key *added_keys;

void xregs__add_named_keys(const struct xregs_named_key *more)
{
	added_keys = more;
}

static const struct xregs_named_key *find_key(const struct xregs_named_key *key, const char *name)
{
	for (; key && key->name; key++) {
		if (!strcasecmp(name, key->name))
			return key;
	}
	return NULL;
}

const struct xregs_named_key *xregs__named_key(const char *name)
{
	return find_key(keys, name) ?: find_key(added_keys, name);
}
