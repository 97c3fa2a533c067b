import doctest
import inspect
from importlib import resources
from pathlib import Path

import numpy as np
import pytest

import teralife

ROOT = Path(__file__).parents[2]
PUBLIC = [teralife, *(getattr(teralife, name) for name in teralife.__all__ if name != "__version__")]
MEMBERS = [member for name, member in vars(teralife.Simulation).items() if not name.startswith("_")]


def failures_and_examples(text):
    names = {"np": np, "step": teralife.step, "Simulation": teralife.Simulation}
    return doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, names, "example", None, 0))


@pytest.mark.parametrize("page", ["docs/python.md", "README.md"])
def test_the_examples_on_a_page_run(page):
    failures, examples = failures_and_examples((ROOT / page).read_text(encoding="utf-8").replace("\n```\n", "\n\n"))
    assert (failures, examples > 0) == (0, True)


def test_everything_public_has_a_docstring_whose_examples_run():
    texts = [inspect.getdoc(item) for item in PUBLIC + MEMBERS]
    assert all(texts)
    failures, examples = np.sum([failures_and_examples(text) for text in texts], axis=0)
    assert (failures, examples > 10) == (0, True)


def test_the_installed_package_has_its_types():
    package = resources.files(teralife)
    assert package != ROOT / "python" / "teralife"
    assert all((package / name).is_file() for name in ("py.typed", "_native.pyi"))
