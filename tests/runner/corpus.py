# SPDX-License-Identifier: GPL-2.0
"""Build the loops of tests/host/corpus."""
import re
from pathlib import Path

from recordings import HOST, call

FOLDER = HOST / "corpus"


def kernels(*sources):
    return [name for source in sources for name in
            re.findall(r"(?m)^(?:KERNEL\(|  subroutine )(\w+)", (FOLDER / source).read_text())]


def build(program, compiler, *sources):
    """The options of COMPILER stay out of the link, where -ffast-math would change the mode."""
    if not Path("driver.o").exists():
        call("gcc -O1 -D_GNU_SOURCE -c", FOLDER / "driver.c")
    call(f"{compiler} -g -c", *(FOLDER / source for source in sources))
    call(f"gcc -rdynamic -o {program} driver.o",
         *(Path(source).with_suffix(".o") for source in sources), "-lm")
