"""The `glimpse` command. It imports nothing slow until it has something to do."""

import argparse
import pkgutil
import signal
import sys
from collections.abc import Sequence

from glimpse.errors import GlimpseError
from glimpse.places import ABLATION_NAMES, DEFAULT_PROFILE, PROFILE_NAMES, RECIPE_NAMES

COMMANDS = {
    "run": "glimpse.runner:run",
    "train": "glimpse.train_command:train_by_name",
    "bench": "glimpse.bench.timing:bench",
}


def parser() -> argparse.ArgumentParser:
    glimpse = argparse.ArgumentParser("glimpse", description="Recognising a person from very little.")
    commands = glimpse.add_subparsers(dest="command", required=True)
    run = commands.add_parser("run", help="run the notebooks, and regenerate every figure and table")
    train = commands.add_parser("train", help="run one training into the cache, without Jupyter; also under torchrun")
    bench = commands.add_parser("bench", help="time each job beside the plain way of doing it")

    recipes = f"{', '.join(RECIPE_NAMES)}; or one of notebook 05's: {', '.join(ABLATION_NAMES)}"
    train.add_argument("recipe", metavar="RECIPE", choices=RECIPE_NAMES + ABLATION_NAMES, help=recipes)
    train.add_argument("--dataset", metavar="NAME", help="such as casia-b (default: the recipe's synthetic set)")
    for command in (run, train):
        command.add_argument(
            "--data", metavar="DIR", help="real datasets, packed or not (default: data/, if it exists)"
        )
        command.add_argument("--runs", metavar="DIR", help="for the cache and the executed notebooks (default: runs/)")
        command.add_argument("--retrain", action="store_true", help="train what the shipped weights stand in for")
    run.add_argument("--out", metavar="DIR", help="for figures and tables (default: figures/PROFILE/)")
    run.add_argument("--only", metavar="N", nargs="+", action="extend", help="notebooks by number, such as: 02 04")
    run.add_argument("--download", action="store_true", help="show ChokePoint's terms, and fetch it into --data")
    bench.add_argument("--json", dest="as_json", action="store_true", help="print the times, in seconds, as JSON")
    bench.add_argument("--only", metavar="JOB", nargs="+", action="extend", help="jobs by name, such as: pair scoring")
    for command in (run, train, bench):
        command.add_argument("--profile", choices=PROFILE_NAMES, default=DEFAULT_PROFILE, help="default: %(default)s")
        command.add_argument(
            "--device", metavar="D", help="cuda, cuda:1, mps or cpu (default: the first that is there)"
        )
    return glimpse


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(parser().parse_args(arguments))
    command = options.pop("command")
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the kernel is stopped too
    try:
        pkgutil.resolve_name(COMMANDS[command])(**options)
    except (GlimpseError, OSError) as error:
        print(f"glimpse: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        resumes = "; the same command resumes from the last checkpoint" * (command != "bench")
        print(f"glimpse: interrupted{resumes}", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, previous)
    return 0
