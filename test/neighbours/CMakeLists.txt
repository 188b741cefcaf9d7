# Neighbour search and the outlier filters, against brute force.

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)

# One translation unit: GoogleTest's headers take longer to compile than any of these files.
gpcl_add_test(neighbours_test
  SOURCES brute_force.cpp calls.cpp index_test.cpp outliers_test.cpp search_test.cpp
  LIBRARIES core_test_support)
target_include_directories(neighbours_test PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(neighbours_test PROPERTIES UNITY_BUILD ON)
set_source_files_properties(brute_force.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1)
