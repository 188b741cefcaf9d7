# Include as "io/cloud_file.h". It uses gpcl.h's types and none of its functions.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(gpcl_io STATIC ${sources})
gpcl_apply_conventions(gpcl_io)
set_target_properties(gpcl_io PROPERTIES C_VISIBILITY_PRESET hidden)
target_compile_definitions(gpcl_io PRIVATE _GNU_SOURCE _FILE_OFFSET_BITS=64)
target_include_directories(gpcl_io PUBLIC
  ${PROJECT_SOURCE_DIR}/tools ${PROJECT_SOURCE_DIR}/c_api/include)
find_package(Threads REQUIRED)
target_link_libraries(gpcl_io PRIVATE Threads::Threads m ${CMAKE_DL_LIBS})
