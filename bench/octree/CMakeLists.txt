if(NOT TARGET gpcl::pcl OR NOT TARGET gpcl_io)
  gpcl_note_part("Octree benchmark" "left out: it needs PCL and the tools")
  return()
endif()

add_executable(octree_bench main.cpp)
gpcl_apply_conventions(octree_bench)
target_link_libraries(octree_bench PRIVATE search_rivals)
