# SPDX-License-Identifier: GPL-2.0
"""Write perf.data files from the ABI alone, without any of perf's code."""
import struct

SAMPLE_IP, SAMPLE_TID, SAMPLE_REGS_USER, SAMPLE_REGS_INTR = 1, 2, 1 << 12, 1 << 18
FEATURES = 1 << 3 | 1 << 6 | 1 << 7  # host name, architecture, number of CPUs
HEADER_SIZE, ATTR_SIZE = 104, 176


def double(value):
    return struct.unpack("<Q", struct.pack("<d", value))[0]


class File:
    """One cpu-clock event with the same masks on each of its sides."""

    def __init__(self, regs=0, vectors=0, qwords=2, preds=0, simd=True, order="<",
                 sides=SAMPLE_REGS_USER):
        self.order = order
        self.attr = bytearray(ATTR_SIZE)
        for offset, layout, *values in [
            (0, "IIQQQ", 1, ATTR_SIZE, 0, 1, SAMPLE_IP | SAMPLE_TID | sides),
            (80, "Q", regs), (96, "Q", regs),
            (144, "HHHHIIQQ", simd, bool(preds), qwords, 0, preds, preds, vectors, vectors),
        ]:
            struct.pack_into(order + layout, self.attr, offset, *values)

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def sample(self, *words):
        """A user-mode sample whose register blocks are these words."""
        return self.pack(f"IHHQII{len(words)}Q", 9, 2, 24 + 8 * len(words), 0x1000, 7, 7, *words)

    def write(self, path, records, times=1):
        data = b"".join(records)
        start = HEADER_SIZE + ATTR_SIZE + 16
        end = start + len(data) * times
        with open(path, "wb") as out:
            out.write(self.pack("13Q", 0x32454c4946524550, HEADER_SIZE, ATTR_SIZE + 16,
                                HEADER_SIZE, ATTR_SIZE + 16, start, end - start, 0, 0,
                                FEATURES, 0, 0, 0))
            out.write(self.attr + bytes(16))
            for _ in range(times):
                out.write(data)
            out.write(self.pack("6Q", end + 48, 68, end + 116, 68, end + 184, 8))
            for text in "test", "x86_64":
                out.write(self.pack("I64s", 64, text.encode()))
            out.write(self.pack("2I", 1, 1))
        return path
