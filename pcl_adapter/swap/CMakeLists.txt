# Headers only, compiled against the user's PCL; include/gpcl/swap.h says how they work.

set_property(GLOBAL PROPERTY GPCL_SWAP_HEADERS ${CMAKE_CURRENT_SOURCE_DIR}/include)
include(gpclSwapFunction.cmake)

# Not below the include folder, where they could displace PCL's headers by accident.
set(GPCL_SWAP_INSTALL_DIR ${CMAKE_INSTALL_DATADIR}/gpcl/swap)
install(DIRECTORY include/ DESTINATION ${GPCL_SWAP_INSTALL_DIR})

include(CMakePackageConfigHelpers)
set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gpcl)
configure_package_config_file(gpclSwap.cmake.in gpclSwap.cmake INSTALL_DESTINATION ${config_dir}
  PATH_VARS GPCL_SWAP_INSTALL_DIR NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
install(FILES gpclSwapFunction.cmake ${CMAKE_CURRENT_BINARY_DIR}/gpclSwap.cmake
  DESTINATION ${config_dir})
