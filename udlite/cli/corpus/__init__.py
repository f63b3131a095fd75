"""`udlite corpus`: one module for each of its commands."""

import argparse
from importlib import import_module

COMMANDS = {
    "annotate": "parse folders of files, in a run that can be killed and started again",
    "vectors": "learn word vectors from raw text",
    "check": "flag doubtful trees, and keep the good ones",
    "rewrite": "correct or convert trees by rules written in Python",
    "self-train": "train a better model on a treebank and on text that a teacher parses",
}


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        module = import_module(f"{__name__}.{name.replace('-', '_')}")
        command = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        module.configure(command)
        command.set_defaults(run=module.run)


def run(args: argparse.Namespace) -> int | None:
    return args.run(args)
