import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def treebanks():
    """The folder in UDLITE_TREEBANKS, which holds UD folders at any depth."""
    if not os.environ.get("UDLITE_TREEBANKS"):
        pytest.skip("UDLITE_TREEBANKS is not set")
    return Path(os.environ["UDLITE_TREEBANKS"])
