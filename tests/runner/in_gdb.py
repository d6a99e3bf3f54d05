# SPDX-License-Identifier: GPL-2.0
"""The half of oracle.py that runs in gdb: print values in the form of perf script."""
import json
import os
import re
import struct

import gdb

# Members that a user does not write
RENAMED = {"_M_value": "", "_M_elems": "", "__elems_": "", "__base_": "", "__re_": "re",
           "__im_": "im", "_M_impl": "", "_M_start": "begin", "_M_finish": "end",
           "_M_end_of_storage": "end_of_storage"}
NUMBER = r"-?(?:\d[\d.]*(?:e[-+]\d+)?|inf|nan)"


def elements(value):
    if value.type.strip_typedefs().code != gdb.TYPE_CODE_ARRAY:
        return [value]
    low, high = value.type.strip_typedefs().range()
    return [inner for i in range(low, high + 1) for inner in elements(value[i])]


def member_name(holder, field):
    element = re.match(r"std::(?:__1::)?(?:_Head_base|__tuple_leaf)<(\d+)", holder.name or "")
    if field.is_base_class or not field.name:
        return ""
    return element[1] if element else RENAMED.get(field.name, field.name)


def leaves(name, value):
    """Each scalar as NAME=TEXT. An address is just that: it differs from run to run."""
    try:
        kind = value.type.strip_typedefs()
        if kind.code == gdb.TYPE_CODE_REF or (kind.name or "").startswith("&"):
            yield from leaves(name, value.referenced_value())
        elif kind.code == gdb.TYPE_CODE_ARRAY:
            for i, element in enumerate(elements(value) if kind.sizeof <= 512 else []):
                yield from leaves(f"{name}_{i}", element)
        elif kind.code in (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION):
            for field in kind.fields():
                if hasattr(field, "bitpos"):
                    path = f"{name}_{member_name(kind, field)}".rstrip("_")
                    yield from leaves(path, value[field])
        elif kind.code == gdb.TYPE_CODE_COMPLEX:
            code = "f" if kind.sizeof == 8 else "d"
            for part, text in zip(("re", "im"), re.findall(NUMBER, str(value))):
                yield f"{name}_{part}={struct.unpack(code, struct.pack(code, float(text)))[0]}"
        elif kind.code == gdb.TYPE_CODE_STRING:
            yield f"{name}={ord(str(value)[1])}" if kind.sizeof == 1 else ""
        elif kind.code == gdb.TYPE_CODE_PTR:
            yield f"{name}=(address)" if int(value) >= 0 else ""
        else:
            yield f"{name}={float(value) if kind.code == gdb.TYPE_CODE_FLT else int(value)}"
    except (gdb.error, ValueError):
        pass


def parameters(frame):
    block = frame.block()
    while not block.function:
        block = block.superblock
    for symbol in block:
        if symbol.is_argument:
            yield from leaves(symbol.name, symbol.value(frame))


def result():
    before = gdb.history_count()
    for point in gdb.breakpoints():
        point.enabled = False
    gdb.execute("finish", to_string=True)
    for point in gdb.breakpoints():
        point.enabled = True
    return leaves("retval", gdb.history(0)) if gdb.history_count() > before else []


def answer(ask, function):
    frame = gdb.newest_frame()
    while frame.type() == gdb.INLINE_FRAME and function not in frame.name():
        frame = frame.older()
    frame.select()
    if ask == "$retval":
        return result() if frame.type() != gdb.INLINE_FRAME else []
    return parameters(frame) if ask == "$params" else leaves("x", gdb.parse_and_eval(ask))


def address_of(path, offset):
    for line in open(f"/proc/{gdb.selected_inferior().pid}/maps"):
        span, mode, at, *_, name = line.split()
        start, end, at = (int(number, 16) for number in [*span.split("-"), at])
        if name == os.path.realpath(path) and "x" in mode and 0 <= offset - at < end - start:
            return start + offset - at
    raise KeyError(offset)


def go_on():
    try:
        gdb.execute("continue")
    except gdb.error as error:
        # gdb trips over threads that end together.
        assert "No such process" in str(error), error
        return False
    return gdb.selected_inferior().pid


def run(arguments, path, probes):
    gdb.execute("delete")
    gdb.execute(f"{'start' if '.so' in path else 'starti'} {arguments} >/dev/null")
    at = {}
    for event, (function, offsets, ask) in probes.items():
        places = [f"*{address_of(path, offset)}" for offset in offsets] or [function]
        for place in places:
            for location in gdb.Breakpoint(place).locations:
                at.setdefault(location.address, []).append(event)

    while go_on():
        for event in at.get(gdb.newest_frame().pc(), []):
            function, _, ask = probes[event]
            try:
                text = " ".join(answer(ask, re.split(r"\W+", function)[-1]))
            except (gdb.error, RuntimeError):
                text = ""
            print(f"gdb:{event}: {text}")


for setting in ("confirm off", "may-call-functions off", "breakpoint pending on"):
    gdb.execute(f"set {setting}")
gdb.execute("handle all nostop noprint")
for each in json.loads(os.environ["RUNS"]):
    run(*each)
