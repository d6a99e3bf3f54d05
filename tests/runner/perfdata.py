# SPDX-License-Identifier: GPL-2.0
"""Write perf.data files from the ABI alone, without any of perf's code."""
import os
import struct

SAMPLE_IP, SAMPLE_TID, SAMPLE_TIME = 1, 2, 4
SAMPLE_REGS_USER, SAMPLE_REGS_INTR = 1 << 12, 1 << 18
HEADER_SIZE, ATTR_SIZE = 104, 176
EXCLUDE_KERNEL = 1 << 5


def double(value):
    return struct.unpack("<Q", struct.pack("<d", value))[0]


def text(value):
    return "I64s", 64, value.encode()


# From bit 3 on: host, kernel, perf's version, architecture, number of CPUs, CPU and CPUID.
FEATURES = [text("test"), text("7.3"), text("7.3"), text("x86_64"), ("2I", 1, 1), text("test"),
            text("GenuineIntel,6,173,0")]


class File:
    """One cpu-clock event with the same masks on each of its sides."""

    def __init__(self, regs=0, vectors=0, qwords=2, preds=0, simd=True, order="<",
                 sides=SAMPLE_REGS_USER):
        self.order = order
        self.attr = bytearray(ATTR_SIZE)
        for offset, layout, *values in [
            (0, "IIQQQ", 1, ATTR_SIZE, 0, 1, SAMPLE_IP | SAMPLE_TID | sides),
            (40, "Q", EXCLUDE_KERNEL), (80, "Q", regs), (96, "Q", regs),
            (144, "HHHHIIQQ", simd, bool(preds), qwords, 0, preds, preds, vectors, vectors),
        ]:
            struct.pack_into(order + layout, self.attr, offset, *values)

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def sample(self, *words, ip=0x1000, tid=7):
        """A user-mode sample whose register blocks, after its time if it has one, are these."""
        return self.pack(f"IHHQII{len(words)}Q", 9, 2, 24 + 8 * len(words), ip, 7, tid, *words)

    def execution(self):
        return self.pack("IHHII8s", 3, 1 << 13, 24, 7, 7, b"test")

    def mapping(self, path, start, size, offset):
        name = os.fsencode(path)
        name += bytes(8 - len(name) % 8)
        return self.pack("IHHIIQQQ", 1, 2, 40 + len(name), 7, 7, start, size, offset) + name

    def write(self, path, records, times=1):
        data = b"".join(records)
        start = HEADER_SIZE + ATTR_SIZE + 16
        end = start + len(data) * times
        with open(path, "wb") as out:
            out.write(self.pack("13Q", 0x32454c4946524550, HEADER_SIZE, ATTR_SIZE + 16,
                                HEADER_SIZE, ATTR_SIZE + 16, start, end - start, 0, 0,
                                (1 << len(FEATURES)) - 1 << 3, 0, 0, 0))
            out.write(self.attr + bytes(16))
            for _ in range(times):
                out.write(data)
            features = [self.pack(*feature) for feature in FEATURES]
            at = end + 16 * len(features)
            for feature in features:
                out.write(self.pack("2Q", at, len(feature)))
                at += len(feature)
            out.write(b"".join(features))
        return path
