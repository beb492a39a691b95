import itertools
import math

import pytest
import torch

from glimpse.gait import losses
from glimpse.gait.models.pagcr import phase_vector

S, K = 3, 4
SUBJECTS = torch.tensor([7, 2, 5]).repeat_interleave(K)


@pytest.fixture(params=range(3), autouse=True)
def seed(request):
    torch.manual_seed(request.param)


def close(expected, rel=1e-6):
    return pytest.approx(float(expected), rel=rel)


def triplets():
    for a, s, n in itertools.product(range(S * K), repeat=3):
        if a != s and SUBJECTS[a] == SUBJECTS[s] != SUBJECTS[n]:
            yield a, s, n


def test_eq_1_and_4():
    estimated, true = phase_vector(torch.tensor([[0, math.pi / 2, math.pi], [2 * math.pi, 0, 0]]))
    assert estimated.flatten().tolist() == pytest.approx([1, 0, 0, 1, -1, 0], abs=1e-6)
    assert losses.estimation_loss(estimated, true) == pytest.approx((0 + 2 + 4) / 3)


def test_eq_6():
    codes = torch.randn(S * K, 100)
    terms = [((codes[a] - codes[s]) ** 2).sum() for a, s in {(a, s) for a, s, _ in triplets()}]
    assert losses.similarity_loss(codes, SUBJECTS) == close(sum(terms) / len(terms), rel=1e-5)


def test_eq_8_is_a_sum_and_eq_12_a_mean():
    cycles, truth = torch.rand(2, 3, 25, 4, 6)
    sums = torch.stack([((cycle - true) ** 2).sum() for cycle, true in zip(cycles, truth, strict=True)])
    assert losses.reconstruction_loss(cycles, truth) == close(sums.mean(), rel=1e-5)
    assert torch.allclose(losses.mean_squared_error(cycles, truth), sums / (25 * 4 * 6))
    parts = [losses.reconstruction_loss(cycles[:, first::5], truth[:, first::5]) for first in range(5)]
    assert sum(parts) / 5 == close(sums.mean(), rel=1e-5)


def test_eq_10():
    h = 100 + 0.2 * torch.randn(S * K, 2, 3)  # a large common part, as real features have
    terms = [max(0.2 + ((h[a] - h[s]) ** 2).sum() - ((h[a] - h[n]) ** 2).sum(), 0) for a, s, n in triplets()]
    assert len(terms) == S * K * (S * K - K) * (K - 1)
    assert losses.triplet_loss(h, SUBJECTS, 0.2) == close(sum(terms) / len(terms), rel=1e-4)


def test_gaitsets_triplet_loss():
    features, means = torch.randn(S * K, 2, 3), []
    for h in features.unbind(dim=1):
        terms = [0.2 + (h[a] - h[s]).norm() - (h[a] - h[n]).norm() for a, s, n in triplets()]
        means.append(torch.stack([term for term in terms if term > 0]).mean())
    assert losses.strip_triplet_loss(features, SUBJECTS, 0.2) == close(sum(means) / 2, rel=1e-4)


def test_identical_samples_have_a_finite_gradient():
    features = torch.ones(S * K, 2, 3, requires_grad=True)
    losses.strip_triplet_loss(features, SUBJECTS, 0.2).backward()
    assert features.grad.isfinite().all()


def test_eq_11():
    codes, features, (cycles, truth) = torch.randn(S * K, 100), torch.randn(S * K, 2, 3), torch.rand(2, S * K, 25, 1, 1)
    first_stage = 0.0005 * losses.similarity_loss(codes, SUBJECTS) + losses.reconstruction_loss(cycles, truth)
    assert losses.UnifiedLoss()(codes, cycles, truth, None, SUBJECTS)["loss"] == close(first_stage)
    second_stage = first_stage + losses.triplet_loss(features, SUBJECTS, 0.2)
    assert losses.UnifiedLoss()(codes, cycles, truth, features, SUBJECTS)["loss"] == close(second_stage)
