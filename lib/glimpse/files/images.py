"""Image files: which they are, their order, and their pixels."""

import re
from pathlib import Path, PurePath

import numpy as np
from PIL import Image, ImageOps

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".pgm", ".ppm", ".pbm", ".tif", ".tiff")
MOST_PIXELS = 50_000_000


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
    try:
        with Image.open(path) as image:
            if image.width * image.height > MOST_PIXELS:
                raise Image.DecompressionBombError(f"{image.width}×{image.height} is over {MOST_PIXELS:,} pixels")
            ImageOps.exif_transpose(image, in_place=True)
            return np.asarray(image if image.mode[0] in "1IF" or image.mode == "L" else image.convert("RGBA"))
    except Image.DecompressionBombError as error:
        raise GlimpseError(f"too large: {error}") from None
    except (OSError, SyntaxError, ValueError):
        raise GlimpseError("not a readable image") from None


def read_grey(path: Path) -> Pixels:
    """An image's brightness in 8 bits: (H, W)."""
    image = read_image(path)
    if image.ndim == 3:
        return np.asarray(Image.fromarray(image).convert("L"))
    return (
        image
        if image.dtype == np.uint8
        else np.rint(image / (1 / 255 if image.dtype == bool else 257)).astype(np.uint8)
    )
