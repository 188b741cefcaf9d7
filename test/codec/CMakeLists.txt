# The codec's tests. Their oracles are the original points, and a second decoder that follows
# docs/gpc-format.md.
if(NOT TARGET gpcl_io)
  return()
endif()

set(CMAKE_CXX_STANDARD 17)

add_library(codec_test_support OBJECT plain_decoder.cpp support.cpp)
gpcl_apply_conventions(codec_test_support)
target_include_directories(codec_test_support PRIVATE ..)
target_link_libraries(codec_test_support PUBLIC gpcl::gpcl gpcl_io GTest::gtest)
target_compile_options(codec_test_support PRIVATE -O1)

gpcl_add_test(codec_test
  SOURCES best_test.cpp calls_test.cpp damage_test.cpp fields_test.cpp golden_test.cpp
          ordered_test.cpp points_test.cpp
  LIBRARIES codec_test_support core_test_support)
target_include_directories(codec_test PRIVATE ${PROJECT_SOURCE_DIR})
if(NOT GPCL_SANITIZE)
  target_compile_definitions(codec_test PRIVATE $<$<CONFIG:Release>:GPCL_PLAIN_RELEASE>)
endif()
# The cases are short and GoogleTest's headers are long, so they are compiled as one file.
set_target_properties(codec_test PROPERTIES UNITY_BUILD ON)

# As on an OpenCL device without doubles, where the codec still takes and gives float64 positions.
gpcl_add_masked_test(codec_test)

add_subdirectory(fit)
