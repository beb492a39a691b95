import pickle
import shutil

import numpy as np
import pytest

from glimpse.errors import GlimpseError
from glimpse.gait.datasets.layouts import find_sources
from glimpse.gait.datasets.people import read_people
from glimpse.gait.datasets.preparation import prepare
from glimpse.gait.datasets.synthetic import silhouettes_at, treadmill


def touch(root, names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def roles(source):
    return {(recording.subject, recording.walk): recording.role for recording in source.recordings}


def subjects(source, *wanted):
    return {int(recording.subject) for recording in source.recordings if recording.role in wanted}


def test_casia_bs_protocol(tmp_path, stages):
    walks = [f"nm-0{number}" for number in range(1, 7)] + ["bg-01"]
    touch(
        tmp_path, [f"any name/{s:03}/{w}/{view}/1.png" for s in range(1, 125) for w in walks for view in ("090", "072")]
    )
    (source,) = find_sources(tmp_path, stages)
    assert source.name == "casia-b"
    assert (subjects(source, "train"), subjects(source, "gallery", "probe")) == (set(range(1, 25)), set(range(25, 125)))
    assert [role for (subject, _), role in roles(source).items() if subject == "025"] == ["gallery"] + ["probe"] * 5
    assert all("/090/" in file.name for recording in source.recordings for file in recording.files)


def test_casia_b_is_the_same_loose_in_nested_archives_and_as_pickles(tmp_path, stages, masks, write_frames):
    write_frames(tmp_path / "loose/001/nm-01/090", masks, "001-nm-01-090-{:03}.png")
    shutil.make_archive(tmp_path / "inner/001", "gztar", tmp_path / "loose")
    shutil.make_archive(tmp_path / "packed/GaitDatasetB-silh", "zip", tmp_path / "inner")
    loose, packed = (prepare(*find_sources(tmp_path / name, stages), stages) for name in ("loose", "packed"))
    (tmp_path / "pickles/001/nm-01/090").mkdir(parents=True)
    (tmp_path / "pickles/001/nm-01/090/090.pkl").write_bytes(pickle.dumps(np.array(loose.frames)))
    assert len(loose.frames) == 60
    assert np.array_equal(packed.frames, loose.frames)
    assert np.array_equal(packed.cycles, loose.cycles)
    pickled = prepare(*find_sources(tmp_path / "pickles", stages), stages)
    assert np.abs(pickled.frames / 255 - loose.frames / 255).mean() < 1e-4  # a crop loses its faintest specks


def test_what_is_broken_is_skipped_and_counted(tmp_path, stages, masks, write_frames):
    (write_frames(tmp_path / "data/001/nm-01/090", masks) / "030.png").write_bytes(b"")
    write_frames(tmp_path / "data/001/nm-02/090", masks[:10])
    dataset = prepare(*find_sources(tmp_path / "data", stages), stages)
    assert dataset.skipped.why.tolist() == [
        "only 1 of its 124 subjects were found",
        "only 2 of 6 walks were found",
        "not a readable image",
        "shorter than one gait cycle",
    ]
    assert dataset.walks.length.tolist() == [59, 10]
    assert dataset.with_cycles("train").walk.tolist() == ["nm-01"]


@pytest.mark.parametrize("partial", ["a copy", "z copy"])
def test_of_two_copies_the_whole_one_is_read(tmp_path, stages, partial):
    touch(tmp_path, [f"casia/{subject}/nm-01/090/{frame}.png" for subject in ("001", "002") for frame in range(3)])
    touch(tmp_path, [f"{partial}/001/nm-01/090/0.png"])
    (source,) = find_sources(tmp_path, stages)
    assert [len(recording.files) for recording in source.recordings] == [3, 3]
    assert (f"{tmp_path}/{partial}/001/nm-01/090", "another copy of this walk was read") in source.skipped


def test_an_empty_or_renamed_folder_is_counted_and_an_empty_probe_stays_a_probe(tmp_path, stages):
    touch(tmp_path, ["025/nm-01/090/1.png", "025/nm-03 old/090/1.png"])
    (tmp_path / "025/nm-02/090").mkdir(parents=True)
    (source,) = find_sources(tmp_path, stages)
    assert roles(source) == {("025", "nm-01"): "gallery", ("025", "nm-02"): "probe"}
    assert {"only 2 of 6 walks were found", "the folder is empty, or cannot be read"} < {
        why for _, why in source.skipped
    }


def test_an_edited_frame_is_read_again(tmp_path, stages, masks, write_frames):
    prepared = []
    for frames in (masks[:3], masks[3:6]):
        write_frames(tmp_path / "data/001/nm-01/090", frames)
        prepared.append(prepare(*find_sources(tmp_path / "data", stages), stages))
    assert not np.array_equal(prepared[0].frames, prepared[1].frames)


@pytest.fixture
def ou_mvlp(tmp_path):
    folders = [f"Silhouette_{view}-{walk}" for view in ("090", "075") for walk in ("00", "01")]
    touch(tmp_path / "OU", [f"{folder}/{s:05}/0001.png" for folder in folders for s in (1, 2, 3, 10305, 10307)])
    return tmp_path / "OU"


def test_ou_mvlps_protocol(ou_mvlp, stages):
    (source,) = find_sources(ou_mvlp, stages)
    assert (source.name, subjects(source, "train"), subjects(source, "probe")) == ("ou-mvlp", {1, 3, 10305}, {2, 10307})
    assert (roles(source)["00002", "00"], roles(source)["00002", "01"]) == ("probe", "gallery")


@pytest.mark.parametrize(
    "text",
    [
        "train,test\n00002,00001\n,00003\n",
        "\ufeffTraining ID;Testing ID\r\n2;1\r\n;3\r\n\r\n",
        '"2","1"\n"","3"',
        "OU-MVLP's subjects\n\nTraining subject ID, Testing subject ID\n2, 1\n, 3",
        "Testing, Training\n1,2\n3,",
        "Version,1\nTraining,Testing,Remarks\n2,1,checked\n,3,",
    ],
)
def test_an_id_list_sets_the_split(ou_mvlp, stages, text):
    (ou_mvlp / "ID_list.csv").write_text(text, encoding="utf-8", newline="")
    (source,) = find_sources(ou_mvlp, stages)
    assert (subjects(source, "train"), subjects(source, "probe")) == ({2}, {1, 3})
    assert [why for _, why in source.skipped].count("the subject is not in ID_list.csv") == 4


@pytest.mark.parametrize(
    ("text", "cause"), [("a,b\n1,1", "both training and testing"), ("a,b\n1,x", "not a whole"), ("", "two columns")]
)
def test_a_bad_id_list_is_named(ou_mvlp, stages, text, cause):
    (ou_mvlp / "ID_list.csv").write_text(text)
    with pytest.raises(GlimpseError, match=rf"ID_list\.csv: .*{cause}"):
        find_sources(ou_mvlp, stages)


def test_outd_ds_protocol(tmp_path, stages):
    touch(tmp_path, [f"D/{s:05}/{walk}/00000001.png" for s in range(1, 186) for walk in ("gallery", "Probe")])
    touch(tmp_path, ["A/00001/gallery_2km/00000001.png"])
    (source,) = find_sources(tmp_path, stages)
    assert (source.name, len(source.recordings)) == ("outd-d", 370)
    assert (subjects(source, "train"), subjects(source, "probe")) == (set(range(1, 86)), set(range(86, 186)))


def test_a_treadmill_walk_is_prepared_at_60_frames_a_second(tmp_path, stages, write_frames):
    walk = treadmill(0, 1).film(0)[0]
    masks = walk.windows(np.arange(150))[0]
    write_frames(tmp_path / "data/00001/gallery", masks[:, :, ::-1], "{:08}.png")
    dataset = prepare(*find_sources(tmp_path / "data", stages), stages)
    assert dataset.walks.period[0] == pytest.approx(walk.period, abs=0.5)
    assert np.abs(dataset.frames / 255 - silhouettes_at(walk, np.arange(150)) / 255).mean() < 0.01


def test_a_folder_for_each_person(tmp_path):
    touch(
        tmp_path / "synthetic friends",
        ["Ana/1.png", "Zoë B/walk 10/1.png", "Zoë B/walk 2/1.png", "Zoë B/notes.txt", "None/a.txt"],
    )
    source = read_people(tmp_path / "synthetic friends")
    assert roles(source) == {("Ana", "."): "train", ("Zoë B", "walk 2"): "gallery", ("Zoë B", "walk 10"): "probe"}
    assert len(source.skipped) == 1
    assert not source.name.startswith("synthetic")
    assert not source.is_synthetic
    with pytest.raises(GlimpseError, match="expected a folder for each person"):
        read_people(tmp_path / "synthetic friends/Ana")
