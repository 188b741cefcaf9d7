# What every target of the project shares: warnings, sanitizers, output folders, and the list of
# parts that the configure step prints.

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(CMAKE_INSTALL_RPATH "$ORIGIN;$ORIGIN/${bin_to_lib}")

# A project that takes gpcl in often names no build type, which would leave it slower than PCL.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT CMAKE_C_FLAGS MATCHES "(^| )-O")
  add_compile_options(-O3)
endif()

# Contraction stays off everywhere: a fused multiply-add moves points that lie on a face.
function(gpcl_apply_conventions target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wshadow -ffp-contract=off -fno-fast-math
    $<$<COMPILE_LANGUAGE:C>:-Wconversion -Wno-sign-conversion -Wstrict-prototypes -Wvla>
    $<$<BOOL:${GPCL_WERROR}>:-Werror>)
  if(GPCL_SANITIZE)
    set(flags -fsanitize=${GPCL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_compile_options(${target} PRIVATE
      "$<$<OR:$<COMPILE_LANGUAGE:C>,$<BOOL:${GPCL_SANITIZE_CXX}>>:${flags}>")
    target_link_options(${target} PRIVATE -fsanitize=${GPCL_SANITIZE})
  endif()
endfunction()

# Adds every folder below this one that has a CMakeLists.txt, except those named.
function(gpcl_add_subfolders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    get_filename_component(name ${folder} NAME)
    if(NOT name IN_LIST ARGN)
      add_subdirectory(${name})
    endif()
  endforeach()
endfunction()

# Records whether an optional part is built, such as gpcl_note_part(CUDA "left out: no nvcc").
function(gpcl_note_part part state)
  set_property(GLOBAL APPEND PROPERTY GPCL_PARTS "${part}: ${state}")
endfunction()

function(gpcl_print_parts)
  get_property(parts GLOBAL PROPERTY GPCL_PARTS)
  foreach(part IN LISTS parts)
    message(STATUS "gpcl: ${part}")
  endforeach()
endfunction()
