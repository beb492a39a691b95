"""ChokePoint (Wong, Chen, Mau, Sanderson and Lovell, 2011): its cropped faces and eye positions, for each portal."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from glimpse.cache.stages import Stages
from glimpse.errors import GlimpseError
from glimpse.face.datasets.tracks import SIZE, Track, choose_reference, shrink, write_tracks
from glimpse.files.images import IMAGE_SUFFIXES, read_grey
from glimpse.files.search import File, Report, find_files
from glimpse.runtime.progress import say

CLIP = r"(P[12][EL])_S([1-4])_C(\d)(?:\.\d)?"  # portal, session and camera; portal 2's come in parts
FACE = rf"/({CLIP})/(\d{{4}})/(\d+)(?:{'|'.join(map(re.escape, IMAGE_SUFFIXES))})$"
LABELS = rf"/({CLIP})\.xml$"
FRONTAL_CAMERAS = {"P1E": "1231", "P1L": "1231", "P2E": "3212", "P2L": "1232"}  # by session, as its authors list them
NAMES = {"P1E": "chokepoint", "P1L": "chokepoint-p1l", "P2E": "chokepoint-p2e", "P2L": "chokepoint-p2l"}


@dataclass(frozen=True)
class Portal:
    """One door in one direction, seen by one camera in each session."""

    name: str
    faces: Mapping[tuple[str, str], Mapping[int, File]]  # by clip and subject, then by frame number
    labels: Mapping[str, File]  # by clip

    def files(self) -> list[File]:
        return [*self.labels.values(), *(file for frames in self.faces.values() for file in frames.values())]


def find_portals(folder: Path, stages: Stages, report: Report = say) -> list[Portal]:
    """Each session is taken from its most frontal camera, or from the first that is there."""
    files = find_files(folder, re.compile(f"{FACE}|{LABELS}", re.IGNORECASE), stages, report)
    labels = {found[1].upper(): file for file in files[::-1] if (found := re.search(LABELS, file.name, re.IGNORECASE))}
    sessions: dict[tuple[str, int], dict[str, dict[tuple[str, str], dict[int, File]]]] = {}
    for file in files:
        if found := re.search(FACE, file.name, re.IGNORECASE):
            clip, portal, session, camera, subject, number = (part.upper() for part in found.groups())
            cameras = sessions.setdefault((portal, int(session)), {})
            cameras.setdefault(camera, {}).setdefault((clip, subject), {}).setdefault(int(number), file)
    portals = []
    for portal, name in NAMES.items():
        chosen = [
            cameras.get(FRONTAL_CAMERAS[portal][session - 1]) or cameras[min(cameras)]
            for (its_portal, session), cameras in sorted(sessions.items())
            if its_portal == portal
        ]
        faces = {key: frames for session in chosen for key, frames in session.items()}
        if len(chosen) == 1:
            raise GlimpseError(f"{folder}: ChokePoint's {portal} has one session here, and recognition needs two")
        if missing := sorted({clip for clip, _ in faces} - set(labels)):
            raise GlimpseError(f"{folder}: {missing[0]}.xml is missing; it is in ChokePoint's groundtruth.tar.xz")
        if faces:
            portals.append(Portal(name, faces, {clip: labels[clip] for clip, _ in faces}))
    return portals


def read_eyes(file: File) -> dict[tuple[int, int], tuple[float, float]]:
    """From the left eye to the right, in pixels, by subject and frame number."""
    try:
        return {
            (int(person.attrib["id"]), int(frame.attrib["number"])): (
                float(right.attrib["x"]) - float(left.attrib["x"]),
                float(right.attrib["y"]) - float(left.attrib["y"]),
            )
            for frame in ElementTree.parse(file.path).iter("frame")
            for person in frame.iter("person")
            for left, right in zip(person.iter("leftEye"), person.iter("rightEye"), strict=False)
        }
    except (ElementTree.ParseError, KeyError, ValueError) as error:
        raise GlimpseError(f"{file.name}: not ChokePoint's ground truth ({error})") from None


def write_portal(folder: Path, portal: Portal) -> None:
    eyes = {clip: read_eyes(file) for clip, file in portal.labels.items()}
    tracks: dict[tuple[str, str], Track] = {}
    skipped: list[tuple[str, str]] = []
    for (clip, subject), files in sorted(portal.faces.items()):
        faces = {}
        sequence = clip.partition(".")[0]
        for number, file in sorted(files.items()):
            try:
                faces[number] = shrink(read_grey(file.path)[None], SIZE)[0]
            except GlimpseError as error:
                skipped.append((file.name, str(error)))
        if not faces:
            continue
        times = list(faces)
        labelled = [number for number in faces if (int(subject), number) in eyes[clip]]
        if not labelled:
            skipped.append((f"{clip}/{subject}", "no eye positions"))
            continue
        known = np.array([eyes[clip][int(subject), number] for number in labelled])
        run, reference = choose_reference(np.array(times), np.array([np.interp(times, labelled, a) for a in known.T]).T)
        track = Track(sequence, subject, np.stack(list(faces.values()))[run], reference)
        tracks[sequence, subject] = max(tracks.get((sequence, subject), track), track, key=lambda it: len(it.frames))
    if not tracks:
        raise GlimpseError(f"{portal.name}: no usable face; {': '.join(skipped[0])}")
    write_tracks(folder, tracks.values(), skipped)
