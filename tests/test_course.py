import pytest

from glimpse.cli import main
from glimpse.course import exercises as course
from glimpse.report import widgets


def test_a_check_tells_right_from_wrong_from_not_attempted(capsys):
    with course.check():
        pass
    with course.check():
        raise NotImplementedError
    with pytest.raises(AssertionError), course.check():
        raise AssertionError
    with pytest.raises(NotImplementedError), course.check():
        raise NotImplementedError("add_cpu is not implemented for this type")
    assert capsys.readouterr().out.splitlines() == [course.SOLVED, course.UNSOLVED]


def test_copying_the_notebooks_keeps_a_students_answers(tmp_path):
    (tmp_path / "00_tour.ipynb").write_text("my answers")
    assert main(["notebooks", str(tmp_path)]) == 0
    assert [it.name for it in course.all_notebooks(tmp_path)] == [it.name for it in course.all_notebooks()]
    assert (tmp_path / "00_tour.ipynb").read_text() == "my answers"


def test_moving_a_slider_shows_the_picture_for_its_value():
    slider, image = widgets.with_slider(lambda angle: b"at %d" % angle, "angle", [0, 45, 90], 45).children
    assert bytes(image.value) == b"at 45"
    slider.value = 90
    assert bytes(image.value) == b"at 90"
