"""The package as users get it: installed away from the checkout, with no development tools."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hyperlit.core.runtime import NOTICE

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
    return done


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


def install(package, target):
    call(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-compile",
        "--target",
        target,
        package,
    )
    assert (target / "bin" / "hyperlit").exists()


def demo(target, **variables):
    environment = os.environ | {"PYTHONPATH": str(target)} | variables
    done = call(sys.executable, "-c", DEMO, target, cwd=target.parent, env=environment)
    assert "score_lower" in done.stdout
    return done.stderr


def test_a_wheel_runs_the_demo_and_compiles_only_once(source, tmp_path):
    install(wheel(source), target := tmp_path / "installed")
    assert [demo(target).count(NOTICE) for _ in range(2)] == [1, 0]


def test_a_git_url_runs_the_demo_with_nowhere_to_write(source, tmp_path):
    install(git_url(source), target := tmp_path / "installed")
    for module in target.rglob("__init__.py"):
        (module.parent / "__pycache__").touch()  # a file in the way stops even the superuser
    blocked = str(target / "hyperlit" / "__pycache__")
    assert NOTICE in demo(target, HOME=blocked, XDG_CACHE_HOME=blocked, NUMBA_CACHE_DIR=blocked)
