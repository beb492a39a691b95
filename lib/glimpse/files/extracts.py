"""What is taken from a recording of someone, and how two such extracts are compared."""

import json
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from glimpse.arrays import Array, Pixels
from glimpse.cache import NOT_HASHED
from glimpse.cache.fingerprint import fingerprint
from glimpse.cache.stages import Stages
from glimpse.errors import GlimpseError
from glimpse.files.search import File


@dataclass(frozen=True)
class Extract:
    """One crossing, or one recording's looks at a face."""

    keys: Array  # what is compared, one for each silhouette or look
    pictures: Pixels  # (N, H, W): what they were made from, or some of that
    caption: str
    amount: int  # how much there was to go by: frames of a walk, or pixels across a face


type Extracted = tuple[list[Extract], list[str]]  # and anything that the user should know
type Read = Callable[[Any, Sequence[File]], Extracted]  # given its settings, and a recording


class Method(Protocol):
    name: str
    is_calibrated: bool  # whether the shipped thresholds were measured with it

    def extract(self, recording: Path, stages: Stages | None = None) -> Extracted:
        """If there are no extracts it raises `GlimpseError`. Slow work is kept in `stages`."""

    def scarcity(self, extract: Extract) -> float:
        """How little there is to go by. It falls towards 0 with more frames, or with a larger face."""

    def against(self, gallery: Sequence[Array]) -> Callable[[Array], Array]:
        """Given several people's keys, the function from a probe's keys to its distance from each of them."""


def fused(extracts: Sequence[Extract]) -> Extract:
    """All that is known of one person. Its amount is that of the poorest."""
    keys = np.concatenate([extract.keys for extract in extracts])
    return Extract(keys, extracts[0].pictures, "", min(extract.amount for extract in extracts))


def remembered(stages: Stages | None, read: Read, settings: Hashable, files: Sequence[File]) -> Extracted:
    """What `read` makes of the files, or its refusal. It is kept until they change, or the code or its settings do."""
    if stages is None:
        return read(settings, files)
    folder = stages.get("enrolled recording", _store, _reader(read, settings), files)
    stored = json.loads((folder / "extracts.json").read_bytes())
    if not stored["extracts"]:
        raise GlimpseError(stored["notes"][0])
    with np.load(folder / "arrays.npz") as arrays:
        numbered = enumerate(stored["extracts"])
        return [Extract(arrays[f"keys {n}"], arrays[f"pictures {n}"], *rest) for n, rest in numbered], stored["notes"]


@dataclass(frozen=True)
class _Reader:
    """Its code is hashed once for a whole gallery, since that takes longer than to open a recording from the cache."""

    read: Callable[[Sequence[File]], Extracted] = field(metadata=NOT_HASHED, repr=False)
    digest: str


@cache
def _reader(read: Read, settings: Hashable) -> _Reader:
    return _Reader(partial(read, settings), fingerprint(read, settings))


def _store(folder: Path, reader: _Reader, files: Sequence[File]) -> None:
    try:
        extracts, notes = reader.read(files)
    except GlimpseError as error:
        extracts, notes = [], [str(error)]
    arrays = {f"{part} {n}": getattr(it, part) for n, it in enumerate(extracts) for part in ("keys", "pictures")}
    np.savez_compressed(folder / "arrays.npz", **arrays)
    described = [(extract.caption, extract.amount) for extract in extracts]
    (folder / "extracts.json").write_text(json.dumps({"extracts": described, "notes": notes}))
