"""The paper's two ways to compare faces (Section 3.2). In both, more means more alike."""

from functools import lru_cache

import torch
from torch import Tensor
from torch.nn import functional

from glimpse.arrays import Array
from glimpse.errors import GlimpseError
from glimpse.face.inputs import Device, batches, grey_and_colour, on_device

LBP_GRID = 4
RING = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))  # a 3×3 neighbourhood, clockwise
UNIFORM = tuple(code for code in range(256) if (code ^ (code >> 1 | (code & 1) << 7)).bit_count() <= 2)
BLOCKS = 5  # each way, if that leaves them at least LEAST_BLOCK pixels
LEAST_BLOCK = 4
FLAT = 1e-5  # a block whose pixels vary less than this correlates with nothing
MOST_SCORES = 2**22  # held at a time


def lbp_similarity(probes: Array, gallery: Array, device: Device = None, regions: int = LBP_GRID) -> Array:
    """The cosine between regional histograms of local binary patterns: (P, H, W), (G, H, W) -> (P, G)."""
    if regions < 1:
        raise GlimpseError("regions must be 1 or more")
    a, b = (
        torch.cat([lbp_histograms(faces[some], regions) for some in batches(faces, faces[0].numel() // 4)])
        for faces in _pair(probes, gallery, device)
    )
    return (functional.normalize(a, dim=1) @ functional.normalize(b, dim=1).T).cpu().numpy()


def lbp_codes(faces: Tensor) -> Tensor:
    """For each inner pixel, a bit for each neighbour that is at least as bright: (N, H, W) -> (N, H − 2, W − 2)."""
    centre = faces[:, 1:-1, 1:-1]
    codes = torch.zeros_like(centre, dtype=torch.uint8)
    height, width = centre.shape[1:]
    for bit, (row, column) in enumerate(RING):
        codes.add_(faces[:, row : row + height, column : column + width] >= centre, alpha=1 << bit)
    return codes


def lbp_histograms(faces: Tensor, regions: int = LBP_GRID) -> Tensor:
    """In each region of a grid, a count of each of the 58 patterns with one bright arc, and one of all others."""
    codes = lbp_codes(faces)
    bins = len(UNIFORM) + 1
    bin_of_code, region = _lbp_tables(codes.shape[1:], regions, faces.device)
    places = bin_of_code.take(codes.long()).add_(region, alpha=bins).flatten(1)
    return faces.new_zeros(len(faces), bins * regions**2).scatter_add_(1, places, faces.new_ones(1).expand_as(places))


@lru_cache(maxsize=8)
def _lbp_tables(size: tuple[int, ...], regions: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """The bin of each of the 256 codes, and the region of each pixel."""
    bins = [UNIFORM.index(code) if code in UNIFORM else len(UNIFORM) for code in range(256)]
    rows, columns = (torch.arange(length, device=device) * regions // length for length in size)
    return torch.tensor(bins, device=device), regions * rows[:, None] + columns


def spatial_correlation(
    probes: Array, gallery: Array, device: Device = None, blocks: int = BLOCKS, search: float = 0.25
) -> Array:
    """The sum, over a probe's blocks, of the best Pearson correlation nearby: (P, H, W), (G, H, W) -> (P, G).

    There are so many `blocks` each way, and each is looked for within `search` times its size. By default a 40×40 face
    has 25 blocks of 8×8, each searched for within 2 pixels.
    """
    if blocks < 1 or not 0 < search <= 1:
        raise GlimpseError("blocks must be 1 or more, and search above 0 and at most 1")
    a, b = _pair(probes, gallery, device)
    counts = [min(max(length // LEAST_BLOCK, 1), blocks) for length in a.shape[1:]]
    block = [length // count for length, count in zip(a.shape[1:], counts, strict=True)]
    reach = max(int(search * min(block)), 1)
    tops, lefts = (
        range(n % size // 2, n - size + 1, size)[:blocks] for n, size in zip(a.shape[1:], block, strict=True)
    )
    padded = functional.pad(b, [reach] * 4, "replicate")  # so that an outer block can follow a shift too
    scores = a.new_zeros(len(a), len(b))
    for top in tops:
        for left in lefts:
            mine = _standardised(a[:, top : top + block[0], left : left + block[1]])  # (P, pixels)
            window = padded[:, top : top + block[0] + 2 * reach, left : left + block[1] + 2 * reach]
            shifted = window.unfold(1, block[0], 1).unfold(2, block[1], 1)  # (G, shifts down, shifts across, *block)
            step = max(MOST_SCORES // ((2 * reach + 1) ** 2 * max(mine.shape)), 1)
            for some, total in zip(shifted.split(step), scores.split(step, dim=1), strict=True):
                total += (_standardised(some).flatten(1, 2) @ mine.T).amax(dim=1).T
    return scores.cpu().numpy()


def _standardised(blocks: Tensor) -> Tensor:
    """Zero mean and unit length, so that a dot product is Pearson's correlation."""
    centred = blocks.flatten(-2) - blocks.mean(dim=(-2, -1))[..., None]
    length = centred.norm(dim=-1, keepdim=True)
    return torch.where(length > FLAT * centred.shape[-1] ** 0.5, centred / length, 0)


def _pair(probes: Array, gallery: Array, device: Device) -> tuple[Tensor, Tensor]:
    a, b = (grey_and_colour(faces, {3: "(N, H, W)"})[0] for faces in (probes, gallery))
    if a.shape[1:] != b.shape[1:] or min(a.shape[1:]) < 3:
        raise GlimpseError(f"probes and gallery must be of one size, at least 3×3, not {a.shape[1:]} and {b.shape[1:]}")
    return on_device(a, device), on_device(b, device)
