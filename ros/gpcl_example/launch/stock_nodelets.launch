<!-- pcl_ros's own nodelets on gpcl: /points to /crop/output to /voxel/output.
     With use_gpcl:=false they run on PCL. -->
<launch>
  <arg name="points" default="/points"/>
  <arg name="use_gpcl" default="true"/>

  <!-- The prefix belongs on the manager, where the nodelets run. -->
  <node pkg="nodelet" type="nodelet" name="manager" args="manager" output="screen"
        launch-prefix="$(eval 'gpcl run --' if use_gpcl else '')"/>

  <node pkg="nodelet" type="nodelet" name="crop" args="load pcl/CropBox manager">
    <remap from="~input" to="$(arg points)"/>
    <rosparam>{min_x: -30, min_y: -30, min_z: -30, max_x: 30, max_y: 30, max_z: 30}</rosparam>
  </node>

  <node pkg="nodelet" type="nodelet" name="voxel" args="load pcl/VoxelGrid manager">
    <remap from="~input" to="/crop/output"/>
    <rosparam>{leaf_size: 0.2, filter_field_name: z, filter_limit_min: -30, filter_limit_max: 30}</rosparam>
  </node>
</launch>
