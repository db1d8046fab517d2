"""The package as users get it: installed away from the checkout, with no development tools."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
DEMO = """
import sys
sys.modules.update(nbdev=None, fastcore=None, clarabel=None, piqp=None, dask=None)
import hyperlit
from hyperlit.app.cli import main
assert hyperlit.__file__.startswith(sys.argv[1]), hyperlit.__file__
sys.exit(main(["demo"]))
"""


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "source"
    shutil.copytree(
        ROOT / "hyperlit", folder / "hyperlit", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in [
        "LICENSE",
        "MANIFEST.in",
        "README.md",
        "pyproject.toml",
        "settings.ini",
        "setup.py",
    ]:
        shutil.copy(ROOT / name, folder)
    return folder


def wheel(source):
    """A wheel built from the source distribution."""
    call(sys.executable, "-m", "build", source)
    return next((source / "dist").glob("*.whl"))


def git_url(source):
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in [["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "test"]]:
        call(*git, *arguments)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_copy_runs_the_demo(package, source, tmp_path):
    target = tmp_path / "installed"
    call(sys.executable, "-m", "pip", "install", "--no-deps", "--target", target, package(source))
    assert (target / "bin" / "hyperlit").exists()
    environment = os.environ | {"PYTHONPATH": str(target)}
    printed = call(sys.executable, "-c", DEMO, target, cwd=tmp_path, env=environment)
    assert "score_lower" in printed
