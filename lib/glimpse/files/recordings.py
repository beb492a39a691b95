"""Someone's own files: which of them make one recording, and whose it is."""

from pathlib import Path

from glimpse.errors import GlimpseError
from glimpse.files.images import IMAGE_SUFFIXES, list_folder
from glimpse.files.video import is_video

MOST_DEPTH = 3  # of folders within a person's


def files_of(recording: Path) -> list[Path]:
    """A video or an image alone, or a folder's images in order."""
    if not recording.exists():
        raise GlimpseError(f"{recording}: no such file or folder")
    files = _images(recording) if recording.is_dir() else [recording]
    if not files:
        raise GlimpseError(f"{recording}: no images in it ({', '.join(IMAGE_SUFFIXES)})")
    return files


def recordings_in(folder: Path, depth: int = MOST_DEPTH) -> list[Path]:
    """Each video, pickle and folder of images in it. Images that lie loose are one more: the folder itself."""
    found = [folder] if _images(folder) else []
    for path in list_folder(folder):
        if path.is_dir():
            found += recordings_in(path, depth - 1) if depth else []
        elif is_video(path) or path.suffix.lower() == ".pkl":
            found.append(path)
    return found


def people_in(folder: Path) -> dict[str, list[Path]]:
    """Each person's recordings, by the name of their folder."""
    people = {person.name: recordings_in(person) for person in list_folder(folder) if person.is_dir()}
    if not any(people.values()):
        raise GlimpseError(f"{folder}: expected a folder for each person, holding videos, images or folders of images")
    return people


def _images(folder: Path) -> list[Path]:
    return [path for path in list_folder(folder) if path.suffix.lower() in IMAGE_SUFFIXES and path.is_file()]
