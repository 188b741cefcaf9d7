# nvcc makes fatbins, which are embedded. Nothing links against CUDA: the driver is opened at run
# time.

set(GPCL_CUDA_ARCHITECTURES "" CACHE STRING
  "Compute capabilities to build for, such as 87;90; native; or all, which empty also means")

find_program(GPCL_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
  PATH_SUFFIXES bin)
if(NOT GPCL_WITH_CUDA)
  gpcl_note_part("CUDA back end" "left out: GPCL_WITH_CUDA is off")
  return()
elseif(NOT GPCL_NVCC)
  gpcl_note_part("CUDA back end" "left out: nvcc was not found")
  return()
endif()

get_filename_component(toolkit ${GPCL_NVCC} REALPATH)
get_filename_component(toolkit ${toolkit}/../.. ABSOLUTE)
file(GLOB target_folders ${toolkit}/targets/*)
find_path(GPCL_CUDA_INCLUDE_DIR cuda.h HINTS ${toolkit} ${target_folders} PATH_SUFFIXES include)
execute_process(COMMAND ${GPCL_NVCC} --list-gpu-code OUTPUT_VARIABLE known ERROR_QUIET)
if(NOT GPCL_CUDA_INCLUDE_DIR OR NOT known)
  gpcl_note_part("CUDA back end" "left out: ${GPCL_NVCC} is older than 11.4 or has no cuda.h")
  return()
endif()

include(${PROJECT_SOURCE_DIR}/cmake/CudaArchitectures.cmake)
string(REGEX MATCHALL "[0-9]+" known "${known}")
gpcl_choose_architectures(architectures "${GPCL_CUDA_ARCHITECTURES}" "${known}")
set(targets "")
foreach(architecture IN LISTS architectures)
  list(APPEND targets -gencode=arch=compute_${architecture},code=sm_${architecture})
endforeach()
# PTX, for GPUs newer than the toolkit.
list(GET architectures -1 newest)
list(APPEND targets -gencode=arch=compute_${newest},code=compute_${newest})
list(JOIN architectures ", " listed)

# One probe now, so that a toolkit that refuses this host compiler costs only the CUDA back end.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/probe.cu "__global__ void probe() {}\n")
execute_process(
  COMMAND ${GPCL_NVCC} --ptx -arch=compute_${newest} probe.cu
  WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
  RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE complaint)
if(failed)
  string(REGEX MATCH "[^\n]*(error|fatal)[^\n]*" complaint "${complaint}")
  gpcl_note_part("CUDA back end" "left out: nvcc does not work here: ${complaint}")
  return()
endif()
gpcl_note_part("CUDA back end" "built for compute capabilities ${listed}")

set(GPCL_CUDA_TARGETS ${targets} PARENT_SCOPE)

# Three modules compile side by side. As one, they also make nvcc 11.8 and 12.0 crash at random.
set(fatbins "")
foreach(module items groups tuned)
  set(fatbin ${CMAKE_CURRENT_BINARY_DIR}/${module}.fatbin)
  add_custom_command(
    OUTPUT ${fatbin}
    COMMAND ${GPCL_NVCC} --fatbin ${targets} --threads 0 --fmad=false -Xfatbin=-compress-all
            -Wno-deprecated-gpu-targets $<$<BOOL:${GPCL_WERROR}>:--Werror=all-warnings>
            -I${CMAKE_CURRENT_SOURCE_DIR} -I${lists_dir}
            ${CMAKE_CURRENT_LIST_DIR}/modules/${module}.cu -o ${fatbin}
    DEPENDS ${device_sources}
    COMMENT "Compiling CUDA's ${module}.cu"
    COMMAND_EXPAND_LISTS VERBATIM)
  list(APPEND fatbins ${fatbin})
endforeach()

target_sources(gpcl_core PRIVATE
  backend/cuda/cuda.c backend/cuda/driver.c backend/cuda/download.c ${fatbins})
target_include_directories(gpcl_core SYSTEM PRIVATE ${GPCL_CUDA_INCLUDE_DIR})
target_compile_definitions(gpcl_core PRIVATE GPCL_HAVE_CUDA)
set_source_files_properties(backend/cuda/driver.c PROPERTIES OBJECT_DEPENDS "${fatbins}"
  COMPILE_DEFINITIONS "GPCL_CUDA_FATBINS=\"${CMAKE_CURRENT_BINARY_DIR}\"")
