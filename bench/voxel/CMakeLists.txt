if(NOT TARGET gpcl::pcl OR NOT TARGET gpcl_io)
  gpcl_note_part("Voxel benchmark" "left out: it needs PCL and the tools")
  return()
endif()

# Only filters.cpp includes PCL's headers, which are slow to compile.
add_executable(voxel_bench
  cases.cpp contenders.cpp filters.cpp main.cpp memory.cpp opencl.cpp pace.cpp
  sizes.cpp small.cpp speed.cpp)
gpcl_apply_conventions(voxel_bench)
target_link_libraries(voxel_bench PRIVATE bench_support gpcl::pcl ${CMAKE_DL_LIBS})
gpcl_add_baseline(voxel_bench baseline.cu baseline.h)
gpcl_add_baseline(voxel_bench gpu_work.cu gpu_work.h)
