// SPDX-License-Identifier: GPL-2.0
#include <Python.h>

#include <endian.h>

#include "../xregs/print.h"
#include "xregs-python.h"

static void set_item(PyObject *dict, const char *name, PyObject *object)
{
	if (object)
		PyDict_SetItemString(dict, name, object);
	Py_XDECREF(object);
}

static PyObject *bytes_of(const u64 *value, unsigned int qwords)
{
	u64 bytes[XREGS_MAX_QWORDS];

	if (!value)
		Py_RETURN_NONE;

	for (unsigned int i = 0; i < qwords; i++)
		bytes[i] = htole64(value[i]);
	return PyBytes_FromStringAndSize((char *)bytes, qwords * sizeof(u64));
}

/* A vector is there under its narrower names too. */
static void set_reg(void *dict, const char *name, struct xreg reg, const u64 *value)
{
	char alias[XREGS_NAME_LEN];

	set_item(dict, name, bytes_of(value, reg.qwords));
	for (reg.qwords /= 2; xregs__class_name(reg.qwords); reg.qwords /= 2)
		set_item(dict, xreg__name(reg, alias), bytes_of(value, reg.qwords));
}

static int set_side(PyObject *dict, struct evsel *evsel, const struct perf_sample *sample,
		    enum xregs_side side)
{
	PyObject *regs = PyDict_New();
	struct xregs_block block;
	char *text = NULL;
	bool printed;
	size_t size;
	FILE *fp;

	if (!regs)
		return -1;
	if (xregs_block__find(&block, evsel, sample, side))
		xregs_block__for_each(&block, set_reg, regs);
	set_item(dict, side == XREGS_USER ? "user_regs" : "intr_regs", regs);

	/* The text that is there already has the names of the legacy layout. */
	fp = open_memstream(&text, &size);
	if (!fp)
		return -1;
	printed = xregs__fprintf(evsel, sample, side, fp);
	if (!fclose(fp) && printed)
		set_item(dict, side == XREGS_USER ? "uregs" : "iregs", PyUnicode_FromString(text));
	free(text);
	return 0;
}

int set_xregs_in_dict(PyObject *dict, struct evsel *evsel, const struct perf_sample *sample)
{
	for (int side = 0; side < NR_XREGS_SIDES; side++) {
		if (evsel__xregs(evsel)->has[side] && set_side(dict, evsel, sample, side))
			return -1;
	}
	return 0;
}
