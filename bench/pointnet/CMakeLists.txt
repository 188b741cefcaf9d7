if(NOT GPCL_CUDA_TARGETS OR NOT TARGET gpcl_io)
  gpcl_note_part("PointNet++ benchmark" "left out: it needs nvcc and the tools")
  return()
endif()

add_executable(pointnet_bench main.cpp scenes.cpp tables.cpp)
gpcl_apply_conventions(pointnet_bench)
target_link_libraries(pointnet_bench PRIVATE bench_support)
gpcl_add_baseline(pointnet_bench baseline.cu baseline.h)
