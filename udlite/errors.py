"""The errors that a user can cause. Each message is one line that names the cause."""


class UdliteError(Exception):
    """The base of every error that udlite raises on purpose."""


class InputError(UdliteError, ValueError):
    """Text, CoNLL-U or another input is malformed."""


class LimitError(InputError):
    """An input is past one of the limits in `udlite.limits`."""


class ModelError(UdliteError):
    """A model is missing, damaged, foreign, or lacks a stage."""


class UsageError(UdliteError, ValueError):
    """An argument or option is wrong, or an optional package is missing."""


def require(condition: object) -> None:
    """For a loaded model's checks: kernels trust its shapes and indices."""
    if not condition:
        raise ModelError("its arrays do not fit together")
