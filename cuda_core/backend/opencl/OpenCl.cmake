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

# The kernels of one folder are a unit, which is compiled when one of them is first needed.
set(units "")
foreach(header IN LISTS item_headers group_headers opencl_headers)
  get_filename_component(folder ${header} DIRECTORY)
  string(MAKE_C_IDENTIFIER ${folder} folder)
  gpcl_list_macro(${header} list)
  list(APPEND units ${folder})
  if(header IN_LIST item_headers)
    string(APPEND kernels_of_${folder} " ${list}(ITEM)")
  else()
    string(APPEND kernels_of_${folder} " ${list}(GROUP)")
  endif()
endforeach()
list(REMOVE_DUPLICATES units)
set(text "#define GPCL_OPENCL_UNITS(UNIT, ITEM, GROUP)")
foreach(folder IN LISTS units)
  string(APPEND text " \\\n  UNIT(${folder},${kernels_of_${folder}})")
endforeach()
file(GENERATE OUTPUT ${lists_dir}/lists/opencl_units.h CONTENT "${text}\n")

file(GLOB opencl_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
target_sources(gpcl_core PRIVATE ${opencl_sources} ${program})
target_include_directories(gpcl_core SYSTEM PRIVATE ${GPCL_OPENCL_INCLUDE_DIR})
target_compile_definitions(gpcl_core PRIVATE GPCL_HAVE_OPENCL)
set_source_files_properties(backend/opencl/programs.c PROPERTIES
  OBJECT_DEPENDS ${program} COMPILE_DEFINITIONS "GPCL_OPENCL_SOURCE=\"${program}\"")
