# The operations on batches of clouds. Their oracle is brute force, written from gpcl.h alone.

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)

gpcl_add_test(pointnet_test
  SOURCES
    ball_query_test.cpp
    calls.cpp
    context_test.cpp
    detector_test.cpp
    grouping_test.cpp
    propagation_test.cpp
    reference.cpp
    sampling_test.cpp
  LIBRARIES core_test_support ${CMAKE_DL_LIBS})
target_include_directories(pointnet_test PRIVATE ${PROJECT_SOURCE_DIR})
set_source_files_properties(reference.cpp PROPERTIES COMPILE_OPTIONS -O2)
gpcl_add_masked_test(pointnet_test)
