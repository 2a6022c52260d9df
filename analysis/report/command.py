"""The `lda-report` command."""

import argparse
import io
import json
import os
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from analysis import advice
from analysis.errors import InputError
from analysis.parameters import DEFAULTS, Parameters, read_assignment, read_file, validate
from analysis.report import signals

PROGRAM = "lda-report"
LONGEST_ADVISED_VALUE = 1000  # characters; Windows takes a command of about 8,000 in all


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="lda-report",
        description="Write a report on linear discriminant analysis as one HTML file. With a "
        "table, it gives that table's results; with none, the seven lessons.",
        epilog=f"Parameters: {', '.join(Parameters.model_fields)}.",
    )
    add = parser.add_argument
    add("table", nargs="?", metavar="TABLE", help="a text, Excel, ODS, SPSS, Stata or SAS file")
    add("--group", metavar="COLUMN", help="the column that holds the groups")
    add("--features", nargs="+", metavar="NAME", help="the predictors (default: all that suit)")
    add("--exclude", nargs="+", metavar="NAME", help="columns to leave out")
    add("--cluster", metavar="COLUMN", help="the column whose rows belong together, or none")
    add("--predict", metavar="FILE", help="a table of new cases to classify")
    add("--params", type=Path, metavar="FILE.yml", help="a file of parameters")
    add("--set", nargs="+", action="extend", default=[], metavar="NAME=VALUE", help="parameters")
    add("--chapters", nargs="+", metavar="N", help="the numbers of the lessons to run")
    add("--output", type=Path, metavar="DIR", help="the folder to write to (default: in reports)")
    add("--worksheets", action="store_true", help="write student notebooks and an answer key")
    return parser


def gather(arguments: argparse.Namespace) -> Parameters:
    """The defaults, overridden by the parameter file, then by --set, then by the named options."""
    values = read_file(arguments.params) if arguments.params else {}
    values |= dict(map(read_assignment, arguments.set))
    options = ("table", *advice.OWN_OPTIONS)
    values |= {name: given for name in options if (given := getattr(arguments, name)) is not None}
    parameters = validate(values).resolved()
    for file in (parameters.table, parameters.predict):
        if file and not Path(file).is_file():
            raise InputError(f"There is no file {file}.")
    if parameters.method != DEFAULTS.method:
        from analysis.models.methods import check_name  # other refusals do not wait for NumPy

        check_name(parameters.method)
    return parameters


def _invocation(arguments: argparse.Namespace, parameters: Parameters) -> dict[str, Any]:
    """Describe this run, so that `advice` can write the command that repeats it."""
    values = parameters.changed(Parameters.model_fields)
    in_file = validate(read_file(arguments.params)) if arguments.params else DEFAULTS
    params = None
    for name, value in in_file.changed(values).items():
        if value == values[name] and not _fits_a_command(value):
            params = str(arguments.params.resolve())
            del values[name]
    if params:  # whatever overrode the file must do so again, even with a default
        overridden = [name for name, value in parameters if value != getattr(in_file, name)]
        values |= parameters.pick(overridden)
    program, *flags = _program()
    return {
        "program": program,
        "flags": flags,
        "folder": str(Path.cwd().resolve()),
        "parameters": values,
        "params": params,
        "output": arguments.output and str(arguments.output.resolve()),
        "worksheets": arguments.worksheets,
    }


def _fits_a_command(value: Any) -> bool:
    """Return False for a long value, and for text that --set would not read back as it is."""
    if isinstance(value, str) and (value == "null" or value.startswith(("[", "{"))):
        return False
    return len(str(value)) <= LONGEST_ADVISED_VALUE and "\n" not in str(value)


def _program() -> list[str]:
    """Return the words with which this user can start this installation."""
    script = shutil.which(PROGRAM, path=sysconfig.get_path("scripts"))
    on_path = shutil.which(PROGRAM)
    if script and on_path and Path(on_path).samefile(script):
        return [PROGRAM]
    if script:
        return [script]
    python = Path(sys.executable).name
    if shutil.which(python) != sys.executable:
        python = sys.executable
    return [python, "-P", "-m", "analysis.report.command"]  # -P ignores a user's own analysis.py


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    signals.stop_once()
    try:
        parameters = gather(arguments)
        os.environ[advice.INVOCATION] = json.dumps(_invocation(arguments, parameters))
        # An optional URL checker that nbformat would load: it takes over a second, and is not used.
        sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
        from analysis.report import run  # slow to import, so it waits for valid parameters

        write = run.write_worksheets if arguments.worksheets else run.write_report
        print(f"Wrote {write(parameters, arguments.output, arguments.params)}")
    except InputError as error:
        return _stop(str(error), 2)
    except KeyboardInterrupt:
        return _stop("Interrupted.", 130)
    except MemoryError:
        return _stop("There is not enough memory for this table.", 1)
    except OSError as error:  # a file, a folder or a kernel has failed
        where = f": {error.filename}" if error.filename else ""
        status = 2 if isinstance(error, FileNotFoundError | IsADirectoryError) else 1
        return _stop(f"{error.strerror or error}{where}", status)
    finally:
        os.environ.pop(advice.INVOCATION, None)
    return 0


def _stop(message: str, status: int) -> int:
    print(f"lda-report: {message}", file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())
