# The wheel's one binary: libgpcl with the file formats and the bridge added. pip runs this.

cmake_minimum_required(VERSION 3.16)
project(gpcl_python LANGUAGES C)

# Each further architecture would take as long to compile as the first.
set(GPCL_CUDA_ARCHITECTURES native CACHE STRING "Compute capabilities such as 87;90, native or all")
set(GPCL_WITH_PCL OFF)
set(GPCL_BUILD_TOOLS ON)
add_subdirectory(.. gpcl EXCLUDE_FROM_ALL)

target_sources(gpcl PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/bridge.c ${CMAKE_CURRENT_SOURCE_DIR}/map_bridge.c)
target_link_libraries(gpcl PRIVATE gpcl_io gpcl_map)

# A name of its own, so that it never stands in for another libgpcl in the same process; and no
# version in that name, as a wheel cannot hold links.
set_property(TARGET gpcl PROPERTY OUTPUT_NAME gpcl_python)
set_property(TARGET gpcl PROPERTY VERSION)
set_property(TARGET gpcl PROPERTY SOVERSION)
set_property(TARGET gpcl PROPERTY INSTALL_RPATH)

install(TARGETS gpcl LIBRARY DESTINATION gpcl COMPONENT python)
