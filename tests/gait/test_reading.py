import itertools
import os
import pickle
import sys

import cv2
import numpy as np
import pytest
from PIL import Image

from glimpse.errors import GlimpseError
from glimpse.files import images, video
from glimpse.gait import read_silhouettes
from glimpse.gait.silhouettes.normalising import centre_of_gravity, isolate_walker, normalise
from glimpse.gait.silhouettes.segmentation.graph_cut import graph_cut
from glimpse.synthetic.videos import filmed


def palette(mask):
    image = Image.fromarray(mask // 255).convert("P")
    image.putpalette([0, 0, 0, 128, 0, 0])
    return image


FORMS = {
    "{}.png": Image.fromarray,
    "{}.BMP": Image.fromarray,
    "frame {}.pgm": Image.fromarray,
    "ones {}.png": lambda mask: Image.fromarray(mask // 255),
    "bits {}.png": lambda mask: Image.fromarray(mask > 0),
    "deep {}.png": lambda mask: Image.fromarray(mask.astype(np.uint16) * 257),
    "rgb {}.png": lambda mask: Image.fromarray(mask).convert("RGB"),
    "alpha {}.png": lambda mask: Image.fromarray(np.dstack([np.full_like(mask, 200)] * 3 + [mask])),
    "palette {}.png": palette,
    "inverted {}.png": lambda mask: Image.fromarray(255 - mask),
    "mirrored {}.png": lambda mask: Image.fromarray(mask[:, ::-1]),
    "{}.JPG": Image.fromarray,
}


@pytest.fixture
def clean(masks):
    return np.stack([normalise(isolate_walker(mask)) for mask in masks[20:32]])


@pytest.mark.parametrize("name", FORMS)
def test_ordinary_differences_change_nothing(tmp_path, masks, clean, name):
    (folder := tmp_path / "José's walk 1").mkdir()
    (folder / ".DS_Store").write_bytes(b"\0")
    for number, mask in enumerate(masks[20:32], 1):
        FORMS[name](mask).save(folder / name.format(number))
    read = read_silhouettes(folder)
    assert read.dtype == np.uint8
    assert np.abs(read.astype(int) - clean).mean() <= (0.05 if "JPG" in name or "mirrored" in name else 0)


def test_a_silhouette_fills_the_height_and_is_centred(clean):
    assert clean.shape == (12, 64, 64)
    assert clean[:, [0, -1]].any(axis=2).all()
    assert [centre_of_gravity(frame) for frame in clean] == pytest.approx([31.5] * 12, abs=0.5)
    assert np.array_equal([normalise(frame) for frame in clean], clean)


def test_a_loose_head_stays_and_a_far_speck_goes(masks):
    body = isolate_walker(masks[30])
    body[np.flatnonzero(body.any(axis=1))[0] + np.arange(14, 18)] = 0
    specked = body.copy()
    specked[3:9, 3:9] = 255
    assert np.array_equal(isolate_walker(specked), body)


def test_one_mask_is_turned_by_its_shape(tmp_path, masks, clean):
    Image.fromarray(masks[20, :, ::-1]).save(tmp_path / "mask.png")
    assert np.abs(read_silhouettes(tmp_path / "mask.png") / 255 - clean[:1] / 255).mean() < 0.001


def test_an_array_is_read_as_its_files_are(masks, clean):
    assert np.array_equal(read_silhouettes(masks[20:32] > 0), clean)
    assert np.array_equal(read_silhouettes(masks[20] / 255), clean[:1])
    with pytest.raises(GlimpseError, match="the array: expected"):
        read_silhouettes(np.zeros(5))


def test_another_recording_among_the_frames_is_named(tmp_path, masks, clean, write_frames):
    first, *others = map(Image.fromarray, masks[:3])
    first.save(write_frames(tmp_path, masks[20:32]) / "walk.gif", save_all=True, append_images=others)
    with pytest.warns(UserWarning, match=r"walk\.gif is left out"):
        assert np.array_equal(read_silhouettes(tmp_path), clean)


def test_a_broken_frame_is_skipped_with_a_warning(tmp_path, masks, clean, write_frames):
    path = write_frames(tmp_path, masks[20:32]) / "003.png"
    path.write_bytes(path.read_bytes()[:200])
    with pytest.warns(UserWarning, match=r"skipped 1 of 12 frames.*003\.png"):
        assert np.array_equal(read_silhouettes(tmp_path), np.delete(clean, 2, axis=0))


@pytest.fixture
def film(tmp_path, walks):
    writer = cv2.VideoWriter(str(tmp_path / "walk.avi"), cv2.VideoWriter_fourcc(*"MJPG"), 25, (384, 240))
    for frame in filmed(walks[0].masks(exact=True)):
        writer.write(frame[:, ::-1].copy())
    writer.release()
    return tmp_path / "walk.avi"


def test_a_video_gives_the_true_silhouettes(film, walks):
    read = read_silhouettes(film, "graph-cut", whole_cycles=True) > 127
    truth = np.stack([normalise(mask) for mask in walks[0].masks(exact=True)]) > 127
    assert (read & truth).sum() / (read | truth).sum() > 0.85


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_videos_name_need_not_be_utf_8(film):
    assert video.stated_length_and_rate(film.rename(film.with_name(os.fsdecode(b"caf\xe9.avi")))) == (60, 25)


@pytest.mark.parametrize("seed", range(5))
def test_the_graph_cut_is_the_best_of_all_labellings(seed):
    rng = np.random.default_rng(seed)
    evidence, down, across = rng.normal(size=(3, 3)).round(2), rng.random((2, 3)).round(2), rng.random((3, 2)).round(2)

    def energy(x):
        return -(evidence * x).sum() + (down * np.diff(x, axis=0)).sum() + (across * np.diff(x, axis=1)).sum()

    least = min(energy(np.reshape(x, (3, 3))) for x in itertools.product([False, True], repeat=9))
    assert energy(graph_cut(evidence, down, across)) == pytest.approx(least)


def test_bad_input_names_the_file_and_the_cause(tmp_path):
    Image.new("L", (80, 80)).save(tmp_path / "blank.png")
    (tmp_path / "text.mp4").write_text("not a video")
    (tmp_path / "empty").mkdir()
    causes = {
        "blank.png": "no one",
        "text.mp4": "not a readable video",
        "empty": "no images",
    }
    for name, cause in {**causes, "absent": "no such file"}.items():
        with pytest.raises(GlimpseError, match=f"{name}: {cause}"):
            read_silhouettes(tmp_path / name)


def test_limits(tmp_path, film, masks, write_frames, monkeypatch):
    monkeypatch.setattr(video, "MOST_FRAMES", 59)
    with pytest.raises(GlimpseError, match="too long"):
        read_silhouettes(film)
    monkeypatch.setattr(images, "MOST_PIXELS", masks[0].size - 1)
    with pytest.raises(GlimpseError, match="too large"):
        read_silhouettes(write_frames(tmp_path, masks[:1]))


def test_a_pickle_cannot_run_code(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (tmp_path / "090.pkl").write_bytes(pickle.dumps(MakesAFolder()))
    with pytest.raises(GlimpseError, match="not a pickled array"):
        read_silhouettes(tmp_path / "090.pkl")
    assert not (tmp_path / "ran").exists()
