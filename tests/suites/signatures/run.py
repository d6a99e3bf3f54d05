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
from fortran import Fortran
from go import Go
from judge import judge
from rust import Rust

TOP = Path(__file__).resolve().parents[3]
# The share of each language's values that must be fetched.
LEAST = {C: 0.5, Cxx: 0.5, Fortran: 0.5, Rust: 0.3, Go: 0.5}
LEAST_IN_FULL = 3000

GUEST = r"""
cd "$1"
IFS=$'\n'
for list in *.probes; do
    program=${list%.probes}
    echo "== $program"
    echo >/sys/kernel/tracing/uprobe_events
    perf probe -x ./$program $(cat $list) >/dev/null 2>&1 || {
        echo "failed: perf probe, on what perf probe -D had accepted"
        echo >/sys/kernel/tracing/uprobe_events
        for probe in $(cat $list); do
            perf probe -x ./$program $probe >said 2>&1 || echo "failed: $probe:" $(head -n 2 said)
        done
    }
    perf record -qNB --no-bpf-event -e 'probe_*:*' -o $program.data ./$program >/dev/null 2>&1 ||
        echo "failed: the program's status is $?"
    perf script -i $program.data -F trace:event,trace || echo "failed: perf script"
done"""


class Build:
    def __init__(self, language, command, seed, functions, folder):
        self.language, self.command, self.errors = language, command, []
        self.name = re.sub(r"\W+", "_", f"{command.split('/')[-1]} {seed}".replace("+", "x"))
        self.program, self.path = language(f"{seed} {command}", functions), folder / self.name
        source = self.path.with_suffix(f".{language.SUFFIX}")
        source.write_text(self.program.text)
        status, said = subprocess.getstatusoutput(
            f"cd {shlex.quote(str(folder))} && "
            f"{command} {language.FLAGS} -o {self.name} {source.name}")
        assert status == 0, said

    def choose_probes(self, perf):
        """One refusal fails a whole command, and a command for each probe is slow in a guest."""
        self.accepted, options = [], ""
        for event, probe in self.program.probes.items():
            result = subprocess.run([*perf, "probe", "-x", self.path, "-D", probe.spec],
                                    capture_output=True, timeout=60)
            if result.returncode < 0:
                self.errors.append(f"{probe.spec}: perf died of signal {-result.returncode}")
            elif result.returncode == 0:
                self.accepted.append(event)
                options += f"--add={probe.spec}\n"
        if self.accepted:
            self.path.with_suffix(".probes").write_text(options)

    def report(self, output):
        """Print the test's result, and return the counts of its values."""
        hits, total = {event: [] for event in self.accepted}, Counter()
        for event, text in re.findall(r"probe_\w+:(\w+): \(.*?\)(.*)", output):
            # Places whose arguments differ have events of their own.
            hits[re.sub(r"_\d+", "", event)].append(text)
        self.errors += re.findall("^failed: (.*)", output, re.M)
        for event, probe in self.program.probes.items():
            counts, complaints = judge(probe, hits.get(event))
            total += counts
            if complaints:
                self.errors.append(f"{probe.spec} ({probe.style}): {'; '.join(complaints[:3])}")
        result(not self.errors, f"{self.command} ({self.name}): {summary(total)}", self.errors)
        return total


def result(passed, name, notes=()):
    print("ok" if passed else "not ok", "-", name + "".join(f"\n# {note}" for note in notes))


def summary(counts):
    return (f"{counts['right']} right, {counts['refused']} refused, {counts['wrong']} wrong, "
            f"{counts['miscounted']} probes miscounted")


def plan(args):
    """The languages with few builds get several programs for each."""
    for language in LEAST:
        seeds = 3 if args.full and len(language.COMMANDS) == 2 else 1
        for command in language.COMMANDS if args.full else language.QUICK:
            if re.search(args.only, command):
                yield from ((language, command, args.seed + i) for i in range(seeds))


def main(args, options, folder):
    perf = args.perf or subprocess.check_output([TOP / "scripts/build", "perf"],
                                                text=True).strip() + "/perf"
    guest = [TOP / "vm/run", "--cpu", "qemu", "--timeout", "3600", "--perf", perf, *options]
    # This file tells perf what a kernel's probes can do, and this machine's can do less.
    (folder / "tracing").mkdir()
    (folder / "tracing/README").write_bytes(
        subprocess.check_output([*guest, "--", "cat", "/sys/kernel/tracing/README"]))

    builds = [Build(*build, 16 if args.full else 8, folder) for build in plan(args)]
    for build in builds:
        build.choose_probes([perf, "--debugfs-dir", folder])
    output = subprocess.check_output(
        [*guest, "--add", folder, "--", "sh", "-c", GUEST, "sh", folder], text=True)
    (folder / "output").write_text(output)

    outputs = dict(re.findall(r"^== (\w+)$(.*?)(?=^== |\Z)", output, re.M | re.S))
    totals = defaultdict(Counter)
    for build in builds:
        totals[build.language] += build.report(outputs.get(build.name, ""))
    for language, counts in totals.items():
        least = LEAST[language] * (counts["right"] + counts["refused"] + counts["wrong"])
        result(counts["right"] > least and not counts["wrong"] + counts["miscounted"],
               f"{language.NAME}: {summary(counts)}")
    if args.full and not args.only:
        right = sum(counts["right"] for counts in totals.values())
        result(right >= LEAST_IN_FULL, f"{right} values were right")


parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
parser.add_argument("--full", action="store_true", help="all builds, and more functions")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--only", default="", metavar="REGEX", help="the builds whose command matches")
parser.add_argument("--keep", metavar="DIR", help="a new folder for the programs and perf's output")
parser.add_argument("--perf", help="use this perf instead")
arguments, others = parser.parse_known_args()
with tempfile.TemporaryDirectory() as scratch:
    work = Path(os.path.abspath(arguments.keep or f"{scratch}/signatures"))
    work.mkdir()
    main(arguments, others, work)
