import cv2
import numpy as np
import pytest
from PIL import Image
from skimage import data

from glimpse.cli import main
from glimpse.files.video import write_video

SCENE = data.astronaut()[70:170, 170:280]


def seen(down, across):
    """By a plain camera of a third of the resolution, moved by so many of the scene's pixels."""
    return cv2.resize(SCENE[down : down + 72, across : across + 90], (30, 24), interpolation=cv2.INTER_AREA)


FRAMES = [seen(down, across) for down in range(3) for across in range(3)]
TRUTH = SCENE[1:73, 1:91]


@pytest.fixture
def upscale(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main(["upscale", "-o", "out.png", "--scale", "3", *map(str, arguments)])
        return np.asarray(Image.open("out.png")) if status == 0 else capsys.readouterr().err

    return run


def psnr(image):
    return cv2.PSNR(np.ascontiguousarray(image), np.ascontiguousarray(TRUTH))


def test_frames_in_colour_beat_the_bicubic_that_is_put_beside_them(upscale, tmp_path, write_frames):
    plain, restored = np.hsplit(upscale(write_frames(tmp_path / "frames", FRAMES), "--bicubic"), 2)
    assert plain == pytest.approx(cv2.resize(FRAMES[4], (90, 72), interpolation=cv2.INTER_CUBIC), abs=1)
    assert psnr(restored) > psnr(plain) + 2


def test_a_picture_is_sharpened_from_its_own_patches(upscale):
    Image.fromarray(FRAMES[4]).save("face.png")
    plain, restored = np.hsplit(upscale("face.png", "--bicubic"), 2)
    assert psnr(restored) > psnr(plain)


def test_a_clip_is_the_same_in_any_file_that_keeps_its_pixels(upscale, tmp_path, write_frames):
    wanted = upscale(write_frames(tmp_path / "frames", FRAMES), "--frames", 3, "--at", 8)
    first, *others = map(Image.fromarray, FRAMES)
    for name in ("clip.tiff", "clip.webp", "clip.png"):
        first.save(name, save_all=True, append_images=others, lossless=True)
        assert np.array_equal(upscale(name, "--frames", 3, "--at", 8), wanted)
    assert np.array_equal(upscale(write_frames(tmp_path / "last", FRAMES[6:]), "--at", 2), wanted)


def test_a_videos_red_stays_red(upscale, tmp_path):
    write_video(tmp_path / "red.avi", np.full((3, 16, 16, 3), (20, 20, 200), np.uint8))  # BGR
    assert upscale("red.avi", "--crop", 2, 4, 6, 8) == pytest.approx(np.full((24, 18, 3), (200, 20, 20)), abs=6)


def test_grey_stays_grey_in_any_depth(upscale):
    grey = FRAMES[4][:8, :8, 0]
    Image.fromarray(grey).save("8.png")
    Image.fromarray(grey * np.uint16(257)).save("16.png")
    assert upscale("8.png").shape == (24, 24)
    assert np.array_equal(upscale("8.png"), upscale("16.png"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nothing.png"], "nothing.png: no such file"),
        (["broken.png"], "broken.png: not a readable image"),
        (["broken.mp4"], "broken.mp4: not a readable video"),
        (["mixed"], "differ in size"),
        (["mixed/001.png", "--scale", 9], "whole number from 1 to 8"),
        (["mixed/001.png", "--crop", 20, 0, 20, 20], "within its 30×24 pixels"),
        (["mixed/001.png", "--crop", 0, 0, 4, 20], "too small"),
        (["mixed/001.png", "--at", 1], "no frame 1"),
        (["mixed/001.png", "--frames", 0], "1 or more"),
        (["mixed/001.png", "-o", "mixed/001.png"], "would replace"),
        (["mixed", "-o", "mixed/new.png"], "or join the input"),
        (["mixed/001.png", "-o", "out.mp4"], "must end in"),
    ],
)
def test_bad_input_gets_one_line_and_no_file(upscale, tmp_path, write_frames, arguments, cause):
    write_frames(tmp_path / "mixed", [FRAMES[0], FRAMES[1][:20]])
    for name in ("broken.png", "broken.mp4"):
        (tmp_path / name).write_bytes(b"broken")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    (line,) = upscale(*arguments).splitlines()
    assert cause in line
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before
