"""Synthetic recordings, laid out as a reader's own would be."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from glimpse.files.video import write_video
from glimpse.gait.datasets.synthetic import CORRIDOR, Population
from glimpse.synthetic.heads import random_head
from glimpse.synthetic.videos import at_the_door, crossing, filmed, in_a_lab, to_and_fro

WALKERS = Population("synthetic-footage", CORRIDOR, train=0, test=0, walks=3, one_room=True)
ENROLLED = 4


def write_walks(folder: Path) -> None:
    """gallery/, probes/ with one stranger among them, and mistakes/."""
    for person in range(ENROLLED):
        walk = WALKERS.film(person)[0]
        write_video(folder / f"gallery/person {person + 1}/walk.avi", filmed(crossing(walk), person))
    for name, person, walks in (("person 2", 1, slice(1, 3)), ("a stranger", ENROLLED, slice(1))):
        write_video(folder / f"probes/{name}.avi", filmed(to_and_fro(WALKERS.film(person)[walks]), 10 + person))
    Image.fromarray(WALKERS.film(2)[1].masks()[30]).save(folder / "probes/one mask of person 3.png")

    one, other = (WALKERS.film(person)[0] for person in range(2))
    write_video(folder / "mistakes/empty.avi", filmed(0 * one.masks()))
    write_video(folder / "mistakes/pair.avi", filmed(one.masks(exact=True) | other.masks(exact=True)[..., ::-1]))
    write_video(folder / "mistakes/pan.avi", filmed(one.masks(exact=True), drift=2))
    write_video(folder / "mistakes/shadow.avi", in_a_lab(crossing(one), "wall"))
    write_video(folder / "mistakes/towards.avi", filmed(replace(one, veer=-1.2).masks(exact=True)))


def write_faces(folder: Path) -> None:
    """gallery/, of faces 40 pixels wide, and probes/, of 16."""
    heads = [random_head(np.random.default_rng(person)) for person in range(ENROLLED + 1)]
    for person, head in enumerate(heads[:ENROLLED]):
        write_video(folder / f"gallery/person {person + 1}/door.avi", at_the_door(head, person, size=40))
    for name, person in (("person 2", 1), ("a stranger", ENROLLED)):
        write_video(folder / f"probes/{name}.avi", at_the_door(heads[person], 10 + person, size=16))


def write_people(folder: Path, count: int) -> None:
    """people/, with three folders of masks for each."""
    for person in range(count):
        for number, walk in enumerate(WALKERS.film(person), 1):
            (place := folder / f"people/person {person + 1}/walk {number}").mkdir(parents=True, exist_ok=True)
            for time, mask in enumerate(walk.masks()[10:50], 1):
                Image.fromarray(mask > 127).save(place / f"{time}.png")
