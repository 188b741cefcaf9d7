if(NOT TARGET gpcl::pcl OR NOT TARGET gpcl_io)
  gpcl_note_part("Neighbours benchmark" "left out: it needs PCL and the tools")
  return()
endif()

# Only this includes PCL's headers, which are slow to compile. The octree's benchmark shares it.
add_library(search_rivals STATIC rivals.cpp)
gpcl_apply_conventions(search_rivals)
target_link_libraries(search_rivals PUBLIC bench_support PRIVATE gpcl::pcl pcl_kdtree)

find_path(GPCL_NANOFLANN_DIR nanoflann.hpp)
if(GPCL_NANOFLANN_DIR)
  target_include_directories(search_rivals SYSTEM PRIVATE ${GPCL_NANOFLANN_DIR})
  target_compile_definitions(search_rivals PRIVATE GPCL_HAVE_NANOFLANN)
endif()

add_executable(neighbours_bench main.cpp)
gpcl_apply_conventions(neighbours_bench)
target_link_libraries(neighbours_bench PRIVATE search_rivals)
