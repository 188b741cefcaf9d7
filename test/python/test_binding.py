"""The ctypes declarations against the C headers, by compiling static assertions."""

import ctypes
import os
import re
import shutil
import subprocess

import gpcl
import pytest
from gpcl._binding import c, library
from gpcl._binding.table import FilterRow
from support import ROOT, need_torch, run_python

PUBLIC_HEADERS = sorted((ROOT / "c_api/include/gpcl").rglob("*.h"))
HEADERS = [*PUBLIC_HEADERS, *sorted(ROOT.glob("python/*bridge.c"))]
# The codes of __builtin_classify_type(), to which an array is a pointer and a bool an integer.
INTEGER, POINTER, REAL, RECORD = 1, 5, 8, 12


def compile_c(lines, *options, headers=HEADERS):
    compiler = shutil.which(os.environ.get("CC", "cc")) or pytest.skip("no C compiler")
    source = "\n".join([*(f'#include "{header}"' for header in headers), *lines])
    includes = [f"-I{ROOT}/c_api/include", f"-I{ROOT}/tools"]
    done = subprocess.run(
        [compiler, *includes, *(options or ["-fsyntax-only"]), "-xc", "-"],
        input=source,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def static_assert(condition):
    return f'_Static_assert({condition}, "{condition}");'


def assert_same_type(value, ctype):
    if issubclass(ctype, ctypes.Structure):
        kind = RECORD
    elif issubclass(ctype, (ctypes.Array, ctypes._Pointer, ctypes.c_void_p, ctypes.c_char_p)):
        kind = POINTER
    else:
        kind = REAL if ctype is ctypes.c_double else INTEGER
    return static_assert(
        f"sizeof({value}) == {ctypes.sizeof(ctype)} && __builtin_classify_type({value}) == {kind}"
    )


def c_name(struct):
    return "gpcl" + re.sub("([A-Z])", r"_\1", struct.__name__).lower()


def test_structs_have_the_size_offsets_and_types_of_the_headers():
    structs = [each for each in vars(c).values() if hasattr(each, "_fields_")]
    assert c.Array in structs
    lines = []
    for struct in structs:
        name = c_name(struct)
        lines.append(static_assert(f"sizeof({name}) == {ctypes.sizeof(struct)}"))
        for member, ctype in struct._fields_:
            offset = getattr(struct, member).offset
            lines.append(static_assert(f"offsetof({name}, {member}) == {offset}"))
            lines.append(assert_same_type(f"(({name} *)0)->{member}", ctype))
    compile_c(lines)


def test_constants_have_the_values_of_the_headers():
    constants = {name: value for name, value in vars(c).items() if isinstance(value, int)}
    assert "MEMORY_DEVICE" in constants
    compile_c(static_assert(f"GPCL_{name} == {value}") for name, value in constants.items())


def test_functions_have_the_prototypes_of_the_headers():
    functions = [each for each in vars(library).values() if hasattr(each, "argtypes")]
    assert library.ball_query in functions
    source, lines = compile_c([], "-E", "-P"), []
    for function in functions:
        name = function.__name__
        result, listed = re.search(rf'"default"\)\)\)([^;(]*)\b{name}\(([^)]*)\)', source).groups()
        parameters = [re.sub(r"\w+$", "", each) for each in listed.split(",") if each != "void"]
        assert len(parameters) == len(function.argtypes), name
        assert (result.strip() == "void") == (function.restype is None), name
        for declared, ctype in zip([result, *parameters], [function.restype, *function.argtypes]):
            if ctype is not None:
                lines.append(assert_same_type(f"*({' '.join(declared.split())} *)0", ctype))
            target = getattr(ctype, "_type_", None)
            if hasattr(target, "_fields_"):
                assert re.search(rf"\b{c_name(target)} \*$", declared), name
    compile_c(lines)


@pytest.mark.parametrize(
    ("name", "values", "struct", "initializer"),
    [
        ("crop_box", {"negative": True, "rotation": [1, 2, 3], "transform": None}, "gpcl_box",
         ".negative = true, .rotation = {1, 2, 3}"),
        ("pass_through", {"keep_non_finite": True, "max": -0.1}, "gpcl_limits",
         ".keep_non_finite = true, .max = -0.1"),
        ("voxel_grid", {"min_points": 7, "anchor": 2, "negative": True}, "gpcl_voxel_options",
         ".min_points = 7, .grid.anchor = 2, .limits.negative = true"),
    ],
)
def test_options_packed_from_the_table_are_the_bytes_of_the_struct(
    tmp_path, name, values, struct, initializer
):
    program = [
        "#include <stdio.h>",
        f"static const {struct} options = {{{initializer}}};",
        "int main(void) { return fwrite(&options, sizeof options, 1, stdout) != 1; }",
    ]
    compile_c(program, "-o", tmp_path / "options", headers=PUBLIC_HEADERS)
    task = FilterRow(name, list(values)).task(list(values.values()))
    options = ctypes.c_void_p.from_buffer(task, c.Task.options.offset)
    packed = ctypes.string_at(options, task.options_size)
    assert packed == subprocess.check_output(tmp_path / "options")


def test_a_list_of_the_wrong_length_cannot_shift_the_other_options():
    with pytest.raises(ValueError, match="min must be 3 numbers, not 2"):
        FilterRow("crop_box", ["min", "max"]).task([[0, 0], [1, 1, 1, 1]])


def test_a_row_of_the_table_is_all_that_a_filter_needs():
    """The package has no function for the row "range"."""
    need_torch()
    code = """
import torch
from gpcl._selection import Selection
in_range = Selection("range", ["min", "max", "negative"])
points = torch.diag(torch.tensor([1.0, 2, 3]))
print(in_range.apply(points.numpy(), (1.5, 2.5, False), as_indices=False).tolist())
print(in_range.apply(points, (1.5, 2.5, True), as_indices=True).tolist())
"""
    assert run_python(code) == "[[0.0, 2.0, 0.0]]\n[0, 2]\n"


def test_version_is_that_of_the_header():
    header = (ROOT / "c_api/include/gpcl/gpcl.h").read_text()
    assert gpcl.__version__ == ".".join(re.findall(r"GPCL_VERSION_\w+ (\d+)", header))


def test_numpy_users_never_import_torch():
    assert (
        run_python(
            "import sys, gpcl\n"
            "xyz = gpcl.read_cloud('data/driver.pcd', 'xyz')\n"
            "gpcl.ball_query(1, 4, xyz, gpcl.voxel_grid(xyz, 1)), gpcl.knn(xyz, None, 2)\n"
            "print('torch' in sys.modules)"
        )
        == "False\n"
    )
