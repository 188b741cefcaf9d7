# GCC clears and copies structs with string instructions, whose start-up is a tenth of a small call.
include(CheckCCompilerFlag)
check_c_compiler_flag(-mstringop-strategy=libcall GPCL_HAVE_STRINGOP_STRATEGY)

function(gpcl_apply_core_settings target)
  gpcl_apply_conventions(${target})
  target_include_directories(${target} PRIVATE
    ${PROJECT_SOURCE_DIR}/cuda_core ${PROJECT_BINARY_DIR}/cuda_core/generated
    ${PROJECT_SOURCE_DIR}/c_api/include)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  # Neither changes a result; they let floorf and sqrtf be inlined.
  target_compile_options(${target} PRIVATE -fno-math-errno -fno-trapping-math)
  # Lets the library inline its own public functions, such as gpcl_type_size().
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  # The CPU's loops count on the vectoriser, which -O2 would hold back.
  target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3>)
  target_compile_options(${target} PRIVATE
    $<$<BOOL:${GPCL_HAVE_STRINGOP_STRATEGY}>:-mstringop-strategy=libcall>)
  if(GPCL_SANITIZE)
    target_compile_definitions(${target} PRIVATE GPCL_SANITIZED)
  endif()
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden)
endfunction()

# An operation is a folder: its files are found, not listed.
# The two GPU back ends add their own if they can be built.
file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "^backend/(cuda|opencl)/")
file(GLOB_RECURSE device_sources CONFIGURE_DEPENDS *.h *.cu *.cuh *.cl)
add_library(gpcl_core OBJECT ${sources})
gpcl_apply_core_settings(gpcl_core)

include(backend/KernelLists.cmake)
include(backend/cuda/Cuda.cmake)
include(backend/opencl/OpenCl.cmake)
