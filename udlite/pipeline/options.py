"""What a caller may choose for one run of the pipeline."""

import os
from dataclasses import dataclass
from typing import Any

from udlite.errors import UsageError
from udlite.limits import MAX_BEAM

STAGES = ("tokenize", "tag", "parse")


@dataclass(frozen=True)
class Options:
    stage: str = "parse"  # the last stage to run
    beam: int = 3
    joint: bool = False  # let the parser settle doubtful sentence ends
    ranges: bool = False  # write TokenRange in MISC
    confidence: bool = False  # write Confidence in MISC
    fill: bool = False  # write only `_` cells, and keep to the others

    @staticmethod
    def of(**options: Any) -> "Options":
        if unknown := options.keys() - Options.__annotations__:
            raise UsageError(
                f"the options are {', '.join(Options.__annotations__)}, not {min(unknown)}"
            )
        return Options(**options)

    def __post_init__(self) -> None:
        if self.stage not in STAGES:
            raise UsageError(f"the stage is one of {', '.join(STAGES)}, not {self.stage!r}")
        if not isinstance(self.beam, int) or not 1 <= self.beam <= MAX_BEAM:
            raise UsageError(f"the beam width is from 1 to {MAX_BEAM}, not {self.beam!r}")
        if self.stage != "parse" and (self.joint or self.confidence):
            raise UsageError("joint segmentation and confidence need the parser")

    @property
    def needs_confidence(self) -> bool:
        """A document's words have it, whether or not it is in MISC."""
        return True


class FileOptions(Options):
    """For results that go straight to a file, and so need no more than it will hold."""

    @property
    def needs_confidence(self) -> bool:
        return self.confidence


def all_cores() -> int:
    if hasattr(os, "sched_getaffinity"):  # which heeds a container's or a scheduler's share
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def check_jobs(jobs: int) -> None:
    if not isinstance(jobs, int) or jobs < 1:
        raise UsageError(f"the number of jobs is 1 or more, not {jobs!r}")
