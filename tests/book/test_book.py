import json

import nbformat
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from glimpse.course.book.pages import write_book
from glimpse.report import tables

NAME = "<script>$a$ & *b* [c](javascript:d)</script>"


def page(tmp_path, cells, name="01_first"):
    (tmp_path / "run.json").write_text(json.dumps({"format": 1, "runs": {"a run": {"files": ["gait_table.md"]}}}))
    nbformat.write(new_notebook(cells=cells), tmp_path / "01_first.ipynb")
    nbformat.write(new_notebook(cells=[new_markdown_cell("# Second")]), tmp_path / "02_second.ipynb")
    write_book(tmp_path, tmp_path, tmp_path / "book", "smoke")
    return BeautifulSoup((tmp_path / f"book/{name}.html").read_text(encoding="utf-8"), "html.parser")


def test_equations_are_mathml_with_their_numbers(tmp_path):
    made = page(tmp_path, [new_markdown_cell("Let $a_i * b_i$ be:\n\n$$\\frac{1}{N} < 2. \\tag{12}$$")]).main
    assert [it.text for it in made.select("p math msub")] == ["ai", "bi"]
    assert (made.select_one(".equation mfrac").text, made.select_one(".equation span").text) == ("1N", "(12)")


def test_a_link_leads_to_a_page_or_is_plain_text(tmp_path):
    made = page(tmp_path, [new_markdown_cell("[two](02_second.ipynb) and [three](03_not_run.ipynb)")]).main
    assert (made.p.text, [link["href"] for link in made.p("a")]) == ("two and three", ["02_second.html"])
    assert made.select_one("[rel=next]")["href"] == "02_second.html"


def test_a_users_text_stays_text(tmp_path):
    table = tables.markdown(["name"], [[NAME]])
    outputs = [
        new_output("stream", name="stdout", text=NAME),
        new_output("stream", name="stderr", text="\r10%\r100%\n"),
        new_output("display_data", {"text/markdown": table}),
        new_output("display_data", {"text/plain": NAME}),
    ]
    (tmp_path / "gait_table.md").write_text(table)
    made = page(tmp_path, [new_code_cell(f"name = {NAME!r}", outputs=outputs)])
    assert [it.text for it in made.select(".output pre, .output td")] == [NAME] * 3
    assert not made("script")
    assert page(tmp_path, [], "tables").td.text == NAME


def test_the_users_own_files_stay_out_of_the_book(tmp_path):
    for name in ("holiday.png", "gait_marks.csv", "diary.md"):
        (tmp_path / name).write_text("private")
    page(tmp_path, [])
    assert [path for path in (tmp_path / "book").rglob("*.*") if b"private" in path.read_bytes()] == []


def test_a_chapter_with_real_people_is_marked_and_goes_with_the_next_synthetic_run(tmp_path, capsys):
    metadata = {"papermill": {"parameters": {"data": "somewhere"}}}
    nbformat.write(new_notebook(cells=[new_markdown_cell("# Real")], metadata=metadata), tmp_path / "03_real.ipynb")
    index = write_book(tmp_path, tmp_path, tmp_path / "book", "smoke", with_real_people=True)
    assert all("real people" in path.read_text(encoding="utf-8") for path in (index, index.with_name("03_real.html")))
    assert "real people" not in page(tmp_path, [], "index").text
    assert not index.with_name("03_real.html").exists()
    assert "03_real was last run on real people" in capsys.readouterr().err


def test_a_cut_notebook_is_named_and_left_out(tmp_path, capsys):
    (tmp_path / "03_cut.ipynb").write_text('{"cells": [')
    assert "Second" in page(tmp_path, [], "index").text
    assert "03_cut.ipynb: is damaged" in capsys.readouterr().err
