# Turns GPCL_CUDA_ARCHITECTURES into a list of compute capabilities.

# Those of this machine's GPUs, including any that CUDA_VISIBLE_DEVICES hides for now.
function(gpcl_find_present_gpus result)
  set(program ${CMAKE_CURRENT_BINARY_DIR}/list_gpus)
  try_compile(GPCL_LISTS_GPUS ${program}.dir ${gpcl_list_gpus_source}
    LINK_LIBRARIES ${CMAKE_DL_LIBS} COPY_FILE ${program})
  execute_process(COMMAND ${CMAKE_COMMAND} -E env --unset=CUDA_VISIBLE_DEVICES ${program}
    OUTPUT_VARIABLE present ERROR_QUIET TIMEOUT 60)
  string(REGEX MATCHALL "[0-9]+" present "${present}")
  set(${result} ${present} PARENT_SCOPE)
endfunction()
set(gpcl_list_gpus_source ${CMAKE_CURRENT_LIST_DIR}/list_gpus.c)

# `known` lists those that nvcc can build for. The result of "native" and "all" is in rising order.
function(gpcl_choose_architectures result asked known)
  if(NOT asked OR asked STREQUAL "all" OR (asked STREQUAL "native" AND CMAKE_CROSSCOMPILING))
    # Code for x.0 serves every x.y, except on Jetsons (53, 62, 72, 87, 110), which need their own.
    set(wanted 50 53 60 62 70 72 75 80 87 90 100 110 120)
  elseif(asked STREQUAL "native")
    gpcl_find_present_gpus(present)
    set(wanted "")
    foreach(gpu IN LISTS present)
      # A GPU that nvcc does not know runs the code, or the PTX, of the newest one before it.
      foreach(architecture RANGE ${gpu} 1 -1)
        if(architecture IN_LIST known)
          list(APPEND wanted ${architecture})
          break()
        endif()
      endforeach()
    endforeach()
    if(NOT wanted)
      # No GPU, as in a container's build. Every toolkit has 7.5, whose PTX serves later GPUs.
      set(wanted 75)
    endif()
  else()
    set(${result} ${asked} PARENT_SCOPE)
    return()
  endif()
  set(chosen "")
  foreach(architecture RANGE 999)
    if(architecture IN_LIST wanted AND architecture IN_LIST known)
      list(APPEND chosen ${architecture})
    endif()
  endforeach()
  set(${result} ${chosen} PARENT_SCOPE)
endfunction()
