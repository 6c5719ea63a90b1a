<?xml version="1.0"?>
<package format="3">
  <name>ccn_vo</name>
  <version>0.1.0</version>
  <description>A vehicle's speed and pose from cameras alone: launch files, recordings, the player and the command line</description>
  <maintainer email="maintainers@users.noreply.ccnvo.example">Ccnvo maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>ccn_filter</exec_depend>
  <exec_depend>ccn_vo_common</exec_depend>
  <exec_depend>ccn_vo_msgs</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>pcnn_vo</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>speed_cnn</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <!-- numba, torch and the rest of pyproject.toml come from pip: see docs/robot.md. -->
  <exec_depend>python3-jinja2</exec_depend>
  <exec_depend>python3-matplotlib</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-rich</exec_depend>
  <exec_depend>python3-typer</exec_depend>
  <exec_depend>python3-yaml</exec_depend>

  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
