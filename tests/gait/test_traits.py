from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pytest

from glimpse.errors import GlimpseError
from glimpse.gait import traits
from glimpse.gait.datasets import example_pairs, synthetic
from glimpse.gait.datasets.examples import mean_cycle
from glimpse.gait.report import figures
from glimpse.report import plots

THIGH, SHOULDER = 0, 3  # of a gait's curves
PELVIS = 0  # of its spine


def swinging(curve):
    def change(gait, factor):
        limbs = gait.limbs.copy()
        limbs[:, curve, 1:] *= factor
        return replace(gait, limbs=limbs)

    return change


def leaning(gait, degrees):
    return replace(gait, stoop=gait.stoop + degrees * np.eye(5)[PELVIS])


CHANGES = {
    "stride": (swinging(THIGH), [0.7, 1, 1.3]),
    "stoop": (leaning, [-6, 0, 6]),
    "arm swing": (swinging(SHOULDER), [0.5, 1, 1.5]),
}


def cycle_of(walk, gait):
    walk = replace(walk, person=replace(walk.person, gait=gait))
    return synthetic.silhouettes_at(walk, walk.cycle_times(25))


@pytest.fixture(scope="module")
def changes():
    """By the parameter that is changed: how far each trait moves at each of its two rises, (people, 2, traits)."""
    walks = [synthetic.large(0, 4).film(person)[0] for person in range(4)]

    def measured(walk, change, amounts):
        return traits.measure(cycle_of(walk, change(walk.person.gait, amount)) for amount in amounts)

    return {name: np.diff([measured(walk, *how) for walk in walks], axis=1) for name, how in CHANGES.items()}


@pytest.mark.parametrize("name", traits.TRAITS)
def test_a_trait_rises_with_the_simulators_parameter_in_everyone(changes, name):
    column = list(traits.TRAITS).index(name)
    assert (changes[name][..., column] > 1).all()


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("stride", "stoop"),
        ("stride", "arm swing"),
        ("stoop", "stride"),
        ("stoop", "arm swing"),
        ("arm swing", "stride"),
    ],
)
def test_a_trait_hardly_moves_with_another_parameter(changes, name, other):
    """Arm swing does move with stoop, as its docstring says: a lean takes the hands clear of the body."""
    column = list(traits.TRAITS).index(name)
    assert abs(changes[other][..., column]).mean() < changes[name][..., column].mean() / 4


def test_stoop_is_in_degrees_of_the_spines_own_lean(changes):
    assert changes["stoop"][..., 1].mean() == pytest.approx(6, rel=0.25)


def test_a_figure_of_known_sizes_has_those_traits_on_either_scale():
    cycle = np.zeros((25, 64, 64), np.uint8)
    cycle[:, 10:, 30:36] = 255
    cycle[:, :10, 5:11] = 255  # 25 columns before the hips, and 25 rows above them
    cycle[:5, 60, [15, 49]] = 255
    cycle[5:10, 22, 23] = 255
    for scaled in (cycle, cycle / 255, 0.2 + 0.4 * (cycle / 255)):
        assert traits.measure([scaled]).iloc[0].to_dict() == pytest.approx({"stride": 35, "stoop": 45, "arm swing": 7})


def test_a_blank_drawing_has_no_traits():
    assert not traits.measure([np.full((25, 64, 64), 0.2)]).to_numpy().any()


def test_the_correlation_is_pearsons_and_its_interval_is_fishers():
    true, noise = np.random.default_rng(0).normal(size=(2, 400))
    r = np.corrcoef(true + noise, true)[0, 1]
    found = traits.correlation(true + noise, true)
    assert found.value == pytest.approx(r)
    assert [found.low, found.high] == pytest.approx(np.tanh(np.arctanh(r) + np.array([-1.96, 1.96]) / 20), abs=0.015)


def test_one_answer_for_everyone_has_no_correlation():
    found = traits.correlation(np.full(7, 0.1), np.arange(7))
    assert (found.value, found.low, found.high) == (0, 0, 0)


def test_the_mean_cycle_is_of_training_subjects_alone(people):
    cycles = np.array(people.cycles)
    cycles[people.walks.role == "train"] = 51
    assert np.allclose(mean_cycle(replace(people, cycles=cycles)), 0.2)
    with pytest.raises(GlimpseError, match="needs a training subject"):
        mean_cycle(replace(people, walks=people.walks.query("role != 'train'")))


def test_fig_1_takes_a_stooping_walker_and_a_striding_one(people):
    cycles = [people.cycles[probe] for _, probe in figures.unlike_walkers(people)]
    stooping, striding = traits.measure(cycles).itertuples()
    assert stooping.stoop > striding.stoop
    assert stooping.stride < striding.stride


class Oracle:
    """A reconstructor that is never wrong: it looks up the walk that a frame came from."""

    def __init__(self, dataset):
        self.cycles = {
            frame.tobytes(): dataset.cycles[walk] / 255
            for walk in dataset.walks.index
            for frame in dataset.frames[dataset.rows(walk)]
        }

    def reconstruct(self, silhouettes):
        return np.stack([self.cycles[frame.tobytes()] for frame in silhouettes])


def notes(figure):
    plt.close(figure)
    return [text.get_text() for text in figure.axes[-1].texts]


def test_fig_1_gives_a_perfect_drawing_the_traits_of_its_own_person(people):
    real_a, real_b, drawn_a, drawn_b, control = notes(figures.scenarios(Oracle(people), people))
    assert (drawn_a, drawn_b) == (real_a, real_b)
    assert len({real_a, real_b, control}) == 3


def test_fig_3_finds_no_error_in_a_perfect_drawing_and_some_in_the_controls(people):
    *_, probe, gallery, imposter, control = notes(figures.reconstructions(Oracle(people), people))
    (_, own), (other, _) = example_pairs(people, 2)
    truth = people.cycles[own] / 255
    assert probe == "to (b) 0.0000"
    assert gallery.startswith("to (c) 0.0000")
    assert imposter.startswith(f"to (b) {np.mean((people.cycles[other] / 255 - truth) ** 2):.4f}")
    assert control == f"to (b) {np.mean((mean_cycle(people) - truth) ** 2):.4f}"


@pytest.mark.parametrize("draw", [figures.scenarios, figures.reconstructions])
def test_no_label_of_a_figure_is_cut_off(people, draw, tmp_path):
    with plt.rc_context():
        plots.use_theme()
        figure = draw(Oracle(people), people)
        plots.save(figure, tmp_path / "figure.png", "synthetic")
        drawn = figure.get_tightbbox()
    assert drawn.x0 >= 0
    assert drawn.x1 <= figure.get_figwidth()
