"""Gathers the commands. Spawned workers import this module again, so it stays light."""

import sys


def main() -> None:
    from annotator.cli.app import run

    run(sys.argv[1:])
