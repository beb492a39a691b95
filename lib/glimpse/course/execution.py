"""Running one notebook with papermill, on this very interpreter."""

import json
import logging
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from glimpse.errors import GlimpseError


def execute(notebook: Path | NotebookNode, executed: Path, parameters: Mapping[str, object]) -> None:
    """Save the executed copy, with progress bars passed on to the terminal. A failure is named with its cell."""
    executed.parent.mkdir(parents=True, exist_ok=True)
    for name in ("papermill", "asyncio"):  # each would repeat an error or an interruption, with a traceback
        logging.getLogger(name).setLevel(logging.CRITICAL)
    with tempfile.TemporaryDirectory() as kernels:
        Path(kernels, "python3").mkdir()
        command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        spec: dict[str, object] = {"argv": command, "display_name": "Python 3", "language": "python"}
        spec["metadata"] = {"supported_encryption": "curve"}  # outputs may show real people, and travel by a local port
        Path(kernels, "python3", "kernel.json").write_text(json.dumps(spec))

        class OwnKernel(AsyncKernelManager):
            def __init__(self, **options: Any) -> None:
                super().__init__(
                    kernel_spec_manager=KernelSpecManager(kernel_dirs=[kernels]), transport_encryption="auto", **options
                )

            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                """Its output belongs in the notebook; all that it would add here is the noise of being stopped."""
                await super().start_kernel(stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)

        try:
            papermill.execute_notebook(
                _literal(notebook) if isinstance(notebook, Path) else notebook,
                _literal(executed),
                dict(parameters),
                kernel_name="python3",
                kernel_manager_class=OwnKernel,
                progress_bar=False,
                stderr_file=sys.stderr,
            )
        except papermill.PapermillExecutionError as error:
            kind = "" if error.ename in ("GlimpseError", "TrainingError") else f"{error.ename}: "
            cause = " ".join(error.evalue.split())
            raise GlimpseError(f"{executed.stem}, cell [{error.exec_count}]: {kind}{cause} (see {executed})") from None
        except DeadKernelError:
            raise GlimpseError(
                f"{executed.stem}: its kernel died, perhaps for want of memory (see {executed})"
            ) from None


def _literal(path: Path) -> str:
    """papermill fills in whatever a path has between braces."""
    return str(path).replace("{", "{{").replace("}", "}}")
