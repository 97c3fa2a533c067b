import subprocess
import sys
import textwrap

import pytest


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run_script(tmp_path):
    """Runs a script in a new interpreter, and returns what it printed. A hang is a failure."""

    def run(script, *arguments):
        path = tmp_path / "script.py"
        path.write_text(textwrap.dedent(script))
        done = subprocess.run([sys.executable, path, *arguments], capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr
        assert "panicked" not in done.stderr
        return done.stdout

    return run
