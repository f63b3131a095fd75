"""How likely each head is to be right: a logistic function of a few clues."""

import math

import numpy as np

from udlite.kernels.arrays import Floats
from udlite.kernels.jit import helper
from udlite.kernels.vectors import load, total

# A word's clues are a row of LANES floats. Model files depend on their order.
CONSTANT, ARC_DOUBT, MOVE_DOUBT = range(3)
LEAST_DOUBT = 0.003
_LOG_STEP, _ONE = np.float32(np.log(2) / 2**23), 127 << 23


@helper
def log_doubt(log_probability: float) -> np.float32:
    """Nearly log(-log_probability), read off the float's bits."""
    doubt = np.float32(LEAST_DOUBT - min(log_probability, 0))
    return np.float32(np.float32(doubt).view(np.int32) - _ONE) * _LOG_STEP


@helper
def confidence(calibration: Floats, clues: Floats, word: int) -> float:
    return 1 / (1 + math.exp(-total(load(clues, word, 0) * load(calibration, 0, 0))))
