"""The labeller in a real JupyterLab, driven by mouse and key in headless Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pandas as pd
import pytest

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
PATIENCE = 240_000  # milliseconds; the first fit may have to compile

CELL = """\
import hyperlit as hl, pandas as pd
notes = [f"<b>{what}</b> number {n}" for n in range(30) for what in ("late parcel", "wrong bill")]
table = pd.DataFrame({"note": notes, "amount": [n % 2 * 50 + n % 7 for n in range(60)]})
hl.Labeller(table, "topic", classes=["delivery", "payment"], file="labels.csv")"""


@pytest.fixture
def lab(tmp_path):
    """The address of a notebook with one cell, in a JupyterLab of its own."""
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)], metadata=kernel)
    nbformat.write(notebook, tmp_path / "job.ipynb")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    token = os.urandom(16).hex()
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}", "--port-retries=0"),
        *(f"--IdentityProvider.token={token}", "--expose-app-in-browser"),
        *("--LabApp.news_url=None", "--LabApp.extension_manager=readonly"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    env = os.environ | dict.fromkeys(folders, str(tmp_path / ".jupyter"))
    env["PYTHONPATH"] = str(Path(__file__).parent.parent)
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=tmp_path, env=env) as server:
        try:
            while server.poll() is None and not list(tmp_path.glob(".jupyter/jpserver-*.json")):
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/lab/tree/job.ipynb?token={token}"
        finally:
            server.terminate()


@pytest.fixture
def page(lab, tmp_path):
    expect.set_options(timeout=PATIENCE)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1200, "height": 900})
        page.set_default_timeout(PATIENCE)
        page.goto(lab)
        yield page
        page.screenshot(path=tmp_path / "last.png")
        browser.close()


SESSION = "window.jupyterapp?.shell.currentWidget?.sessionContext"


def run_cell(page):
    page.wait_for_function(f"{SESSION}?.kernelDisplayStatus === 'idle'")
    page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells').then(() => 0)")
    return page.locator(".hyperlit")


def test_label_by_mouse_and_key_undo_restart_and_resume(page, tmp_path):
    def saved():
        return pd.read_csv(tmp_path / "labels.csv", keep_default_na=False)["topic"].tolist()

    def moves_on(action):
        before = widget.locator("h4").inner_text()
        action()
        expect(widget.locator("h4")).not_to_have_text(before, timeout=30_000)
        return before

    widget = run_cell(page)
    expect(widget).to_contain_text("<b>")
    moves_on(widget.get_by_role("button", name="delivery").click)
    second = moves_on(lambda: page.keyboard.press("2"))
    assert saved() == ["delivery", "payment"]

    moves_on(lambda: page.keyboard.press("Backspace"))
    expect(widget.locator("h4")).to_have_text(second)
    assert saved() == ["delivery"]

    moves_on(widget.get_by_role("button", name="Skip").click)
    moves_on(lambda: page.keyboard.type("+other 1\n"))
    moves_on(lambda: page.keyboard.press("3"))
    assert saved() == ["delivery", "", "other 1", "other 1"]
    assert page.locator(".jp-CodeCell").count() == 1  # no key reached JupyterLab's own shortcuts

    for _ in range(27):
        key = "1" if "parcel" in widget.locator("dl").inner_text() else "2"
        moves_on(lambda key=key: page.keyboard.press(key))
    expect(widget).to_contain_text("estimated accuracy up to 30 labels")
    before = saved()

    page.evaluate(f"{SESSION}.restartKernel()")
    page.evaluate("window.jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")
    widget = run_cell(page)
    expect(widget).to_contain_text("estimated accuracy up to 30 labels")
    expect(widget).to_contain_text("More labels")
    moves_on(widget.get_by_role("button", name="other 1").click)
    assert saved() == [*before, "other 1"]
    assert pd.read_csv(tmp_path / "labels.csv")["hyperlit_row"].is_unique
