"""The jobs. Each makes its inputs, and returns the work to be timed, whose result is an array.

With tuning off, that work is the baseline: the same code, or where a library has the obvious call, that call.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from sklearn.metrics import roc_curve
from torch.optim.swa_utils import update_bn

from glimpse import face
from glimpse.arrays import Array
from glimpse.cache.stages import Stages
from glimpse.face.datasets.synthetic import Heads, write_heads
from glimpse.face.datasets.tracks import open_tracks, shrink
from glimpse.files.places import DEFAULT_PROFILE
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.datasets.preparation import labelled, prepare, reference_cycle
from glimpse.gait.datasets.synthetic import large, small
from glimpse.gait.models.inference import as_input
from glimpse.gait.models.pagcrnet import PAGCRNet
from glimpse.gait.profiles import table
from glimpse.gait.shipped import load_pretrained
from glimpse.metrics import score
from glimpse.runtime.devices import half_precision, placed
from glimpse.runtime.tuning import is_tuned
from glimpse.training.loop import Trainer

Work = Callable[[], Array]


@dataclass(frozen=True)
class Bench:
    folder: Path  # for inputs, which ours and the baseline share
    device: torch.device
    profile: str = DEFAULT_PROFILE  # whose PA-GCRNet matches a pair and embeds a gallery

    def walkers(self) -> Dataset:
        return prepare(replace(large(train=32, test=0), seed=1), Stages(self.folder))

    def videos(self, size: int, count: int, frames: int = 1) -> Array:
        """Synthetic faces, from 0 to 1: (count, frames, size, size)."""
        heads = Heads(subjects=8, sequences=2, seed=1)
        tracks = open_tracks(heads.name, Stages(self.folder).get(heads.name, write_heads, heads)).tracks
        clips = [track.frames[first : first + frames] for first in range(16) for track in tracks]
        shrunk = [shrink(clip, size) for clip in clips]
        return np.resize(np.array(shrunk, np.float32) / 255, (count, frames, size, size))

    def network(self) -> PAGCRNet:
        torch.manual_seed(0)
        model = placed(table(self.profile, large(0, 0))["joint"].untrained(), self.device)
        assert isinstance(model, PAGCRNet)
        some = as_input(self.walkers().frames[:1600:200], self.device)
        update_bn([some], model.reconstructor.encoder)  # or, untrained, it would give everyone one feature
        update_bn([model.reconstructor.encode(some)], model.reconstructor.decoder)
        return model.eval()


def train_step(bench: Bench) -> Work:
    """With the paper's batch on a GPU, and 16 elsewhere. The result is the size of each layer's gradient."""
    training = table("paper", small(0, 0))["joint"]
    recipe = training.recipe if bench.device.type == "cuda" else replace(training.recipe, subjects=4, samples=4)
    people = bench.walkers()
    torch.manual_seed(0)
    task = recipe.task(placed(training.untrained(), bench.device), people, None)
    trainer = Trainer(task, recipe.schedule, recipe.seed)
    numbers = itertools.count()

    def work() -> Array:
        trainer.step(next(numbers))
        return torch.stack([p.grad.norm() for p in task.model.parameters() if p.grad is not None]).cpu().numpy()

    return work


def pair(bench: Bench, pretrained: bool = False) -> Work:
    model = load_pretrained(device=bench.device) if pretrained else bench.network()
    frames = np.array(bench.walkers().frames[[0, 100]])
    return partial(model.distances, frames[:1], frames[1:])


def gallery(bench: Bench) -> Work:
    """Of 8 silhouettes at the paper's widths, and of more as the network is narrower."""
    model = bench.network()
    return partial(model.embed, np.array(bench.walkers().frames[::2][: max(36_000_000 // model.largest_map, 8)]))


def scoring(bench: Bench, people: int = 5154) -> Work:
    """CMC to rank 100 and EER. Ours also finds their intervals."""
    genuine = np.eye(people, dtype=bool)
    subjects = np.arange(people).astype(str)
    distances = 10 + np.random.default_rng(0).standard_normal((people, people), np.float32) - np.float32(3) * genuine

    def ours() -> Array:
        scores = score([distances], subjects, subjects)
        return np.append(scores.cmc[0], scores.eer.value)

    def with_libraries() -> Array:
        cmc = np.take_along_axis(genuine, distances.argsort(axis=1)[:, :100], axis=1).cumsum(axis=1).mean(axis=0)
        far, gar, _ = roc_curve(genuine.ravel(), -distances.ravel())
        return np.append(100 * cmc, 100 * np.interp(1, far + gar, far))

    return ours if is_tuned() else with_libraries


def cycles(bench: Bench) -> Work:
    people = bench.walkers()
    standard = reference_cycle()
    return lambda: np.stack([walk.cycle for walk in labelled(people, standard) if walk.cycle is not None])


def single_frame_sr(bench: Bench) -> Work:
    return partial(face.self_exemplar_sr, bench.videos(10, 16)[:, 0], 4, bench.device)


def multi_frame_sr(bench: Bench) -> Work:
    return partial(face.bayesian_sr, bench.videos(10, 16, frames=5), 4, device=bench.device)


def lbp(bench: Bench) -> Work:
    probes, gallery = np.split(bench.videos(40, 256)[:, 0], 2)
    return partial(face.lbp_similarity, probes, gallery, bench.device)


def correlation(bench: Bench) -> Work:
    probes, gallery = np.split(bench.videos(40, 64)[:, 0], 2)

    def with_opencv() -> Array:
        padded = np.pad(gallery, ((0, 0), (2, 2), (2, 2)), "edge")
        corners = list(np.ndindex(5, 5))
        scores = np.zeros((len(probes), len(gallery)))
        for (p, probe), (g, other), (y, x) in itertools.product(enumerate(probes), enumerate(padded), corners):
            block, window = probe[8 * y :, 8 * x :][:8, :8], other[8 * y :, 8 * x :][:12, :12]
            scores[p, g] += cv2.matchTemplate(window, block, cv2.TM_CCOEFF_NORMED).max()
        return scores

    return partial(face.spatial_correlation, probes, gallery, bench.device) if is_tuned() else with_opencv


@dataclass(frozen=True)
class Job:
    ready: Callable[[Bench], Work]
    tolerance: float  # of the difference between the two results, as a share of their size
    in_half_precision: bool = False

    def tolerance_on(self, device: torch.device) -> float:
        """A GPU convolves float32 with as few digits as float16 has."""
        rough = device.type != "cpu" or (self.in_half_precision and half_precision(device))
        return max(self.tolerance, 0.02) if rough else self.tolerance


JOBS = {
    "train-step": Job(train_step, 1e-4, in_half_precision=True),
    "pair": Job(pair, 1e-4),
    "pretrained-pair": Job(partial(pair, pretrained=True), 1e-4),
    "gallery": Job(gallery, 1e-4),
    "scoring": Job(scoring, 1e-4),
    "cycles": Job(cycles, 1e-3),
    "single-frame-sr": Job(single_frame_sr, 1e-3),
    "multi-frame-sr": Job(multi_frame_sr, 1e-3),
    "lbp": Job(lbp, 1e-4),
    "correlation": Job(correlation, 1e-3),
}
