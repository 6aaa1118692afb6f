"""Checks the arguments that the compiled part takes as they are, and spells others as the command's flags."""

import operator
import os
from collections.abc import Mapping
from typing import Literal, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError

Backend = Literal["auto", "gpu", "cpu"]
Floats = NDArray[np.float64]
Path = str | os.PathLike[str]


def whole(name: str, value: SupportsIndex, most: int = 1_000_000_000) -> int:
    number = operator.index(value)
    if not 0 <= number <= most:
        raise InputError(f"`{name}` is {number}, and must be from 0 to {most}")
    return number


def thread_count(threads: int | None) -> int | None:
    return None if threads is None else whole("threads", threads)


def floats(name: str, value: ArrayLike) -> Floats:
    try:
        return np.asarray(value, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"`{name}` must be numbers, in SI units: {error}") from None


def vector(name: str, value: ArrayLike) -> list[float]:
    array = floats(name, value)
    if array.shape != (3,):
        raise InputError(f"`{name}` has the shape {array.shape}, and must be three numbers")
    return [float(part) for part in array]


def flags(keywords: Mapping[str, object]) -> list[str]:
    """`max_g=15` becomes `--max-g=15`, and a list has commas. None is left out."""

    def text(value: object) -> str:
        if isinstance(value, list | tuple | np.ndarray):
            return ",".join(map(text, value))
        return str(value).lower() if isinstance(value, bool | np.bool_) else str(value)

    given = {name.rstrip("_").replace("_", "-"): value for name, value in keywords.items() if value is not None}
    return [f"--{name}={text(value)}" for name, value in given.items()]
