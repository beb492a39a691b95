"""`glimpse identify`: enrol a gallery, rank it for each probe, and leave a contact sheet."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from glimpse.cache.stages import Stages
from glimpse.errors import GlimpseError, one_line, printable
from glimpse.files.atomic import replacing
from glimpse.files.extracts import Method
from glimpse.files.places import absolute, home, make_private_folder
from glimpse.identify.gallery import Gallery, Match, Reading, read_probe
from glimpse.identify.sheet import contact_sheet
from glimpse.identify.thresholds import checked_far
from glimpse.runtime.devices import choose_device
from glimpse.runtime.progress import say

SHOWN = 10  # of each ranking; --json has it all


def identify(
    gallery: str,
    probes: Sequence[str],
    by: str,
    segmenter: str,
    as_json: bool,
    far: float,
    threshold: float | None,
    weights: str | None,
    sheet: str | None,
    runs: str | None,
    device: str | None,
) -> int:
    """A probe or a person that cannot be read stops none of the others, and makes the exit status 1."""
    picture = Path(sheet).expanduser() if sheet else home() / "runs" / "contact_sheet.png"
    _check([gallery, *probes], far, threshold, weights, picture)
    enrolled = Gallery.enrol(gallery, _method(by, segmenter, weights, device), _stages(runs, gallery))
    for name, person in enrolled.people.items():
        _report(person, f"{name} is not enrolled; ")
    for path in enrolled.strays:
        _say(f"{path}: is not enrolled, since it is in no one's folder")

    answers, asked = [], {}
    for probe in probes:
        asked[probe] = reading = read_probe(Path(probe).expanduser(), enrolled.method)
        _report(reading)
        matches = enrolled.rank(reading.extracts, far, threshold) if reading.extracts else []
        answers.append({"probe": probe, "matches": list(map(asdict, matches))} | _error(reading))
        if matches and not as_json:
            print(_ranking(probe, matches), flush=True)
    if as_json:
        print(json.dumps(answers, indent=1))
    elif any(answer["matches"] for answer in answers):
        rule = f"within {threshold:g}" if threshold else f"nearer than all but about {far:g}% of strangers would be"
        print(f"Accepted means {rule}. A match is not evidence of identity.")

    try:
        if not sheet:
            make_private_folder(picture.parent)
        with replacing(picture) as temporary:
            contact_sheet(enrolled.people, asked).save(temporary)
        say(f"Contact sheet: {picture}")
    except (OSError, GlimpseError) as error:
        if sheet:
            raise
        _say(f"no contact sheet ({one_line(error)}); choose a place for it with --sheet")  # the answer still stands
    return int(not all(reading.extracts for reading in [*asked.values(), *enrolled.people.values()]))


def _check(inputs: Sequence[str], far: float, threshold: float | None, weights: str | None, picture: Path) -> None:
    """Whatever can be refused before any video is read."""
    checked_far(far)
    if threshold is not None and not threshold > 0:
        raise GlimpseError(f"the threshold is {threshold:g}, and must be a distance above zero")
    if weights and threshold is None:
        raise GlimpseError("--weights needs a --threshold of its own; notebook 08 shows how to measure one")
    if picture.suffix.lower() != ".png":
        raise GlimpseError(f"{picture}: the contact sheet's name must end in .png")
    paths = [Path(name).expanduser() for name in inputs]
    if missing := [path for path in paths if not path.exists()]:
        raise GlimpseError(f"{missing[0]}: no such file or folder")
    if any(picture.resolve().is_relative_to(path.resolve()) for path in paths):
        raise GlimpseError(f"{picture}: is among the recordings; choose another place with --sheet")


def _stages(runs: str | None, gallery: str) -> Stages | None:
    """Where the enrolled recordings are kept, unless nothing can be written there or it would seem to be a person."""
    folder = absolute(runs or home() / "runs") / "stages"
    if folder.is_relative_to(absolute(gallery)):
        return None
    try:
        make_private_folder(folder)
    except (OSError, GlimpseError):
        return None
    return Stages(folder) if os.access(folder, os.W_OK) else None


def _method(by: str, segmenter: str, weights: str | None, device: str | None) -> Method:
    """Each loads only its own libraries."""
    if by == "face":
        from glimpse.face.identification import ByFace

        if weights:
            raise GlimpseError("--weights is for --by gait; faces are matched without a model")
        return ByFace(choose_device(device))
    from glimpse.gait.identification import ByGait

    return ByGait.load(weights, choose_device(device), segmenter)


def _report(reading: Reading, if_empty: str = "") -> None:
    for note in reading.notes:
        _say(note if reading.extracts else if_empty + note)


def _say(text: str) -> None:
    say(f"glimpse: {text}")


def _error(reading: Reading) -> dict[str, str]:
    return {} if reading.extracts else {"error": "; ".join(reading.notes)}


def _ranking(probe: str, matches: Sequence[Match]) -> str:
    matches = [replace(match, name=printable(match.name)) for match in matches]
    best = matches[0].name if matches[0].accepted else "no match"
    width = max(len(match.name) for match in matches[:SHOWN])
    rows = [
        f"{rank:4}  {match.name:{width}}  {match.distance:.3f}{'  accepted' * match.accepted}"
        for rank, match in enumerate(matches[:SHOWN], 1)
    ]
    more = [f"      and {len(matches) - SHOWN} more"] * (len(matches) > SHOWN)
    return "\n".join([f"{printable(probe)}: {best}", *rows, *more, ""])
