"""Image files: which they are, their order, and their pixels."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps, ImageSequence
from pillow_heif import register_heif_opener

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError

ANIMATED_SUFFIXES = (".gif", ".webp", ".tif", ".tiff")  # of the files that often hold several frames
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".heic", ".heif", ".bmp", ".pgm", ".ppm", ".pbm", *ANIMATED_SUFFIXES)
MOST_PIXELS = 50_000_000
MOST_FRAMES = 100_000

register_heif_opener()


def natural_order(path: PurePath | str) -> list[str | int]:
    """A sort key that puts frame 2 before frame 10, whatever the letter case."""
    pieces = re.split(r"([0-9]+)", str(path).lower())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def list_folder(folder: Path) -> list[Path]:
    """What a person sees in a folder, in the order that they would expect."""
    try:
        return sorted((path for path in folder.iterdir() if not is_hidden(path.name)), key=natural_order)
    except OSError as error:
        raise GlimpseError(f"{folder}: {error.strerror}") from None


def read_image(path: Path) -> Array:
    """An image as it is shown: (H, W) if grey, of any depth, and otherwise (H, W, 4) RGBA."""
    with _opened(path) as image:
        if _has_frames(image):
            raise GlimpseError("holds several frames, and so cannot be one frame among others")
        return _pixels(image)


def read_animation(path: Path) -> Iterator[Array]:
    """Each frame of a GIF, or each page of a TIFF, as `read_image` gives a picture."""
    with _opened(path) as image:
        yield from map(_pixels, ImageSequence.Iterator(image))


def count_frames(path: Path) -> int:
    """A file that cannot be opened counts as one; reading it says why."""
    with suppress(GlimpseError), _opened(path) as image:
        return int(getattr(image, "n_frames", 1)) if _has_frames(image) else 1
    return 1


def eight_bits(image: Array) -> Pixels:
    """From what `read_image` gives: (H, W) if grey, and otherwise (H, W, 4)."""
    if image.dtype == np.uint8:
        return image
    white = 1 if image.max() <= 1 else 255 if image.max() <= 255 and image.dtype != np.uint16 else 2**16 - 1
    return np.rint(image * (255 / white)).clip(0, 255).astype(np.uint8)


def as_grey(image: Array) -> Pixels:
    """An image's brightness in 8 bits: (H, W)."""
    return np.asarray(cv2.cvtColor(image, cv2.COLOR_RGBA2GRAY)) if image.ndim == 3 else eight_bits(image)


def as_rgb(image: Array) -> Pixels:
    """(H, W, 3) in 8 bits."""
    image = eight_bits(image)
    return np.ascontiguousarray(image[..., :3]) if image.ndim == 3 else np.dstack([image] * 3)


def read_grey(path: Path) -> Pixels:
    return as_grey(read_image(path))


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path) as image:
            yield image
    except GlimpseError:
        raise
    except Image.DecompressionBombError as error:
        raise GlimpseError(f"too large: {error}") from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError):  # the last two are the HEIC decoder's
        raise GlimpseError("not a readable image") from None


def _has_frames(image: Image.Image) -> bool:
    """A phone's JPEG or HEIC may hold more images too, but those are such things as a map of depth."""
    return image.format not in ("MPO", "HEIF") and getattr(image, "is_animated", False)


def _pixels(image: Image.Image) -> Array:
    if image.width * image.height > MOST_PIXELS:
        raise GlimpseError(f"too large: {image.width}×{image.height} is over {MOST_PIXELS:,} pixels")
    is_upright = image.getexif().get(ExifTags.Base.Orientation, 1) == 1
    shown = image if is_upright else ImageOps.exif_transpose(image)
    return np.asarray(shown if shown.mode[0] in "1IF" or shown.mode == "L" else shown.convert("RGBA"))
