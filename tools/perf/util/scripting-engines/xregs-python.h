/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_XREGS_PYTHON_H
#define __PERF_XREGS_PYTHON_H

struct evsel;
struct perf_sample;

/* Add user_regs and intr_regs to the dictionary of a sample that has extended registers. */
int set_xregs_in_dict(PyObject *dict, struct evsel *evsel, const struct perf_sample *sample);

#endif /* __PERF_XREGS_PYTHON_H */
