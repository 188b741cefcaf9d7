# shellcheck shell=bash
# Builds and runs a user's programs in a temporary folder, outside the checkout.

# shellcheck source=scripts/build.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/build.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/project"
cp "$root"/test/package/{CMakeLists.txt,pcl_user.cpp} "$root/examples/voxel_minimal.c" "$work/project"

# expect_two_voxels NAME PROGRAM
expect_two_voxels() {
  local output
  output=$("$2")
  if [[ $output != $'0.2 0 0\n5.3 1 0' ]]; then
    say "$1: wrong voxels:"$'\n'"$output"
    return 1
  fi
  echo "ok: $1"
}

# build_project NAME [CMAKE_OPTION...] builds the user's project into $work/NAME.
build_project() {
  quietly cmake -S "$work/project" -B "$work/$1" "${@:2}"
  quietly build "$work/$1"
}

# Uses the gpcl that is installed under PREFIX in every way that it offers.
use_installed() {
  local prefix=$1 libdir
  libdir=$(dirname "$(find "$prefix"/lib* -maxdepth 2 -name libgpcl.so)")

  "$prefix/bin/gpcl" voxel "$root/data/street.pcd" "$work/voxels.pcd" --leaf 0.2 >/dev/null
  echo "ok: the gpcl command"

  local -x PKG_CONFIG_PATH=$libdir/pkgconfig
  # shellcheck disable=SC2046 # the flags are several words
  quietly "${CC:-cc}" "$work/project/voxel_minimal.c" -o "$work/pkg_config_user" \
    $(pkg-config --cflags --libs gpcl) -Wl,-rpath,"$(pkg-config --variable=libdir gpcl)"
  expect_two_voxels "C through pkg-config" "$work/pkg_config_user"

  rm -rf "$work/c" "$work/pcl"
  build_project c -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_DISABLE_FIND_PACKAGE_PCL=ON
  expect_two_voxels "C through find_package" "$work/c/c_user"

  if [[ -e $libdir/cmake/gpcl/gpclPclTargets.cmake ]]; then
    build_project pcl -DCMAKE_PREFIX_PATH="$prefix" -DUSE_PCL=ON
    expect_two_voxels "C++ with gpcl::pcl" "$work/pcl/pcl_user"
  else
    echo "skipped: C++ with gpcl::pcl, as this build has no PCL"
  fi
}
