import cv2
import numpy as np
import pytest
import torch

from glimpse import face
from glimpse.face.evaluation import psnr
from glimpse.face.numerics.patchmatch import Exemplars, PatchMatch
from glimpse.face.numerics.resampling import resize
from glimpse.face.self_exemplar import back_project


@pytest.mark.parametrize("scale", [2, 4])
def test_exemplars_add_to_what_back_projection_gives(scene, scale):
    low = resize(torch.from_numpy(scene[None, :96, :96]), (96 // scale,) * 2)
    made = face.self_exemplar_sr(low[0].numpy(), scale)
    projected = back_project(resize(low, (96, 96)), low)[0].numpy()
    assert psnr(made, scene[:96, :96], 1) > psnr(projected, scene[:96, :96], 1) + 0.3
    assert (resize(torch.from_numpy(made[None]), low.shape[1:]) - low).abs().max() < 0.005


def test_patchmatch_finds_a_known_rotation():
    texture = cv2.GaussianBlur(np.random.default_rng(0).random((32, 32), np.float32), None, 0.8)
    exemplars = Exemplars(torch.from_numpy(texture)[None])
    turned = cv2.warpAffine(
        exemplars.blurry[0, 5:37, 5:37].numpy(), cv2.getRotationMatrix2D((15.5, 15.5), 30, 1), (32, 32)
    )
    search = PatchMatch(exemplars, torch.from_numpy(turned)[None], gain=1)
    for _ in range(40):
        search.propagate()
        search.perturb()
    assert search.matches[3, 0, 8:-8, 8:-8].median().rad2deg().item() == pytest.approx(30, abs=3)


def test_an_image_does_not_depend_on_its_batch(heads):
    faces = heads.originals[:3, 15:25, 15:25]
    assert np.abs(face.self_exemplar_sr(faces, 2)[1] - face.self_exemplar_sr(faces[1], 2)).mean() < 1e-3
