"""`glimpse reconstruct`: a photograph, its silhouette, its phase, and the walk that PA-GCRNet draws from it."""

from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from glimpse.arrays import Array, Pixels
from glimpse.errors import GlimpseError, naming, printable
from glimpse.files.atomic import replacing
from glimpse.files.clips import files_at
from glimpse.files.images import as_rgb
from glimpse.gait.models import PAGCRNet
from glimpse.gait.shipped import load_pretrained
from glimpse.gait.silhouettes.crossings import Skipped
from glimpse.gait.silhouettes.reading import Segmentation, open_walk, read_crossings
from glimpse.gait.silhouettes.screening import ROUTINE, chief_cause, strides
from glimpse.runtime.devices import choose_device
from glimpse.runtime.progress import say

PANEL, GAP, CAPTION = 256, 8, 26  # pixels
DIAL = 90  # pixels, the radius of the phase's circle
MILLISECONDS = 40  # a frame, so that a cycle takes a second
BLUE, ORANGE = "#0173b2", "#de8f05"


def reconstruct(source: str, output: str, segmenter: str, device: str | None) -> None:
    path, target = Path(source).expanduser(), Path(output).expanduser()
    if target.suffix.lower() != ".gif":
        raise GlimpseError(f"{target}: the result's name must end in .gif")
    if path.resolve() in (target.resolve(), target.resolve().parent):
        raise GlimpseError(f"{target}: would replace or join the input; choose another place with -o")
    chosen = choose_device(device)
    picture, silhouette, which = _snapshot(path, Segmentation(segmenter, device=str(chosen)))

    model = load_pretrained("pa-gcrnet", chosen)
    assert isinstance(model, PAGCRNet)
    phase = float(model.phase(silhouette[None])[0])
    first, *rest = _frames(picture, silhouette, phase, model.reconstruct(silhouette[None])[0])
    with replacing(target) as temporary:
        first.save(temporary, save_all=True, append_images=rest, duration=MILLISECONDS, loop=0)
    print(printable(f"{target}: the walk drawn from {which}, at a phase of {np.degrees(phase):.0f}°"))


def _snapshot(path: Path, segmentation: Segmentation) -> tuple[Pixels, Pixels, str]:
    """Of several frames, the one with the longest stride, which shows the most. Returns it, its silhouette and name."""

    def remark(note: str) -> None:
        say(f"glimpse: {path}: {note}")

    files = files_at(path, remark)
    skipped: Skipped = []
    with naming(path):
        clip = open_walk(files)
        crossing = max(read_crossings(clip, skipped, segmentation, remark), key=len, default=None)
        if crossing is None:
            raise GlimpseError(chief_cause(skipped))
        best = int(strides(crossing).argmax())
        name, load = next(clip.frames(first=int(crossing.times[best])))
        picture = as_rgb(load())
    for cause in dict.fromkeys(cause for _, cause in skipped if cause not in ROUTINE):
        remark(f"skipped some frames: {cause}")
    return picture, crossing.frames[best], name


def _frames(picture: Pixels, silhouette: Pixels, phase: float, cycle: Array) -> list[Image.Image]:
    """Four panels, of which the dial's hand and the walk move. It starts at the silhouette's own phase."""
    font = ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"), 14)
    lefts = [GAP + column * (PANEL + GAP) for column in range(4)]
    still = Image.new("RGB", (4 * (PANEL + GAP) + GAP, PANEL + GAP + CAPTION), "white")
    still.paste(ImageOps.pad(Image.fromarray(picture), (PANEL, PANEL), color="white"), (lefts[0], GAP))
    still.paste(_enlarged(silhouette), (lefts[1], GAP))
    captions = [
        "the picture",
        "its silhouette, facing left",
        f"its phase: {np.degrees(phase):.0f}°",
        "PA-GCRNet's guess",
    ]
    pen = ImageDraw.Draw(still)
    for left, caption in zip(lefts, captions, strict=True):
        pen.text((left + PANEL / 2, GAP + PANEL + CAPTION / 2), caption, "black", font, anchor="mm")
    centre = lefts[2] + PANEL / 2, GAP + PANEL / 2

    def on_dial(angle: float) -> tuple[float, float]:
        return centre[0] + DIAL * np.cos(angle), centre[1] - DIAL * np.sin(angle)

    pen.circle(centre, DIAL, outline="grey", width=2)
    pen.text((centre[0] + DIAL + 12, centre[1]), "0°", "grey", font, anchor="lm")
    pen.circle(on_dial(phase), 9, fill=ORANGE)

    frames = []
    for index in np.roll(np.arange(len(cycle)), -round(phase / (2 * np.pi) * len(cycle))):
        frame = still.copy()
        frame.paste(_enlarged(np.rint(255 * cycle[index]).astype(np.uint8)), (lefts[3], GAP))
        ImageDraw.Draw(frame).line([centre, on_dial(2 * np.pi * index / len(cycle))], BLUE, 4)
        frames.append(frame)
    palette = frames[0].quantize(method=Image.Quantize.MAXCOVERAGE)  # one for all, or the photograph would flicker
    return [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]


def _enlarged(silhouette: Pixels) -> Image.Image:
    return Image.fromarray(silhouette).resize((PANEL, PANEL), Image.Resampling.BICUBIC)
