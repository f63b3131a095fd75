import copy
import gc
import pickle
from typing import NamedTuple

import numpy as np

from udlite.kernels.arrays import record, records
from udlite.kernels.jit import kernel
from udlite.kernels.pinned import pinned


class Inner(NamedTuple):
    rows: np.ndarray
    is_on: bool


class Outer(NamedTuple):
    matrix: np.ndarray
    scale: float
    count: int
    parts: tuple


@kernel
def weigh(outer):
    total = outer.matrix[1, 2] * outer.scale + outer.count + outer.matrix.shape[0]
    for part in outer.parts:
        total += part.rows[-1].b * part.is_on
    return total


def example():
    rows = records(record(a="i1", b="f4"), a=[1, 2], b=[100, 200])
    parts = Inner(rows, True), Inner(rows[:1], False), Inner(rows[:1], True)
    return Outer(np.arange(24, dtype=np.int16).reshape(4, 6)[:, ::2], 0.5, -7, parts)


def test_a_kernel_gets_the_same_record():
    outer = pinned(example())
    gc.collect()
    assert weigh(outer) == weigh(example()) == 302
    outer.matrix[1, 2] += 2
    assert weigh(outer) == 303


def test_a_copy_has_arrays_of_its_own():
    outer = pinned(example())
    copies = copy.deepcopy(outer), pickle.loads(pickle.dumps(outer))
    outer.matrix[:] = 0
    assert [weigh(other) for other in copies] == [302, 302]
