import ast
import importlib.metadata
import os
import subprocess
import sys
import tomllib
import zipfile

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from glimpse.files.places import CHECKOUT, PACKAGE

PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
NEEDED = {it.name: it.specifier for it in map(Requirement, PROJECT["dependencies"])}


def test_every_library_that_is_imported_is_a_dependency():
    imported = set()
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported.add(getattr(node, "module", node.names[0].name).partition(".")[0])
    makers = importlib.metadata.packages_distributions() | {"cv2": ["opencv-python-headless"]}
    libraries = imported - sys.stdlib_module_names - {"glimpse"}
    assert {"torch", "nbformat"} < libraries
    assert [name for name in libraries if not NEEDED.keys() & map(canonicalize_name, makers[name])] == []


def test_dependencies_have_only_lower_bounds_and_the_constraints_pin_each_within_them():
    lines = (CHECKOUT / "constraints.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    for name, bounds in NEEDED.items():
        assert [bound.operator for bound in bounds] == [">="]
        versions = [exact.version for pin in pins if pin.name == name for exact in pin.specifier]
        assert versions, name
        assert all(version in bounds for version in versions), name


def test_the_wheel_runs_apart_from_the_checkout_and_writes_nothing_into_itself(tmp_path, walks, write_frames):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=CHECKOUT, check=True
    )
    (wheel,), site, work = tmp_path.glob("*.whl"), tmp_path / "site-packages", tmp_path / "my work"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    (notice,) = site.glob("*.dist-info/licenses/NOTICE")
    assert "Anny" in notice.read_text(encoding="utf-8")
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
    assert (work / "runs/.gitignore").read_text() == "*\n"
    assert list(work.glob("figures/standard/tour_gait_*.png"))
    assert {path: path.stat().st_mtime_ns for path in site.rglob("*")} == before
