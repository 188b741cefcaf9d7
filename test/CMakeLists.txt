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
