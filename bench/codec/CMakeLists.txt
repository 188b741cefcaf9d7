find_path(GPCL_DRACO_INCLUDE_DIR draco/compression/encode.h)
find_library(GPCL_DRACO_LIBRARY draco)
find_path(GPCL_ZSTD_INCLUDE_DIR zstd.h)
find_library(GPCL_ZSTD_LIBRARY zstd)
if(NOT GPCL_DRACO_INCLUDE_DIR OR NOT GPCL_DRACO_LIBRARY
   OR NOT GPCL_ZSTD_INCLUDE_DIR OR NOT GPCL_ZSTD_LIBRARY)
  gpcl_note_part("Codec benchmark" "left out: it needs libdraco-dev and libzstd-dev")
  return()
endif()

set(CMAKE_CXX_STANDARD 17)
add_executable(codec_bench
  best.cpp cells.cpp draco.cpp error_plot.cpp gpcc.cpp gpcl.cpp main.cpp tables.cpp zstd.cpp)
gpcl_apply_conventions(codec_bench)
target_include_directories(codec_bench PRIVATE ${PROJECT_SOURCE_DIR}/cuda_core)
target_include_directories(codec_bench SYSTEM PRIVATE
  ${GPCL_DRACO_INCLUDE_DIR} ${GPCL_ZSTD_INCLUDE_DIR})
target_link_libraries(codec_bench PRIVATE
  bench_support gpcl_io ${GPCL_DRACO_LIBRARY} ${GPCL_ZSTD_LIBRARY})

# Found as plain libraries: PCL's `io` component would also search for VTK and camera drivers.
if(GPCL_HAVE_PCL)
  find_library(GPCL_PCL_IO_LIBRARY pcl_io HINTS ${PCL_LIBRARY_DIRS})
  find_library(GPCL_PCL_OCTREE_LIBRARY pcl_octree HINTS ${PCL_LIBRARY_DIRS})
endif()
if(GPCL_HAVE_PCL AND GPCL_PCL_IO_LIBRARY AND GPCL_PCL_OCTREE_LIBRARY)
  target_sources(codec_bench PRIVATE pcl_octree.cpp)
  target_compile_definitions(codec_bench PRIVATE GPCL_HAVE_PCL_OCTREE)
  target_link_libraries(codec_bench PRIVATE
    pcl_common ${GPCL_PCL_IO_LIBRARY} ${GPCL_PCL_OCTREE_LIBRARY})
endif()
