"""This tree has the interface of every release, and the rule in gpcl/c/base.h lets it grow.

The library is built from a copy of the sources: as it is; with structs changed against the rule;
and with members added by the rule. The same compiled program runs on each.
"""

import os
import re
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
GROWN = ["context_options", "voxel_options", "outputs", "memory_use"]
RESULT = "2 in range, 2 voxels by step, 2 by task, 2 by call, 2 encoded, memory in use\n"


def run(*command, **options):
    return subprocess.run(
        [str(word) for word in command],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
        **options,
    )


def must_run(*command):
    ran = run(*command)
    if ran.returncode != 0:
        raise AssertionError(ran.stdout)


class Release:
    """A copy of the library's sources, to be edited and built."""

    def __init__(self, folder):
        self.folder = folder
        self.headers = folder / "c_api/include"
        self.library = folder / "build/lib/libgpcl.so"
        for name in "c_api", "cmake", "cuda_core", "pcl_adapter":
            shutil.copytree(ROOT / name, folder / name)
        shutil.copy(ROOT / "CMakeLists.txt", folder)

    def build(self):
        absent = ["WITH_CUDA", "WITH_OPENCL", "WITH_PCL", "BUILD_TOOLS", "BUILD_EXAMPLES"]
        options = ["-DCMAKE_BUILD_TYPE=Debug", *(f"-DGPCL_{part}=OFF" for part in absent)]
        jobs = os.getenv("CMAKE_BUILD_PARALLEL_LEVEL") or os.cpu_count()
        must_run("cmake", "-S", self.folder, "-B", self.folder / "build", *options)
        must_run("cmake", "--build", self.folder / "build", "--target", "gpcl", "-j", jobs)

    def append(self, name, text):
        with open(self.folder / name, "a") as file:
            file.write(text)

    def grow(self):
        """Adds members to each of GROWN, and returns their earlier definitions."""
        earlier = []
        for header in self.headers.rglob("*.h"):
            text = header.read_text()
            for name in (f"gpcl_{each}" for each in GROWN):
                end = f"}} {name};"
                earlier += re.findall(rf"typedef struct {name} {{.*?{end}", text, re.DOTALL)
                earlier = [re.sub(rf"\b{name}\b", f"{name}_v1", each) for each in earlier]
                text = text.replace(end, f"  uint64_t added[4];\n{end}")
            header.write_text(text)
        return "\n".join(earlier)

    def replace(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text, f"{name} lacks {old}"
        (self.folder / name).write_text(text.replace(old, new))

    def use_added_voxel_option(self):
        """Makes the voxel grid read its last new member, and refuse anything but zero there."""
        check = "  GPCL_TRY(gpcl_check_grid_spec("
        refusal = '  if (voxel->added[3])\n    return GPCL_REFUSE(error, "added is set");\n'
        self.replace("c_api/voxel.c", check, refusal + check)

    def list_earlier_voxel_size(self):
        size = ".earlier_sizes = {offsetof(gpcl_voxel_options, added)},"
        self.replace("c_api/voxel.c", ".check = ", f"{size} .check = ")

    def keep_earlier_symbols(self, earlier_structs):
        wrappers = (HERE / "earlier_symbols.c.in").read_text()
        for name in re.findall(r"^#undef (\w+)", wrappers, re.MULTILINE):
            self.append("c_api/include/gpcl/c/base.h", f"#define {name} {name}_v2\n")
        self.append("c_api/grown.c", wrappers.replace("@EARLIER_STRUCTS@", earlier_structs))

    def check(self):
        return run(HERE / "interface", "check", self.library, self.headers)

    def compile_user(self, name, *flags):
        output = self.folder / name
        must_run(
            os.getenv("CC", "cc"), HERE / "user.c", "-o", output, f"-I{self.headers}", *flags,
            f"-L{self.library.parent}", "-lgpcl", "-ldl",
        )  # fmt: skip
        return output

    def start(self, *command):
        return run(*command, env={"LD_LIBRARY_PATH": str(self.library.parent)})


class Interface(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.scratch = tempfile.TemporaryDirectory()
        cls.today = Release(Path(cls.scratch.name, "today"))
        cls.today.build()
        cls.old_program = cls.today.compile_user("program")
        cls.old_plugin = cls.today.compile_user("plugin.so", "-shared", "-fPIC")

    @classmethod
    def tearDownClass(cls):
        cls.scratch.cleanup()

    def assert_passes_check(self, release):
        checked = release.check()
        self.assertEqual(checked.returncode, 0, checked.stdout)

    def assert_fails_check(self, release, *names):
        checked = release.check()
        self.assertNotEqual(checked.returncode, 0)
        for name in names:
            self.assertIn(name, checked.stdout)

    def test_this_tree_has_every_releases_interface_and_soname(self):
        self.assert_passes_check(self.today)
        self.assertIn("[libgpcl.so.0.1]", run("readelf", "-d", self.old_program).stdout)
        self.assertEqual(self.today.start(self.old_program).stdout, RESULT)

    def test_the_check_sees_every_released_struct(self):
        recorded = run(HERE / "interface", "record", self.today.library, self.today.headers).stdout
        changed = self.today.folder / "changed.abi"
        for release in (HERE / "releases").glob("*.abi"):
            names = set(re.findall(r"<class-decl name='(\w+)' size", release.read_text()))
            self.assertIn("gpcl_context_options", names)
            for name in names:
                size = f"<class-decl name='{name}' size-in-bits='"
                changed.write_text(recorded.replace(size, size + "1"))
                ran = run("abidiff", "--no-added-syms", release, changed)
                self.assertNotEqual(ran.returncode, 0, name)

    def test_changing_a_struct_that_only_a_step_points_to_fails_the_check(self):
        moved = Release(Path(self.scratch.name, "moved"))
        members = "  double min;\n  double max;\n", "  double max;\n  double min;\n"
        moved.replace("c_api/include/gpcl/c/chain.h", *members)
        moved.build()
        self.assert_fails_check(moved, "gpcl_range")

    def test_a_removed_function_fails_the_check(self):
        rules = self.today.folder / "c_api/CMakeLists.txt"
        self.addCleanup(self.today.build)
        self.addCleanup(rules.write_text, rules.read_text())
        script = self.today.folder / "hide.map"
        script.write_text("{ local: gpcl_trim; };\n")
        self.today.append(rules, f"target_link_options(gpcl PRIVATE -Wl,--version-script={script})")
        self.today.build()
        self.assert_fails_check(self.today, "1 Removed function", "gpcl_trim")

    def test_growing_a_struct_without_the_rule_fails_the_check_and_the_program(self):
        careless = Release(Path(self.scratch.name, "careless"))
        careless.grow()
        careless.build()
        self.assert_fails_check(careless, *GROWN)
        self.assertEqual(careless.start(self.old_program).returncode, -signal.SIGSEGV)

    def test_growing_by_the_rule_keeps_old_code_working_beside_new(self):
        later = Release(Path(self.scratch.name, "later"))
        later.keep_earlier_symbols(later.grow())
        later.use_added_voxel_option()
        later.list_earlier_voxel_size()
        later.build()
        self.assert_passes_check(later)
        new_program = later.compile_user("program")
        new_plugin = later.compile_user("plugin.so", "-shared", "-fPIC")
        self.assertEqual(later.start(self.old_program).stdout, RESULT)
        self.assertEqual(later.start(self.old_program, new_plugin).stdout, RESULT * 3)
        self.assertEqual(later.start(new_program, self.old_plugin).stdout, RESULT * 3)
        too_new = self.today.start(new_program)
        self.assertRegex(too_new.stdout, r"undefined symbol: gpcl_\w+_v2")


if __name__ == "__main__":
    unittest.main()
