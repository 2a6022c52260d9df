"""The output folder. A run replaces only what an earlier one made: all of it, or none."""

import glob
import itertools
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from analysis.errors import InputError
from analysis.parameters import DEFAULTS, Parameters
from analysis.paths import HOME, NOTEBOOKS
from analysis.report import ownership
from analysis.report.ownership import Kind
from analysis.report.signals import uninterrupted

LOCK, SCRATCH = ".lda-report.lock", ".lda-report.draft"
ADVICE = "Move it away, or choose another --output."


def choose(kind: Kind, parameters: Parameters, output: Path | None, params: Path | None) -> Path:
    """The `output` asked for, or else a folder that holds no other table's or seed's work."""
    default = parameters == DEFAULTS
    if output is None:
        output = Path(kind) if default and not params else _named_folder(kind, parameters, params)
    if output.resolve() == NOTEBOOKS:
        raise InputError(f"{output} holds the notebooks' sources. Choose another --output.")
    if output.resolve() == HOME / "reports" and not default:
        raise InputError(f"{output} is kept for the default report. Choose another --output.")
    return output


def _named_folder(kind: Kind, parameters: Parameters, params: Path | None) -> Path:
    stem = Path(parameters.table or params or "").stem.strip(". ")
    if kind == "worksheets" and parameters.seed != DEFAULTS.seed:
        stem = f"{stem}-seed-{parameters.seed}" if stem else f"seed-{parameters.seed}"
    stem = stem or "custom"
    source = ownership.source_key(parameters.table, parameters.sheet)
    folders = _numbered(Path(kind, stem))
    return next(f for f in folders if ownership.earlier_run(f, kind).source in (None, source))


@dataclass(frozen=True)
class Output:
    folder: Path
    kind: Kind
    parameters: Parameters
    params: Path | None  # the file that they came from
    patterns: Sequence[str]  # match every file that the run may write
    kept: Sequence[str] = ()  # an earlier run's files that stay as they are

    @contextmanager
    def replacing(self) -> Iterator[Path]:
        """A draft folder. On success, its files take the place of the earlier run's."""
        with _locked(self.folder) as scratch:
            self._outgoing(self.patterns)
            (draft := scratch / "new").mkdir()
            yield draft
            self._commit(draft, scratch / "old")

    def _commit(self, draft: Path, trash: Path) -> None:
        files = sorted(path.relative_to(draft) for path in draft.rglob("*") if path.is_file())
        written = {path.as_posix(): ownership.fingerprint(draft / path) for path in files}
        # Asked again, since someone may have saved a file during the run.
        discarded, set_aside = self._outgoing([glob.escape(name) for name in written])

        manifest = ownership.manifest_name(self.kind)
        earlier = ownership.earlier_run(self.folder, self.kind).fingerprints
        carried = {name: earlier[name] for name in self.kept if name in earlier}
        source = ownership.source_key(self.parameters.table, self.parameters.sheet)
        ownership.write_manifest(draft / manifest, source, carried | written)
        if (self.folder / manifest).exists():
            discarded.append(manifest)

        backup = next(f for f in _numbered(self.folder / "earlier") if not os.path.lexists(f))
        moves = [(self.folder / name, backup / name) for name in set_aside]
        moves += [(self.folder / name, trash / name) for name in discarded]
        moves += [(draft / name, self.folder / name) for name in [manifest, *written]]
        with uninterrupted():
            _move_all(moves, self.folder)
        if set_aside:
            print(f"Moved an earlier run's files to {backup}, in case you had edited them.")

    def _outgoing(self, patterns: Sequence[str]) -> tuple[list[str], list[str]]:
        """The files to discard, and those to set aside. Refuses if any other is in the way."""
        earlier = ownership.earlier_run(self.folder, self.kind)
        names = {*earlier.fingerprints, *earlier.unverified}
        for pattern in patterns:
            found = glob.glob(pattern, root_dir=self.folder)  # noqa: PTH207, as it sees broken links
            names |= {Path(each).as_posix() for each in found}
            if (parent := (self.folder / pattern).parent).is_file():
                raise InputError(f"{parent} is a file, where a folder is needed. {ADVICE}")

        inputs = [self.parameters.table, self.parameters.predict, self.params]
        discarded, set_aside = [], []
        for name in sorted(names.difference(self.kept)):
            if not os.path.lexists(path := self.folder / name):
                continue
            if any(same_file(path, each) for each in inputs):
                raise InputError(f"The output would overwrite {path}, an input. {ADVICE}")
            if not path.is_file():
                raise InputError(f"{path} is a folder or a broken link. {ADVICE}")
            if ownership.is_committed_report(self.folder, name):
                discarded.append(name)
            elif earlier.is_edited(self.folder, name):
                raise InputError(f"{path} has been edited, so nothing was replaced. {ADVICE}")
            elif name in earlier.unverified:
                set_aside.append(name)
            elif name in earlier.fingerprints:
                discarded.append(name)
            else:
                raise InputError(f"{path} is in the way, and no earlier run wrote it. {ADVICE}")
        return discarded, set_aside


def same_file(first: Path, second: Path | str | None) -> bool:
    return bool(second and first.exists() and Path(second).exists() and first.samefile(second))


def _numbered(path: Path) -> Iterator[Path]:
    """name, name-2, name-3 and so on."""
    yield path
    for number in itertools.count(2):
        yield path.with_name(f"{path.name}-{number}")


def _move_all(moves: list[tuple[Path, Path]], folder: Path) -> None:
    """Make every move, or none. Subfolders that the moves leave empty are removed."""
    done = []
    try:
        for old, new in moves:
            new.parent.mkdir(parents=True, exist_ok=True)
            old.replace(new)
            done.append((old, new))
    except OSError as error:
        stuck = new if SCRATCH in old.parts else old
        for old, new in reversed(done):
            new.replace(old)
        cause = f"{stuck} could not be replaced ({error.strerror}), so no file was changed"
        raise OSError(f"{cause}. Close any program that has it open.") from None
    finally:
        subfolders = {path.parent for move in moves for path in move} - {folder}
        _remove_if_empty(sorted(subfolders, reverse=True))


def _remove_if_empty(folders: list[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


@contextmanager
def _locked(folder: Path) -> Iterator[Path]:
    """A scratch folder inside `folder`, for one run at a time. A failure leaves no trace."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. --output takes a folder.")
    created = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    lock, scratch = FileLock(folder / LOCK), folder / SCRATCH
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another run is writing to {folder}. Wait, or use --output.") from None
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(folder)) from None
    try:
        shutil.rmtree(scratch, ignore_errors=True)  # a killed run may have left one
        scratch.mkdir()
        yield scratch
    except OSError as error:
        if error.errno and not error.filename:  # a full disk names no file
            error.filename = str(folder)
        raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        with suppress(OSError):  # Windows refuses, and removes it on release
            (folder / LOCK).unlink()
        lock.release()
        _remove_if_empty(created)
