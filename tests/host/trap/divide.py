# SPDX-License-Identifier: GPL-2.0
"""As divide.c, but in the middle: NumPy takes the elements at both ends one by one."""
import sys

import numpy

a, b = numpy.full(64, 6.0), numpy.full(64, 3.0)
a.view("u8")[33], b.view("u8")[33] = map(int, sys.argv[2:])
with numpy.errstate(all="ignore"):
    c = a[33] / b[33] if sys.argv[1] == "scalar" else a / b
