"""A picture as an array."""

from typing import Any

import numpy as np

from . import _native
from ._arguments import Path
from ._errors import InputError


class Picture(np.ndarray[Any, np.dtype[np.uint8]]):
    """An array of (height, width, 3) bytes of red, green and blue, from the top. A notebook shows it inline."""

    def _repr_png_(self) -> bytes | None:
        # A slice or a sum of a picture has its class, but may be no picture.
        if self.ndim != 3 or self.shape[2] != 3 or self.dtype != np.uint8 or self.size == 0:
            return None
        rows = np.pad(np.asarray(self), [(0, 0), (0, 0), (0, 1)])
        return _native.png((self.shape[1], self.shape[0]), rows.tobytes())

    def save(self, path: Path) -> None:
        """Writes it as a PNG file."""
        png = self._repr_png_()
        if png is None or not str(path).lower().endswith(".png"):
            raise InputError(f"cannot save {path}: give a name that ends in .png, for (height, width, 3) bytes")
        with open(path, "wb") as file:
            file.write(png)
