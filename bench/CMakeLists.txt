if(NOT TARGET gpcl::pcl OR NOT TARGET gpcl_io)
  gpcl_note_part("Benchmarks" "left out: they need PCL and the tools")
  return()
endif()

# Only filters.cpp includes PCL's headers, which are slow to compile.
add_executable(gpcl_bench cases.cpp clouds.cpp filters.cpp main.cpp memory.cpp speed.cpp timing.cpp)
gpcl_apply_conventions(gpcl_bench)
target_link_libraries(gpcl_bench PRIVATE gpcl::pcl gpcl_io ${CMAKE_DL_LIBS})

# The baseline is the only user of the CUDA runtime and of CUB.
if(NOT GPCL_CUDA_TARGETS)
  gpcl_note_part("Benchmarks" "built without the CUB baseline")
  return()
endif()
find_library(GPCL_CUDART cudart_static HINTS ${GPCL_CUDA_INCLUDE_DIR}/.. PATH_SUFFIXES lib64 lib)
set(baseline ${CMAKE_CURRENT_BINARY_DIR}/baseline.o)
add_custom_command(
  OUTPUT ${baseline}
  COMMAND ${GPCL_NVCC} -c -O3 -std=c++17 ${GPCL_CUDA_TARGETS} --threads 0 --fmad=false
          -Xcompiler=-fPIC $<$<BOOL:${GPCL_WERROR}>:--Werror=all-warnings>
          ${CMAKE_CURRENT_SOURCE_DIR}/baseline.cu -o ${baseline}
  DEPENDS baseline.cu baseline.h
  COMMENT "Compiling the CUB baseline"
  COMMAND_EXPAND_LISTS VERBATIM)
target_sources(gpcl_bench PRIVATE ${baseline})
target_compile_definitions(gpcl_bench PRIVATE GPCL_HAVE_BASELINE)
target_link_libraries(gpcl_bench PRIVATE ${GPCL_CUDART} rt)
gpcl_note_part("Benchmarks" "built")
