if(NOT TARGET gpcl_preload OR NOT TARGET gpcl_command)
  return()
endif()

# ROS's Python is the system's, which need not be the first on the path.
find_program(GPCL_ROSLAUNCH roslaunch)
if(GPCL_ROSLAUNCH)
  file(STRINGS ${GPCL_ROSLAUNCH} ros_python LIMIT_COUNT 1 REGEX "^#!")
  string(REGEX MATCHALL "[^#! ]+" ros_python "${ros_python}")
endif()
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(GPCL_ROS QUIET IMPORTED_TARGET roscpp sensor_msgs)
endif()
find_library(GPCL_PCL_ROS_FILTERS pcl_ros_filters)

if(ros_python AND GPCL_ROS_FOUND AND GPCL_PCL_ROS_FILTERS)
  add_executable(scan_filter ${PROJECT_SOURCE_DIR}/ros/gpcl_example/src/scan_filter.cpp)
  gpcl_apply_conventions(scan_filter)
  target_link_libraries(scan_filter PRIVATE gpcl::cpp PkgConfig::GPCL_ROS)
  add_test(NAME ros_test COMMAND ${ros_python} -B -W ignore -m unittest -v ros_test
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(ros_test PROPERTIES TIMEOUT 600
    ENVIRONMENT "GPCL_BUILD=${PROJECT_BINARY_DIR};GPCL_NODELETS=${GPCL_PCL_ROS_FILTERS}")
else()
  gpcl_note_part("ROS test" "left out: it needs roslaunch, roscpp and pcl_ros")
  add_test(NAME ros_test COMMAND sh -c "echo 'skipped: ROS 1 was not found'; exit 77")
  set_tests_properties(ros_test PROPERTIES SKIP_RETURN_CODE 77)
endif()
