# SPDX-License-Identifier: GPL-2.0
"""What gdb prints at the addresses of probes."""
import json
import os
import re
import subprocess
from collections import defaultdict
from pathlib import Path


def without_suffix(event):
    """Places whose arguments differ have events of their own."""
    return re.sub(r"_\d+$", "", event)


def hits_of(text, prefix):
    """Each event's hits, from perf script or from in_gdb.py."""
    hits = defaultdict(list)
    for event, fields in re.findall(rf"{prefix}:(\w+): (?:\(.*?\))?(.*)", text):
        hits[without_suffix(event)].append(fields)
    return hits


def fields(text):
    """Each scalar's name and text. A tuple's members are __0 and so on in DWARF."""
    for name, value in re.findall(r"(\w+)=(\S+)", text):
        name = re.sub("_+", "_", "retval" if name == "arg1" else name)
        if value.startswith("{"):
            for i, element in enumerate(value.strip("{}").split(",")):
                yield f"{name}_{i}", element
        elif name != "this":
            yield name, value


def offsets_of(uprobe_events):
    offsets = defaultdict(list)
    for event, offset in re.findall(r"^p:\w+/(\w+) \S+:(0x\w+)", uprobe_events, re.M):
        offsets[without_suffix(event)].append(int(offset, 16))
    return offsets


def ask_gdb(program, runs):
    """
    A run is (arguments, probed file, {event: (function, offsets in that file, what to print)}).
    Without offsets, gdb chooses the place. Results need runs of their own.
    """
    script = Path(__file__).with_name("in_gdb.py")
    done = subprocess.run(["gdb", "-nx", "-batch", "-x", script, program], cwd=Path(program).parent,
                          env={**os.environ, "RUNS": json.dumps(runs)},
                          capture_output=True, text=True)
    # gdb 13 crashes on some DWARF. What it has printed until then still counts.
    has_crashed = "internal problem" in done.stderr
    assert has_crashed or "Traceback" not in done.stderr and done.returncode == 0, done.stderr
    return hits_of(done.stdout, "gdb")
