#!/usr/bin/env python3
"""Runs clang-tidy on C and C++ files, several times sooner than one file at a time.

Nearly all of clang-tidy's time on C++ goes into the headers of GoogleTest and PCL, so the C++
files of a folder are joined into one unit, which reads them once, and a plugin keeps the checks out
of them. C files are checked one by one, with the static analyzer.
"""

from __future__ import annotations

import argparse
import json
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

CONFIG = Path(__file__).resolve().parent.parent / ".clang-tidy"
PLUGIN = CONFIG.parent / "scripts" / "skip_system_headers.cpp"
LLVM_HEADERS = Path(shutil.which("clang-tidy") or "").resolve().parent.parent / "include"


class Source(NamedTuple):
    path: Path
    folder: str  # of the CMakeLists.txt that builds it
    includes: tuple[str, ...]
    settings: tuple[str, ...]  # what changes the meaning of a header: macros and the standard


def merged(lists: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item for items in lists for item in items))


def files_in(path: Path) -> list[Path]:
    """CMake's unity builds list a generated file in place of the files that it includes."""
    if path.parent.name != "Unity":
        return [path]
    return [Path(name).resolve() for name in re.findall(r'#include "(.+)"', path.read_text())]


def read_sources(build: Path, paths: list[Path]) -> list[Source]:
    known: dict[Path, Source] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"].replace(" -isystem ", " -isystem"))
        path = Path(entry["file"]).resolve()
        folder = Path(entry["directory"], words[words.index("-o") + 1].split("CMakeFiles")[0])
        includes = tuple(word for word in words if word.startswith(("-I", "-isystem")))
        settings = tuple(word for word in words if word.startswith(("-D", "-std")))
        for file in files_in(path):
            known.setdefault(file, Source(file, str(folder), includes, settings))

    # Files of other builds, such as the project in test/package, may include anything.
    anything = merged(source.includes for source in known.values())
    anything += ("-isystem" + sysconfig.get_path("include"), f"-isystem{LLVM_HEADERS}")
    return [
        known.get(path, Source(path, str(path.parent), anything, ("-D_GNU_SOURCE",)))
        for path in paths
    ]


def build_plugin(build: Path) -> Path:
    plugin = build.resolve() / "skip_system_headers.so"
    inputs = (PLUGIN, LLVM_HEADERS)
    if not plugin.exists() or any(i.stat().st_mtime > plugin.stat().st_mtime for i in inputs):
        flags = ["-std=c++17", "-shared", "-fPIC", f"-isystem{LLVM_HEADERS}"]
        subprocess.run(["c++", *flags, str(PLUGIN), "-o", str(plugin)], check=True)
    return plugin


def run_tidy(plugin: Path, path: Path, sources: list[Source]) -> tuple[bool, str]:
    command = ["clang-tidy", "--quiet", f"--config-file={CONFIG}", str(path)]
    flags = [f"-iquote{source.path.parent}" for source in sources]
    flags += merged(source.includes + source.settings for source in sources)
    if path.suffix == ".cpp":
        command += ["--checks=-clang-analyzer-*", f"--load={plugin}"]
        # Skips the templates that nothing instantiates, which are most of Eigen and Boost.
        flags += ["-fdelayed-template-parsing", "-ferror-limit=0"]
    else:
        # Kernels inline their rules, and the analyzer would follow each to its default limit.
        flags += ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=20000"]
    result = subprocess.run([*command, "--", *flags], capture_output=True, text=True, check=False)
    noise = re.compile(r"^\d+ (warning|error).* generated\.\n", re.MULTILINE)
    return result.returncode == 0, result.stdout + noise.sub("", result.stderr)


def check_unit(plugin: Path, sources: list[Source]) -> str:
    """Returns the findings, which are empty if there are none."""
    if len(sources) == 1:
        clean, output = run_tidy(plugin, sources[0].path, sources)
        return "" if clean else output or f"{sources[0].path}: clang-tidy failed\n"

    lines: list[str] = []
    origins: list[str] = []
    for index, source in enumerate(sources):
        for number, line in enumerate(source.path.read_text().splitlines(), 1):
            # A name for each file's anonymous namespace keeps its private names apart.
            lines.append(f"inline namespace file_{index} {{" if line == "namespace {" else line)
            origins.append(f"{source.path}:{number}")
    with tempfile.TemporaryDirectory() as folder:
        unit = Path(folder, "unit.cpp")
        unit.write_text("\n".join(lines) + "\n")
        clean, output = run_tidy(plugin, unit, sources)
    if clean:
        return ""
    output = re.sub(re.escape(str(unit)) + r":(\d+)", lambda m: origins[int(m[1]) - 1], output)
    if "[clang-diagnostic-error]" not in output:
        return output or f"{sources[0].path.parent}: clang-tidy failed\n"

    # Files that do not compile together are checked apart.
    clashing = set(
        re.findall(r"^(\S+?):\d+:\d+: .*\[clang-diagnostic-error\]", output, re.MULTILINE)
    )
    apart = [source for source in sources if str(source.path) in clashing]
    if len(apart) in (0, len(sources)):
        apart = sources[len(sources) // 2 :]
    print("Slow: names clash with their folder's in", *(source.path for source in apart))
    rest = [source for source in sources if source not in apart]
    return check_unit(plugin, apart) + check_unit(plugin, rest)


def make_units(sources: list[Source]) -> list[list[Source]]:
    """The slowest come first, so that every core has work until the end."""
    units: dict[object, list[Source]] = {}
    for source in sources:
        units.setdefault(unit_key(source), []).append(source)
    return sorted(units.values(), key=lambda unit: (unit[0].path.suffix == ".c", -len(unit)))


def unit_key(source: Source) -> object:
    if source.path.suffix == ".c" or re.search(
        r"^int main\(", source.path.read_text(), re.MULTILINE
    ):
        return source.path
    return source.folder, frozenset(s for s in source.settings if not s.startswith("-DGTEST_"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("build", type=Path, help="a folder with compile_commands.json")
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()

    sources = read_sources(arguments.build, [path.resolve() for path in arguments.files])
    check = partial(check_unit, build_plugin(arguments.build))
    status = 0
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for findings in filter(None, pool.map(check, make_units(sources))):
            print(findings, end="", flush=True)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
