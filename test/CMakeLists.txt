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

# A folder's name labels its tests: ctest -L adapter.
get_directory_property(folders SUBDIRECTORIES)
foreach(folder IN LISTS folders)
  get_filename_component(name ${folder} NAME)
  set_property(DIRECTORY ${folder} APPEND PROPERTY LABELS ${name})
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(NOT type STREQUAL INTERFACE_LIBRARY)
      gpcl_precompile_gtest(${target})
    endif()
  endforeach()
endforeach()
