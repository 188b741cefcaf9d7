"""The ctypes declarations against the C headers, with the compiler as the judge."""

import ctypes
import os
import re
import shutil
import subprocess

import gpcl
import pytest
from gpcl import _c, _library
from support import ROOT, run_python

HEADERS = [*sorted((ROOT / "c_api/include/gpcl").rglob("*.h")), ROOT / "python/bridge.c"]
# What __builtin_classify_type() gives. Arrays decay, and enums and bools are promoted.
INTEGER, POINTER, REAL, RECORD = 1, 5, 8, 12


def compile_c(lines, *options):
    compiler = shutil.which(os.environ.get("CC", "cc")) or pytest.skip("no C compiler")
    source = "\n".join([*(f'#include "{header}"' for header in HEADERS), *lines])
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


def claim(condition):
    return f'_Static_assert({condition}, "{condition}");'


def claim_like(value, ctype):
    if issubclass(ctype, ctypes.Structure):
        kind = RECORD
    elif issubclass(ctype, (ctypes.Array, ctypes._Pointer, ctypes.c_void_p, ctypes.c_char_p)):
        kind = POINTER
    else:
        kind = REAL if ctype is ctypes.c_double else INTEGER
    return claim(
        f"sizeof({value}) == {ctypes.sizeof(ctype)} && __builtin_classify_type({value}) == {kind}"
    )


def c_name(struct):
    return "gpcl" + re.sub("([A-Z])", r"_\1", struct.__name__).lower()


def test_structs_have_the_size_offsets_and_types_of_the_headers():
    structs = [each for each in vars(_c).values() if hasattr(each, "_fields_")]
    assert _c.Array in structs
    lines = []
    for struct in structs:
        name = c_name(struct)
        lines.append(claim(f"sizeof({name}) == {ctypes.sizeof(struct)}"))
        for member, ctype in struct._fields_:
            lines.append(claim(f"offsetof({name}, {member}) == {getattr(struct, member).offset}"))
            lines.append(claim_like(f"(({name} *)0)->{member}", ctype))
    compile_c(lines)


def test_constants_have_the_values_of_the_headers():
    constants = {name: value for name, value in vars(_c).items() if isinstance(value, int)}
    assert "MEMORY_DEVICE" in constants
    compile_c(claim(f"GPCL_{name} == {value}") for name, value in constants.items())


def test_functions_have_the_prototypes_of_the_headers():
    functions = [each for each in vars(_library).values() if hasattr(each, "argtypes")]
    assert _library.ball_query in functions
    source, lines = compile_c([], "-E", "-P"), []
    for function in functions:
        name = function.__name__
        result, listed = re.search(rf'"default"\)\)\)([^;(]*)\b{name}\(([^)]*)\)', source).groups()
        parameters = [re.sub(r"\w+$", "", each) for each in listed.split(",") if each != "void"]
        assert len(parameters) == len(function.argtypes), name
        assert (result.strip() == "void") == (function.restype is None), name
        for declared, ctype in zip([result, *parameters], [function.restype, *function.argtypes]):
            if ctype is not None:
                lines.append(claim_like(f"*({' '.join(declared.split())} *)0", ctype))
            target = getattr(ctype, "_type_", None)
            if hasattr(target, "_fields_"):
                assert re.search(rf"\b{c_name(target)} \*$", declared), name
    compile_c(lines)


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
