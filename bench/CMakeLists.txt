# The timing and plotting code that every benchmark shares.
add_library(bench_timing STATIC plot.cpp timing.cpp)
gpcl_apply_conventions(bench_timing)
target_include_directories(bench_timing PUBLIC .)

# With it, scans from files and the C interface.
if(TARGET gpcl_io)
  add_library(bench_support STATIC context.cpp clouds.cpp)
  gpcl_apply_conventions(bench_support)
  target_link_libraries(bench_support PUBLIC bench_timing gpcl::gpcl PRIVATE gpcl_io)
endif()

# Links a .cu file of baselines into a benchmark, with the CUDA runtime, and defines
# GPCL_HAVE_BASELINE. Does nothing without nvcc.
function(gpcl_add_baseline target source)
  if(NOT GPCL_CUDA_TARGETS)
    return()
  endif()
  find_library(GPCL_CUDART cudart_static HINTS ${GPCL_CUDA_INCLUDE_DIR}/.. PATH_SUFFIXES lib64 lib)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${source}.o)
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${GPCL_NVCC} -c -O3 -std=c++17 ${GPCL_CUDA_TARGETS} --threads 0 --fmad=false
            -Xcompiler=-fPIC $<$<BOOL:${GPCL_WERROR}>:--Werror=all-warnings>
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${object}
    DEPENDS ${source} ${ARGN}
    COMMENT "Compiling ${source}"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE ${object})
  target_compile_definitions(${target} PRIVATE GPCL_HAVE_BASELINE)
  target_link_libraries(${target} PRIVATE ${GPCL_CUDART} ${CMAKE_DL_LIBS} rt)
endfunction()

gpcl_add_subfolders()
