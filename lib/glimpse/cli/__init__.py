"""The `glimpse` command. It imports nothing slow until it has something to do."""

import argparse
import io
import pkgutil
import signal
import sys
from collections.abc import Sequence

from glimpse.errors import one_line, printable
from glimpse.files.places import DEFAULT_FAR, DEFAULT_PROFILE, PROFILE_NAMES, SEGMENTERS

COMMANDS = {
    "run": "glimpse.cli.run:run",
    "identify": "glimpse.cli.identify:identify",
    "reconstruct": "glimpse.cli.reconstruct:reconstruct",
    "upscale": "glimpse.cli.upscale:upscale",
    "notebooks": "glimpse.course.exercises:copy_notebooks",
    "train": "glimpse.cli.train:train_by_name",
    "cache": "glimpse.cli.cache:cache",
    "bench": "glimpse.cli.bench.timing:bench",
}


def parser() -> argparse.ArgumentParser:
    glimpse = argparse.ArgumentParser("glimpse", description="Recognising a person from very little.")
    commands = glimpse.add_subparsers(dest="command", required=True)
    run = commands.add_parser("run", help="run the notebooks, and regenerate every figure and table")
    identify = commands.add_parser("identify", help="rank some enrolled people by how like a recording they are")
    reconstruct = commands.add_parser("reconstruct", help="draw a whole walk from one photograph, as PA-GCRNet does")
    upscale = commands.add_parser("upscale", help="enlarge a picture, or a frame of a clip, by super-resolution")
    notebooks = commands.add_parser("notebooks", help="copy the notebooks into a folder, to open in JupyterLab")
    train = commands.add_parser("train", help="run one training into the cache, without Jupyter; also under torchrun")
    cache = commands.add_parser("cache", help="list what is cached, with its size and its cost, or clear some of it")
    bench = commands.add_parser("bench", help="time each job beside the plain way of doing it")

    _add_identify_options(identify)
    _add_upscale_options(upscale)
    reconstruct.epilog = "The walk is a guess from one outline, and is not how anyone was seen to move."
    reconstruct.add_argument("source", metavar="INPUT", help="a photograph, a mask or a video, from the side")
    reconstruct.add_argument("-o", "--output", metavar="FILE", required=True, help="for the result, such as walk.gif")
    cutting = "learned, the default, fetches 323 MB once; graph-cut needs a fixed camera and no shadows"
    for command in (identify, reconstruct):
        command.add_argument("--segmenter", choices=SEGMENTERS, default=SEGMENTERS[0], help=cutting)
    notebooks.add_argument("folder", metavar="DIR", help="a notebook that is already there is left as it is")
    train.add_argument("recipe", metavar="RECIPE", help="such as joint or stripnet; a wrong name lists them all")
    datasets = "such as casia-b, or the name of a folder of people in --data (default: the recipe's synthetic set)"
    train.add_argument("--dataset", metavar="NAME", help=datasets)
    train.add_argument("--score", action="store_true", help="then print its rank-1 and EER on the test subjects")
    cleared = (
        "remove the stages whose names start so, or 'unfinished', 'damaged' or 'all'; with no name, all but models"
    )
    cache.add_argument("--clear", metavar="NAME", nargs="*", help=cleared)
    for command in (run, train, cache):
        command.add_argument("--runs", metavar="DIR", help="for the cache and the executed notebooks (default: runs/)")
    for command in (run, train):
        command.add_argument(
            "--data", metavar="DIR", help="real datasets, packed or not (default: data/, if it exists)"
        )
        command.add_argument("--retrain", action="store_true", help="train what the shipped weights stand in for")
    run.add_argument("--out", metavar="DIR", help="for figures and tables (default: figures/PROFILE/)")
    run.add_argument("--only", metavar="N", nargs="+", action="extend", help="notebooks by number, such as: 02 04")
    run.add_argument("--download", action="store_true", help="show ChokePoint's terms, and fetch it into --data")
    run.add_argument("--solutions", action="store_true", help="also run the solutions of the exercises")
    bench.add_argument("--json", dest="as_json", action="store_true", help="print the times, in seconds, as JSON")
    bench.add_argument("--only", metavar="JOB", nargs="+", action="extend", help="jobs by name, such as: pair scoring")
    for command in (run, train, bench):
        command.add_argument("--profile", choices=PROFILE_NAMES, default=DEFAULT_PROFILE, help="default: %(default)s")
    for command in (run, identify, reconstruct, upscale, train, bench):
        command.add_argument(
            "--device", metavar="D", help="cuda, cuda:1, mps or cpu (default: a CUDA card that works, or else cpu)"
        )
    return glimpse


def _add_identify_options(identify: argparse.ArgumentParser) -> None:
    identify.epilog = "For teaching and research, on people who agreed to it. A match is not evidence of identity."
    add = identify.add_argument
    strictness = identify.add_mutually_exclusive_group()
    add("gallery", metavar="GALLERY", help="a folder for each person, holding recordings of them")
    add("probes", metavar="PROBE", nargs="+", help="a video, a photograph, a mask, or a folder of them")
    add("--by", choices=("gait", "face"), default="gait", help="default: %(default)s")
    add("--json", dest="as_json", action="store_true", help="print every ranking as JSON")
    add("--sheet", metavar="PNG", help="for the pictures of what was extracted (default: runs/contact_sheet.png)")
    add("--runs", metavar="DIR", help="for the cache of the enrolled recordings (default: runs/)")
    add("--weights", metavar="FILE", help="a gait model of your own; it needs --threshold")
    rate = "the chance that a stranger gets any name, in percent from 0.1 to 10 (default: %(default)s)"
    strictness.add_argument("--far", metavar="PERCENT", type=percent, default=DEFAULT_FAR, help=rate)
    strictness.add_argument("--threshold", metavar="D", type=float, help="accept within this distance instead")


def _add_upscale_options(upscale: argparse.ArgumentParser) -> None:
    upscale.epilog = "The detail is an estimate, and is not evidence of what was there."
    add = upscale.add_argument
    add("source", metavar="INPUT", help="a picture, a clip or a folder of frames, grey or in colour")
    add("-o", "--output", metavar="FILE", required=True, help="for the result, such as face.png")
    add("--scale", metavar="N", type=int, default=2, help="from 1 to 8 (default: %(default)s)")
    add("--frames", metavar="N", type=int, default=15, help="how many of a clip's are fused (default: %(default)s)")
    add("--at", metavar="N", type=int, help="the frame that is shown, counting from 0 (default: the middle one)")
    add("--crop", metavar=("LEFT", "TOP", "WIDTH", "HEIGHT"), type=int, nargs=4, help="only this part, in pixels")
    add("--bicubic", action="store_true", help="put plain bicubic interpolation beside it, on the left")


def percent(text: str) -> float:
    return float(text.removesuffix("%"))


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(parser().parse_args(arguments))
    command = options.pop("command")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot carry every name
        sys.stdout.reconfigure(errors="backslashreplace")
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the kernel is stopped too
    try:
        return int(pkgutil.resolve_name(COMMANDS[command])(**options) or 0)
    except Exception as error:
        if not (message := one_line(error)):
            raise
        print(f"glimpse: {printable(message)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        resumes = "; the same command resumes from the last checkpoint" if command in ("run", "train") else ""
        print(f"glimpse: interrupted{resumes}", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, previous)
