"""PatchMatch (Barnes and others, 2009) over a pyramid, with an affine transform for each patch.

A match is five numbers: x and y in the input, from 0 to 1; the pyramid level, which may be a fraction; a rotation;
and a shear. All pixels search at once, so good matches spread by jumps rather than along a scan line.
"""

import math
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional

from glimpse.face.numerics.resampling import centres, resize, sample

STEP = 2 ** (1 / 3)  # between levels of the pyramid
LEVELS = 10  # down to an eighth
PATCH = 5
PATCH_SIGMA = 3.0
MOST_OFFSET = 0.25  # of brightness, between a patch and its match
MOST_SHEAR = 0.5
SCALE_COST = 1e-4  # for each unit by which a match is shrunk less than the image has grown
PERTURBATION = (1.0, 1.0, 3.0, math.pi / 4, 0.15)  # the widest change to each number of a match
MARGIN = 5  # round each level in the atlas; a turned patch reaches this far
CHUNK = 2**13  # patches compared at a time
LEAST_COST = 1e-5  # a better match than this earns no more votes


class Exemplars:
    """Each level of the pyramid twice: sharp, and blurry as it looks when enlarged from the level below.

    The levels lie side by side in one atlas, so that a single call samples from any of them.
    """

    def __init__(self, images: Tensor) -> None:
        height, width = images.shape[1:]
        sizes = [(max(round(height / STEP**n), 1), max(round(width / STEP**n), 1)) for n in range(LEVELS + 1)]
        self.levels = max(sum(min(size) >= PATCH for size in sizes[:-1]), 1)
        pyramid = [resize(images, size) for size in sizes[: self.levels + 1]]
        tiles, places, left = [], [], 0
        for sharp, smaller in pairwise(pyramid):
            rows, columns = sharp.shape[1:]
            blurry = resize(smaller, (rows, columns))
            margins = [MARGIN, MARGIN, MARGIN, MARGIN + height - rows]
            tiles.append(functional.pad(torch.stack([blurry, sharp]), margins, "replicate"))
            places.append((left + MARGIN, columns, rows))
            left += columns + 2 * MARGIN
        self.blurry, self.sharp = torch.cat(tiles, dim=-1)
        self.lefts, self.widths, self.heights = torch.tensor(places, device=images.device).float().T

        # From a patch's centre and 2×2 matrix, in pixels of the atlas, to its 25 points as `sample` wants them.
        across, down = (centres((PATCH, PATCH), images.device).flatten(0, 1) - PATCH / 2).T
        terms = torch.stack([torch.ones_like(across), across, down])
        to_unit = torch.diag(2 / torch.tensor([left, height + 2 * MARGIN], device=images.device))
        self.basis = torch.einsum("tp,ij->itpj", terms, to_unit).reshape(6, -1)
        self.middle = left / 2, height / 2
        self.weights = torch.softmax(-(across**2 + down**2) / (2 * PATCH_SIGMA**2), dim=0)

    def affines(self, matches: Tensor) -> Tensor:
        """(5, ...) -> (6, ...): the centre's x from the atlas's middle and its change across and down; then y's."""
        x, y, level, rotation, shear = matches
        nearest = level.round()
        zoom = STEP ** (level - nearest)
        index = nearest.long()
        cos, sin = zoom * rotation.cos(), zoom * rotation.sin()
        x = self.lefts.take(index) + x * self.widths.take(index) - self.middle[0]
        y = y * self.heights.take(index) - self.middle[1]
        return torch.stack([x, cos, shear * cos - sin, y, sin, shear * sin + cos])

    def patches(self, atlas: Tensor, affines: Tensor, mode: str = "bilinear") -> Tensor:
        """(6, N, M) -> (N, M, 25)"""
        return sample(atlas, (affines.movedim(0, -1).contiguous() @ self.basis).unflatten(-1, (-1, 2)), mode)

    def bounded(self, matches: Tensor) -> Tensor:
        least = matches.new_tensor([0, 0, 0, -math.inf, -MOST_SHEAR])
        most = matches.new_tensor([1, 1, self.levels - 1, math.inf, MOST_SHEAR])
        return matches.clamp(least.view(5, 1, 1, 1), most.view(5, 1, 1, 1))


class PatchMatch:
    """The best match found so far for the patch round each pixel of `images` (N, H, W), which have grown by `gain`."""

    def __init__(self, exemplars: Exemplars, images: Tensor, gain: float, start: Tensor | None = None) -> None:
        self.exemplars, self.gain, self.size = exemplars, gain, images.shape[1:]
        self.random = torch.Generator().manual_seed(images[0].numel())  # shared by a batch, so its size has no effect
        padded = functional.pad(images[:, None], [PATCH // 2] * 4, "replicate")
        self.targets = functional.unfold(padded, PATCH).mT.contiguous()  # (N, H × W, 25)
        self.chunk = max(CHUNK * (256 if images.is_cuda else 1) // len(images), 1)

        # A patch is first matched to its own place, one level down; edges look the same there.
        self.matches = images.new_zeros(5, *images.shape)
        self.matches[:2] = (centres(self.size, images.device) / images.new_tensor(self.size[::-1])).movedim(-1, 0)[
            :, None
        ]
        self.costs = self.cost(self.matches)
        if start is not None:
            self.consider(functional.interpolate(start, self.size, mode="nearest-exact"))
        self.iteration = 0

    def cost(self, matches: Tensor) -> Tensor:
        """The weighted squared difference, forgiving some brightness, and a charge for too little scale: (N, H, W)."""
        source, costs = self.exemplars, []
        affines = source.affines(matches).flatten(2)
        for some, targets in zip(affines.split(self.chunk, dim=2), self.targets.split(self.chunk, dim=1), strict=True):
            difference = source.patches(source.blurry, some).sub_(targets)
            mean = difference @ source.weights
            offset = mean.clamp(-MOST_OFFSET, MOST_OFFSET)
            costs.append(difference.square_() @ source.weights - offset * (2 * mean - offset))
        return torch.cat(costs, dim=1).view_as(matches[0]) + SCALE_COST * (self.gain - STEP ** matches[2]).relu()

    def consider(self, candidates: Tensor) -> None:
        candidates = self.exemplars.bounded(candidates)
        costs = self.cost(candidates)
        self.matches = torch.where(costs < self.costs, candidates, self.matches)
        self.costs = torch.minimum(costs, self.costs)

    def propagate(self) -> None:
        """Try each neighbour's match, continued to here under the neighbour's own transform."""
        source, jump = self.exemplars, (2, 1, 1)[self.iteration % 3]
        self.iteration += 1
        for axis, column in ((-1, 1), (-2, 2)):
            for distance in (jump, -jump):
                candidates = self.matches.roll(distance, axis)
                affines = source.affines(candidates)
                level = candidates[2].round().long()
                candidates[0] += distance * affines[column] / source.widths.take(level)
                candidates[1] += distance * affines[3 + column] / source.heights.take(level)
                self.consider(candidates)

    def perturb(self) -> None:
        """Try random changes to position and transform, from the whole image down to a fraction of a pixel."""
        pixel = 1 / max(float(self.exemplars.widths[0]), float(self.exemplars.heights[0]), 2)
        for reach, bend in ((1, 1), (pixel**0.5, 1), (pixel, 0.5), (pixel / 3, 0.15)):
            radii = torch.tensor(PERTURBATION) * torch.tensor([reach, reach, bend, bend, bend])
            change = radii.view(5, 1, 1, 1) * (2 * torch.rand(5, 1, *self.size, generator=self.random) - 1)
            self.consider(self.matches + change.to(self.matches.device))

    def vote(self) -> Tensor:
        """How the sharp matches would change each pixel: (N, H, W). Of the 25 that cover it, the best count most."""
        source = self.exemplars
        affines = source.affines(self.matches).flatten(2).split(self.chunk, dim=2)
        changes = torch.cat([source.patches(source.sharp, some, "bicubic") for some in affines], dim=1) - self.targets
        changes -= (changes @ source.weights)[..., None]
        votes = source.weights / (self.costs.flatten(1)[..., None] + LEAST_COST)
        total, weight = (functional.fold(x.mT, self.size, PATCH, padding=PATCH // 2) for x in (changes * votes, votes))
        return (total / weight)[:, 0]
