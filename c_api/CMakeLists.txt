file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(gpcl SHARED ${sources} $<TARGET_OBJECTS:gpcl_core>)
add_library(gpcl::gpcl ALIAS gpcl)
gpcl_apply_core_settings(gpcl)
target_include_directories(gpcl INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

find_package(Threads REQUIRED)
target_link_libraries(gpcl PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)
# The thread that starts the driver may outlive a plugin that loaded the library.
target_link_options(gpcl PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
# A minor release may add members to a struct, so programs must be rebuilt for it.
set_target_properties(gpcl PROPERTIES VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
