import importlib
from dataclasses import dataclass

import pytest

from glimpse.definitions import settings_of, source_digest

SOURCE = '''
from math import sqrt

SCALE = 2

def helper(x, flag=False):
    """Twice."""
    return SCALE * x  # a comment

def loss(x):
    return sqrt(helper(x)) + 0

def unrelated():
    return 1
'''


@pytest.fixture
def digest(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def of(source, **replaced):
        name = f"module_{tmp_path.name}_{len(list(tmp_path.glob('*.py')))}"
        (tmp_path / f"{name}.py").write_text(source)
        importlib.invalidate_caches()
        module = importlib.import_module(name)
        vars(module).update(replaced)
        return source_digest([module.loss], {name})

    return of


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [
        ("a comment", "another", False),
        ("Twice.", "Double.", False),
        ("SCALE * x", "(SCALE\n * x)", False),
        ("return 1", "return 2", False),
        ("SCALE = 2", "SCALE = 3", True),
        ("SCALE * x", "SCALE + x", True),
        ("flag=False", "flag=None", True),
        ("+ 0", "+ 0.0", True),
    ],
)
def test_only_an_edit_to_code_that_is_reached_changes_the_digest(digest, old, new, matters):
    assert (digest(SOURCE) != digest(SOURCE.replace(old, new))) == matters


def test_what_a_notebook_puts_in_a_definitions_place_changes_the_digest(digest):
    own = eval("lambda x: x", {"__name__": "__main__"})
    assert len({digest(SOURCE), digest(SOURCE, helper=own), digest(SOURCE, SCALE=3)}) == 3
    assert digest(SOURCE) == digest(SOURCE, unrelated=own)


def test_settings_name_functions_and_not_their_addresses():
    @dataclass
    class Settings:
        rate: float
        loss: object

    assert settings_of(Settings(0.1, settings_of)) == "Settings(rate=0.1, loss=glimpse.definitions.settings_of)"
