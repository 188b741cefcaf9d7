if(NOT TARGET gpcl_command)
  return()
endif()

# For <filesystem>.
set(CMAKE_CXX_STANDARD 17)

add_library(gpcl_tools_test_support STATIC files.cpp process.cpp)
gpcl_apply_conventions(gpcl_tools_test_support)
target_link_libraries(gpcl_tools_test_support PUBLIC gpcl_io GTest::gtest PRIVATE util)

gpcl_add_test(files_test
  SOURCES kitti_test.cpp las_test.cpp laszip_layout.c lzf_test.cpp output_test.cpp pcd_test.cpp
          ply_test.cpp round_trip_test.cpp text_test.cpp value_test.cpp
  LIBRARIES gpcl_tools_test_support)

find_path(GPCL_LASZIP_HEADERS laszip/laszip_api.h)
if(EXISTS ${GPCL_LASZIP_HEADERS}/laszip/laszip_api.h)
  set_property(SOURCE laszip_layout.c PROPERTY COMPILE_OPTIONS -idirafter ${GPCL_LASZIP_HEADERS})
endif()

gpcl_add_test(command_test
  SOURCES align_test.cpp batch_test.cpp filter_test.cpp info_test.cpp perception_test.cpp
          regression_test.cpp usage_test.cpp
  LIBRARIES gpcl_tools_test_support gpcl::gpcl)
add_dependencies(command_test gpcl_command)

# Found as a plain library: PCL's `io` component would also search for VTK and camera drivers.
if(GPCL_HAVE_PCL)
  find_library(GPCL_PCL_IO_LIBRARY pcl_io HINTS ${PCL_LIBRARY_DIRS})
endif()
if(GPCL_HAVE_PCL AND GPCL_PCL_IO_LIBRARY)
  gpcl_add_test(pcl_files_test
    SOURCES pcl_files_test.cpp
    LIBRARIES gpcl_tools_test_support pcl_common ${GPCL_PCL_IO_LIBRARY})

  # Built on request: data/regenerate.sh uses it.
  add_executable(write_pcl_outputs EXCLUDE_FROM_ALL write_pcl_outputs.cpp)
  gpcl_apply_conventions(write_pcl_outputs)
  target_link_libraries(write_pcl_outputs PRIVATE pcl_filters pcl_common ${GPCL_PCL_IO_LIBRARY})
endif()
