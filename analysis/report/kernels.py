"""Running notebooks with papermill, several at a time, and showing their progress."""

import errno
import gc
import logging
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import Any

import papermill
from joblib import cpu_count
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbformat import NotebookNode
from nbformat.v4 import new_output
from tqdm import tqdm

from analysis.errors import InputError, Undefined
from analysis.report.folder import copy_files

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
LONGEST_SOCKET_PARENT = 70  # bytes; a socket's whole path may have about 100
QUIET_SECONDS = 5  # between lines of progress, where the output is a file and not a terminal


@dataclass(frozen=True)
class Job:
    title: str
    notebook: NotebookNode
    values: dict[str, Any]  # for its parameters; only the results notebook has `save_to`


def run_all(jobs: list[Job], files_to: Path, meanwhile: Callable[[], None]) -> list[NotebookNode]:
    """Execute the notebooks, starting them in this order, and call `meanwhile` as they run."""
    cells = sum(cell.cell_type == "code" for job in jobs for cell in job.notebook.cells)
    logging.getLogger("papermill").disabled = True  # a failure is reported once, by the command
    with (
        tqdm(total=cells + len(jobs), unit="cell", leave=False, disable=None) as bar,
        ThreadPoolExecutor(min(cpu_count(), len(jobs))) as pool,
    ):
        stopped = threading.Event()
        # When kernels fill every core, the two lessons that simulate at once share them.
        cores = cpu_count() if len(jobs) <= cpu_count() else max(cpu_count() // 2, 1)
        kernels = [_Kernel(job, cores, bar, stopped) for job in jobs]
        futures = [pool.submit(kernel.execute, files_to) for kernel in kernels]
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

    def __init__(self, job: Job, cores: int, bar: tqdm, stopped: threading.Event) -> None:
        self.job, self.cores, self.bar, self.stopped = job, cores, bar, stopped
        self.is_lesson = "save_to" not in job.values
        self.process: subprocess.Popen[bytes] | None = None
        self.started = False

    def execute(self, files_to: Path) -> NotebookNode:
        self._check_stopped()
        self.bar.write(f"{self.job.title}: running")
        with _private_folder() as name, _private_folder(for_sockets=True) as sockets:
            executed = self._run(folder := Path(name), Path(sockets))
            if not self.is_lesson:
                copy_files(folder / self.job.values["save_to"], files_to)
        for cell in executed.cells:
            _remove_progress(cell)
        self.bar.write(f"{self.job.title}: done")
        return executed

    def kill(self) -> None:
        """End the kernel and its workers, unless it has shut down, when its id may be another's."""
        process, self.process = self.process, None
        if process is None or process.poll() == 0:
            return
        with suppress(OSError):
            if hasattr(os, "killpg"):
                os.killpg(process.pid, signal.SIGTERM)
            else:
                process.terminate()  # by its handle, so this does nothing once it has ended

    def _run(self, folder: Path, sockets: Path) -> NotebookNode:
        title = self.job.title
        try:
            return papermill.execute_notebook(
                self.job.notebook,
                None,
                self.job.values,
                progress_bar=False,
                autosave_cell_every=0,
                stdout_file=Relay(title, self.bar, echo=not self.is_lesson),
                kernel_manager_class=self._manager_class(folder, sockets),
                on_cell_start=self._check_stopped,
                on_cell_executed=lambda **_: self.bar.update(),
            )
        except papermill.PapermillExecutionError as error:
            if error.ename in (InputError.__name__, Undefined.__name__):
                raise InputError(error.evalue) from None
            if error.ename == MemoryError.__name__:
                raise MemoryError from None
            if error.evalue.startswith(f"[Errno {errno.ENOSPC}]"):
                raise OSError(errno.ENOSPC, "", str(folder.parent)) from None
            cause = f"{error.ename}: {error.evalue.strip()}"
            raise ChildProcessError(f"{title} failed with {cause}") from None
        except RuntimeError as error:
            problem = "died. It may have been killed, or have run out of memory."
            if not self.started:
                log = (folder / "stderr").read_text(encoding="utf-8", errors="replace")
                last_line = log.strip().rpartition("\n")[2]
                problem = f"could not start. {last_line or error}"
            raise ChildProcessError(f"{title}: the kernel {problem}") from None
        except OSError as error:
            raise OSError(error.errno, error.strerror, error.filename or folder.parent) from None
        finally:
            self.kill()

    def _check_stopped(self, cell: NotebookNode | None = None, **_: Any) -> None:
        self.started = cell is not None
        if self.stopped.is_set():
            raise RuntimeError("stopped")

    def _manager_class(self, folder: Path, sockets: Path) -> type[AsyncKernelManager]:
        program = (
            f"import gc, runpy; gc.set_threshold({gc.get_threshold()[0]}); "  # as the command's
            "runpy.run_module('ipykernel_launcher', run_name='__main__', alter_sys=True)"
        )
        launch = [sys.executable, "-P", "-c", program, "-f", "{connection_file}"]
        environment = {"PYTHONSTARTUP": ""}
        if self.is_lesson:  # its matrices are small, and the other cores have lessons of their own
            environment |= ONE_THREAD | {"LOKY_MAX_CPU_COUNT": str(self.cores)}
        kernel = self

        class Manager(AsyncKernelManager):
            kernel_spec = KernelSpec(argv=[*launch, f"--ipython-dir={folder}"], env=environment)

            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                self.connection_file = str(folder / "kernel.json")
                if os.name == "posix":  # unlike ports, socket files are closed to other users
                    self.transport, self.ip = "ipc", str(sockets / "socket")
                with (folder / "stderr").open("wb") as log:
                    options |= {"stdout": subprocess.DEVNULL, "stderr": log, "cwd": str(folder)}
                    await super().start_kernel(**options)
                kernel.process = self.provisioner.process  # type: ignore[union-attr]

        return Manager


def _private_folder(for_sockets: bool = False) -> TemporaryDirectory[str]:
    try:
        parent = gettempdir()
    except FileNotFoundError:  # a file could be written in none of the usual places
        raise OSError(errno.ENOSPC, "", "the folder for temporary files") from None
    if for_sockets and os.name == "posix" and len(os.fsencode(parent)) > LONGEST_SOCKET_PARENT:
        parent = "/tmp"
    return TemporaryDirectory(prefix="lda-", dir=parent, ignore_cleanup_errors=True)


class Relay:
    """Takes a notebook's standard output. Its progress bars go beside the count of cells."""

    def __init__(self, title: str, bar: tqdm, echo: bool) -> None:
        self.title, self.bar, self.echo = title, bar, echo
        self.unfinished = ""  # a line that has not ended yet
        self.last_shown = time.monotonic()

    def write(self, text: str) -> None:
        *lines, self.unfinished = (self.unfinished + text).split("\n")
        if self.echo:
            for line in lines:
                self.bar.write(line.rpartition("\r")[2])

    def flush(self) -> None:
        """Show the state of a progress bar, which redraws its line after a carriage return."""
        _, redrawn, newest = self.unfinished.rpartition("\r")
        self.unfinished = redrawn + newest
        step = newest.partition("|")[0].strip() if redrawn else ""
        if not self.bar.disable:
            self.bar.set_postfix_str(step)
        elif step and time.monotonic() - self.last_shown > QUIET_SECONDS:
            self.last_shown = time.monotonic()
            self.bar.write(f"{self.title}: {step}")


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
