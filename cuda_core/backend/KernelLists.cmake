# Gathers the kernel lists of all operations into headers under lists/, which only the back ends
# include. backend/kernel.h describes the lists.

set(lists_dir ${CMAKE_CURRENT_BINARY_DIR}/generated)

# voxel/sort_kernels.h defines GPCL_VOXEL_SORT_KERNELS(X).
function(gpcl_list_macro header result)
  string(REGEX REPLACE "\\.h$" "" name ${header})
  string(MAKE_C_IDENTIFIER ${name} name)
  string(TOUPPER ${name} name)
  set(${result} GPCL_${name} PARENT_SCOPE)
endfunction()

# Writes a header that includes the files given and, with a `macro`, joins their lists.
function(gpcl_write_list output macro)
  set(includes "")
  set(lists "")
  foreach(header IN LISTS ARGN)
    gpcl_list_macro(${header} list)
    string(APPEND includes "#include \"${header}\"\n")
    string(APPEND lists " ${list}(X)")
  endforeach()
  if(macro)
    string(APPEND includes "#define ${macro}(X)${lists}\n")
  endif()
  file(GENERATE OUTPUT ${lists_dir}/lists/${output} CONTENT "${includes}")
  set(device_sources ${device_sources} ${lists_dir}/lists/${output} PARENT_SCOPE)
endfunction()

set(here RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS)
file(GLOB_RECURSE item_headers ${here} *kernels.h)
foreach(kind group opencl cuda cpu)
  file(GLOB_RECURSE ${kind}_headers ${here} *${kind}_kernels.h)
  list(REMOVE_ITEM item_headers ${${kind}_headers})
endforeach()
file(GLOB_RECURSE cuda_entries ${here} *.cu)
list(FILTER cuda_entries EXCLUDE REGEX "^backend/cuda/modules/")

gpcl_write_list(items.h GPCL_ITEM_KERNELS ${item_headers})
gpcl_write_list(groups.h GPCL_GROUP_KERNELS ${group_headers})
gpcl_write_list(opencl.h GPCL_OPENCL_KERNELS ${opencl_headers})
gpcl_write_list(cuda.h GPCL_CUDA_KERNELS ${cuda_headers})
gpcl_write_list(cpu.h GPCL_CPU_KERNELS ${cpu_headers})
gpcl_write_list(cuda_entries.cuh "" ${cuda_entries})
