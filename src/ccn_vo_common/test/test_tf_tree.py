from types import SimpleNamespace as Message

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from ccn_vo_common.geometry import quaternion_from_rotation, rotation_from_quaternion
from ccn_vo_common.tf_tree import TfTree


def tree(*edges):
    tf = TfTree()
    for parent, child, x, w in edges:
        transform = Message(translation=Message(x=x, y=0.0, z=0.0), rotation=Message(x=0.0, y=0.0, z=0.0, w=w))
        tf.add(
            Message(transforms=[Message(header=Message(frame_id=parent), child_frame_id=child, transform=transform)])
        )
    return tf


def test_a_lookup_goes_up_and_down():
    tf = tree(("/base", "a", 1.0, 1.0), ("base", "/b", 5.0, 1.0), ("b", "c", 2.0, 1.0))
    assert (tf.lookup("a", "/c")[0, 3], tf.parent("b"), tf.lookup("a", "other")) == (6.0, "base", None)


def test_loops_and_invalid_transforms_do_no_harm():
    tf = tree(("a", "b", 1.0, 1.0), ("b", "a", -1.0, 1.0), ("a", "c", np.nan, 1.0), ("a", "d", 1.0, 0.0))
    assert (tf.lookup("a", "b")[0, 3], tf.lookup("a", "c"), tf.lookup("a", "d")) == (1.0, None, None)


@given(st.tuples(*[st.sampled_from([0.0, np.pi]) | st.floats(-3, 3)] * 3))
def test_quaternions_agree_with_scipy(rotation_vector):
    rotation = Rotation.from_rotvec(rotation_vector)
    np.testing.assert_allclose(rotation_from_quaternion(2 * rotation.as_quat()), rotation.as_matrix(), atol=1e-12)
    np.testing.assert_allclose(abs(quaternion_from_rotation(rotation.as_matrix()) @ rotation.as_quat()), 1.0)
