# Headers only, compiled against the user's PCL; swap.h says how they work.

include(Headers.cmake)
set(headers ${CMAKE_CURRENT_BINARY_DIR}/include)
gpcl_write_swap_headers(${CMAKE_CURRENT_SOURCE_DIR}/../classes.cmake ${headers})
set_property(GLOBAL PROPERTY GPCL_SWAP_HEADERS ${headers})
include(gpclSwapFunction.cmake)

# Not below the include folder, where they could displace PCL's headers by accident.
set(GPCL_SWAP_INSTALL_DIR ${CMAKE_INSTALL_DATADIR}/gpcl/swap)
install(DIRECTORY ${headers}/ DESTINATION ${GPCL_SWAP_INSTALL_DIR})

include(CMakePackageConfigHelpers)
set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gpcl)
configure_package_config_file(gpclSwap.cmake.in gpclSwap.cmake INSTALL_DESTINATION ${config_dir}
  PATH_VARS GPCL_SWAP_INSTALL_DIR NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
install(FILES gpclSwapFunction.cmake ${CMAKE_CURRENT_BINARY_DIR}/gpclSwap.cmake
  DESTINATION ${config_dir})
