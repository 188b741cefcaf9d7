add_executable(voxel_minimal voxel_minimal.c)
gpcl_apply_conventions(voxel_minimal)
target_link_libraries(voxel_minimal PRIVATE gpcl::gpcl)

if(TARGET gpcl::pcl AND TARGET gpcl_io)
  add_executable(voxel_demo voxel_demo.cpp)
  gpcl_apply_conventions(voxel_demo)
  target_link_libraries(voxel_demo PRIVATE gpcl::pcl gpcl_io)
endif()
