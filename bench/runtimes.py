# SPDX-License-Identifier: GPL-2.0
"""runtimes.py PERF: how much perf simd record slows a warm runtime, and how often it misses one
that a script starts. A missing runtime is left out.
"""
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

PERF = os.path.abspath(sys.argv[1])
RUNS = 7
STARTS = 320
# Each command prints "asked" if it has got perf's options.
PROBES = {
    "Java": "java -version 2>&1 | sed -n 's/^Picked up.*/asked/p'",
    "node": "node -p \"/perf-prof/.test(fs.readFileSync('/proc/self/environ')) && 'asked'\"",
}
# Root is told apart only by its right to real-time scheduling.
USERS = {"a user": []} if os.getuid() else {
    "a user": ["setpriv", "--bounding-set", "-sys_nice"], "root": []}
# Each program does the same work twice, and prints the seconds of the second time.
PROGRAMS = {
    "numba": ("/usr/bin/python3", "warm.py", """
import time, numba, numpy
@numba.njit
def work(a):
    s = 0.0
    for _ in range(200000):
        for x in a:
            s = s * 0.5 + x
    return s
for _ in range(2):
    start = time.perf_counter()
    work(numpy.ones(2000))
print(time.perf_counter() - start)"""),
    "Julia": ("julia", "warm.jl", """
function work(a)
    s = 0.0
    for _ in 1:200000, x in a
        s = s * 0.5 + x
    end
    global result = s
end
work(ones(2000))
println(@elapsed work(ones(2000)))"""),
    "Java": ("java", "Warm.java", """
public class Warm {
    static double s;
    static void work(double[] a) {
        for (double x : a)
            s = s * 0.5 + x;
    }
    public static void main(String[] args) {
        double[] a = new double[2000];
        long start = 0;
        java.util.Arrays.fill(a, 1);
        for (int i = 0; i < 400000; i++) {
            if (i == 200000)
                start = System.nanoTime();
            work(a);
        }
        System.out.println((System.nanoTime() - start) / 1e9);
    }
}"""),
    "node": ("node", "warm.js", """
function work(a, s) {
  for (let i = 0; i < a.length; i++)
    s = s * 0.5 + a[i];
  return s;
}
const a = new Float64Array(2000).fill(1);
let start, s = 0;
for (let i = 0; i < 400000; i++) {
  if (i == 200000)
    start = performance.now();
  s = work(a, s);
}
console.log((performance.now() - start) / 1000);"""),
}


def seconds(*command: str) -> float:
    return float(subprocess.check_output(command, stderr=subprocess.DEVNULL))


def missed(user: list[str], probe: str, at_once: int) -> str:
    script = (f"for i in $(seq {STARTS // at_once}); do "
              f"for j in $(seq {at_once}); do {probe} & done; wait; done")
    said = subprocess.check_output([*user, PERF, "simd", "record", "-q", "sh", "-c", script])
    return f"{1 - said.count(b'asked') / STARTS:.1%}"


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    os.environ["HOME"] = folder
    print("| A warm runtime under `perf simd record` | its time, to that alone |\n|---|--:|")
    for name, (runtime, file, source) in PROGRAMS.items():
        if shutil.which(runtime):
            Path(file).write_text(source)
            ratios = [1 / seconds(runtime, file) * seconds(PERF, "simd", "record", runtime, file)
                      for _ in range(RUNS)]
            print(f"| {name} | {median(ratios):.3f} |", flush=True)

    print("\n| Missed, of those started at once | 1 | 4 | 16 |\n|---|--:|--:|--:|")
    for name, probe in PROBES.items():
        for who, user in USERS.items() if shutil.which(name.lower()) else ():
            shares = " | ".join(missed(user, probe, at_once) for at_once in (1, 4, 16))
            print(f"| {name}, as {who} | {shares} |", flush=True)
