import io
import re
import tarfile
import zipfile

import py7zr
import pytest

from glimpse.errors import GlimpseError
from glimpse.files import archives
from glimpse.files.search import find_files

PNG = re.compile(r"\.png$")


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data").mkdir()
    return tmp_path / "data"


def test_archives_unpack_only_inside_the_cache(tmp_path, data, stages):
    (data / "a.zip").write_bytes(zipped({"../../up.png": "1", f"{tmp_path}/absolute.png": "2"}))
    with tarfile.open(data / "b.tar", "w") as archive:
        link = tarfile.TarInfo("link.png")
        link.type, link.linkname = tarfile.SYMTYPE, str(data / "a.zip")
        archive.addfile(link)
    files = find_files(data, PNG, stages)
    assert sorted(file.path.read_text() for file in files) == ["1", "2"]
    assert all(stages.root in path.parents for path in tmp_path.rglob("*.png"))


def test_hidden_files_are_passed_over_and_numbers_sort_as_numbers(data, stages):
    (data / "a.ZIP").write_bytes(zipped({"10.png": "b", "2.png": "a", "._2.png": "", "__MACOSX/3.png": ""}))
    assert [file.path.read_text() for file in find_files(data, PNG, stages)] == ["a", "b"]


def test_ou_mvlps_other_views_are_not_opened(data, stages):
    for view in ("000", "090"):
        (data / f"Silhouette_{view}-00").mkdir()
        (data / f"Silhouette_{view}-00/1.png").write_text(view)
    (data / "Silhouette_015-01.zip").write_text("not even an archive")
    assert [file.path.read_text() for file in find_files(data, PNG, stages)] == ["090"]


def test_a_changed_archive_is_unpacked_again(data, stages):
    for content in ("old", "newer"):
        (data / "a.zip").write_bytes(zipped({"1.png": content}))
        assert find_files(data, PNG, stages)[0].path.read_text() == content


def found(data, stages):
    problems = []
    return [file.path.read_text() for file in find_files(data, PNG, stages, problems.append)], problems


def test_a_broken_archive_is_named_and_stops_nothing(data, stages):
    (data / "cut.zip").write_bytes(zipped({"1.png": "x" * 1000})[:500])
    (data / "1.png").write_text("loose")
    for _ in ("first", "from the cache"):
        files, (problem,) = found(data, stages)
        assert files == ["loose"]
        assert "cut.zip: cannot be unpacked" in problem


@pytest.mark.parametrize("length", [1024, 1100, 1536, 1540, 2048])
def test_no_part_of_a_cut_tar_passes_for_the_whole(data, stages, length):
    with tarfile.open(data / "a.tar", "w", format=tarfile.USTAR_FORMAT) as archive:
        for number in range(3):  # each takes 1,024 bytes
            member = tarfile.TarInfo(f"{number}.png")
            member.size = 9
            archive.addfile(member, io.BytesIO(b"x" * 9))
    assert found(data, stages) == (["x" * 9] * 3, [])
    (data / "a.tar").write_bytes((data / "a.tar").read_bytes()[:length])
    files, (problem,) = found(data, stages)
    assert files == []
    assert "a.tar: cannot be unpacked" in problem


@pytest.mark.parametrize("password", [None, "secret"])
def test_a_7z_is_read_unless_it_has_a_password(data, stages, password):
    with py7zr.SevenZipFile(data / "a.7z", "w", password=password) as archive:
        for name, content in {"Zoë/10.png": "b", "Zoë/2.png": "a", "notes.txt": "c"}.items():
            archive.writestr(content, name)
    files, problems = found(data, stages)
    assert files == ([] if password else ["a", "b"])
    assert ["unpack it yourself" in problem for problem in problems] == [True] * bool(password)


def test_a_link_that_leads_nowhere_is_named(data, stages):
    (data / "casia").symlink_to(data / "unplugged")
    assert "casia: is a link that leads nowhere" in found(data, stages)[1][0]


def test_limits(data, stages, monkeypatch):
    content = zipped({"1.png": "x" * 1000})
    for _ in range(archives.MOST_NESTING):
        content = zipped({"inner.zip": content})
    (data / "a.zip").write_bytes(content)
    with pytest.raises(GlimpseError, match="nested more than"):
        find_files(data, PNG, stages)
    monkeypatch.setattr(archives, "MOST_BYTES", 999)
    (data / "a.zip").write_bytes(zipped({"1.png": "x" * 1000}))
    with pytest.raises(GlimpseError, match="unpacks to more than"):
        find_files(data, PNG, stages)
    assert not list(stages.root.rglob("*.png"))
