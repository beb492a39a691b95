import itertools

import numpy as np
import pytest
import torch

from glimpse import face
from glimpse.errors import GlimpseError
from glimpse.face import matchers
from glimpse.face.datasets.tracks import FaceSet
from glimpse.face.detail import BANDS, band_of
from glimpse.face.evaluation import bilinear, each_frame, rank1, recognition, shrink_and_upscale, similarities
from glimpse.face.report import answer

BOTH = pytest.mark.parametrize("matcher", [face.lbp_similarity, face.spatial_correlation])


def plain_lbp(image):
    counts = {}
    for y, x in itertools.product(range(1, 39), repeat=2):
        ring = [
            image[y + dy, x + dx] >= image[y, x]
            for dy, dx in zip([-1, -1, -1, 0, 1, 1, 1, 0], [-1, 0, 1, 1, 1, 0, -1, -1], strict=True)
        ]
        uniform = sum(ring[n] != ring[n - 1] for n in range(8)) <= 2
        key = (y - 1) * 4 // 38, (x - 1) * 4 // 38, tuple(ring) if uniform else None
        counts[key] = counts.get(key, 0) + 1
    return counts


def test_lbp_is_the_obvious_loop(heads):
    faces = heads.originals[:5:2]
    counts = [plain_lbp(image) for image in faces]
    dots = np.array([[sum(n * b.get(key, 0) for key, n in a.items()) for b in counts] for a in counts])
    assert face.lbp_similarity(faces[:2], faces) == pytest.approx(
        (dots / np.sqrt(np.outer(*[dots.diagonal()] * 2)))[:2], rel=1e-5
    )


def test_spatial_correlation_is_the_obvious_loop(heads, monkeypatch):
    def plain(a, b):
        b = np.pad(b, 2, "edge")
        return sum(
            max(
                np.corrcoef(a[y : y + 8, x : x + 8].ravel(), b[v : v + 8, u : u + 8].ravel())[0, 1]
                for v, u in itertools.product(range(y, y + 5), range(x, x + 5))
            )
            for y, x in itertools.product(range(0, 40, 8), repeat=2)
        )

    monkeypatch.setattr(matchers, "MOST_SCORES", 2000)  # so that the gallery is taken in parts
    faces = heads.originals[:5:2]
    assert face.spatial_correlation(faces[:2], faces) == pytest.approx(
        np.array([[plain(a, b) for b in faces] for a in faces[:2]]), rel=1e-4
    )


@BOTH
@pytest.mark.parametrize("size", [(10, 10), (20, 20), (33, 27)])
def test_a_face_is_most_like_itself_at_any_exposure(heads, matcher, size):
    faces = heads.originals[::8, -size[0] :, 7 : 7 + size[1]] / 256
    assert matcher(faces / 2 + 0.25, faces).argmax(axis=1).tolist() == list(range(len(faces)))


@BOTH
def test_flat_faces_score_and_unequal_ones_are_refused(matcher):
    assert np.isfinite(matcher(np.full((2, 40, 40), 0.3), np.zeros((3, 40, 40)))).all()
    with pytest.raises(GlimpseError, match="one size"):
        matcher(np.zeros((1, 40, 40)), np.zeros((1, 20, 20)))


@BOTH
def test_synthetic_heads_are_neither_easy_nor_hopeless(heads, matcher):
    assert 55 < recognition(matcher, heads, heads.originals, heads.originals).rank1.value < 90


def test_a_subject_missing_from_a_sequence_is_a_miss(heads):
    some = FaceSet("some", heads.tracks[1:20], heads.skipped)  # 5 subjects; the first lacks one sequence of four
    scores = recognition(lambda a, b: (a[:, None] == b).astype(float), some, some.subjects, some.subjects)
    assert scores.rank1.value == pytest.approx(100 * (1 - 6 / 60))


def test_many_references_are_every_draw_against_every_other(heads):
    few = FaceSet("few", heads.tracks[:24], heads.skipped)
    many = few.redrawn(2)
    assert {track.reference for track in many.tracks} == {9, 23}
    assert many.subjects_with(20).tolist() == few.subjects_with(20).tolist()
    draws = many.originals[0::2], many.originals[1::2]
    each = [recognition(face.lbp_similarity, few, a, b).rank1.value for a in draws for b in draws]
    together = recognition(face.lbp_similarity, many, many.originals, many.originals)
    assert together.rank1.value == pytest.approx(np.mean(each))
    assert rank1(face.lbp_similarity, many, many.originals, many.originals) == pytest.approx(together.cmc[:, 0])


def test_an_interval_allows_for_one_bad_sequence_spoiling_all_of_its_pairs(heads):
    """Six pairs of twelve fail together. Were they independent, the interval would be from 25 to 75."""
    keys = np.where(heads.sequences == "S1", "", heads.subjects)
    scores = recognition(lambda a, b: ((a[:, None] == b) & (b != "")).astype(float), heads, keys, keys)
    assert scores.rank1.value == pytest.approx(52)
    assert (scores.rank1.low, scores.rank1.high) == pytest.approx((4, 100))


def test_fused_scores_are_the_mean_over_the_interpolated_frames(heads):
    few = FaceSet("few", heads.tracks[:4], heads.skipped)
    frames = each_frame(few, 4, 5)
    assert np.array_equal(frames[:, 2], shrink_and_upscale(few, bilinear, 4, 1, "cpu"))
    each = [face.spatial_correlation(frames[:, t], frames[:, t]) for t in range(5)]
    assert similarities(face.spatial_correlation, frames, frames) == pytest.approx(np.mean(each, axis=0))


def test_the_matchers_settings_set_how_many_parts_are_compared(heads):
    faces = heads.originals[:1]
    assert face.spatial_correlation(faces, faces, blocks=8).item() == pytest.approx(64, abs=0.01)
    assert matchers.lbp_histograms(torch.rand(1, 40, 40), regions=3).shape == (1, 9 * 59)


def test_the_bands_add_up_to_a_smooth_face(heads):
    faces = heads.originals[:3]
    total = (
        sum(band_of(faces, *band) - 0.5 for band in [(0, 0.5), *BANDS]) + faces.mean(axis=(1, 2), keepdims=True) / 255
    )
    assert np.abs(total - faces / 255).mean() < 0.025
    stripes = np.tile(127 + 100 * np.cos(2 * np.pi * 6 * (np.arange(40) + 0.5) / 40), (1, 40, 1))
    assert [band_of(stripes, *band).std() > 0.01 for band in BANDS] == [low < 6 <= high for low, high in BANDS]


@pytest.mark.parametrize(
    ("multi", "fused", "word"), [(0, 9, "**No.**"), (5, 2, "**Yes.**"), (5, 9, "fusing scores helps more")]
)
def test_the_answer_follows_the_gains(multi, fused, word):
    noise = np.random.default_rng(0).normal(size=(4, 1001)) / 2
    levels = zip(["Bilinear", "Single-frame SR", "Multi-frame SR", "Fused scores"], [0, -3, multi, fused], strict=True)
    scores = {(4, "lbp", method): 50 + level + row for (method, level), row in zip(levels, noise, strict=True)}
    assert word in answer(scores, "people")
