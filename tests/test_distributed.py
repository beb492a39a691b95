import os
import subprocess
import sys

import torch

from glimpse import gait
from glimpse.lab import Lab

TORCHRUN = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
TORCHRUN += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
LOOPBACK = {**os.environ, "GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"}
GRADIENTS = """
import sys
from dataclasses import replace
from pathlib import Path
import torch
from glimpse.runtime.distributed import is_leader, joined
from glimpse.gait.datasets.dataset import Described, open_dataset
from glimpse.gait.losses import UnifiedLoss
from glimpse.gait.models.pagcr import PAGCR
from glimpse.gait.profiles import table
from glimpse.training.loop import Trainer

cpu, people = torch.device("cpu"), open_dataset(Path(sys.argv[1]), Described("people"))
# Nine samples: the shares differ in size, and one subject is split between them.
joint = replace(table("smoke", people)["joint"].recipe, subjects=3, samples=3, mixed_precision=False)
recipes = {"all": joint, "triplets": replace(joint, loss=UnifiedLoss(w_sim=0, w_recon=0))}
found = {}
with joined(cpu):
    for name, recipe in recipes.items():
        torch.manual_seed(0)
        task = recipe.task(recipe.build(PAGCR(4, 2)), people, None)
        found[f"{name} loss"] = Trainer(task, recipe.schedule, 0).step(0)["loss"]
        for part in ("reconstructor", "gaitset"):
            parameters = getattr(task.model, part).parameters()
            found[f"{name} {part}"] = torch.cat([p.grad.flatten() for p in parameters if p.requires_grad])
        found[f"{name} statistics"] = torch.cat([buffer.flatten() for buffer in task.model.buffers()])
    if is_leader():
        torch.save(found, sys.argv[2])
"""


def test_two_processes_find_one_processs_gradients(tmp_path, people):
    (script := tmp_path / "gradients.py").write_text(GRADIENTS)
    for name, launcher in (("one", [sys.executable]), ("two", TORCHRUN)):
        subprocess.run([*launcher, script, people.frames.filename.parent, tmp_path / name], env=LOOPBACK, check=True)
    one, two = (torch.load(tmp_path / name) for name in ("one", "two"))
    assert len(one) == 8
    for name, expected in one.items():
        assert (two[name] - expected).norm() < 0.01 * expected.norm(), name


def test_torchrun_trains_without_jupyter_and_a_notebook_finds_the_model(tmp_path, forbid_computing):
    (absent := tmp_path / "absent").mkdir()
    for name in ("IPython", "ipykernel", "jupyter_client", "jupyter_core", "nbformat", "papermill", "matplotlib"):
        (absent / f"{name}.py").write_text("raise ModuleNotFoundError(__name__)")
    command = [*TORCHRUN, "-m", "glimpse", "train", "joint", "--profile", "smoke", "--device", "cpu"]
    command += ["--runs", tmp_path / "runs"]
    printed = subprocess.check_output(command, env={**LOOPBACK, "PYTHONPATH": str(absent)}, text=True)

    forbid_computing()
    lab = Lab("test", "smoke", out=tmp_path / "out", runs=tmp_path / "runs", device="cpu")
    assert printed == f"{gait.train(lab, 'joint', gait.profiles.populations('smoke')[0]).path}\n"
