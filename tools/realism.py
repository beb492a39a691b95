"""How easily real masks are told from the simulator's, and where on the body.

    python tools/realism.py --data DIR [TRIAL]

A small classifier judges each patch of a silhouette alone. It is trained on half of the real subjects and of the
trial's crowd, and tested on the rest. The picture shows real people's means, so it goes under runs/.
"""

import argparse
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import torch
from development import casia_a, casia_b, halves
from sklearn.metrics import roc_auc_score
from torch import Tensor, nn
from torch.nn import functional
from trials import TRIALS

from glimpse import gait
from glimpse.gait.datasets.dataset import Dataset
from glimpse.gait.models import as_input
from glimpse.report import plots
from glimpse.workspace import Workspace

STEPS = 600
PEOPLE = 512
BANDS = {"head": slice(0, 3), "trunk": slice(3, 8), "thighs": slice(8, 12), "shins and feet": slice(12, 16)}


def frames(dataset: Dataset, role: str) -> Tensor:
    walks = dataset.walks.index[dataset.walks.role == role]
    return as_input(np.concatenate([dataset.frames[dataset.rows(walk)] for walk in walks]), torch.device("cpu"))


def classifier(real: Tensor, ours: Tensor) -> nn.Module:
    """(B, 1, 64, 64) -> (B, 1, 16, 16): for each patch, 17 pixels wide, the log-odds that it is real."""
    torch.manual_seed(0)
    model = nn.Sequential()
    for before, after, kernel, stride in ((1, 16, 5, 2), (16, 32, 3, 2), (32, 32, 3, 1)):
        model.extend([nn.Conv2d(before, after, kernel, stride, kernel // 2), nn.BatchNorm2d(after), nn.ReLU()])
    model.append(nn.Conv2d(32, 1, 1))
    optimiser = torch.optim.Adam(model.parameters(), 3e-3)
    is_real = (torch.arange(64) < 32).float().view(-1, 1, 1, 1).expand(-1, 1, 16, 16)
    for _ in range(STEPS):
        batch = torch.cat([kind[torch.randint(len(kind), [32])] for kind in (real, ours)])
        optimiser.zero_grad()
        functional.binary_cross_entropy_with_logits(model(batch[:, None]), is_real).backward()
        optimiser.step()
    return model.eval().requires_grad_(False)


def accuracy(real: Tensor, ours: Tensor) -> Tensor:
    """Of each patch, in percent, given each kind's log-odds. A guess gets 50."""
    return 50 * ((real > 0).float().mean(dim=0) + (ours <= 0).float().mean(dim=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trial", nargs="?", choices=TRIALS, default="base", metavar="TRIAL")
    parser.add_argument("--data", metavar="DIR", required=True)
    parser.add_argument("--runs", metavar="DIR")
    options = parser.parse_args()
    lab = Workspace(data=options.data, runs=options.runs, device="cpu")
    crowd = halves(gait.load(lab, replace(TRIALS[options.trial].pretraining.data, train=PEOPLE)), 0)[0]
    figure, rows = plt.subplots(2, 2, figsize=(9, 8), layout="constrained")
    for dataset, (left, right) in zip((casia_b(lab), casia_a(lab)), rows, strict=True):
        fold = halves(dataset, 0)[0]
        model = classifier(frames(fold, "train"), frames(crowd, "train"))
        unseen = frames(fold, "probe"), frames(crowd, "probe")
        real, ours = (torch.cat([model(some[:, None])[:, 0] for some in kind.split(256)]) for kind in unseen)
        parts = {"whole": slice(None), **BANDS}
        is_real = np.arange(len(real) + len(ours)) < len(real)
        odds = torch.cat([real, ours])
        areas = {name: roc_auc_score(is_real, odds[:, band].sum(dim=(1, 2))) for name, band in parts.items()}
        print(f"{dataset.name}, AUC:", ", ".join(f"{name} {area:.2f}" for name, area in areas.items()))
        difference = unseen[0].mean(dim=0) - unseen[1].mean(dim=0)
        figure.colorbar(left.imshow(accuracy(real, ours), vmin=50, vmax=100), label="patches told right (%)")
        figure.colorbar(right.imshow(difference, "RdBu", vmin=-0.5, vmax=0.5), label="mean real mask, less ours")
        left.set_title(dataset.name)
    path = lab.places.runs / lab.profile / "pictures" / f"realism_{options.trial}.png"
    print(plots.save(figure, path, options.trial)[0])


if __name__ == "__main__":
    main()
