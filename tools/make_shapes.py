"""Make gait/silhouettes/shapes.safetensors: a classifier of silhouettes, trained on synthetic walkers and mistakes.

It takes about five minutes on one core.
"""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np
import torch
from torch.nn import functional

from glimpse.arrays import Pixels
from glimpse.files.weights import save_tensors
from glimpse.gait.datasets.synthetic import EVERYWHERE, MOSTLY_ADULTS, Population
from glimpse.gait.silhouettes.normalising import normalise
from glimpse.gait.silhouettes.shapes import WEIGHTS, Shape, classifier
from glimpse.runtime.progress import parallel, progress

PEOPLE = 2400
STEPS = 3000
BATCH = 96
HEIGHT = 100  # pixels, of a walker on the canvas where the mistakes are drawn
CANVAS = (150, 260)
TOP, FEET, MIDDLE = 20, 120, 130
SCENE = replace(EVERYWHERE, stature=(45, 90, 110, 130, 160), camera_height=(0.6, 3.2))
WALKERS = Population("shapes", SCENE, PEOPLE, 0, walks=1, ages=MOSTLY_ADULTS)
rng = np.random.default_rng(0)


def views(person: int) -> tuple[list[Pixels], list[Pixels]]:
    """From within 35° of the side, and from within 30° of the front or back."""
    own = np.random.default_rng(person)
    (walk,) = WALKERS.film(person)
    walk = replace(walk, room=replace(walk.room, heading=0.0, scene=replace(SCENE, treadmill=True)))

    def seen(degrees: float) -> list[Pixels]:
        masks, _ = replace(walk, veer=np.radians(degrees)).windows(own.uniform(0, 50, 2), exact=own.random() < 0.3)
        return [on_canvas(mask) for mask in masks if mask.any()]

    return seen(own.uniform(-35, 35)) + seen(own.uniform(-20, 20)), seen(own.choice([-1, 1]) * own.uniform(60, 120))


def on_canvas(mask: Pixels) -> Pixels:
    left, top, width, height = cv2.boundingRect(mask)
    zoom = HEIGHT / height
    move = np.array([[zoom, 0, MIDDLE - zoom * (left + width / 2)], [0, zoom, TOP - zoom * top]])
    return np.asarray(cv2.warpAffine(mask, move, CANVAS[::-1]))


def moved(mask: Pixels, across: float = 0, down: float = 0, degrees: float = 0, zoom: float = 1) -> Pixels:
    move = cv2.getRotationMatrix2D((MIDDLE, (TOP + FEET) / 2), degrees, zoom)
    move[:, 2] += [across, down]
    return np.asarray(cv2.warpAffine(mask, move, CANVAS[::-1]))


def ellipse(mask: Pixels, x: float, y: float, width: float, height: float, degrees: float = 0, tone: int = 255) -> None:
    cv2.ellipse(mask, ((x, y), (width, height), degrees), (tone,), -1)


def ordinary(mask: Pixels) -> Pixels:
    """With what real walkers have and ours lack, and which is no mistake: bags, long coats, and a segmenter's slips."""
    mask = moved(mask, degrees=rng.normal(0, 2.5))
    trunk = np.flatnonzero(mask[TOP + 20 : TOP + 50].any(axis=0))
    centre = trunk.mean() if len(trunk) else MIDDLE
    if rng.random() < 0.15:  # a rucksack, or a bag
        ellipse(mask, centre + rng.uniform(4, 12), TOP + rng.uniform(28, 60), *rng.uniform((12, 15), (24, 36)))
    if rng.random() < 0.2:  # a coat or a skirt
        waist, hem = TOP + rng.uniform(18, 45), TOP + rng.uniform(55, 90)
        front, back = rng.uniform(8, 22, 2)
        corners = [(centre - 6, waist), (centre + 6, waist), (centre + back, hem), (centre - front, hem)]
        cv2.fillPoly(mask, [np.array(corners, np.int32)], (255,))
    if rng.random() < 0.2:  # a little shadow underfoot
        ellipse(mask, MIDDLE + rng.normal(0, 6), FEET - 2, *rng.uniform((10, 3), (40, 7)))
    for _ in range(rng.poisson(0.4)):
        ellipse(mask, centre + rng.normal(0, 8), rng.uniform(TOP + 5, FEET), *rng.uniform(4, 20, 2), tone=0)
    if rng.random() < 0.4:
        blurred = cv2.GaussianBlur(mask, (0, 0), rng.uniform(0.6, 1.6))
        mask = np.uint8(255) * (blurred > rng.uniform(60, 140))
    return mask


def part(mask: Pixels) -> Pixels:
    mask = mask.copy()
    if rng.random() < 0.65:
        mask[TOP + rng.integers(20, 76) :] = 0
    else:
        mask[: TOP + rng.integers(22, 65)] = 0
    return mask


def pair(mask: Pixels, other: Pixels) -> Pixels:
    other = other[:, :: rng.choice([-1, 1])].copy()
    across = rng.choice([-1, 1]) * rng.uniform(14, 45)
    return mask | moved(other, across, rng.normal(0, 3), zoom=rng.uniform(0.85, 1.1))


def shadowed(mask: Pixels) -> Pixels:
    mask = mask.copy()
    if rng.random() < 0.5:  # a lamp's pool
        ellipse(mask, MIDDLE + rng.normal(0, 8), FEET, *rng.uniform((60, 14), (100, 30)))
    else:  # the sun's streak
        angle = rng.choice([0, np.pi]) + rng.uniform(-0.5, 0.5)
        end = np.array([MIDDLE, FEET]) + rng.uniform(55, 130) * np.array([np.cos(angle), np.sin(angle)])
        cv2.line(mask, (MIDDLE, FEET - 2), end.astype(int).tolist(), (255,), int(rng.integers(4, 14)))
    return mask


def other(mask: Pixels, second: Pixels) -> Pixels:
    """Someone lying down, the outline that a still camera sees of someone on the spot, a bar, or blobs."""
    kind = rng.integers(5)
    if kind == 0:
        return moved(mask, degrees=rng.uniform(40, 320))
    if kind == 1:
        return mask & ~moved(second if rng.random() < 0.5 else mask, rng.choice([-1, 1]) * rng.uniform(1, 4))
    blank = np.zeros_like(mask)
    if kind == 2:
        corners = cv2.boxPoints(((MIDDLE, 70), (rng.uniform(4, 70), HEIGHT), rng.normal(0, rng.choice([2, 50]))))
        return np.asarray(cv2.fillPoly(blank, [corners.astype(np.int32)], (255,)))
    for _ in range(rng.integers(1, 9)):
        ellipse(blank, *rng.normal((MIDDLE, 70), (16, 24)), *rng.uniform(5, 70, 2), rng.uniform(0, 180))
    return blank


def main() -> None:
    filmed = list(parallel(views, range(PEOPLE), "walkers", PEOPLE))
    sides = [mask for masks, _ in filmed for mask in masks]
    fronts = [mask for _, masks in filmed for mask in masks]

    def one_of(masks: list[Pixels]) -> Pixels:
        return ordinary(masks[rng.integers(len(masks))])

    draws: dict[Shape, Callable[[], Pixels]] = {
        Shape.LEFT: lambda: one_of(sides),
        Shape.FRONTAL: lambda: one_of(fronts),
        Shape.PART: lambda: part(one_of(sides if rng.random() < 0.6 else fronts)),
        Shape.PAIR: lambda: pair(one_of(sides), one_of(sides)),
        Shape.SHADOWED: lambda: shadowed(one_of(sides)),
        Shape.OTHER: lambda: other(one_of(sides), one_of(sides)),
    }
    counts = dict.fromkeys(draws, 2 * PEOPLE) | {Shape.LEFT: 16 * PEOPLE, Shape.FRONTAL: 4 * PEOPLE}
    drawn = ((draws[shape](), shape) for shape, count in counts.items() for _ in range(count))
    silhouettes, shapes = zip(*((normalise(mask), shape) for mask, shape in drawn if mask.max() > 127), strict=True)
    images = torch.from_numpy(np.stack(silhouettes))[:, None]
    labels = torch.tensor(shapes)

    torch.manual_seed(0)
    model = classifier().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=STEPS)
    for _ in progress(range(STEPS), "training", STEPS):
        some = torch.randint(len(images), [BATCH // 2])
        batch = torch.cat([images[some], images[some].flip(-1)]) / 255
        mirrored = torch.where(labels[some] == Shape.LEFT, Shape.RIGHT, labels[some])
        optimiser.zero_grad()
        functional.cross_entropy(model(batch), torch.cat([labels[some], mirrored])).backward()
        optimiser.step()
        schedule.step()
    save_tensors(WEIGHTS, model.state_dict())


if __name__ == "__main__":
    main()
