"""Single-image super-resolution from transformed self-exemplars (Huang, Singh and Ahuja, CVPR 2015).

Small patches recur across the scales of one image. So shrunken copies of the input show, for many blurry patches,
the detail that belongs in them. A patch may be turned, scaled and sheared to fit, which makes many more examples.
"""

import math

import torch
from torch import Tensor

from glimpse.arrays import Array
from glimpse.face.colour import recoloured
from glimpse.face.inputs import Device, batches, checked_scale, grey_and_colour, on_device
from glimpse.face.numerics.patchmatch import STEP, Exemplars, PatchMatch
from glimpse.face.numerics.resampling import resize

ITERATIONS = (24, 18, 12, 6)  # of PatchMatch at each step of growth; the last serves for all later steps
BACK_PROJECTIONS = 20
TRUST = 0.9  # over the growth so far, the share of a vote that is taken: late steps build on guesses


def self_exemplar_sr(image: Array, scale: int, device: Device = None) -> Array:
    """An image (H, W), or several (N, H, W), from 0 to 1, made `scale` times larger. Colour is a last axis."""
    image, colours = grey_and_colour(image, {2: "(H, W)", 3: "(N, H, W)"})
    scale = checked_scale(scale, image)
    images = on_device(image.reshape(-1, *image.shape[-2:]), device)
    grown = torch.cat([grow(images[some], scale) for some in batches(images, images[0].numel() * scale**2)])
    sharp = grown.clamp(0, 1).reshape(*image.shape[:-2], *grown.shape[1:]).cpu().numpy()
    return sharp if colours is None else recoloured(sharp, colours)


def grow(inputs: Tensor, scale: int) -> Tensor:
    """Enlarge by about a quarter at a time: interpolate, borrow the missing detail, and agree with the input again."""
    exemplars = Exemplars(inputs)
    images = inputs
    matches = None
    steps = round(math.log(scale, STEP))
    for step in range(steps):
        gain = scale ** ((step + 1) / steps)
        blurry = resize(images, tuple(round(gain * length) for length in inputs.shape[1:]))
        search = PatchMatch(exemplars, blurry, gain, matches)
        for _ in range(ITERATIONS[min(step, len(ITERATIONS) - 1)]):
            search.propagate()
            search.perturb()
        images = back_project(blurry + TRUST / gain * search.vote(), inputs)
        matches = search.matches
    return images


def back_project(images: Tensor, inputs: Tensor) -> Tensor:
    """Correct the images until shrinking them gives the inputs."""
    for _ in range(BACK_PROJECTIONS):
        images = images + resize(inputs - resize(images, inputs.shape[1:]), images.shape[1:])
    return images
