if(NOT GPCL_CUDA_TARGETS)
  gpcl_note_part("PointNet++ benchmark" "left out: it needs nvcc")
  return()
endif()

add_executable(pointnet_bench main.cpp scenes.cpp)
gpcl_apply_conventions(pointnet_bench)
target_link_libraries(pointnet_bench PRIVATE bench_support)
gpcl_add_baseline(pointnet_bench baseline.cu baseline.h)
