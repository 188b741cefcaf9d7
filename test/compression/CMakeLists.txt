# The ways into the codec: the command and the C++ classes. test/codec has the codec itself.
# The cases are short, so they are built for the quickest compile.

if(TARGET gpcl_command AND TARGET gpcl::cpp)
  gpcl_add_test(compression_test
    SOURCES command_test.cpp message_test.cpp
    LIBRARIES gpcl_tools_test_support gpcl::cpp)
  add_dependencies(compression_test gpcl_command)
  target_compile_options(compression_test PRIVATE -O0)
  set_target_properties(compression_test PROPERTIES CXX_STANDARD 14 UNITY_BUILD ON)
endif()

if(TARGET gpcl::pcl)
  gpcl_add_test(pcl_compression_test SOURCES typed_test.cpp LIBRARIES gpcl::pcl)
  target_compile_options(pcl_compression_test PRIVATE -O0 -g0)
  set_target_properties(pcl_compression_test PROPERTIES CXX_STANDARD 14)

  # typed_test.cpp runs the manual's example.
  set(manual ${PROJECT_SOURCE_DIR}/docs/compression-tools.md)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
  file(READ ${manual} text)
  string(REGEX MATCH "```cpp\n#include <gpcl/compression/point_cloud_compression.h>\n([^`]*)```"
         snippet "${text}")
  file(GENERATE OUTPUT manual/compression_snippet.inc CONTENT "${CMAKE_MATCH_1}")
  target_include_directories(pcl_compression_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/manual)
endif()
