"""As much of the GPU's path as a processor can show."""

import runpy
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch

from glimpse import gait
from glimpse.cache.fingerprint import fingerprint
from glimpse.errors import GlimpseError
from glimpse.gait.losses import UnifiedLoss
from glimpse.gait.models import GaitSet
from glimpse.runtime import devices
from glimpse.runtime.devices import choose_device, half_precision
from glimpse.runtime.tuning import SWITCH
from glimpse.training import one_cycle
from glimpse.training.loop import Trainer

TRAININGS = ["phase", "reconstruction", "joint", "gaitset", "direct", "itcnet", "stripnet"]


@pytest.fixture(autouse=True)
def forget_the_trials():
    devices.fault_of.cache_clear()
    yield
    devices.fault_of.cache_clear()


@pytest.fixture
def card(monkeypatch):
    with runpy.run_path(str(Path(__file__).with_name("pretend_gpu.py")))["plug_in"](monkeypatch.setattr):
        yield choose_device()


def first_step(training, device):
    torch.manual_seed(0)
    task = replace(training.recipe, subjects=4).task(training.untrained().to(device), training.data, None)
    terms = task.step(np.random.default_rng(0))
    terms["loss"].backward()
    return terms["loss"], torch.cat([p.grad.flatten() for p in task.model.parameters() if p.requires_grad])


@pytest.mark.parametrize("name", TRAININGS)
def test_a_step_never_reads_a_value_back_from_its_device(smoke, name):
    """Tensors on the meta device have shapes and no values, so any attempt would raise."""
    assert [tensor.device.type for tensor in first_step(smoke[name], "meta")] == ["meta"] * 2


@pytest.mark.parametrize("name", TRAININGS)
def test_a_step_in_bfloat16_is_near_one_in_float32(smoke, monkeypatch, name):
    results = []
    for half in (None, torch.bfloat16):
        monkeypatch.setattr("glimpse.runtime.devices.half_precision", lambda device, half=half: half)
        results.append(first_step(smoke[name], "cpu"))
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


@pytest.mark.parametrize(
    "mistake",
    [
        lambda there, here: there + here,
        lambda there, here: torch.cat([there[:1] * 2, here]),
        lambda there, here: there * here.numpy(),
        lambda there, here: here[there > 0],
        lambda there, here: torch.nn.Linear(2, 2)(there),
        lambda there, here: torch.nn.Linear(2, 2).to(there.device)(here),
        lambda there, here: np.asarray(there.double()),
    ],
)
def test_the_pretend_gpu_refuses_what_a_real_one_would(card, mistake):
    there, here = torch.ones(2, device=card), torch.ones(2)
    assert (there[here > 0] + here.to(card) + here.sum()).cpu().numpy().tolist() == [4, 4]
    with pytest.raises((RuntimeError, TypeError), match="cuda:0"):
        mistake(there, here)


def test_a_working_card_is_the_default_and_gives_the_processors_distances(card, people):
    assert card.type == "cuda"
    on_card, on_host = (gait.load_pretrained(device=device) for device in (card, "cpu"))
    assert next(on_card.parameters()).is_cuda
    pair = people.frames[:3], people.frames[40:43]
    assert on_card.distances(*pair) == pytest.approx(on_host.distances(*pair), rel=1e-4)


@pytest.mark.skipif(torch.cuda.is_available(), reason="it needs a PyTorch that cannot use a card")
def test_a_card_that_pytorch_counts_but_cannot_use_is_passed_over(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    assert choose_device().type == "cpu"
    with pytest.raises(GlimpseError, match=r"cannot use cuda .*choose the device cpu"):
        choose_device("cuda")


def test_mps_is_taken_only_by_name_and_its_results_are_cached_apart(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert (choose_device().type, choose_device("mps").type) == ("cpu", "mps")
    assert fingerprint(choose_device("mps")) != fingerprint(choose_device())


def test_a_card_that_cannot_compile_is_found_out_before_training(monkeypatch):
    def no_compiler(function):
        raise RuntimeError("Failed to find C compiler")

    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: (9, 0))
    monkeypatch.setattr(torch, "ones", lambda *_, **__: None)
    for compiler, gains in ((no_compiler, False), (lambda function: lambda tensor: None, True)):
        monkeypatch.setattr(torch, "compile", compiler)
        assert devices.gains_from_compiling.__wrapped__(torch.device("cuda")) == gains


def test_no_step_of_the_papers_loss_overflows_in_float16(smoke, monkeypatch):
    for module in ("runtime.devices", "training.loop"):
        monkeypatch.setattr(f"glimpse.{module}.half_precision", lambda device: torch.float16)
    torch.manual_seed(0)
    training = smoke["reconstruction"]
    recipe = replace(training.recipe, loss=UnifiedLoss(), subjects=2, frame_step=12)
    trainer = Trainer(recipe.task(model := training.untrained(), training.data, None), recipe.schedule, 0)
    for number in range(3):
        assert trainer.step(number)["loss"] > 1000
        assert all(it.grad.isfinite().all() for it in model.parameters() if it.requires_grad)


@pytest.mark.parametrize("channels", [2, 4, 6, 12])
def test_a_narrow_network_trains(lab, people, channels):
    """Laid out channels-last, it would corrupt the heap."""
    network = partial(gait.models.StripNet, channels, 4)
    losses = gait.train(lab, "stripnet", people, network=network, schedule=one_cycle(60, 6e-3)).history.loss
    assert losses[-20:].mean() < losses[:20].mean()
