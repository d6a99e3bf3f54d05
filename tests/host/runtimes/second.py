# SPDX-License-Identifier: GPL-2.0
"""Floats, and code that a forked child compiles. The program is killed instead of ending."""
import os
import signal

import numba
import numpy


def work(a):
    s = numpy.float32(0)
    for i in range(a.size):
        s += a[i]
    return s


def again(function, times):
    a = numpy.zeros(100000, "f4")
    for _ in range(times):
        function(a)
    os.kill(os.getpid(), signal.SIGKILL)


if not os.fork():
    again(numba.njit(work), 6000)
os.wait()
again(numba.njit(work, fastmath={"reassoc"}), 100000)
