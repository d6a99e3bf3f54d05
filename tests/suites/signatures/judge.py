# SPDX-License-Identifier: GPL-2.0
"""Compare what perf printed with what a program passed."""
import struct
from collections import Counter

from oracle import fields


def agrees(text, code, number):
    """Hex is the bits of a whole register, of which an integer has the lowest."""
    if text.startswith("0x"):
        return code not in "fd" and (int(text, 16) - number) % (1 << 8 * struct.calcsize(code)) == 0
    if code in "fd":
        return struct.pack(code, float(text)) == struct.pack(code, number)
    return text == str(number)


def judge_hit(leaves, text):
    """Return the names that are right, and a complaint for each wrong field."""
    right, wrong = set(), []
    shown = dict(fields(text))
    for name, value in shown.items():
        # A struct of integers also has its first word, which in a tuple is its last element.
        leaf = next((leaf for leaf in leaves if f"{leaf}_".startswith(f"{name}_")), None)
        is_word_of_tuple = leaf != name and leaf in shown and leaf.endswith("_0")
        # The first word of a struct that starts with an unnamed bit-field has no known value.
        is_word_of_gap = leaf in shown and "_behind0" in leaf.removeprefix(name)
        if value in ("(fault)", "(address)") or is_word_of_tuple or is_word_of_gap:
            continue
        if not leaf:
            wrong.append(f"{name}={value} was not passed")
        elif agrees(value, *leaves[leaf]):
            right.add(leaf)
        else:
            wrong.append(f"{name}={value}, but {leaf} is {leaves[leaf][1]}")
    return right, wrong


def beside_gdb(probe, hits, of_gdb):
    """Count the values that gdb has right, and those of them that perf has too. Name the others."""
    ours, theirs = (Counter(leaf for text in texts for leaf in judge_hit(probe.leaves, text)[0])
                    for texts in (hits or [], of_gdb))
    return Counter(gdb=theirs.total(), both=(ours & theirs).total()), list(theirs - ours)


def judge(probe, hits, inlined):
    """Return the counts of values, and the complaints. A refused probe's hits are None."""
    counts, complaints = Counter(), []
    # A copy that is inlined does not return, and perf has said so.
    if inlined and len(hits) < probe.calls:
        counts["refused"] = (probe.calls - len(hits)) * len(probe.leaves)
    elif hits is not None and len(hits) != probe.calls:
        return Counter(miscounted=1), [f"{len(hits)} hits for {probe.calls} calls"]
    for text in [""] * probe.calls if hits is None else hits:
        right, wrong = judge_hit(probe.leaves, text)
        counts.update(right=len(right), wrong=len(wrong),
                      refused=max(len(probe.leaves) - len(right) - len(wrong), 0))
        complaints += wrong
    return counts, complaints
