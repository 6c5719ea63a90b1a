"""Histograms as messages and, for rviz, as pictures."""

import array

import cv2
import numpy as np
from ccn_vo_msgs import msg
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from ccn_vo_common.arrays import Array
from ccn_vo_common.ros import messages
from ccn_vo_common.ros.node import PipelineNode
from ccn_vo_common.ros.topics import advertise
from ccn_vo_common.speed import Histogram

_WIDTH_PX, _BARS_PX, _AXIS_PX = 480, 100, 20


def histogram_from(message: msg.Histogram) -> Histogram:
    return Histogram(np.array(message.bin_edges), np.array(message.values))


class HistogramOutput:
    def __init__(self, node: PipelineNode, topic: str) -> None:
        self._publish = node.output(msg.Histogram, topic)
        self._pictures = advertise(node, Image, f"{topic}_image", 1)

    def publish(self, head: Header, histogram: Histogram) -> None:
        edges, values = (array.array("d", each.tolist()) for each in (histogram.bin_edges, histogram.values))
        self._publish(msg.Histogram(header=head, bin_edges=edges, values=values))
        if self._pictures.get_subscription_count():
            self._pictures.publish(messages.image(head, _draw(histogram)))


def _draw(histogram: Histogram) -> Array:
    edges, values = histogram.bin_edges, histogram.values
    speeds_mps = np.linspace(edges[0], edges[-1], _WIDTH_PX, endpoint=False)
    heights = values[np.searchsorted(edges, speeds_mps, side="right") - 1] / max(values.max(), 1.0)
    canvas = np.zeros((_BARS_PX + _AXIS_PX, _WIDTH_PX), np.uint8)
    canvas[:_BARS_PX] = np.where(np.linspace(1.0, 0.0, _BARS_PX)[:, None] < heights, 255, 40)
    for column in np.linspace(0, _WIDTH_PX, 9, endpoint=False).round().astype(int).tolist():
        canvas[_BARS_PX : _BARS_PX + 5, column] = 255
        text = f"{speeds_mps[column]:.0f}" + (" m/s" if column == 0 else "")
        cv2.putText(canvas, text, (column, len(canvas) - 2), cv2.FONT_HERSHEY_SIMPLEX, 0.35, (255,))
    return canvas
