"""The manual's Python examples and those in examples/ run, and print what they claim."""

import inspect
import re
import runpy
import sys

import gpcl
import pytest
from support import DATA, ROOT, cloud, need_torch

MANUAL = (ROOT / "docs/python.md").read_text()
BLOCKS = {
    f"{page.stem}-{number}": block
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for number, block in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))
}


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    (tmp_path / "data").symlink_to(DATA)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("block", BLOCKS.values(), ids=list(BLOCKS))
def test_example_in_the_manual_prints_what_its_comments_say(block, capsys):
    if "import torch" in block:
        need_torch()
    if "gpcl.dask" in block:
        pytest.importorskip("distributed")
    # A fragment may use these names without defining them; a whole example imports what it needs.
    given = {"gpcl": gpcl, "points": cloud(1, 500, 3), "queries": cloud(2, 5, 3)}
    exec(block, {} if "import gpcl" in block else given)  # noqa: S102
    assert capsys.readouterr().out.splitlines() == re.findall(
        r"^print\(.*# (.*)", block, re.MULTILINE
    )


@pytest.mark.parametrize("name", gpcl.__all__)
def test_manual_has_each_name_and_its_parameters(name):
    assert re.search(rf"`(gpcl\.)?{name}\b", MANUAL)
    if inspect.isfunction(getattr(gpcl, name)):
        (listed,) = set(re.findall(rf"^\| `{name}\((.*?)\)`", MANUAL, re.MULTILINE))
        parameters = inspect.signature(getattr(gpcl, name)).parameters
        assert re.findall(r"(?:^|, )(\w+)", listed) == list(parameters)


def test_filter_scan_writes_fewer_points_with_the_same_fields(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["", "data/street.pcd", "clean.pcd"])
    runpy.run_path(str(ROOT / "examples/filter_scan.py"))
    scan, clean = gpcl.read_cloud("data/street.pcd"), gpcl.read_cloud("clean.pcd")
    assert 0 < len(clean) < len(scan) / 4 and clean.dtype == scan.dtype


def test_set_abstraction_learns(capsys):
    need_torch()
    runpy.run_path(str(ROOT / "examples/set_abstraction.py"), run_name="__main__")
    assert capsys.readouterr().out.startswith("16 of 16")
