from pathlib import Path

import numpy as np
import pytest
import torch
from torch.nn import functional

from glimpse import gait
from glimpse.errors import GlimpseError
from glimpse.files import weights
from glimpse.gait.models import ITCNet, StripNet, direct_matching, l2_distances
from glimpse.gait.models.direct import DirectNet
from glimpse.gait.models.gaitset import GaitSet
from glimpse.gait.models.pagcr import PAGCR, PhaseEstimator
from glimpse.gait.models.pagcrnet import PAGCRNet

STORED = Path(__file__).parents[1] / "stored/format-1"


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def plain_gaitset(model, frames):
    """One set, a frame and a strip at a time, with the layers in their published order."""

    def block(layers, x, pool):
        for layer in (layers[0], layers[2]):
            x = functional.leaky_relu(layer(x), 0.01)
        return functional.max_pool2d(x, 2) if pool else x

    maps, pooled = [frame[None, :, 10:54] for frame in frames], []
    for index, layers in enumerate(model.frame_blocks):
        maps = [block(layers, x, index < 2) for x in maps]
        pooled.append(torch.stack(maps).amax(dim=0))
    whole = block(model.set_blocks[1], block(model.set_blocks[0], pooled[0], True) + pooled[1], False) + pooled[2]
    strips = [strip.flatten(1) for x in (pooled[2], whole) for n in (1, 2, 4, 8, 16) for strip in x.chunk(n, dim=1)]
    return torch.stack([(s.mean(dim=1) + s.amax(dim=1)) @ w for s, w in zip(strips, model.strip_maps, strict=True)])


def test_gaitset_agrees_with_the_plain_form_in_any_order_of_frames():
    model, sets = GaitSet(4, 8), torch.rand(2, 3, 64, 64)
    expected = torch.stack([plain_gaitset(model, frames) for frames in sets])
    assert torch.allclose(model(sets.flip(1)), expected, atol=1e-6)


def test_pagcr_is_eqs_2_3_5_and_7():
    model, images = PAGCR(4, 2).eval(), torch.rand(3, 64, 64)
    code, cycle = model(images)
    phase, weight = model.phase_estimator(images), model.transformer.weight
    assert phase.norm(dim=1).tolist() == pytest.approx([1, 1, 1])
    expected = model.encoder(images) @ weight[:, :100].T + phase @ weight[:, 100:].T + model.transformer.bias
    assert torch.allclose(code, expected, atol=1e-6)
    assert cycle.shape == (3, 25, 64, 64)
    assert torch.allclose(model.decoder(code, slice(2, None, 5)), cycle[:, 2::5], atol=1e-6)


def test_a_silhouettes_feature_depends_on_neither_its_batch_nor_its_type(people):
    model, frames = PAGCRNet(4, 2, 2, 4, frame_step=12), np.where(people.frames[:40] > 127, np.uint8(255), np.uint8(0))
    alone = model.embed(frames[35:36])
    for form in (frames, frames > 0, frames / 255, frames // 255):
        assert np.allclose(model.embed(form)[35], alone, atol=1e-6)


@pytest.mark.parametrize(
    "scaled", [lambda s: s / 255 * 1.001, lambda s: s / 255 - 0.001, lambda s: s > 0, lambda s: s * 1.0, np.int64]
)
def test_sets_are_the_same_on_any_usual_scale(people, scaled):
    model, sets = StripNet(4, 4), np.where(people.frames[:6] > 127, np.uint8(255), np.uint8(0)).reshape(2, 3, 64, 64)
    assert np.array_equal(model.embed_sets(scaled(sets)), model.embed_sets(sets))
    assert np.array_equal(model.embed_set(scaled(sets[0])), model.embed_set(sets[0]))
    assert np.array_equal(direct_matching(*scaled(sets)), direct_matching(*sets))


@pytest.mark.parametrize("scaled", [lambda s: s / 100, lambda s: s / 127.5 - 1, lambda s: s * 257.0, lambda s: s / 1e5])
def test_silhouettes_on_some_other_scale_are_refused(people, scaled):
    with pytest.raises(GlimpseError, match="from 0 to 255 or from 0 to 1"):
        StripNet(4, 4).embed_set(scaled(people.frames[:3]))


def test_the_papers_model_draws_a_cycle_and_tells_the_phase(people):
    model, rows = gait.load_pretrained("pa-gcrnet"), people.rows(0)
    cycles, phases = model.reconstruct(people.frames[rows]), model.phase(people.frames[rows])
    assert (cycles.shape, phases.shape) == ((30, 25, 64, 64), (30,))
    assert 0 <= cycles.min() < 0.01 < 0.99 < cycles.max() <= 1
    assert 0 <= phases.min() < phases.max() < 2 * np.pi
    assert np.cos(2 * (phases - people.phases[rows])).mean() > 0.8  # on either foot


@pytest.mark.parametrize("frames", [np.zeros((64, 64)), np.zeros((0, 64, 64)), np.full((1, 64, 64), np.nan)])
def test_what_is_not_silhouettes_is_refused(frames):
    with pytest.raises(GlimpseError, match="expected silhouettes"):
        GaitSet(2, 2).embed(frames)


@pytest.mark.parametrize("count", [1, 5, 150])  # the last is more than is held at once
def test_a_set_is_fused_where_each_network_says(people, count):
    frames = np.array(people.frames[:count])
    images, (gaitset, direct, net) = (
        torch.from_numpy(frames) / 255,
        (GaitSet(2, 4), DirectNet(2, 4), PAGCRNet(4, 2, 2, 4)),
    )
    code = net.eval().reconstructor(images)[0].mean(dim=0, keepdim=True)
    for model, expected in (
        (gaitset, gaitset(images[None])),
        (direct, direct.eval()(images).mean(dim=0)),
        (net, net.gaitset(net.reconstructor.decoder(code))),
    ):
        assert np.allclose(model.embed_set(frames), expected.detach().flatten(), atol=1e-5)
        sets = np.stack([frames[::-1], frames[:1].repeat(count, axis=0)])
        assert np.allclose(model.embed_sets(sets), [model.embed_set(frames), model.embed(frames[:1])[0]], atol=1e-5)


def test_a_pair_is_as_far_apart_alone_as_in_a_crowd(people):
    model, probes, gallery = DirectNet(2, 4), people.frames[:50], people.frames[100:150]
    assert model.distances(probes[:1], gallery[:2]) == pytest.approx(model.distances(probes, gallery)[:1, :2], rel=1e-3)


def test_only_the_ablation_that_is_told_the_phase_uses_it():
    images, phases = torch.rand(2, 64, 64), torch.tensor([[0.0, 1.0], [2.0, 3.0]])
    for kind in ("estimated", "true", "none"):
        model = PAGCR(4, 2, kind).eval()
        assert torch.equal(*(model.encode(images, told) for told in phases)) == (kind != "true")
    assert torch.equal(model.encode(images), model.encoder(images))
    with pytest.raises(GlimpseError, match="must be told the true phase"):
        PAGCR(4, 2, "true")(images)


def test_distances(people):
    a, b = people.frames[:30], people.frames[100:140]
    expected = np.array([[np.linalg.norm(x / 255 - y / 255) for y in b] for x in a])
    assert np.allclose(direct_matching(a, b), expected)
    assert np.allclose(
        l2_distances(*(1000 + x.reshape(len(x), -1) / np.float32(255) for x in (a, b))), expected, rtol=1e-3
    )


@pytest.mark.parametrize(
    "make",
    [
        lambda: PhaseEstimator(2),
        lambda: PAGCR(4, 2),
        lambda: PAGCR(4, 0, "none"),
        lambda: GaitSet(2, 4),
        lambda: DirectNet(2, 4),
        lambda: ITCNet(4, 2),
    ],
)
def test_a_saved_model_loads_as_it_was(tmp_path, make):
    gait.save_model(model := make(), tmp_path / "model.safetensors")
    loaded = gait.load_model(tmp_path / "model.safetensors")
    assert type(loaded) is type(model)
    torch.testing.assert_close(loaded.state_dict(), model.state_dict(), rtol=0, atol=0)


def test_weights_stored_in_format_1_give_the_same_features():
    stored = np.load(STORED / "features.npz")
    features = gait.load_model(STORED / "pa-gcrnet.safetensors").embed(stored["silhouettes"])
    assert np.allclose(features, stored["features"], rtol=0, atol=0.02)  # they are in the hundreds


def test_a_whitened_stripnet_stored_in_format_1_gives_the_same_features():
    silhouettes = np.load(STORED / "features.npz")["silhouettes"]
    features = gait.load_model(STORED / "whitened-stripnet.safetensors").embed(silhouettes)
    assert np.allclose(features, np.load(STORED / "whitened-features.npy"), rtol=0, atol=1e-5)


def test_weights_that_hold_nan_are_refused(tmp_path):
    model = GaitSet(2, 2)
    model.strip_maps.data[0, 0, 0] = np.nan
    gait.save_model(model, tmp_path / "model.safetensors")
    with pytest.raises(GlimpseError, match="strip_maps holds NaN"):
        gait.load_model(tmp_path / "model.safetensors")


def test_files_that_are_not_our_weights_are_named(tmp_path, monkeypatch):
    torch.save({}, tmp_path / "pickle.pt")
    with pytest.raises(GlimpseError, match=r"pickle\.pt: not a readable safetensors"):
        gait.load_model(tmp_path / "pickle.pt")
    with monkeypatch.context() as later:
        later.setattr(weights, "FORMAT", weights.FORMAT + 1)
        gait.save_model(GaitSet(2, 2), tmp_path / "later")
    with pytest.raises(GlimpseError, match="upgrade"):
        gait.load_model(tmp_path / "later")
