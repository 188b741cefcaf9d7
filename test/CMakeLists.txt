find_package(GTest REQUIRED)
find_package(Threads REQUIRED)

# gpcl_add_test(NAME SOURCES ... LIBRARIES ...) builds one GoogleTest program and registers it.
# Real clouds are optional: tests that want them look in $GPCL_REAL_DATA and skip without it.
function(gpcl_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  gpcl_apply_conventions(${name})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/test)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gtest GTest::gtest_main
                                        Threads::Threads)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

# Runs a test program's OpenCL cases again, as on a device with no optional extension, but for those
# that match the patterns given. Only the kernels differ then, and sanitizers do not see those.
function(gpcl_add_masked_test program)
  if(GPCL_SANITIZE)
    return()
  endif()
  list(JOIN ARGN : excluded)
  add_test(NAME ${program}_masked
           COMMAND ${program} --gtest_brief=1 --gtest_filter=*/opencl:-${excluded}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${program}_masked PROPERTIES ENVIRONMENT GPCL_OPENCL_MASK=all)
endfunction()

# Lets a target include each example of a page of docs/ in that language, without its #include
# lines, as "PAGE_N.inc", counting from 1.
function(gpcl_use_examples target page language)
  set(path ${PROJECT_SOURCE_DIR}/docs/${page}.md)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  set(number 0)
  while(text MATCHES "```${language}\n([^`]*)```(.*)")
    set(example "${CMAKE_MATCH_1}")
    set(text "${CMAKE_MATCH_2}")
    math(EXPR number "${number} + 1")
    string(REGEX REPLACE "#include [^\n]*\n" "" example "${example}")
    file(GENERATE OUTPUT examples/${page}_${number}.inc CONTENT "${example}")
  endwhile()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/examples)
endfunction()

# Each folder leaves itself out if what it tests is not built. package/ is a project of its own.
add_subdirectory(core)
gpcl_add_subfolders(core package)

# Reading GoogleTest's header is half the cost of a test file, and precompiling it costs two
# readings. A launcher such as ccache does better without.
function(gpcl_precompile_gtest target)
  get_target_property(libraries ${target} LINK_LIBRARIES)
  get_target_property(sources ${target} SOURCES)
  list(LENGTH sources count)
  if(GTest::gtest IN_LIST libraries AND count GREATER 2 AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<gtest/gtest.h$<ANGLE-R>>")
    # A file with flags of its own reads the header instead.
    target_compile_options(${target} PRIVATE -Wno-error=invalid-pch)
  endif()
endfunction()

get_directory_property(folders SUBDIRECTORIES)
foreach(folder IN LISTS folders)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(NOT type STREQUAL INTERFACE_LIBRARY)
      gpcl_precompile_gtest(${target})
    endif()
  endforeach()
endforeach()
