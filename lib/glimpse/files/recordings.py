"""Someone's own files: which of them make one recording, and whose it is."""

from pathlib import Path

from glimpse.errors import GlimpseError
from glimpse.files.images import ANIMATED_SUFFIXES, IMAGE_SUFFIXES, count_frames, list_folder
from glimpse.files.video import is_video

MOST_DEPTH = 3  # of folders within a person's
NO_PEOPLE = "expected a folder for each person, holding videos, images or folders of images"


def files_of(recording: Path) -> list[Path]:
    """A video or an image alone, or a folder's images in order."""
    if not recording.exists():
        raise GlimpseError(f"{recording}: no such file or folder")
    files = _images(recording) if recording.is_dir() else [recording]
    if not files:
        raise GlimpseError(f"{recording}: no images in it ({', '.join(IMAGE_SUFFIXES)})")
    return files


def recordings_in(folder: Path, depth: int = MOST_DEPTH) -> list[Path]:
    """Each video, animation, pickle and folder of images in it. Loose images are one more: the folder itself."""
    found = [folder] if _images(folder) else []
    for path in list_folder(folder):
        if path.is_dir():
            found += recordings_in(path, depth - 1) if depth else []
        elif is_video(path) or _is_clip(path) or path.suffix.lower() == ".pkl":
            found.append(path)
    return found


def people_in(folder: Path) -> dict[str, list[Path]]:
    """Each person's recordings, by the name of their folder."""
    people = {person.name: recordings_in(person) for person in person_folders(folder)}
    if not any(people.values()):
        raise GlimpseError(f"{folder}: {NO_PEOPLE}")
    return people


def person_folders(folder: Path) -> list[Path]:
    folders = [path for path in list_folder(folder) if path.is_dir()]
    if not folders:
        raise GlimpseError(f"{folder}: {NO_PEOPLE}")
    return folders


def strays_in(folder: Path) -> list[Path]:
    """The files that are in no one's folder."""
    return [path for path in list_folder(folder) if not path.is_dir()]


def _images(folder: Path) -> list[Path]:
    images = (path for path in list_folder(folder) if path.suffix.lower() in IMAGE_SUFFIXES and path.is_file())
    return [path for path in images if not _is_clip(path)]


def _is_clip(path: Path) -> bool:
    return path.suffix.lower() in ANIMATED_SUFFIXES and count_frames(path) > 1
