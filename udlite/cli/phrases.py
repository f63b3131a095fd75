"""The option for phrase-structure treebanks, which `convert` and `train` share."""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from udlite.errors import UsageError
from udlite.formats import PHRASE_FORMATS, format_of

if TYPE_CHECKING:
    from udlite.formats.head_rules import HeadRules


def add_head_rules(parser: argparse.ArgumentParser) -> None:
    defaults = ", ".join(f"{rules} for {format}" for format, rules in PHRASE_FORMATS.items())
    described = f"to turn phrases into dependencies; default: {defaults}"
    parser.add_argument("--head-rules", metavar="NAME|FILE", help=described)


def head_rules_for(
    args: argparse.Namespace, paths: Iterable[str]
) -> AbstractContextManager[HeadRules | None]:
    """One table for all the inputs, so that one message tells what it did not cover."""
    from udlite.formats.head_rules import using_head_rules

    kinds = {args.input_format or format_of(path) for path in paths}
    defaults = [rules for format, rules in PHRASE_FORMATS.items() if format in kinds]
    if args.head_rules and not defaults:
        raise UsageError(f"--head-rules goes with --from {' or '.join(PHRASE_FORMATS)}")
    if args.head_rules or len(defaults) == 1:
        return using_head_rules(args.head_rules or defaults[0])
    return nullcontext()
