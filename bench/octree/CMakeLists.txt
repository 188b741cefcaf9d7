if(NOT TARGET gpcl::pcl OR NOT TARGET gpcl_io)
  gpcl_note_part("Octree benchmark" "left out: it needs PCL and the tools")
  return()
endif()

add_executable(octree_bench main.cpp kdtree_flann.cpp ../neighbours/rivals.cpp ../voxel/clouds.cpp)
gpcl_apply_conventions(octree_bench)
target_link_libraries(octree_bench PRIVATE bench_timing gpcl::pcl pcl_kdtree gpcl_io)

find_path(GPCL_NANOFLANN_DIR nanoflann.hpp)
if(GPCL_NANOFLANN_DIR)
  target_include_directories(octree_bench SYSTEM PRIVATE ${GPCL_NANOFLANN_DIR})
  target_compile_definitions(octree_bench PRIVATE GPCL_HAVE_NANOFLANN)
endif()
