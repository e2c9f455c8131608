"""Every Python example in the manual runs, a page at a time, in an empty folder."""

import re

import pytest
from joblib import parallel_config

from skelnb.files import SERIES

EXAMPLE = re.compile(r"(<!-- not run: .+ -->\s*)?^```python\n((?s:.*?))^```", re.MULTILINE)
PAGES = {
    path.name: [code for excuse, code in EXAMPLE.findall(path.read_text("utf-8")) if not excuse]
    for path in [SERIES / "README.md", *sorted(SERIES.glob("docs/*.md"))]
}


@pytest.mark.parametrize("page", [page for page, examples in PAGES.items() if examples])
def test_a_pages_examples_run(page, home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__docs__"}
    with parallel_config(n_jobs=1):
        for number, code in enumerate(PAGES[page], 1):
            exec(compile(code, f"{page}, example {number}", "exec"), names)
