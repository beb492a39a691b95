import json

import numpy as np
import pytest
import torch

from glimpse.cli import main
from glimpse.cli.bench.jobs import JOBS, Bench
from glimpse.cli.bench.timing import Timing
from glimpse.runtime.tuning import SWITCH

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("bench"), CPU)


@pytest.mark.parametrize("name", JOBS)
def test_tuning_does_not_change_a_jobs_result(bench, monkeypatch, name):
    tolerance, ours = JOBS[name].tolerance_on(CPU), JOBS[name].ready(bench)().astype(float)
    monkeypatch.setenv(SWITCH, "off")
    baseline = JOBS[name].ready(bench)().astype(float)
    assert np.linalg.norm(ours - baseline) < tolerance * np.linalg.norm(baseline)


def test_json_is_all_that_is_printed(capfd):
    assert main(["bench", "--json", "--only", "lbp"]) == 0
    (timing,) = json.loads(capfd.readouterr().out)
    assert list(timing) == ["name", "ours", "baseline", "ratio"]
    assert (timing["name"], timing["ratio"]) == ("lbp", timing["baseline"] / timing["ours"])


@pytest.mark.parametrize("difference", [0.5, np.nan])
def test_results_that_disagree_fail_the_command(monkeypatch, capsys, difference):
    monkeypatch.setattr("glimpse.cli.bench.timing.measure", lambda *_: Timing("lbp", 1, 2, difference))
    assert main(["bench", "--only", "lbp"]) == 1
    assert "lbp: ours and the baseline differ" in capsys.readouterr().err
