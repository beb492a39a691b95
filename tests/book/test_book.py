import nbformat
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from glimpse.course.book.pages import write_book
from glimpse.report import tables

NAME = "<script>$a$ & *b* [c](javascript:d)</script>"


def page(tmp_path, cells, name="01_first"):
    for file in ("results.csv", "run.json"):
        (tmp_path / file).touch()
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
