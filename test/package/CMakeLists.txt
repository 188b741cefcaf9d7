# A user's project, apart from gpcl's build; check-install drives it.
cmake_minimum_required(VERSION 3.16)
project(gpcl_user LANGUAGES C)

option(USE_PCL "Also build a C++ program with gpcl::pcl" OFF)
set(GPCL_SOURCE "" CACHE PATH "A checkout to build in place of the installed package")

if(USE_PCL)
  enable_language(CXX)
  set(components COMPONENTS pcl)
endif()
if(GPCL_SOURCE)
  add_subdirectory(${GPCL_SOURCE} gpcl EXCLUDE_FROM_ALL)
else()
  find_package(gpcl 0.1 REQUIRED ${components})
endif()
if(DEFINED PCL_LIBRARIES)
  message(FATAL_ERROR "gpcl let its search for PCL set this project's variables")
endif()

add_executable(c_user ../../examples/voxel_minimal.c)
target_link_libraries(c_user PRIVATE gpcl::gpcl)

if(USE_PCL)
  add_executable(pcl_user pcl_user.cpp)
  target_link_libraries(pcl_user PRIVATE gpcl::pcl)
endif()
