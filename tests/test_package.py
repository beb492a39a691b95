import os
import subprocess
import sys
import zipfile

from glimpse.files.places import CHECKOUT


def test_the_wheel_runs_apart_from_the_checkout_and_writes_nothing_into_itself(tmp_path, walks, write_frames):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=CHECKOUT, check=True
    )
    (wheel,), site, work = tmp_path.glob("*.whl"), tmp_path / "site-packages", tmp_path / "my work"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    before = {path: path.stat().st_mtime_ns for path in site.rglob("*")}
    for person, walk in enumerate(walks[:2]):
        write_frames(work / f"gallery/{person}", walk.masks()[:20])

    def glimpse(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.check_output(
            [sys.executable, "-m", "glimpse", *arguments], cwd=work, env=environment, text=True
        )

    glimpse("run", "--only", "00")
    assert glimpse("identify", "gallery", "gallery/1").startswith("gallery/1: 1\n")
    assert "PA-GCRNet  finds" in (work / "runs/standard/book/00_tour.html").read_text(encoding="utf-8")
    assert (work / "runs/contact_sheet.png").exists()
    assert list(work.glob("figures/standard/tour_gait_*.png"))
    assert {path: path.stat().st_mtime_ns for path in site.rglob("*")} == before
