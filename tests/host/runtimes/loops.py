# SPDX-License-Identifier: GPL-2.0
import numba
import numpy


@numba.njit
def vec(a, b):
    for i in range(a.size):
        a[i] = a[i] * 0.5 + b[i]


@numba.njit
def scal(a):
    s = 0.0
    for i in range(a.size):
        s = s * 0.5 + a[i]
    return s


@numba.njit(error_model="numpy")
def bad(x, y):
    return x / y


a, b = numpy.ones(2000), numpy.ones(2000)
for _ in range(500000):
    vec(a, b)
for _ in range(80000):
    scal(a)
print(bad(0.0, 0.0))  # call
