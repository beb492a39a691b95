import json
import struct
import tarfile
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from glimpse import gait
from glimpse.cli import main
from glimpse.errors import GlimpseError
from glimpse.files.extracts import fused
from glimpse.files.video import read_frames, write_video
from glimpse.gait.identification import ByGait, mean_feature
from glimpse.identify import examples
from glimpse.identify.gallery import Gallery, read


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    examples.write_walks(folder := tmp_path_factory.mktemp("José's {walks}"))
    return folder


@pytest.fixture(scope="module")
def gallery(folder):
    return Gallery.enrol(folder / "gallery", ByGait.load(segmenter="graph-cut"))


@pytest.fixture
def identify(tmp_path, monkeypatch, capsys, walks, write_frames):
    """The command, with a gallery of masks, which is quick to read."""
    monkeypatch.chdir(tmp_path)
    for name, walk in zip(["Zoë", '<b>"=1+1'], walks, strict=False):
        write_frames(tmp_path / "gallery" / name / "nm-01" / "090", walk.masks()[:30])
    write_frames(tmp_path / "probe", walks[0].masks()[30:, :, ::-1])

    def run(*arguments):
        status = main(["identify", "--sheet", "sheet.png", "--runs", "runs", "gallery", *map(str, arguments)])
        return status, *capsys.readouterr()

    return run


def test_a_known_walker_is_accepted_and_a_stranger_is_only_ranked(folder, gallery):
    known, stranger = (gallery.identify(folder / f"probes/{name}.avi") for name in ("person 2", "a stranger"))
    assert [match.name for match in known if match.accepted] == [known[0].name] == ["person 2"]
    assert [match.accepted for match in stranger] == [False] * examples.ENROLLED
    assert [match.distance for match in stranger] == sorted(match.distance for match in stranger)
    assert gallery.identify(folder / "probes/one mask of person 3.png")[0].name == "person 3"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("empty", "no walker"),
        ("pair", "two people"),
        ("pan", "camera moves"),
        ("towards", "frontal"),
        ("shadow", "has a shadow"),
    ],
)
def test_each_mistake_in_filming_is_named(folder, gallery, name, cause):
    with pytest.raises(GlimpseError, match=f"{name}.avi: .*{cause}"):
        gallery.identify(folder / f"mistakes/{name}.avi")


def test_a_phone_held_upright_gives_the_same_answer(folder, gallery, tmp_path):
    writer = cv2.VideoWriter(str(tmp_path / "phone.MOV"), cv2.VideoWriter_fourcc(*"mp4v"), 25, (240, 384))
    for frame in read_frames(folder / "gallery/person 3/walk.avi", 10**5):
        writer.write(cv2.rotate(frame, cv2.ROTATE_90_COUNTERCLOCKWISE))
    writer.release()
    data = bytearray((tmp_path / "phone.MOV").read_bytes())
    struct.pack_into(">5i", data, data.rindex(b"tkhd") + 44, 0, 1 << 16, 0, -(1 << 16), 0)  # its display matrix
    (tmp_path / "phone.MOV").write_bytes(data)
    best = gallery.identify(tmp_path / "phone.MOV")[0]
    assert (best.name, best.accepted) == ("person 3", True)


def test_the_fused_feature_is_the_models_own(gallery, tmp_path, masks, write_frames):
    walk = fused(read(write_frames(tmp_path, masks), gallery.method).extracts)
    assert walk.amount == len(masks)
    assert mean_feature(walk.keys) == pytest.approx(
        gallery.method.model.embed_set(gait.read_silhouettes(tmp_path)), abs=1e-5
    )


def test_json_ranks_everyone_and_the_sheet_shows_what_was_read(identify):
    status, printed, _ = identify("probe", "probe/007.png", "--json")
    walk, mask = json.loads(printed)
    assert (status, walk["probe"], mask["probe"]) == (0, "probe", "probe/007.png")
    assert [(it["name"], it["accepted"]) for it in walk["matches"]] == [("Zoë", True), ('<b>"=1+1', False)]
    assert set(mask["matches"][0]) == {"name", "distance", "accepted"}
    assert (np.asarray(Image.open("sheet.png").convert("L")) == 0).mean() > 0.3


def test_the_text_says_who_or_no_match(identify):
    assert identify("probe", "--far", "1%")[1].startswith("probe: Zoë\n   1  Zoë")
    assert identify("probe", "--threshold", "0.001")[1].startswith("probe: no match\n   1  Zoë")


def test_ones_own_model_is_used(identify):
    gait.save_model(gait.load_pretrained("pa-gcrnet"), "mine.safetensors")
    answers = (
        identify("probe", "--json", "--threshold", 9, *more)[1] for more in ([], ["--weights", "mine.safetensors"])
    )
    shipped, mine = (json.loads(answer)[0]["matches"][0] for answer in answers)
    assert mine["name"] == "Zoë"
    assert mine["distance"] != shipped["distance"]


@pytest.mark.parametrize("value", [float("nan"), float("inf"), 0])
def test_damaged_weights_give_an_error_and_no_answer(identify, value):
    model = gait.load_pretrained()
    for weights in model.norm.parameters():
        weights.data.fill_(value)
    gait.save_model(model, "mine.safetensors")
    status, printed, messages = identify("probe", "--json", "--threshold", 9, "--weights", "mine.safetensors")
    assert (status, "NaN" in printed) == (1, False)
    assert "damaged" in messages


def test_a_bad_probe_or_person_is_reported_and_stops_no_other(identify, tmp_path):
    (tmp_path / "gallery/Nobody").mkdir()
    (tmp_path / "gallery/Zoë/notes.mp4").write_text("not a video")
    (tmp_path / "broken.avi").write_text("not a video")
    status, printed, messages = identify("broken.avi", "probe", "--json")
    broken, good = json.loads(printed)
    assert broken == {"probe": "broken.avi", "matches": [], "error": "broken.avi: not a readable video"}
    assert (status, good["matches"][0]["name"]) == (1, "Zoë")
    assert "Nobody is not enrolled" in messages
    assert "notes.mp4: not a readable video" in messages


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.mp4"], "absent.mp4: no such file"),
        (["probe", "--far", "50"], "must be from 0.1 to 10"),
        (["probe", "--threshold", "nan"], "above zero"),
        (["probe", "--weights", "mine"], "needs a --threshold"),
        (["probe", "--sheet", "sheet.doc"], "must end in .png"),
        (["probe", "--sheet", "probe/001.png"], "among the recordings"),
        (["probe", "--sheet", "gallery/Zoë/sheet.png"], "among the recordings"),
        (["probe", "--by", "face"], "no face was found"),
    ],
)
def test_a_mistake_gets_one_line(identify, arguments, message):
    status, printed, messages = identify(*arguments)
    (line,) = [line for line in messages.split("\n") if line and "\r" not in line]  # those are progress bars
    assert (status, printed) == (1, "")
    assert message in line


def test_a_gallery_needs_a_folder_for_each_person(gallery, folder):
    with pytest.raises(GlimpseError, match="expected a folder for each person"):
        Gallery.enrol(folder / "probes", gallery.method)


def test_the_second_halves_of_real_videos_find_the_first(real_data, tmp_path):
    with tarfile.open(real_data / "kth.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    for video in (videos := sorted(tmp_path.glob("kth/*.avi"))):
        frames = np.stack(list(read_frames(video, 10**5)))
        write_video(tmp_path / "gallery" / video.stem / "first.avi", frames[: len(frames) // 2])
        write_video(video, frames[len(frames) // 2 :])
    gallery = Gallery.enrol(tmp_path / "gallery", ByGait.load())
    accepted = [[match.name for match in gallery.identify(video) if match.accepted] for video in videos]
    assert accepted == [[video.stem] for video in videos] != []


@pytest.mark.parametrize("name", ["walk.gif", "walk.tiff", "walk.webp", "walk.png"])
def test_every_frame_of_an_animation_is_read(tmp_path, masks, write_frames, name):
    first, *others = map(Image.fromarray, masks[:20])
    first.save(tmp_path / name, save_all=True, append_images=others, lossless=True)
    wanted = gait.read_silhouettes(write_frames(tmp_path / "frames", masks[:20]))
    assert np.array_equal(gait.read_silhouettes(tmp_path / name), wanted)


def test_an_animation_in_a_persons_folder_is_a_recording_of_its_own(tmp_path, masks, write_frames, gallery):
    first, *others = map(Image.fromarray, masks[:20])
    first.save(write_frames(tmp_path, masks[30:55]) / "walk.gif", save_all=True, append_images=others)
    assert [extract.amount for extract in read(tmp_path, gallery.method).extracts] == [25, 20]


@pytest.mark.parametrize("name", ["mask.HEIC", "mask.webp", "mask.gif"])
def test_a_phones_formats_are_read_as_a_png_is(tmp_path, masks, write_frames, name):
    (tmp_path / "phone").mkdir()
    Image.fromarray(masks[30]).save(tmp_path / "phone" / name, quality=100)
    wanted = gait.read_silhouettes(write_frames(tmp_path / "png", masks[30:31]))
    assert np.abs(gait.read_silhouettes(tmp_path / "phone") / 255 - wanted / 255).mean() < 0.002


def test_a_video_that_is_cut_short_says_so_and_a_whole_one_does_not(folder, gallery, tmp_path):
    whole = folder / "probes/person 2.avi"
    (tmp_path / "cut.avi").write_bytes(whole.read_bytes()[: whole.stat().st_size * 3 // 4])
    notes = [" ".join(read(path, gallery.method).notes) for path in (tmp_path / "cut.avi", whole)]
    assert ["the file is cut short, after" in note for note in notes] == [True, False]


def test_a_file_in_no_ones_folder_is_named(identify, tmp_path):
    (tmp_path / "gallery/loose.mp4").touch()
    status, _, said = identify("probe")
    assert status == 0
    assert "loose.mp4: is not enrolled" in said


def test_a_folder_that_may_not_be_opened_stops_no_one_else(identify, monkeypatch):
    def iterdir(folder, ordinary=Path.iterdir):
        if folder.name.startswith("<b>"):
            raise PermissionError(13, "Permission denied")
        return ordinary(folder)

    monkeypatch.setattr(Path, "iterdir", iterdir)
    status, printed, said = identify("probe")
    assert (status, printed.splitlines()[0]) == (1, "probe: Zoë")
    assert "is not enrolled" in said and "Permission denied" in said


def test_control_characters_in_names_do_not_reach_the_terminal(identify, tmp_path):
    (tmp_path / "gallery/Zoë").rename(tmp_path / "gallery/Zoë\x1b[2J")
    (tmp_path / "gallery/\x1b]0;nobody").mkdir()
    _, printed, said = identify("probe")
    assert printed.startswith("probe: Zoë\\x1b[2J\n")
    assert "\x1b" not in printed + said + identify("missing\x1b")[2]


def test_an_answer_stands_where_the_default_sheet_cannot_be_written(identify, tmp_path, monkeypatch, capsys):
    (tmp_path / "a file").touch()
    monkeypatch.setattr("glimpse.cli.identify.home", lambda: tmp_path / "a file")
    assert main(["identify", "gallery", "probe"]) == 0
    assert "no contact sheet" in capsys.readouterr().err
    assert identify("probe", "--sheet", "a file/sheet.png")[0] == 1


def test_a_probe_of_two_people_is_refused(identify, tmp_path, walks, write_frames):
    write_frames(tmp_path / "apart/one", walks[2].masks()[10:40])
    write_frames(tmp_path / "apart/other", walks[3].masks()[10:40])
    write_frames(tmp_path / "in turn", np.concatenate([walk.masks()[10:40] for walk in walks[2:]]))
    status, printed, _ = identify("apart", "in turn", "--json")
    assert (status, ["two different people" in answer["error"] for answer in json.loads(printed)]) == (1, [True] * 2)


def test_a_walk_enlarged_or_slowed_is_still_its_owners(identify, tmp_path, walks, write_frames):
    masks = walks[0].masks()[30:]
    write_frames(tmp_path / "large", [cv2.resize(mask, None, fx=4, fy=4) for mask in masks[::2]])
    write_frames(tmp_path / "slow", masks.repeat(4, axis=0))
    answers = json.loads(identify("large", "slow", "--json")[1])
    assert [(it["matches"][0]["name"], it["matches"][0]["accepted"]) for it in answers] == [("Zoë", True)] * 2


def test_an_enrolled_recording_is_read_once_and_again_when_it_changes(identify, tmp_path, walks, monkeypatch):
    first = identify("probe/007.png", "--json")[1]
    opened = []
    monkeypatch.setattr(Image, "open", lambda path, ordinary=Image.open: opened.append(path) or ordinary(path))
    assert identify("probe/007.png", "--json")[1] == first
    assert {path.parent.name for path in opened} == {"probe"}
    for path, mask in zip(sorted(tmp_path.glob("gallery/Zoë/*/*/*.png")), walks[3].masks(), strict=False):
        Image.fromarray(mask).save(path)
    assert identify("probe/007.png", "--json")[1] != first
    assert (tmp_path / "runs/stages/.gitignore").read_text() == "*\n"
