#!/bin/sh
# Rewrites every cloud in data/. Usage: data/regenerate.sh [BUILD_FOLDER]
# The folder must be configured with -DGPCL_BUILD_TESTS=ON, on a machine that has PCL.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "${1:-$root/build}" && pwd)
seed=1

cmake --build "$build" --target gpcl_simulate write_pcl_outputs
cd "$root"
for scan in street driver organized colored; do
  "$build/bin/gpcl_simulate" "$scan" "$seed" "data/$scan.pcd"
done
mkdir -p data/pcl
"$build/bin/write_pcl_outputs"
