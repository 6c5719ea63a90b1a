<?xml version="1.0"?>
<package format="3">
  <name>ccn_filter</name>
  <version>0.1.0</version>
  <description>Filters a speed histogram with a cooperative-competitive network whose gains come from a linear program</description>
  <maintainer email="maintainers@users.noreply.ccnvo.example">Ccnvo maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ccn_vo_common</exec_depend>
  <exec_depend>ccn_vo_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <!-- numba, torch and the rest of pyproject.toml come from pip: see docs/robot.md. -->
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-scipy</exec_depend>

  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
