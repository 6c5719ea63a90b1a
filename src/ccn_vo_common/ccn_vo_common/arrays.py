"""Names for the arrays that cross package boundaries."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Gray: TypeAlias = NDArray[np.uint8]
"""A C-contiguous image of shape (height, width)."""
Transform: TypeAlias = NDArray[np.float64]
"""A rigid 4×4 transform. `a_from_b` takes points in frame b to frame a."""
