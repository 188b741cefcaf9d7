<!-- The example node: /points to /filtered. Lengths are in metres. -->
<launch>
  <arg name="points" default="/points"/>

  <node pkg="gpcl_example" type="scan_filter" name="scan_filter" output="screen">
    <remap from="points" to="$(arg points)"/>
    <param name="reach" value="30.0"/>
    <param name="leaf" value="0.2"/>
  </node>
</launch>
