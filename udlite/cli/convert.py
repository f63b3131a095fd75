"""`udlite convert`."""

import argparse

from udlite.cli import streams
from udlite.cli.phrases import add_head_rules, head_rules_for


def configure(parser: argparse.ArgumentParser) -> None:
    streams.add_file_options(parser)
    add_head_rules(parser)


def run(args: argparse.Namespace) -> None:
    from udlite.formats.outline import unannotated

    jobs = streams.plan_folders(args, [args.head_rules])
    with head_rules_for(args, (path for job in jobs for path in job.inputs)) as rules:
        args.head_rules = rules
        streams.run_jobs(args, jobs, unannotated)
