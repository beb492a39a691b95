"""`glimpse upscale`: a picture by self-exemplars, or one frame of a clip by fusing its neighbours."""

from collections.abc import Sequence
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError, naming, printable
from glimpse.face import bayesian_sr, colour, self_exemplar_sr
from glimpse.face.bayesian import MOST_SAMPLES
from glimpse.face.inputs import checked_scale
from glimpse.files.atomic import replacing
from glimpse.files.clips import Clip, files_at, open_clip
from glimpse.files.images import eight_bits
from glimpse.runtime.progress import say

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp")
OPTIONS: dict[str, Any] = {".jpg": {"quality": 95}, ".jpeg": {"quality": 95}, ".webp": {"lossless": True}}
LEAST_SIDE = 5  # pixels


def upscale(
    source: str,
    output: str,
    scale: int,
    frames: int,
    at: int | None,
    crop: Sequence[int] | None,
    bicubic: bool,
    device: str | None,
) -> None:
    path, target = Path(source).expanduser(), Path(output).expanduser()
    _check(path, target, frames)

    def remark(note: str) -> None:
        say(f"glimpse: {path}: {note}")

    files = files_at(path, remark)
    with naming(path):
        clip = open_clip(files)
        pixels = _check_size(clip, crop, scale)
        length = clip.counted(remark)
        shown = length // 2 if at is None else at
        if not 0 <= shown < length:
            raise GlimpseError(f"has frames 0 to {length - 1}, and so no frame {at}")
        count = min(frames, length)
        first = int(np.clip(shown - count // 2, 0, length - count))
        if count * pixels > MOST_SAMPLES:
            raise GlimpseError(f"too large: over {MOST_SAMPLES:,} pixels in all; see --frames and --crop")
        small = _stacked(clip, first, count, crop)

    reference = shown - first
    if count == 1:
        restored = self_exemplar_sr(small[0], scale, device)
        method = "from its own patches"
    else:
        restored = bayesian_sr(small, scale, reference, device=device)
        method = f"frame {shown}, from frames {first} to {first + count - 1}"
    if bicubic:
        restored = np.hstack([colour.bicubic(small[reference] / np.float32(255), scale), restored])
    _save(restored, target)
    print(printable(f"{target}: ×{scale}, {method}{'; bicubic is on the left' * bicubic}"))


def _check(path: Path, target: Path, frames: int) -> None:
    """Whatever can be refused before anything is read."""
    if target.suffix.lower() not in SUFFIXES:
        raise GlimpseError(f"{target}: the result's name must end in one of {', '.join(SUFFIXES)}")
    if path.resolve() in (target.resolve(), target.resolve().parent):
        raise GlimpseError(f"{target}: would replace or join the input; choose another place with -o")
    if frames < 1:
        raise GlimpseError(f"--frames is {frames}, and must be 1 or more")


def _check_size(clip: Clip, crop: Sequence[int] | None, scale: int) -> int:
    """From the first frame alone. Returns its number of pixels."""
    frame = _stacked(clip, 0, 1, crop)[0, ..., 0]
    height, width = frame.shape
    if min(height, width) < LEAST_SIDE:
        raise GlimpseError(f"{width}×{height} is too small; each side needs {LEAST_SIDE} pixels")
    try:
        checked_scale(scale, frame)
    except GlimpseError as error:
        raise GlimpseError(f"{error}; see --scale and --crop") from None
    return frame.size


def _stacked(clip: Clip, first: int, count: int, crop: Sequence[int] | None) -> Pixels:
    """(T, H, W, 4)"""
    frames = []
    sizes = set()
    for name, load in islice(clip.frames(first), count):
        with naming(Path(name).name) if clip.length > 1 else nullcontext():
            whole = load()
        sizes.add(whole.shape[:2])
        if len(sizes) > 1:
            raise GlimpseError("its pictures differ in size, so they are not frames of one clip")
        part = eight_bits(_cropped(whole, crop))
        frames.append(np.array(Image.fromarray(part).convert("RGBA")))
    return np.stack(frames)


def _cropped(frame: Array, crop: Sequence[int] | None) -> Array:
    rows, columns = frame.shape[:2]
    left, top, width, height = crop or (0, 0, columns, rows)
    if not (0 <= left < left + width <= columns and 0 <= top < top + height <= rows):
        raise GlimpseError(f"--crop must lie within its {columns}×{rows} pixels")
    return frame[top : top + height, left : left + width]


def _save(rgba: Array, target: Path) -> None:
    """Grey stays grey, and an opaque picture has no fourth channel."""
    pixels = np.rint(255 * rgba).astype(np.uint8)
    is_grey = (pixels[..., :3] == pixels[..., :1]).all()
    is_opaque = (pixels[..., 3] == 255).all() or target.suffix.lower() in (".jpg", ".jpeg")
    mode = "RGBA" if not is_opaque else "L" if is_grey else "RGB"
    with replacing(target) as temporary:
        Image.fromarray(pixels).convert(mode).save(temporary, **OPTIONS.get(target.suffix.lower(), {}))
