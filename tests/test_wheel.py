"""The built wheel, installed away from the checkout."""

import subprocess
import sys

import command

from analysis.paths import ADMISSIONS, HOME


def test_the_wheel_makes_reports_and_worksheets(tmp_path):
    def python(*arguments, **options):
        return subprocess.check_output([sys.executable, *arguments], text=True, **options)

    site = tmp_path / "site packages"
    python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, HOME)
    python(
        "-m", "pip", "install", "--no-index", "--no-deps", "--target", site, *tmp_path.glob("*.whl")
    )
    where = "import analysis.paths as paths; print(paths.NOTEBOOKS)"
    assert python("-c", where, cwd=site).startswith(str(site))

    for arguments, written in [
        ([ADMISSIONS, "--chapters", 6, "--set", "n_datasets=2"], "reports/admissions/report.html"),
        (["--worksheets", "--chapters", 1], "worksheets/custom/students/helpers.zip"),
    ]:
        finished = command.run(*arguments, cwd=tmp_path, PYTHONPATH=str(site))
        assert (tmp_path / written).exists(), finished.stderr
