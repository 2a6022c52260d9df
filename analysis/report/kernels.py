"""Running notebooks with papermill, several at a time, each in a kernel that nothing can hijack."""

import logging
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import papermill
from joblib import cpu_count
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbformat import NotebookNode
from nbformat.v4 import new_output
from tqdm import tqdm

from analysis.errors import InputError, Undefined
from analysis.report.progress import Relay

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
LONGEST_SOCKET_PARENT = 70  # bytes; a socket's whole path may have about 100


@dataclass(frozen=True)
class Job:
    title: str
    notebook: NotebookNode
    values: dict[str, Any]  # for its parameters
    files_to: Path | None = None  # receives what the notebook writes under `values["save_to"]`

    @property
    def is_lesson(self) -> bool:
        return self.files_to is None


def run_all(jobs: list[Job], meanwhile: Callable[[], None]) -> list[NotebookNode]:
    """The executed notebooks, started in this order. `meanwhile` is called while they run."""
    workers = min(cpu_count(), len(jobs))
    cells = sum(cell.cell_type == "code" for job in jobs for cell in job.notebook.cells)
    logging.getLogger("papermill").disabled = True  # a failure is reported once, by the command
    with (
        tqdm(total=cells + len(jobs), unit="cell", leave=False, disable=None) as bar,
        ThreadPoolExecutor(workers) as pool,
    ):
        stopped = threading.Event()
        kernels = [_Kernel(job, bar, stopped) for job in jobs]
        futures = [pool.submit(kernel.execute) for kernel in kernels]
        pending = set(futures)
        try:
            meanwhile()
            while pending:  # with a timeout, so that Ctrl-C is heard on every system
                done, pending = wait(pending, 0.2, FIRST_EXCEPTION)
                bar.refresh()  # its clock runs on through a long cell
                for future in done:
                    future.result()
        finally:
            stopped.set()
            while wait(futures, 0.05).not_done:
                for kernel in kernels:
                    kernel.kill()
    return [future.result() for future in futures]


class _Kernel:
    """Runs one job with this Python, in an empty folder, with none of the user's IPython set-up."""

    def __init__(self, job: Job, bar: tqdm, stopped: threading.Event) -> None:
        self.job, self.bar, self.stopped = job, bar, stopped
        self.environment = {"PYTHONSTARTUP": ""}
        if job.is_lesson:  # its matrices are small, and the other cores have lessons of their own
            self.environment |= ONE_THREAD
        self.process: int | None = None

    def execute(self) -> NotebookNode:
        self._check_stopped()
        self.bar.write(f"{self.job.title}: running")
        with _private_folder(None) as folder, _private_folder(_socket_parent()) as sockets:
            executed = self._run(Path(folder), Path(sockets))
            if self.job.files_to:
                for path in Path(folder, self.job.values["save_to"]).iterdir():
                    shutil.move(path, self.job.files_to / path.name)
        for cell in executed.cells:
            _remove_progress(cell)
        self.bar.write(f"{self.job.title}: done")
        return executed

    def kill(self) -> None:
        """End the kernel, and the workers in its process group where there are groups."""
        process, self.process = self.process, None
        if process:
            with suppress(OSError):
                getattr(os, "killpg", os.kill)(process, signal.SIGTERM)

    def _run(self, folder: Path, sockets: Path) -> NotebookNode:
        title = self.job.title
        try:
            return papermill.execute_notebook(
                self.job.notebook,
                None,
                self.job.values,
                progress_bar=False,
                autosave_cell_every=0,
                stdout_file=Relay(title, self.bar, echo=not self.job.is_lesson),
                kernel_manager_class=self._manager_class(folder, sockets),
                on_cell_start=self._check_stopped,
                on_cell_executed=lambda **_: self.bar.update(),
            )
        except papermill.PapermillExecutionError as error:
            if error.ename in (InputError.__name__, Undefined.__name__):
                raise InputError(error.evalue) from None
            if error.ename == MemoryError.__name__:
                raise MemoryError from None
            cause = f"{error.ename}: {error.evalue.strip()}"
            raise ChildProcessError(f"{title} failed with {cause}") from None
        except RuntimeError:
            advice = "It may have been killed, or have run out of memory."
            raise ChildProcessError(f"{title}: the kernel died. {advice}") from None
        finally:
            self.kill()

    def _check_stopped(self, **_: Any) -> None:
        if self.stopped.is_set():
            raise RuntimeError("stopped")

    def _manager_class(self, folder: Path, sockets: Path) -> type[AsyncKernelManager]:
        launch = [sys.executable, "-P", "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        spec = KernelSpec(argv=[*launch, f"--ipython-dir={folder}"], env=self.environment)
        kernel = self

        class Manager(AsyncKernelManager):
            kernel_spec = spec

            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                self.connection_file = str(folder / "kernel.json")
                if os.name == "posix":  # unlike ports, socket files are closed to other users
                    self.transport, self.ip = "ipc", str(sockets / "socket")
                quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
                await super().start_kernel(**options | quiet | {"cwd": str(folder)})
                kernel.process = self.provisioner.pid  # type: ignore[union-attr]

        return Manager


def _private_folder(parent: str | None) -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="lda-", dir=parent, ignore_cleanup_errors=True)


def _socket_parent() -> str:
    usual = tempfile.gettempdir()
    too_long = os.name == "posix" and len(os.fsencode(usual)) > LONGEST_SOCKET_PARENT
    return "/tmp" if too_long else usual


def _remove_progress(cell: NotebookNode) -> None:
    """Join what a cell printed, less its progress bars, so that no timing shows in the result."""
    streams = [each for each in cell.get("outputs", []) if each.get("name") == "stdout"]
    if not streams:
        return
    printed = re.sub(r"\r.*\r", "", "".join(each.text for each in streams))
    position = cell.outputs.index(streams[0])
    cell.outputs = [each for each in cell.outputs if each.get("name") != "stdout"]
    if printed:
        cell.outputs.insert(position, new_output("stream", name="stdout", text=printed))
