<?xml version="1.0"?>
<package format="3">
  <name>gpcl</name>
  <version>0.1.0</version>
  <description>A GPU back end for PCL's filters</description>
  <maintainer email="maintainers@gpcl.example">The gpcl authors</maintainer>
  <license file="LICENSE">BSD-3-Clause</license>

  <buildtool_depend>cmake</buildtool_depend>
  <depend>libpcl-all-dev</depend>

  <export>
    <build_type>cmake</build_type>
  </export>
</package>
