"""Running one notebook with papermill, on this very interpreter."""

import json
import logging
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from glimpse.errors import GlimpseError, one_line
from glimpse.files.atomic import write_text


def execute(notebook: Path | NotebookNode, executed: Path, parameters: Mapping[str, object]) -> None:
    """Save the executed copy, with progress bars passed on to the terminal. A failure is named with its cell."""
    for name in ("papermill", "asyncio"):  # each would repeat an error or an interruption, with a traceback
        logging.getLogger(name).setLevel(logging.CRITICAL)
    with tempfile.TemporaryDirectory() as kernels:
        Path(kernels, "python3").mkdir()
        command = [sys.executable, "-Xfrozen_modules=off", "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        spec: dict[str, object] = {"argv": command, "display_name": "Python 3", "language": "python"}
        spec["metadata"] = {"supported_encryption": "curve"}  # outputs may show real people, and travel by a local port
        Path(kernels, "python3", "kernel.json").write_text(json.dumps(spec))

        class OwnKernel(AsyncKernelManager):
            def __init__(self, **options: Any) -> None:
                if "transport_encryption" in self.class_trait_names():  # an older Jupyter has none
                    options["transport_encryption"] = "auto"
                super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[kernels]), **options)

            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                """Its output belongs in the notebook; all that it would add here is the noise of being stopped."""
                await super().start_kernel(stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)

        draft = Path(kernels, executed.name)  # papermill writes in place, and a full disk would leave half a notebook
        try:
            papermill.execute_notebook(
                _literal(notebook) if isinstance(notebook, Path) else notebook,
                _literal(draft),
                dict(parameters),
                kernel_name="python3",
                kernel_manager_class=OwnKernel,
                progress_bar=False,
                stderr_file=sys.stderr,
            )
        except papermill.PapermillExecutionError as error:
            raise GlimpseError(
                f"{executed.stem}, cell [{error.exec_count}]: {_cause(error)} (see {executed})"
            ) from None
        except DeadKernelError:
            raise GlimpseError(
                f"{executed.stem}: its kernel died, perhaps for want of memory (see {executed})"
            ) from None
        finally:
            _keep(draft, executed)


def _keep(draft: Path, executed: Path) -> None:
    """If it is whole."""
    with suppress(FileNotFoundError, ValueError):
        text = draft.read_text("utf-8")
        json.loads(text)
        write_text(executed, text)


def _cause(error: papermill.PapermillExecutionError) -> str:
    cause = " ".join(error.evalue.split())
    if error.ename in ("GlimpseError", "TrainingError"):
        return cause
    return one_line(RuntimeError(f"{error.ename} {cause}")) or f"{error.ename}: {cause}"


def _literal(path: Path) -> str:
    """papermill fills in whatever a path has between braces."""
    return str(path).replace("{", "{{").replace("}", "}}")
