# The octree against brute force, and as PCL's search method.

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)

gpcl_add_test(octree_test
  SOURCES structure_test.cpp query_test.cpp ../neighbours/brute_force.cpp
  LIBRARIES core_test_support)
target_include_directories(octree_test PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(octree_test PROPERTIES UNITY_BUILD ON)
set_source_files_properties(../neighbours/brute_force.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1)

find_library(GPCL_PCL_FEATURES pcl_features)
find_library(GPCL_PCL_SEGMENTATION pcl_segmentation)
if(TARGET gpcl::pcl AND GPCL_PCL_FEATURES AND GPCL_PCL_SEGMENTATION)
  gpcl_add_test(octkd_test SOURCES octkd_test.cpp
    LIBRARIES gpcl::pcl ${GPCL_PCL_FEATURES} ${GPCL_PCL_SEGMENTATION} pcl_search pcl_kdtree)
  gpcl_use_examples(octkd_test octree cpp)
endif()

if(TARGET gpcl_command)
  gpcl_add_test(octree_command_test SOURCES command_test.cpp LIBRARIES gpcl_tools_test_support)
  add_dependencies(octree_command_test gpcl_command)
endif()
