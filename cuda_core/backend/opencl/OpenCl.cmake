# The OpenCL back end needs only the headers to build: the loader is opened at run time.

find_path(GPCL_OPENCL_INCLUDE_DIR CL/cl.h)
if(NOT GPCL_WITH_OPENCL)
  gpcl_note_part("OpenCL back end" "left out: GPCL_WITH_OPENCL is off")
  return()
elseif(NOT GPCL_OPENCL_INCLUDE_DIR)
  gpcl_note_part("OpenCL back end" "left out: CL/cl.h was not found (opencl-headers)")
  return()
endif()
gpcl_note_part("OpenCL back end" "built")

set(program ${CMAKE_CURRENT_BINARY_DIR}/program.cl)
add_custom_command(
  OUTPUT ${program}
  COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR} -DINPUT=backend/opencl/program.cl
          -DLISTS=${lists_dir} -DOUTPUT=${program} -P ${CMAKE_CURRENT_LIST_DIR}/InlineIncludes.cmake
  DEPENDS ${device_sources} ${CMAKE_CURRENT_LIST_DIR}/InlineIncludes.cmake
  COMMENT "Gathering the OpenCL program"
  VERBATIM)

target_sources(gpcl_core PRIVATE backend/opencl/driver.c backend/opencl/opencl.c ${program})
target_include_directories(gpcl_core SYSTEM PRIVATE ${GPCL_OPENCL_INCLUDE_DIR})
target_compile_definitions(gpcl_core PRIVATE GPCL_HAVE_OPENCL)
set_source_files_properties(backend/opencl/driver.c PROPERTIES
  OBJECT_DEPENDS ${program} COMPILE_DEFINITIONS "GPCL_OPENCL_SOURCE=\"${program}\"")
