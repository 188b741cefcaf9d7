add_subdirectory(io)

file(GLOB sources CONFIGURE_DEPENDS command/*.c)
add_executable(gpcl_command ${sources})
gpcl_apply_conventions(gpcl_command)
set_target_properties(gpcl_command PROPERTIES OUTPUT_NAME gpcl)
target_compile_definitions(gpcl_command PRIVATE _GNU_SOURCE _FILE_OFFSET_BITS=64)
target_link_libraries(gpcl_command PRIVATE gpcl::gpcl gpcl_io m)
install(TARGETS gpcl_command RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})

gpcl_add_subfolders(io)
