"""Finds which file uses which: by an #include, by an import, or by a call that the linker sees."""

from __future__ import annotations

import ast
import importlib.util
import os
import re
import subprocess
from pathlib import Path
from typing import Collection, Iterable, Iterator, NamedTuple

# Stands for any header in lists/, which the build generates.
LISTS = "a generated list of kernels"

C_SUFFIXES = {".c", ".h", ".cpp", ".hpp", ".cu", ".cuh", ".cl"}
INCLUDE = re.compile(r'^\s*#\s*include(?:_next)?\s*(["<])([^">]+)', re.MULTILINE)


class Use(NamedTuple):
    """Paths are from the root of the tree."""

    user: str
    used: str
    how: str

    @property
    def is_call(self) -> bool:
        return self.how.startswith("needs")

    def __str__(self) -> str:
        return f"{self.user} {self.how} {self.used}"


def in_sources(root: Path, folders: Iterable[str]) -> list[Use]:
    paths = sorted(path for folder in folders for path in (root / folder).rglob("*"))
    files = {path.relative_to(root).as_posix(): path for path in paths if path.is_file()}
    uses = []
    for user, path in files.items():
        if path.suffix in C_SUFFIXES:
            found = included(user, path.read_text("utf-8"), files)
            uses += [Use(user, used, "includes") for used in found]
        elif path.suffix == ".py":
            found = imported(user, path.read_text("utf-8"), files)
            uses += [Use(user, used, "imports") for used in sorted(set(found))]
    return uses


def included(user: str, text: str, files: Collection[str]) -> Iterator[str]:
    """Looks in the whole tree, so that no include path of the build can hide a header."""
    for bracket, name in INCLUDE.findall(text):
        beside = os.path.normpath(os.path.join(os.path.dirname(user), name))
        # The swap has headers with the names of PCL's.
        is_foreign = bracket == "<" and ("/" not in name or name.startswith("pcl/"))
        matches = [file for file in files if f"/{file}".endswith(f"/{name}")]
        if name.startswith("lists/"):
            yield LISTS
        elif bracket == '"' and beside in files:
            yield beside
        elif matches and not is_foreign:
            yield min(matches, key=lambda file: (file.count("/"), file))


def imported(user: str, text: str, files: Collection[str]) -> Iterator[str]:
    """Counts imports inside functions and under TYPE_CHECKING too."""
    top, *package, _ = user.split("/")

    def file_of(module: str) -> str | None:
        stem = f"{top}/{module.replace('.', '/')}"
        return next((file for file in (f"{stem}.py", f"{stem}/__init__.py") if file in files), None)

    modules = []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            source = "." * node.level + (node.module or "")
            source = importlib.util.resolve_name(source, ".".join(package))
            members = [f"{source}.{alias.name}" for alias in node.names]
            modules += [member if file_of(member) else source for member in members]
    for module in modules:
        yield from filter(None, [file_of(module)])
        # An import also runs each package around the module, but for those around the user.
        parts = module.split(".")
        around = (parts[:end] for end in range(1, len(parts)) if parts[:end] != package[:end])
        yield from filter(None, (file_of(".".join(each)) for each in around))


def in_objects(sources: dict[str, str]) -> list[Use]:
    """`sources` has the source file of each object file."""
    command = [os.environ.get("NM") or "nm", "--portability", "--print-file-name", "--extern-only"]
    listing = subprocess.check_output([*command, *sources], text=True)
    symbols = re.findall(r"^(.+): (\S+) (\w)", listing, re.MULTILINE)
    definers = {name: sources[file] for file, name, kind in symbols if kind not in "Uvw"}
    return sorted(
        Use(sources[file], definers[name], f"needs {name} from")
        for file, name, kind in symbols
        if kind in "Uvw" and name in definers
    )
