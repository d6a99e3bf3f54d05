# SPDX-License-Identifier: GPL-2.0
"""script.py CASE: make a NaN in NumPy, in the way that the function CASE has."""
import multiprocessing
import sys
import threading

import numpy


def zeros(count=64):
    numpy.seterr(all="ignore")
    return numpy.zeros(count)


def ratio(count=64):
    values = zeros(count)
    return values / values  # ratio


def called():
    ratio()  # called


def in_thread():
    """NumPy releases the GIL for so many elements, and this thread takes it."""
    thread = threading.Thread(target=ratio, args=(2000,))
    thread.start()
    while thread.is_alive():
        pass


def in_child():
    for method in "fork", "spawn":
        child = multiprocessing.get_context(method).Process(target=ratio)
        child.start()
        child.join()


def größe_平均():
    values = zeros()
    return values / values  # not_ascii


def not_ascii():
    größe_平均()


def two_lines():
    values = zeros()
    values / values  # first
    values / values  # second


def after_flood():
    many, few = zeros(1000000), zeros()
    many / many  # flood
    few / few  # after


def in_package():
    values = zeros()
    return numpy.std(values + numpy.inf)  # in_package


if __name__ == "__main__":
    globals()[sys.argv[1]]()  # top
