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
# The soname is the first release's for good, since every release runs the programs of those before
# it. gpcl/c/base.h says how, and test/abi checks it.
set_target_properties(gpcl PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0.1)
