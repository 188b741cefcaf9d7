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
  gpcl_use_examples(pcl_compression_test compression-tools cpp)
endif()
