<?xml version="1.0"?>
<package format="3">
  <name>gpcl_example</name>
  <version>0.1.0</version>
  <description>A node that filters scans with gpcl, and pcl_ros's nodelets run on gpcl</description>
  <maintainer email="maintainers@gpcl.example">The gpcl authors</maintainer>
  <license>BSD-3-Clause</license>

  <buildtool_depend>catkin</buildtool_depend>
  <depend>gpcl</depend>
  <depend>roscpp</depend>
  <depend>sensor_msgs</depend>
  <exec_depend>nodelet</exec_depend>
  <exec_depend>pcl_ros</exec_depend>
</package>
