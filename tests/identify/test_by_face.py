import cv2
import numpy as np
import pytest
from PIL import Image
from skimage import data

from glimpse.errors import GlimpseError
from glimpse.face.finding import Box, follow
from glimpse.face.identification import ByFace
from glimpse.face.looks import best_looks
from glimpse.files.video import write_video
from glimpse.identify.gallery import Gallery
from glimpse.synthetic.heads import approach, random_head
from glimpse.synthetic.videos import at_the_door

HEADS = [random_head(np.random.default_rng(seed)) for seed in range(3)]


def crops(person, frames=6, seed=0):
    return approach(HEADS[person], frames, 64, np.random.default_rng(seed), np.array([0, -0.6, 1]))[0]


def door(person, size, frames=12):
    return np.stack(list(at_the_door(HEADS[person], 7, size, frames)))


def test_a_small_face_in_a_video_is_matched_to_crops_and_a_photograph(tmp_path, write_frames):
    for person in range(2):
        write_frames(tmp_path / f"gallery/{person}", crops(person), "{}.pgm")
    (tmp_path / "gallery/2").mkdir()
    Image.fromarray(door(2, 48, 1)[0]).resize((640, 480)).save(tmp_path / "gallery/2/IMG_1.JPG")
    gallery = Gallery.enrol(tmp_path / "gallery", ByFace("cpu"))
    probes = [write_video(tmp_path / f"{person}.avi", door(person, 20, 5)) for person in range(3)]
    assert [gallery.identify(probe)[0].name for probe in probes] == ["0", "1", "2"]


def test_a_small_face_is_fused_from_its_neighbours():
    looks = best_looks(door(0, 16)[..., 0], every=4)
    assert max(look.crops.shape[0] for look in looks) == 5
    assert [look.crops.shape[1] for look in looks] == pytest.approx([16] * len(looks), rel=0.3)


def test_a_face_is_followed_and_a_frame_without_it_is_left_out():
    frames = np.full((4, 100, 120), 80, np.uint8)
    for frame, (x, y) in zip(frames, [(20, 10), (26, 13), (31, 9)], strict=False):
        frame[y : y + 64, x : x + 64] = crops(0, 1)[0]
    followed, reference = follow(list(frames), 1, Box(58, 45, 64))
    assert reference == 1
    assert np.array_equal(followed, [crops(0, 1)[0]] * 3)


def test_a_face_that_moves_comes_before_a_larger_poster():
    frames = np.pad(door(0, 30)[..., 0], ((0, 0), (0, 0), (0, 120)), "edge")
    frames[:, 20:84, 200:264] = crops(1, 1)
    assert all(look.crops.shape[1] < 40 for look in best_looks([frames[0]] * 6 + list(frames), every=3))


def test_two_faces_are_refused():
    with pytest.raises(GlimpseError, match="two faces"):
        best_looks(np.concatenate([door(0, 36), door(1, 36)], axis=2)[..., 0], every=4)


@pytest.mark.parametrize("picture", [data.brick, data.gravel, data.text, lambda: 150 + crops(0)[0] // 12])
def test_a_texture_or_a_faint_stain_is_not_a_face(picture):
    with pytest.raises(GlimpseError, match="no face"):
        best_looks([picture()], every=1)


def test_the_face_in_a_real_photograph_is_the_one_found():
    photograph = cv2.cvtColor(data.astronaut(), cv2.COLOR_RGB2GRAY)
    ((face,),) = (look.crops for look in best_looks([photograph], every=1))
    corner = cv2.minMaxLoc(cv2.matchTemplate(photograph, face, cv2.TM_SQDIFF))[2]
    assert np.add(corner, len(face) / 2) == pytest.approx([224, 118], abs=12)  # her nose


def test_a_recording_is_no_distance_from_itself_and_is_named(tmp_path, write_frames):
    for person in range(3):
        write_frames(tmp_path / str(person), crops(person, 3))
    best = Gallery.enrol(tmp_path, ByFace("cpu")).identify(tmp_path / "1")[0]
    assert (best.name, best.distance, best.accepted) == ("1", pytest.approx(0, abs=1e-4), True)


def test_a_crop_in_deep_shade_is_a_face():
    assert [look.crops.shape for look in best_looks([30 + crops(0)[0] // 14], every=1)] == [(1, 64, 64)]
