import pkgutil
import re
import subprocess
import sys

import pytest

from glimpse.files.places import CHECKOUT, PACKAGE
from glimpse.report.results import read_results

PAGES = [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")]


def text(name):
    return (CHECKOUT / name).read_text(encoding="utf-8")


def test_the_blocks_on_adding_ones_own_run_in_order_from_an_empty_folder(tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", text("docs/extending.md"), re.DOTALL)
    subprocess.run([sys.executable, "-c", "\n".join(blocks)], cwd=tmp_path, check=True)
    rows = read_results(tmp_path / "runs/quick/figures").query("metric == 'rank1' and setting == 'any-frame'")
    rank1 = rows.set_index(["dataset", "method"]).value
    assert rank1["synthetic-small", "RowNet (fine-tune)"] > rank1["synthetic-small", "DM"] + 20
    assert ("people", "RowNet (fine-tune)") in rank1
    assert "| RowNet | synthetic-large |" in (tmp_path / "runs/quick/figures/gait_table2.md").read_text("utf-8")
    assert (tmp_path / "runs/quick/figures/my_cmc_synthetic-small.png").exists()


def test_every_name_in_the_reference_is_there():
    sections = re.findall(r"^## `([\w.]+)`\n(.*?)(?=^## |\Z)", text("docs/reference.md"), re.DOTALL | re.MULTILINE)
    assert len(sections) > 5
    for module, section in sections:
        first_cells = " ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE))
        names = re.findall(r"`([\w.]+)", first_cells)
        assert names, module
        for name in names:
            pkgutil.resolve_name(f"{module}:{name}")


def test_the_map_has_every_folder_of_the_library():
    folders = {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    folders |= {path.parent.name for path in PACKAGE.glob("gait/*/__init__.py")}
    assert [name for name in folders if f"{name}/`" not in text("docs/library.md")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text(page)):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", text(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w\- ]", "", it).lower().replace(" ", "-") for it in headings], anchor
