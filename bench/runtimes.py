# SPDX-License-Identifier: GPL-2.0
"""runtimes.py PERF: how much perf simd record slows a warm runtime. A missing one is left out."""
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

PERF = os.path.abspath(sys.argv[1])
RUNS = 7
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
