# SPDX-License-Identifier: GPL-2.0
"""arrays.py SECONDS [NAME...]: healthy work for NumPy, each kind for that much CPU time."""
import sys
import time

import numpy as np

x = np.linspace(0.5, 1.5, 4099)
y = x.astype(np.float32)
z = x + 1j * x[::-1]
whole = np.arange(4099) * 37 % 101 + 1
matrix = np.resize(x, (61, 61)) + 61 * np.eye(61)
large = np.resize(x, (200, 200))

WORK = {
    "arithmetic": lambda: (x * x + x / (x + 1), y * y - y / (y + 1), np.sqrt(x), 1 / y),
    "exp": lambda: (np.exp(x), np.exp(y), np.log(x), np.log(y)),
    "angles": lambda: (np.sin(x), np.cos(y), np.tanh(x), np.tanh(y), np.arctan2(x, x)),
    "reductions": lambda: (x.sum(), y.max(), x.min(), y.argmax(), x.std(), np.cumsum(y)),
    "tests": lambda: (np.isnan(x), np.isinf(y), np.isfinite(x), np.where(x > 1, x, 0),
                      np.clip(y, 0.7, 1.2), np.maximum(x, 1)),
    "integers": lambda: (whole * whole, whole // 7, whole.astype(np.float32), x.astype(np.int32)),
    "complex": lambda: (z * z, z / z, abs(z), np.fft.fft(x[:1024])),
    "sort": lambda: (np.sort(y[whole]), np.sort(x[whole])),
    "algebra": lambda: (matrix @ matrix, np.linalg.solve(matrix, x[:61]), y @ y),
}
OTHER = {"product": lambda: large @ large}

for name in sys.argv[2:] or WORK:
    end = time.process_time() + float(sys.argv[1])
    while time.process_time() < end:
        (WORK | OTHER)[name]()
