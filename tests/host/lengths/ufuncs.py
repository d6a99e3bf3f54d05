# SPDX-License-Identifier: GPL-2.0
"""ufuncs.py NAME MILLISECONDS STEP LENGTH: repeat an operation of NumPy, as driver.c does."""
import sys
import time

import numpy

OPERATIONS = {
    "add": ("f8", "f8", lambda out, a, b: numpy.add(a, b, out)),
    "multiply": ("f4", "f4", lambda out, a, b: numpy.multiply(a, b, out)),
    "subtract": ("i4", "i4", lambda out, a, b: numpy.subtract(a, b, out)),
    "xor": ("u1", "u1", lambda out, a, b: numpy.bitwise_xor(a, b, out)),
    "sqrt": ("f8", "f8", lambda out, a, b: numpy.sqrt(a, out)),
    "widen": ("f8", "f4", lambda out, a, b: numpy.copyto(out, a)),
    "cumsum": ("f8", "f8", lambda out, a, b: numpy.cumsum(a, out=out)),
}

name, (milliseconds, step, length) = sys.argv[1], map(int, sys.argv[2:])
result, operand, operation = OPERATIONS[name]
arrays = [numpy.ones(length * step, kind)[::step] for kind in (result, operand, operand)]
end = time.process_time() + milliseconds / 1000
while time.process_time() < end:
    for _ in range(50):
        operation(*arrays)
print(name, max(array.strides[0] for array in arrays))
