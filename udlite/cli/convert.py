"""`udlite convert`."""

import argparse

from udlite.cli import streams

configure = streams.add_file_options


def run(args: argparse.Namespace) -> None:
    from udlite.formats.outline import unannotated

    streams.run_jobs(args, streams.plan_folders(args), unannotated)
