"""Includes, imports and calls point down through the layers of rules.py, and never in a circle.

Run by hand, with no build, it checks the includes and imports alone.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import rules
import uses

ROOT = Path(__file__).resolve().parents[2]


def source_of(object_file: str) -> str:
    """CMake compiles FOLDER/NAME.c into BUILD/FOLDER/CMakeFiles/TARGET.dir/NAME.c.o."""
    path = os.path.relpath(object_file, os.environ["GPCL_BUILD"])
    return os.path.normpath(re.sub(r"CMakeFiles/\w+\.dir/|\.o$", "", path))


def faults(found: list[uses.Use]) -> list[str]:
    return rules.upward(found) + [f"circle: {circle}" for circle in rules.circles(found)]


class ThisTree(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.in_sources = uses.in_sources(ROOT, rules.TOP_FOLDERS)

    def check(self, found):
        if faults(found):
            self.fail("\n  ".join(["these break the layers of rules.py:", *faults(found)]))

    def test_includes_and_imports_point_down(self):
        users = {use.user.split("/")[0] for use in self.in_sources}
        self.assertEqual(sorted(users), rules.TOP_FOLDERS)
        self.check(self.in_sources)

    @unittest.skipUnless("GPCL_OBJECTS" in os.environ, "CTest names the library's object files")
    def test_calls_in_the_library_point_down(self):
        objects = os.environ["GPCL_OBJECTS"].split(":")
        calls = uses.in_objects({each: source_of(each) for each in objects})
        self.assertTrue(calls and all((ROOT / call.user).is_file() for call in calls))
        self.check(calls + [use for use in self.in_sources if use.used == uses.LISTS])


class MadeUpTrees(unittest.TestCase):
    """The checker finds each kind of fault, and passes what is allowed."""

    def faults(self, files, compiled=False):
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder)
            for name, text in {"lists/cpu.h": "", **files}.items():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_text(text)
            found = uses.in_sources(root, rules.TOP_FOLDERS)
            if compiled:
                compiler = shutil.which("cc") or self.skipTest("no C compiler")
                objects = {f"{root / name}.o": name for name in files}
                for output, name in objects.items():
                    subprocess.check_call([compiler, "-I.", "-c", name, "-o", output], cwd=root)
                found += uses.in_objects(objects)
            return faults(found)

    def test_a_layer_may_include_only_what_is_below_it(self):
        core = ["c_api", "cuda_core/voxel", "cuda_core/context", "cuda_core/primitives",
                "cuda_core/backend/cpu", "cuda_core/common", "c_api/include/gpcl"]
        clients = ["ros", "python", "tools/command", "tools/io", "pcl_adapter"]
        allowed = {(upper, lower) for upper in core for lower in core[core.index(upper) :]}
        allowed |= {(each, used) for each in clients for used in (each, "c_api/include/gpcl")}
        allowed |= {("ros", "pcl_adapter"), ("tools/command", "pcl_adapter"),
                    ("tools/command", "tools/io"), ("python", "tools/io")}
        for user in core + clients:
            for used in core + clients:
                found = self.faults({f"{user}/a.c": f'#include "{used}/b.h"', f"{used}/b.h": ""})
                fault = f"{user}/a.c includes {used}/b.h"
                self.assertEqual(found, [] if (user, used) in allowed else [fault])

    def test_an_include_is_found_however_it_is_written(self):
        for line in ('#include "voxel/b.h"', "#  include <voxel/b.h>", '#include "../voxel/b.h"',
                     '#if 0\n#include_next "b.h" /* why */\n#endif'):
            found = self.faults({"cuda_core/backend/a.cu": line, "cuda_core/voxel/b.h": ""})
            self.assertEqual(found, ["cuda_core/backend/a.cu includes cuda_core/voxel/b.h"])

    def test_a_header_is_not_mistaken_for_another_of_its_name(self):
        self.assertEqual([], self.faults({
            "cuda_core/backend/a.c": '#include "pool.h"\n#include <time.h>\n#include <pcl/b.h>',
            "cuda_core/backend/pool.h": "", "c_api/pool.h": "", "tools/time.h": "",
            "pcl_adapter/swap/pcl/b.h": "",
        }))

    def test_only_a_back_end_may_include_the_lists_of_kernels(self):
        line = '#include "lists/cpu.h"'
        found = self.faults({"cuda_core/backend/cpu/a.c": line, "cuda_core/context/b.c": line})
        self.assertEqual(found, ["cuda_core/context/b.c includes a generated list of kernels"])

    def test_a_source_file_and_its_header_are_one_module(self):
        files = {"tools/a.c": '#include "a.h"\n#include "b.h"', "tools/b.c": '#include "c.h"',
                 "tools/a.h": "", "tools/b.h": "", "tools/c.h": ""}
        self.assertEqual(self.faults(files), [])
        self.assertEqual(self.faults({**files, "tools/c.c": '#include "a.h"'}), [
            ("circle: tools/a.c includes tools/b.h; tools/b.c includes tools/c.h; "
             "tools/c.c includes tools/a.h")
        ])

    def test_operations_may_use_one_another_but_not_in_a_circle(self):
        files = {"cuda_core/grid/a.c": '#include "voxel/b.h"', "cuda_core/voxel/b.h": "",
                 "cuda_core/grid/d.h": ""}
        self.assertEqual(self.faults(files), [])
        self.assertEqual(self.faults({**files, "cuda_core/voxel/c.c": '#include "grid/d.h"'}), [
            ("circle: cuda_core/grid/a.c includes cuda_core/voxel/b.h; "
             "cuda_core/voxel/c.c includes cuda_core/grid/d.h")
        ])

    def test_an_import_is_found_however_it_is_written(self):
        files = {"python/p/__init__.py": "import p.a", "python/p/a.py": "from p import b"}
        self.assertEqual(self.faults({**files, "python/p/b.py": "import os"}), [])
        for line in ("import p.a", "from p.a import x", "from . import a", "from .a import x",
                     "def f():\n  from p import a", "if TYPE_CHECKING:\n  import p.a as a"):
            self.assertEqual(self.faults({**files, "python/p/b.py": line}), [
                "circle: python/p/a.py imports python/p/b.py; python/p/b.py imports python/p/a.py"
            ])

    def test_importing_a_module_imports_its_package(self):
        found = self.faults({"python/p/a.py": "import p.q.b", "python/p/q/b.py": "",
                             "python/p/q/__init__.py": "import p.a"})
        self.assertEqual(found, [("circle: python/p/a.py imports python/p/q/__init__.py; "
                                  "python/p/q/__init__.py imports python/p/a.py")])

    def test_a_call_may_not_point_up_unless_from_a_table_of_kernels(self):
        call = "void up(void); void (*entry)(void) = up;"
        files = {"cuda_core/backend/a.c": call, "cuda_core/voxel/b.c": "void up(void) {}"}
        self.assertEqual(self.faults(files, compiled=True),
                         ["cuda_core/backend/a.c needs up from cuda_core/voxel/b.c"])
        files["cuda_core/backend/a.c"] = f'#include "lists/cpu.h"\n{call}'
        self.assertEqual(self.faults(files, compiled=True), [])
        files["c_api/b.c"] = files.pop("cuda_core/voxel/b.c")
        self.assertEqual(self.faults(files, compiled=True),
                         ["cuda_core/backend/a.c needs up from c_api/b.c"])

    def test_calls_may_not_form_a_circle(self):
        files = {"c_api/a.c": "void g(void); void f(void) { g(); }",
                 "c_api/b.c": "void f(void); void g(void) { f(); }"}
        self.assertEqual(self.faults(files, compiled=True), [
            "circle: c_api/a.c needs g from c_api/b.c; c_api/b.c needs f from c_api/a.c"
        ])


if __name__ == "__main__":
    unittest.main()
