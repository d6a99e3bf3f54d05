#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""trap-python.py PERF [FOLDER]...: a NaN that NumPy makes is at the script's own line.

Each FOLDER has a python3 with NumPy. The default is /usr/bin.
"""
import sys

from host import expect, main
from traplib import SOURCES, outcome, pick, trap

PYTHONS = [f"{folder}/python3" for folder in sys.argv[2:] or ["/usr/bin"]]
SCRIPT = SOURCES / "script.py"


def at(function, tag):
    lines = SCRIPT.read_text().splitlines()
    line, = (nr for nr, text in enumerate(lines, 1) if text.endswith(f"# {tag}"))
    return function, SCRIPT.name, line


def where(frames):
    return [pick(frame, "function file line") for frame in frames]


def places_of(case):
    """For each Python, the places but those of NumPy's own start"""
    for python in PYTHONS:
        result, report = trap(python, "-B", SCRIPT, case, on="invalid")
        expect(outcome(result), (0, "", ""))
        yield [place for place in report["places"]
               if place["file"] == SCRIPT.name and place["function"] != "<module>"]


def test_the_line_and_its_callers():
    for places in places_of("called"):
        expect(where(places), [at("ratio", "ratio")])
        expect(where(places[0]["callers"]), [at("called", "called"), at("<module>", "top")])
        assert "div" in places[0]["instruction"], places


def test_a_thread_without_the_gil():
    for places in places_of("in_thread"):
        expect(where(places), [at("ratio", "ratio")])
        expect(places[0]["callers"][0]["function"], "Thread.run")
        assert places[0]["tid"] != places[0]["pid"], places


def test_children_of_multiprocessing():
    """A child that is forked and one that is spawned reach the line by different calls."""
    for places in places_of("in_child"):
        expect(where(places), [at("ratio", "ratio")])
        expect([path["callers"][0]["function"] for path in places[0]["paths"]],
               ["BaseProcess.run"] * 2)


def test_a_name_that_is_not_ascii():
    for places in places_of("not_ascii"):
        expect(where(places), [at("größe_平均", "not_ascii")])


def test_two_lines_with_one_instruction_are_two_places():
    for places in places_of("two_lines"):
        expect(where(places), [at("two_lines", "first"), at("two_lines", "second")])
        expect(len({place["instructions"][0]["address"] for place in places}), 1)


def test_a_million_nans_do_not_hide_the_next_line():
    for places in places_of("after_flood"):
        expect(where(places), [at("after_flood", "flood"), at("after_flood", "after")])


def test_a_nan_from_within_a_package_is_at_the_call():
    for places in places_of("in_package"):
        expect(where(places), [at("in_package", "in_package")])
        assert "sub" in places[0]["instruction"] and places[0]["inside"], places


main(globals())
