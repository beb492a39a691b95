import hashlib
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from PIL import Image

from glimpse.cli import main
from glimpse.errors import GlimpseError
from glimpse.face.datasets import download
from glimpse.face.datasets.chokepoint import find_portals, write_portal
from glimpse.face.datasets.tracks import Track, choose_reference, open_tracks


def write_clip(root, clip, numbers=range(100, 140), widest=118, subjects=(3, 4)):
    """Every pixel of a frame is its number."""
    frames = []
    for subject in subjects:
        (folder := root / "faces" / clip / f"{subject:04}").mkdir(parents=True)
        (folder / ".directory").touch()
        for number in numbers:
            Image.new("L", (96, 96), number).save(folder / f"{number:08}.pgm")
            eyes = f'<leftEye x="10" y="5"/><rightEye x="{60 - abs(number - widest)}" y="5"/>'
            frames.append(f'<frame number="{number:08}"><person id="{subject:04}">{eyes}</person></frame>')
    (root / "groundtruth").mkdir(exist_ok=True)
    (root / f"groundtruth/{clip}.xml").write_text(f"<!DOCTYPE GroundTruth><dataset>{''.join(frames)}</dataset>")


def read(folder, stages):
    return {it.name: open_tracks(it.name, stages.get(it.name, write_portal, it)) for it in find_portals(folder, stages)}


@pytest.fixture
def data(tmp_path):
    for clip in ("P1E_S1_C1", "P1E_S2_C2"):
        write_clip(tmp_path / "data", clip)
    return tmp_path / "data"


def test_folders_and_archives_give_windows_round_the_widest_eyes(tmp_path, data, stages):
    for name in ("faces", "groundtruth"):
        shutil.make_archive(tmp_path / "packed" / name, "xztar", data / name)
    for folder in (data, tmp_path / "packed"):
        dataset = read(folder, stages)["chokepoint"]
        assert dataset.describe() == "2 subjects in 2 sequences"
        assert dataset.originals.shape == (4, 40, 40)
        assert dataset.tracks[0].window(5)[0][:, 0, 0].tolist() == [116, 117, 118, 119, 120]


def test_each_portal_is_a_dataset_from_its_frontal_cameras(data, stages):
    for clip, subject in (
        ("P1E_S2_C1", 3),
        ("P2E_S1_C1.1", 3),
        ("P2E_S1_C3.1", 3),
        ("P2E_S1_C3.2", 4),
        ("P2E_S2_C3.1", 3),
    ):
        write_clip(data, clip, range(3), subjects=[subject])
    found = {name: dataset.sequences.tolist() for name, dataset in read(data, stages).items()}
    assert found["chokepoint"] == ["P1E_S1_C1"] * 2 + ["P1E_S2_C2"] * 2
    assert found["chokepoint-p2e"] == ["P2E_S1_C3", "P2E_S1_C3", "P2E_S2_C3"]


def test_a_truncated_frame_is_counted_and_no_window_crosses_it(data, stages):
    path = data / "faces/P1E_S1_C1/0003/00000117.pgm"
    path.write_bytes(path.read_bytes()[:500])
    dataset = read(data, stages)["chokepoint"]
    assert dataset.skipped.values.tolist() == [[path.as_posix(), "not a readable image"]]
    assert dataset.tracks[0].window(25)[0][:, 0, 0].tolist() == list(range(118, 140))
    assert (dataset.subjects_with(20).tolist(), dataset.subjects_with(25).tolist()) == (["0003", "0004"], ["0004"])


def test_missing_or_broken_labels_are_named(data, stages):
    (data / "groundtruth/P1E_S2_C2.xml").write_text("<dataset>")
    with pytest.raises(GlimpseError, match=r"P1E_S2_C2\.xml: not ChokePoint's ground truth"):
        read(data, stages)
    (data / "groundtruth/P1E_S2_C2.xml").unlink()
    with pytest.raises(GlimpseError, match=r"P1E_S2_C2\.xml is missing"):
        read(data, stages)


@pytest.mark.parametrize("seed", range(20))
def test_a_window_is_contiguous_and_holds_the_reference(seed):
    rng = np.random.default_rng(seed)
    times = np.flatnonzero(rng.random(60) > 0.3 * rng.random())
    run, reference = choose_reference(times, rng.normal(20, 3, (len(times), 2)))
    for count in (1, 5, 20):
        window, place = Track("", "", times[run], reference).window(count)
        assert window.tolist() == list(range(window[0], window[0] + min(count, len(times[run]))))
        assert window[place] == times[run][reference]


class Choosy(SimpleHTTPRequestHandler):
    """Like Zenodo at times, it refuses a library's default name for itself."""

    def send_head(self):
        return self.send_error(403) if "python" in self.headers["User-Agent"].lower() else super().send_head()


@pytest.fixture
def publisher(tmp_path, data, monkeypatch):
    """A local server that holds the three archives."""
    files = tmp_path / "served/files"
    for clip in ("P2E_S1_C3.1", "P2E_S2_C2.1"):
        write_clip(tmp_path / "portal 2", clip, range(3))
    shutil.copytree(tmp_path / "portal 2/groundtruth", data / "groundtruth", dirs_exist_ok=True)
    for name, folder in (("P1E", "data/faces"), ("P2E", "portal 2/faces"), ("groundtruth", "data/groundtruth")):
        shutil.make_archive(files / name, "xztar", tmp_path / folder)
    with HTTPServer(("127.0.0.1", 0), partial(Choosy, directory=files.parent)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "RECORD", f"http://127.0.0.1:{server.server_port}")
        sums = {name: f"md5:{hashlib.md5((files / name).read_bytes()).hexdigest()}" for name in download.FILES}
        monkeypatch.setattr(download, "FILES", sums)
        monkeypatch.setattr("glimpse.cli.run.execute", lambda *_: None)
        monkeypatch.chdir(tmp_path)
        yield files
        server.shutdown()


DOWNLOAD = ["run", "--download", "--data", "new", "--out", "out", "--runs", "runs"]


def test_download_shows_the_terms_and_fetches_once(publisher, capsys):
    assert main(DOWNLOAD) == 0
    printed = capsys.readouterr().out
    assert printed.index("non-commercial") < printed.index("with synthetic data, chokepoint, chokepoint-p2e")
    shutil.rmtree(publisher)
    assert main(DOWNLOAD) == 0


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [(lambda path: path.write_text("x"), "checksum"), (lambda path: path.unlink(), "cannot be fetched")],
)
def test_a_failed_download_is_named_and_leaves_nothing(tmp_path, publisher, capsys, spoil, cause):
    spoil(publisher / "P1E.tar.xz")
    assert main(DOWNLOAD) == 1
    assert cause in capsys.readouterr().err.splitlines()[-1]
    assert [path.name for path in (tmp_path / "new").iterdir()] == [".gitignore"]
