from dataclasses import replace
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from glimpse.gait import losses, profiles
from glimpse.gait.datasets.dataset import Described
from glimpse.gait.report import against_compute, loss_labels, other_losses, published
from glimpse.gait.report.claims import ORDERINGS, judged
from glimpse.metrics import Estimate, Scores
from glimpse.report import Row
from glimpse.report.findings import NOT_SETTLED

LARGE = Described("large", stands_for="ou-mvlp")
ONE_FRAME = "GaitSet (trained on 1 frame)"


def scores_of(rank1):
    """Each row's resamples reach half a point to either side, and no two rows move together."""
    rng = np.random.default_rng(0)
    return {row: Scores(np.r_[it, it + rng.uniform(-0.5, 0.5, 100)][:, None], None, None) for row, it in rank1.items()}


def curve(*rank1):
    return pd.DataFrame({"share": [0.25, 0.5, 1.0], "flop": [1e12, 2e12, 4e12], "rank1": rank1})


def table_3(lab, changed=None, spread=1.0):
    """The verdict against each row, with the paper's own figures at every budget, but for the `changed` curves."""
    curves = {row: curve(rank1, rank1, rank1) for row, rank1 in published.ABLATIONS.items()} | (changed or {})
    scores = scores_of({row: it.rank1.iloc[-1] for row, it in curves.items()})
    claims = judged(lab, "gait_table3", LARGE, scores, spread, curves)
    return {it.worse: claim.verdict for it, claim in zip(ORDERINGS["ou-mvlp", "gait_table3"], claims, strict=True)}


@pytest.mark.parametrize(("original", "table"), ORDERINGS)
def test_every_claim_is_true_of_the_papers_own_figures_and_unsettled_by_one_training(lab, original, table):
    scores = scores_of({row: rank1 for row, (rank1, _) in published.scores(original, table).items()})
    claims = judged(lab, table, Described("ours", stands_for=original), scores)
    assert claims
    assert all(claim.gain.low > 0 and claim.verdict == NOT_SETTLED for claim in claims)


def test_the_papers_figures_hold_unless_the_seeds_spread_further(lab):
    assert set(table_3(lab).values()) == {"holds"}
    unsettled = [row for row, verdict in table_3(lab, spread=3.0).items() if verdict == NOT_SETTLED]
    assert unsettled == ["GCRNet", "PA-GCRNet (GT phase)"]


@pytest.mark.parametrize(
    ("rival", "verdict"), [((85, 88, 90), "fails"), ((70, 88, 90), NOT_SETTLED), ((85, 70, 60), NOT_SETTLED)]
)
def test_a_rival_refutes_the_paper_only_if_it_leads_at_every_budget(lab, rival, verdict):
    assert table_3(lab, {ONE_FRAME: curve(*rival)})[ONE_FRAME] == verdict


def test_the_true_phase_may_lead_by_a_little_but_not_by_much(lab):
    row = "PA-GCRNet (GT phase)"
    assert table_3(lab, {row: curve(81, 81, 81)})[row] == "holds"
    assert table_3(lab, {row: curve(88, 88, 88)})[row] == "fails"


def test_a_claim_names_the_losses_of_the_model_that_it_was_measured_on(lab):
    note = "with contrastive losses"
    tuned = Row("gait_table2", "ours", "PA-GCRNet (fine-tune)", "rank1", Estimate(1, 0, 2), "any-frame", note=note)
    lab.results.record([tuned])
    scores = scores_of(dict.fromkeys(published.SCORES["casia-b"], 50))
    scratch, fine_tune = judged(lab, "gait_table2", Described("ours", stands_for="casia-b"), scores)
    assert note not in scratch.measure
    assert f"PA-GCRNet (fine-tune), {note}" in fine_tune.measure
    assert judged(lab, "gait_table2", Described("my class"), scores) == []


@pytest.mark.parametrize("profile", ["smoke", "quick", "standard", "paper"])
def test_only_the_pa_gcrnet_from_the_crowd_has_other_losses(profile):
    table = profiles.table(profile, profiles.populations(profile)[1])
    notes = {other_losses(table[name]) for name in ("cross-dataset", "fine-tune", "fine-tune-whitened")}
    assert notes == {"with contrastive losses" if profile == "standard" else ""}
    assert {other_losses(table[name]) for name in ("joint", "gaitset", *profiles.TABLE_3)} == {""}


def test_curves_are_labelled_with_the_losses_that_were_used(cell):
    table = profiles.table("standard", profiles.populations("standard")[1])
    assert loss_labels(table["gaitset"].recipe) == {"loss": "GaitSet's triplet loss"}
    assert loss_labels(table["fine-tune"].recipe) == {
        "triplet": "contrastive loss, on the features",
        "reconstruction": "reconstruction loss, Eq. 8",
        "similarity": "contrastive loss, on the codes",
    }

    def with_triplet(loss):
        return replace(table["joint"], recipe=replace(table["joint"].recipe, loss=losses.UnifiedLoss(triplet=loss)))

    wider = with_triplet(partial(losses.triplet_loss, margin=1))
    assert loss_labels(wider.recipe)["triplet"] == "triplet loss, Eq. 10"
    mine = with_triplet(cell("def triplet_loss(features, subjects): ...")["triplet_loss"])
    assert loss_labels(mine.recipe)["triplet"] == "loss of your own, on the features"
    assert other_losses(mine) == "with other losses than the paper's"


def test_the_plot_against_compute_has_every_budget_seed_and_bound():
    figure = against_compute({"PA-GCRNet": curve(40, 50, 60)}, {"PA-GCRNet": [58, 61]}, {"GaitSet (GT cycle)": 97})
    plt.close(figure)
    bound, line, *seeds = figure.axes[0].get_lines()
    assert set(bound.get_ydata()) == {97}
    assert line.get_xydata().tolist() == [[1e12, 40], [2e12, 50], [4e12, 60]]
    assert [seed.get_xydata().tolist() for seed in seeds] == [[[4e12, 58]], [[4e12, 61]]]
