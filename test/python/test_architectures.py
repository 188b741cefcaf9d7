"""Which GPUs `pip install` builds for, with a stand-in for the driver."""

import os
import shutil
import subprocess

import pytest
from support import ROOT

DRIVER = """
#include <stdlib.h>
#include <string.h>
/* GPUS has three digits for each one's compute capability, and a dash, as it cannot be empty. */
int cuInit(unsigned flags) { return getenv("CUDA_VISIBLE_DEVICES") != NULL; }
int cuDeviceGet(int *device, int number) {
  *device = number;
  return 3 * number + 3 > strlen(getenv("GPUS"));
}
int cuDeviceGetAttribute(int *value, int attribute, int device) {
  const char *digits = getenv("GPUS") + 3 * device;
  *value = attribute == 75 ? 10 * (digits[0] - '0') + digits[1] - '0' : digits[2] - '0';
  return 0;
}
"""
KNOWN = "90;75;80;86;87;100"
CASES = {
    ("native", "087"): "87",
    ("native", "100086086"): "86;100",
    ("native", "089120"): "87;100",  # unknown to nvcc
    ("native", "061"): "75",  # too old for it
    ("native", ""): "75",
    ("all", "087"): "75;80;87;90;100",
    ("", "087"): "75;80;87;90;100",
    ("86;90", "087"): "86;90",
}


def test_build_is_for_the_gpus_that_are_present_unless_others_are_asked_for(tmp_path):
    cmake = shutil.which("cmake") or pytest.skip("no CMake")
    (tmp_path / "driver.c").write_text(DRIVER)
    subprocess.run(["cc", "-shared", "-fPIC", "driver.c", "-o", "libcuda.so.1"], cwd=tmp_path,
                   check=True)
    lines = ["cmake_minimum_required(VERSION 3.16)", "project(probe C)",
             f'include("{ROOT}/cmake/CudaArchitectures.cmake")']
    for asked, gpus in CASES:
        lines += [f'set(ENV{{GPUS}} "{gpus}-")',
                  f'gpcl_choose_architectures(chosen "{asked}" "{KNOWN}")',
                  'file(APPEND chosen.txt "${chosen}\\n")']
    (tmp_path / "CMakeLists.txt").write_text("\n".join(lines))
    environment = {**os.environ, "LD_LIBRARY_PATH": str(tmp_path), "CUDA_VISIBLE_DEVICES": ""}
    subprocess.run([cmake, "-B", "build"], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "chosen.txt").read_text().split() == list(CASES.values())
