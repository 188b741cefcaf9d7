if(NOT TARGET gpcl_command)
  return()
endif()

set(CMAKE_CXX_STANDARD 17)

gpcl_add_test(map_test SOURCES map_test.cpp LIBRARIES gpcl_tools_test_support gpcl_map gpcl::gpcl)
add_dependencies(map_test gpcl_command)
# The time goes to the command, so optimising the test would only slow its build.
target_compile_options(map_test PRIVATE -O0)
