"""The contact sheet: what was taken from each recording. A wrong answer usually shows here first."""

from collections.abc import Mapping
from pathlib import Path

import matplotlib
from PIL import Image, ImageDraw, ImageFont

from glimpse.identify.gallery import Reading

CELL, LINE, GAP = 72, 20, 4  # pixels
COLUMNS = 12
MOST_ROWS = 6  # of one person or probe
MOST_READINGS = 200


def contact_sheet(people: Mapping[str, Reading], probes: Mapping[str, Reading]) -> Image.Image:
    """A heading for each reading, then its notes, then a row of pictures for each crossing or face."""
    readings = {f"Probe: {name}": it for name, it in probes.items()}
    readings |= {f"Enrolled: {name}": it for name, it in people.items()}
    lines: list[tuple[str, str, list[Image.Image]]] = []  # text, its colour, and the pictures below it
    for heading, reading in list(readings.items())[:MOST_READINGS]:
        lines += [(heading, "black", []), *((note, "firebrick", []) for note in reading.notes[:MOST_ROWS])]
        for extract in reading.extracts[:MOST_ROWS]:
            lines.append((extract.caption, "dimgrey", [Image.fromarray(it) for it in extract.pictures[:COLUMNS]]))
        if len(reading.extracts) > MOST_ROWS:
            lines.append((f"and {len(reading.extracts) - MOST_ROWS} more", "dimgrey", []))
    if len(readings) > MOST_READINGS:
        lines.append((f"and {len(readings) - MOST_READINGS} more", "black", []))

    heights = [LINE + (CELL + GAP) * bool(pictures) for _, _, pictures in lines]
    sheet = Image.new("RGB", (COLUMNS * (CELL + GAP) + GAP, sum(heights) + GAP), "white")
    top = GAP
    fonts = Path(matplotlib.get_data_path(), "fonts", "ttf")
    plain, bold = (ImageFont.truetype(fonts / f"DejaVuSans{kind}.ttf", 12) for kind in ("", "-Bold"))
    for (text, colour, pictures), height in zip(lines, heights, strict=True):
        shown = " ".join(text.split())[-130:]  # a long path loses its start, and not its cause
        ImageDraw.Draw(sheet).text((GAP, top + 2), shown, colour, bold if colour == "black" else plain)
        for column, picture in enumerate(pictures):
            sheet.paste(picture.resize((CELL, CELL)), (GAP + column * (CELL + GAP), top + LINE))
        top += height
    return sheet
