cmake_minimum_required(VERSION 3.16)
project(gpcl_example)

find_package(catkin REQUIRED COMPONENTS roscpp sensor_msgs)
find_package(gpcl REQUIRED)
catkin_package()

add_executable(scan_filter src/scan_filter.cpp)
target_include_directories(scan_filter SYSTEM PRIVATE ${catkin_INCLUDE_DIRS})
target_link_libraries(scan_filter PRIVATE gpcl::cpp ${catkin_LIBRARIES})

install(TARGETS scan_filter DESTINATION ${CATKIN_PACKAGE_BIN_DESTINATION})
install(DIRECTORY launch DESTINATION ${CATKIN_PACKAGE_SHARE_DESTINATION})
