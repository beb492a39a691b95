import itertools

import numpy as np
import pytest

from glimpse import face
from glimpse.errors import GlimpseError
from glimpse.face import matchers
from glimpse.face.datasets.tracks import FaceSet
from glimpse.face.evaluation import recognition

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
