# libFuzzer targets for the readers. test/fuzz/run builds and runs them.
if(NOT TARGET gpcl_io)
  return()
endif()

function(gpcl_add_fuzzer name)
  # Without libFuzzer they are only known to the build, so that the linter finds their flags.
  if(GPCL_SANITIZE MATCHES "fuzzer-no-link")
    add_executable(${name} ${ARGN})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  endif()
  gpcl_apply_conventions(${name})
endfunction()

gpcl_add_fuzzer(gpc_fuzzer gpc_fuzzer.c ${PROJECT_SOURCE_DIR}/cuda_core/entropy/checksum.c)
target_include_directories(gpc_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/cuda_core)
target_link_libraries(gpc_fuzzer PRIVATE gpcl::gpcl)

foreach(format pcd ply csv bin)
  gpcl_add_fuzzer(${format}_fuzzer file_fuzzer.c)
  target_compile_definitions(${format}_fuzzer PRIVATE _GNU_SOURCE ENDING="${format}")
  target_link_libraries(${format}_fuzzer PRIVATE gpcl_io)
endforeach()
