"""Fit a parser's confidence to held-out data."""

from dataclasses import replace

import numpy as np

from udlite.document.table import Table
from udlite.kernels.vectors import LANES
from udlite.parser.model import Parser
from udlite.parser.network import PREDICTORS
from udlite.text.spelling import Spelling

FEWEST = 50  # right heads, and wrong ones
USUAL_CALIBRATION = np.zeros((1, LANES), np.float32)  # for where there is no dev set
USUAL_CALIBRATION[0, :10] = -0.83, -0.09, 0, 0.02, -0.06, -0.08, 0.48, 0.07, -0.1, -0.26


def calibrate(parser: Parser, tagged: Table, spelling: Spelling, beam: int) -> Parser:
    """The sentences have predicted tags and gold heads."""
    from sklearn.linear_model import LogisticRegression

    trees, known = parser.predict(tagged, spelling, beam, detail=PREDICTORS), tagged.head >= 0
    is_right = (trees.heads == tagged.head)[known]
    if min(is_right.sum(), (~is_right).sum()) < FEWEST:
        return parser
    fit = LogisticRegression(fit_intercept=False, max_iter=500).fit(
        trees.predictors[known].astype(float), is_right
    )
    calibration = fit.coef_.round(3).astype(np.float32)
    return replace(parser, network=parser.network._replace(calibration=calibration))
