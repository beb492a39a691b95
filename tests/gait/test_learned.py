"""Learned segmentation, with the published networks themselves. They are fetched on first use."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image, ImageSequence
from skimage import data

from glimpse import gait
from glimpse.cli import main
from glimpse.errors import GlimpseError
from glimpse.files.search import File
from glimpse.files.video import write_video
from glimpse.gait.silhouettes.masks import is_photograph
from glimpse.gait.silhouettes.normalising import normalise
from glimpse.gait.silhouettes.reading import Segmentation, read_walk
from glimpse.gait.silhouettes.segmentation import learned, networks
from glimpse.gait.silhouettes.segmentation.stills import Sighting
from glimpse.synthetic.videos import crossing, filmed, in_a_lab


@pytest.fixture(scope="module")
def across(walks):
    return crossing(walks[0])


def overlap(read, masks):
    read, truth = np.asarray(read) > 127, np.stack([normalise(mask) for mask in masks]) > 127
    return (read & truth).sum() / (read | truth).sum()


def photograph(mask, shadow=None):
    return next(in_a_lab(mask[None], shadow))


@pytest.mark.parametrize("shadow", ["wall", "floor", "sun"])
def test_a_photographs_shadow_stays_out_of_its_silhouette(across, shadow):
    assert overlap(gait.read_silhouettes(photograph(across[70], shadow)[:, ::-1]), across[70:71]) > 0.8


def test_a_treadmill_before_a_panning_camera_with_a_bystander_gives_a_dozen_frames(walks, across, tmp_path):
    on_the_spot = replace(walks[0], room=replace(walks[0].room, scene=replace(walks[0].scene, treadmill=True)))
    masks = on_the_spot.masks(exact=True)
    scene = masks.copy()
    scene[:, 20:100, :128] |= cv2.resize(across[70], (128, 80), interpolation=cv2.INTER_NEAREST)
    video = write_video(tmp_path / "walk.avi", filmed(scene, drift=1.5))
    walk = read_walk([File.at(video)], Segmentation())
    assert len(walk.frames) >= 10
    assert overlap(walk.frames, masks[walk.times]) > 0.8
    assert len(np.unique(walk.times % on_the_spot.period // (on_the_spot.period / 4))) == 4  # from all of the cycle


def test_what_is_not_one_whole_walker_from_the_side_is_named(walks, across):
    cases = {
        "no one": np.dstack([data.brick()] * 3),
        "two people": photograph(across[50] | across[90]),
        "frontal": photograph(replace(walks[0], veer=np.pi / 2).masks(exact=True)[30]),
        "cut off": data.astronaut(),
    }
    for cause, picture in cases.items():
        with pytest.raises(GlimpseError, match=cause):
            gait.read_silhouettes(picture)


def test_a_phones_photograph_is_identified_and_its_walk_is_drawn(walks, tmp_path, write_frames, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for person, walk in enumerate(walks):
        write_frames(tmp_path / f"gallery/{person}", walk.masks()[15:45:2])
    Image.fromarray(photograph(walks[1].masks(exact=True)[50], "floor")).save("IMG_1.HEIC")
    assert main(["identify", "gallery", "IMG_1.HEIC", "--json", "--sheet", "sheet.png", "--runs", "runs"]) == 0
    assert json.loads(capsys.readouterr().out)[0]["matches"][0]["name"] == "1"

    assert main(["reconstruct", "IMG_1.HEIC", "-o", "walk.gif"]) == 0
    frames = np.stack([frame.convert("L") for frame in ImageSequence.Iterator(Image.open("walk.gif"))])
    picture, silhouette, _, walk = np.array_split(frames[:, 8:264] > 127, 4, axis=2)
    assert len(frames) == 25
    assert (picture == picture[0]).all() and (silhouette == silhouette[0]).all()
    strides = walk[:, -64:, 10:-10].any(axis=1).sum(axis=1)
    assert strides.max() > 1.5 * strides.min()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.jpg", "-o", "walk.gif"], "absent.jpg: no such file"),
        (["blank.png", "-o", "walk.gif"], "blank.png: no one in it"),
        (["blank.png", "-o", "walk.mp4"], "must end in .gif"),
        ([".", "-o", "walk.gif"], "would replace or join"),
    ],
)
def test_reconstruct_names_a_mistake_and_writes_nothing(tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    Image.new("L", (64, 64)).save("blank.png")
    assert main(["reconstruct", *arguments]) == 1
    assert cause in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["blank.png"]


def test_a_folder_of_ones_own_is_used_in_place_of_the_hub(tmp_path, monkeypatch):
    fetched = networks.SAM.folder()
    monkeypatch.setenv(networks.FOLDER, str(tmp_path))
    with pytest.raises(OSError, match=r"sam2.1-hiera-tiny.config.json: no such file"):
        networks.SAM.folder()
    (tmp_path / "sam2.1-hiera-tiny").symlink_to(fetched)
    assert networks.SAM.folder() == tmp_path / "sam2.1-hiera-tiny"


def test_someone_dark_before_a_plain_wall_is_a_photograph_and_a_blurred_mask_is_not(across):
    assert is_photograph(photograph(across[70]))
    assert not is_photograph(cv2.resize(normalise(across[70]), None, fx=4, fy=4))


class Scripted(learned.Spell):
    """Its frames are the walker's places across the picture, or nothing."""

    def look(self, time, near=None):
        place = self.frames[time]
        return None if place is None else Sighting(np.array([0, 0, 40, 100]), 0.5, place)


@pytest.mark.parametrize("seed", range(8))
def test_the_frames_chosen_are_from_the_middle_of_a_crossing_wherever_it_comes(seed):
    before, length = np.random.default_rng(seed).integers([0, 24], [80, 60])
    places = [*[None] * before, *np.linspace(-0.45, 0.45, length), *[None] * 20]
    spell = Scripted(places, 12, "cpu", [])
    few, whole = (list(learned._chosen(spell, whole_cycles)) for whole_cycles in (False, True))
    assert len(few) == learned.DOZEN
    assert np.mean(np.abs([places[time] for time in few])) < 0.25
    assert np.ptp(few) >= 12 and np.ptp(whole) + 1 == len(whole) >= 14
