"""As much of the GPU's path as a processor can show."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from glimpse.gait.ablations import variants
from glimpse.gait.models.gaitset import GaitSet
from glimpse.gait.models.pagcr import PAGCR, PhaseEstimator
from glimpse.gait.profiles import SMOKE
from glimpse.runtime.devices import half_precision
from glimpse.runtime.tuning import SWITCH

TRAININGS = {
    "phase": lambda: [SMOKE.large.phase],
    "reconstruction": lambda: [SMOKE.large.reconstruction, PhaseEstimator(2)],
    "joint": lambda: [SMOKE.large.joint, PAGCR(4, 2)],
    "gaitset": lambda: [SMOKE.large.gaitset],
    "direct": lambda: [variants(SMOKE.large)["direct"]],
    "itcnet": lambda: [SMOKE.itcnet[0]],
}


def first_step(name, device, people):
    torch.manual_seed(0)
    recipe, *inputs = TRAININGS[name]()
    task = replace(recipe, subjects=4).task(torch.device(device), people, *inputs)
    terms = task.step(np.random.default_rng(0))
    terms["loss"].backward()
    return terms["loss"], torch.cat([p.grad.flatten() for p in task.model.parameters() if p.requires_grad])


@pytest.mark.parametrize("name", TRAININGS)
def test_a_step_never_reads_a_value_back_from_its_device(people, name):
    """Tensors on the meta device have shapes and no values, so any attempt would raise."""
    assert [tensor.device.type for tensor in first_step(name, "meta", people)] == ["meta"] * 2


@pytest.mark.parametrize("name", TRAININGS)
def test_a_step_in_bfloat16_is_near_one_in_float32(people, monkeypatch, name):
    results = []
    for half in (None, torch.bfloat16):
        monkeypatch.setattr("glimpse.runtime.devices.half_precision", lambda device, half=half: half)
        results.append(first_step(name, "cpu", people))
    (loss, gradient), (rough_loss, rough_gradient) = results
    assert rough_loss.dtype == torch.float32
    assert rough_loss.item() == pytest.approx(loss.item(), rel=0.02)
    assert torch.cosine_similarity(gradient, rough_gradient, dim=0) > 0.9
    assert not torch.equal(gradient, rough_gradient)


def test_gaitset_compiles_into_one_graph():
    model, sets = GaitSet(2, 4), torch.rand(2, 3, 64, 64)
    assert torch.allclose(torch.compile(model, fullgraph=True, backend="eager")(sets), model(sets))


@pytest.mark.parametrize(("generation", "half"), [(6, None), (7, torch.float16), (8, torch.bfloat16)])
def test_a_gpus_precision_is_what_it_has_natively(monkeypatch, generation, half):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: (generation, 0))
    assert half_precision(torch.device("cuda")) == half
    monkeypatch.setenv(SWITCH, "off")
    assert half_precision(torch.device("cuda")) is None
