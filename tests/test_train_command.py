import pytest

from glimpse import gait
from glimpse.cli import main
from glimpse.files.places import ABLATION_NAMES, RECIPE_NAMES
from glimpse.gait.ablations import variants
from glimpse.gait.profiles import SMOKE

KINDS = (
    "PhaseEstimator",
    "PAGCR",
    "PAGCRNet",
    "PAGCRNet",
    "GaitSet",
    "ITCNet",
    "PAGCRNet",
    "StripNet",
    "WhitenedStripNet",
)


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    return ["--profile", "smoke", "--runs", str(tmp_path_factory.mktemp("runs"))]


@pytest.mark.parametrize(("recipe", "kind"), [*zip(RECIPE_NAMES, KINDS, strict=True), ("direct", "DirectNet")])
def test_a_recipe_prints_where_its_weights_are(options, capsys, recipe, kind):
    assert main(["train", recipe, *options]) == 0
    assert type(gait.load_model(capsys.readouterr().out.strip())).__name__ == kind


def test_the_command_offers_every_ablation():
    assert tuple(variants(SMOKE.ablation)) == ABLATION_NAMES


def test_a_dataset_that_is_not_there_gets_one_line(options, capsys, tmp_path):
    assert main(["train", "joint", "--dataset", "casia-b", "--data", str(tmp_path), *options]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "no dataset 'casia-b'; choose from synthetic-large" in line
