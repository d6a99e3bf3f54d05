#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Probe drawn functions, and see that perf prints what was passed, or refuses.

Other options go to vm/run.
"""
import argparse
import os
import re
import shlex
import subprocess
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from c import C, Cxx
from fortran import Flang, Fortran
from go import Go
from judge import beside_gdb, judge
from oracle import ask_gdb, hits_of, offsets_of
from rust import Rust

HERE = Path(__file__).resolve().parent
TOP = HERE.parents[2]
# The share of each language's values that must be fetched.
LEAST = {C: 0.7, Cxx: 0.7, Fortran: 0.65, Flang: 0.3, Rust: 0.55, Go: 0.65}
# In the full run: the values that are right, and their share of those that gdb has right
LEAST_IN_FULL, LEAST_OF_GDB = 3000, 0.95

# One refusal fails a whole command. That of an argument in $params does not, so those go together.
GUEST = r"""
add() {
    perf probe -x ./$program "$@" >said 2>&1
    status=$?
    [ $status != 0 ] || ! grep -q 'also inlined' said || echo "inlined: $1"
    [ $status != 0 ] || { printf 'added: %s\n' "$@"; return; }
    [ $status -le 128 ] || [ $status -ge 160 ] || echo "failed: $1: perf's status is $status"
    [ $# != 1 ] || echo "refused: $1:" $(cat said)
    return 1
}

cd "$1"
IFS=$'\n'
for list in *.probes; do
    program=${list%.probes}
    echo "== $program"
    echo >/sys/kernel/tracing/uprobe_events
    alone=$(grep -v params $list)
    add $(grep params $list) || { alone=$(cat $list); echo >/sys/kernel/tracing/uprobe_events; }
    for probe in $alone; do
        add $probe
    done
    grep . /sys/kernel/tracing/uprobe_events || continue
    perf record -qNB --no-bpf-event -e 'probe_*:*' -o $program.data ./$program >/dev/null 2>&1 ||
        echo "failed: the program's status is $?"
    perf script -i $program.data -F trace:event,trace || echo "failed: perf script"
done"""


class Build:
    def __init__(self, language, command, seed, functions, folder, path):
        self.language, self.command, self.folder = language, command, folder
        self.name = re.sub(r"\W+", "_", f"{command.split('/')[-1]} {seed}".replace("+", "x"))
        self.program = language(f"{seed} {command}", functions)
        source = f"{self.name}.{language.SUFFIX}"
        (folder / source).write_text(self.program.text)
        (folder / f"{self.name}.probes").write_text(
            "".join(f"--add={probe.spec}\n" for probe in self.program.probes.values()))
        build = language.BUILD.format(command=command, flags=language.FLAGS, name=self.name,
                                      source=source, here=shlex.quote(str(HERE)))
        built = subprocess.run(build, shell=True, cwd=folder, env={**os.environ, "PATH": path},
                               capture_output=True, text=True)
        assert built.returncode == 0, built.stderr

    def ask_gdb(self, output):
        """gdb is not asked for the parts of a result."""
        offsets, path = offsets_of(output), str(self.folder / self.name)
        return ask_gdb(path, [
            ("", path, {event: (probe.function, offsets[event.removesuffix("__return")], probe.ask)
                        for event, probe in self.program.probes.items()
                        if (probe.ask == "$retval" if results else "$retval" not in probe.ask)})
            for results in (False, True)])

    def report(self, output):
        """Print the test's result, and return the counts of its values."""
        seen, of_gdb = hits_of(output, r"probe_\w+"), self.ask_gdb(output)
        hits = {event: seen[event] for event, probe in self.program.probes.items()
                if f"added: --add={probe.spec}\n" in output}
        errors, total = re.findall("^failed: (.*)", output, re.M), Counter()
        for event, probe in self.program.probes.items():
            inlined = f"inlined: --add={probe.spec}\n" in output
            counts, complaints = judge(probe, hits.get(event), inlined)
            compared, missed = beside_gdb(probe, hits.get(event), of_gdb[event])
            total += counts + compared
            if missed:
                print(f"# only gdb: {self.name}: {probe.spec} ({probe.style}): {' '.join(missed)}")
            if complaints:
                errors.append(f"{probe.spec} ({probe.style}): {'; '.join(complaints[:3])}")
        result(not errors, f"{self.command} ({self.name}): {summary(total)}", errors)
        return total


def result(passed, name, notes=()):
    print("ok" if passed else "not ok", "-", name + "".join(f"\n# {note}" for note in notes))


def summary(counts):
    return (f"{counts['right']} right, {counts['refused']} refused, {counts['wrong']} wrong, "
            f"{counts['miscounted']} probes miscounted; {counts['both']} of gdb's {counts['gdb']}")


def plan(args):
    """The languages with few builds get several programs for each."""
    for language in LEAST:
        commands = (language.NEW if args.new_compilers else
                    language.COMMANDS if args.full else language.QUICK)
        seeds = 3 if args.full and len(commands) == 2 else 1
        for command in commands:
            if re.search(args.only, command):
                yield from ((language, command, args.seed + i) for i in range(seeds))


def main(args, options, folder):
    path = os.environ["PATH"]
    if args.new_compilers:
        folders = subprocess.check_output(TOP / "tests/runner/new-compilers", text=True).strip()
        if not folders:
            print("ok 1 new_compilers # SKIP micromamba is missing")
            return
        path = f"{folders}:{path}"
    functions = 16 if args.full else 9 if args.new_compilers else 6
    builds = [Build(*build, functions, folder, path) for build in plan(args)]
    output = subprocess.check_output(
        [TOP / "vm/run", "--cpu", "qemu", "--timeout", "3600", "--add", folder, *options, "--",
         "sh", "-c", GUEST, "sh", folder], text=True)
    (folder / "output").write_text(output)

    outputs = dict(re.findall(r"^== (\w+)$(.*?)(?=^== |\Z)", output, re.M | re.S))
    totals = defaultdict(Counter)
    for build in builds:
        totals[build.language] += build.report(outputs[build.name])
    for language, counts in totals.items():
        least = LEAST[language] * (counts["right"] + counts["refused"] + counts["wrong"])
        result(counts["right"] > least and not counts["wrong"] + counts["miscounted"],
               f"{language.NAME}: {summary(counts)}")
        if args.full and not args.new_compilers:
            result(counts["both"] >= LEAST_OF_GDB * counts["gdb"] > 100,
                   f"{language.NAME}: {counts['both'] / counts['gdb']:.1%} of what gdb has right")
    if args.full and not args.only and not args.new_compilers:
        right = sum(counts["right"] for counts in totals.values())
        result(right >= LEAST_IN_FULL, f"{right} values were right")


parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
parser.add_argument("--full", action="store_true", help="all builds, and more functions")
parser.add_argument("--new-compilers", action="store_true",
                    help="build with GCC 16, Clang and flang 22 and Go 1.26 instead")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--only", default="", metavar="REGEX", help="the builds whose command matches")
parser.add_argument("--keep", metavar="DIR", help="a new folder for the programs and perf's output")
arguments, others = parser.parse_known_args()
with tempfile.TemporaryDirectory() as scratch:
    work = Path(os.path.abspath(arguments.keep or f"{scratch}/signatures"))
    work.mkdir()
    main(arguments, others, work)
