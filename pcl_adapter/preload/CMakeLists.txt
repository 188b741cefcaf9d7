# libgpcl_preload.so is plain C and needs only libc, so it is harmless in any process. It loads
# libgpcl_preload_pcl.so, and with it libgpcl and the C++ library, once it has found the right PCL.

option(GPCL_BUILD_PRELOAD "Build libgpcl_preload.so (needs PCL)" ${GPCL_TOP_LEVEL})

get_target_property(pcl_library pcl_filters LOCATION)
get_filename_component(pcl_library ${pcl_library} REALPATH)
get_filename_component(pcl_file ${pcl_library} NAME)

if(NOT GPCL_BUILD_PRELOAD)
  set(reason "GPCL_BUILD_PRELOAD is off")
elseif(GPCL_SANITIZE)
  set(reason "a sanitized library cannot be preloaded into other programs")
elseif(NOT pcl_file MATCHES "\\.so\\.")
  set(reason "${pcl_file} is not a versioned shared library")
else()
  set(reason "")
endif()
if(reason)
  gpcl_note_part("Preload library" "left out: ${reason}")
  return()
endif()
gpcl_note_part("Preload library" "built for ${pcl_file}")

include(Hooks.cmake)
gpcl_write_hook_list(${CMAKE_CURRENT_BINARY_DIR}/hook_list.h)

add_library(gpcl_preload_pcl MODULE module.cpp)
target_link_libraries(gpcl_preload_pcl PRIVATE gpcl::pcl)
# It only maps types, once for each point type: the work is libgpcl's.
target_compile_options(gpcl_preload_pcl PRIVATE $<$<NOT:$<CONFIG:Debug>>:-Os>)
target_link_options(gpcl_preload_pcl PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/module.map)

add_library(gpcl_preload MODULE binding.c hooks.c loader.c log.c vtable.c)
add_dependencies(gpcl_preload gpcl_preload_pcl)
target_compile_definitions(gpcl_preload PRIVATE _GNU_SOURCE GPCL_PCL_FILE="${pcl_file}"
  GPCL_MODULE_FILE="$<TARGET_FILE_NAME:gpcl_preload_pcl>")
# PCL's exceptions pass through the hooks.
target_compile_options(gpcl_preload PRIVATE -fexceptions)
target_link_libraries(gpcl_preload PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(gpcl_preload PRIVATE LINKER:-Bsymbolic-functions)
set_target_properties(gpcl_preload PROPERTIES C_VISIBILITY_PRESET hidden
  GPCL_PCL_LIBRARY ${pcl_library})

foreach(target gpcl_preload gpcl_preload_pcl)
  gpcl_apply_conventions(${target})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_link_options(${target} PRIVATE LINKER:-z,defs LINKER:-z,nodelete)
  install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endforeach()
