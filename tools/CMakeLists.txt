add_subdirectory(io)
add_subdirectory(simulate)

add_executable(gpcl_command
  command/batch.c command/console.c command/context_options.c command/filter_commands.c
  command/filter_options.c command/info_command.c command/jobs.c command/main.c command/options.c
  command/plan.c)
gpcl_apply_conventions(gpcl_command)
set_target_properties(gpcl_command PROPERTIES OUTPUT_NAME gpcl)
target_compile_definitions(gpcl_command PRIVATE _GNU_SOURCE _FILE_OFFSET_BITS=64)
target_link_libraries(gpcl_command PRIVATE gpcl::gpcl gpcl_io m)
install(TARGETS gpcl_command RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
