"""Runs the Python examples of the README and the manual. A block fenced as `py` is only shown."""

import re
from pathlib import Path

import pytest
from arrays import run_python

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = {
    page.name: blocks
    for page in [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
    if (blocks := re.findall(r"^```python\n(.*?)^```", page.read_text(), re.M | re.S))
}


@pytest.mark.parametrize("page", EXAMPLES)
def test_examples_run(page, tmp_path):
    assert run_python("\n".join([*EXAMPLES[page], "print('done')"]), cwd=tmp_path).endswith("done")
