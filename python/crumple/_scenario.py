"""What to simulate."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Floats, Path, floats
from ._errors import InputError

Overrides = Mapping[str, object]


@dataclass(frozen=True, eq=False)
class _Bodies:
    vectors: list[Floats]
    numbers: list[Floats]
    fixed: NDArray[np.bool_]
    material: str | None


def _for_each(name: str, value: ArrayLike | None, shape: tuple[int, ...]) -> Floats:
    """A copy with a row for each body, or with none if there is no value."""
    if value is None:
        return np.empty((0, *shape[1:]))
    array = floats(name, value)
    # NumPy would also stretch one number into a vector, which is right only for the side of a cube.
    if array.shape not in (shape, shape[1:]) and not (name == "sizes" and array.shape in ((), (shape[0], 1))):
        raise InputError(f"`{name}` has the shape {array.shape}; give {shape}, or {shape[1:]} for all the bodies")
    return np.broadcast_to(array, shape).copy(order="C")


@dataclass(frozen=True, eq=False, repr=False)
class Scenario:
    """A world and the bodies in it. Make one with `load`, `from_dict` or `parse`.

    It never changes: `with_overrides` and `with_bodies` give new ones. It can be pickled. Its keys and units are
    checked at once, and the rest when a `Simulation` is made from it.

    An override is a dotted key and a value, as for the command's `--set`: `{"rider.mass": "200 kg"}` or
    `{"pile.0.count": [40, 5, 4]}`.
    """

    _name: str
    _text: str
    _overrides: tuple[str, ...] = ()
    _bodies: tuple[_Bodies, ...] = field(default=())

    @classmethod
    def load(cls, source: Path, overrides: Overrides | None = None, *, materials: Path | None = None) -> "Scenario":
        """Reads a TOML file, or else the built-in scenario of that name.

        `materials` is a file such as `crumple calibrate` writes. The overrides come after it.
        """
        # The files that it names must still be found after a change of the working folder.
        name = os.path.abspath(source) if os.path.isfile(source) else os.fspath(source)
        first = () if materials is None else tuple(_native.materials(materials))
        return cls(name, _native.text_of(source), first).with_overrides(overrides or {})

    @classmethod
    def from_dict(cls, tables: Mapping[str, object], overrides: Overrides | None = None) -> "Scenario":
        """From the tables of a scenario file, such as `{"world": {"duration": 1}, "body": [{"radius": "5 cm"}]}`.

        Values may be NumPy's. A key whose value is None is left out. Files are found from the working folder.
        """
        return cls("<dict>", _native.document(tables)).with_overrides(overrides or {})

    @classmethod
    def parse(cls, text: str, overrides: Overrides | None = None) -> "Scenario":
        """From the text of a scenario file."""
        return cls("<text>", text).with_overrides(overrides or {})

    def with_overrides(self, overrides: Overrides) -> "Scenario":
        """The same, with these keys set."""
        settings = (f"{key}={_native.inline(key, value)}" for key, value in overrides.items())
        changed = replace(self, _overrides=(*self._overrides, *settings))
        _native.Input(changed._name, changed._text, changed._overrides, []).check()
        return changed

    def with_bodies(
        self,
        positions: ArrayLike,
        *,
        sizes: ArrayLike | None = None,
        radii: ArrayLike | None = None,
        velocities: ArrayLike | None = None,
        orientations: ArrayLike | None = None,
        angular_velocities: ArrayLike | None = None,
        masses: ArrayLike | None = None,
        fixed: ArrayLike = False,
        material: str | None = None,
    ) -> "Scenario":
        """The same, with a body at each row of `positions`, which has the shape (bodies, 3).

        Give `sizes` for boxes, or `radii` for spheres. Each array has a row for each body, or is one value for all.
        `sizes` may also be one side, or a column of sides, for cubes. The arrays are copied.

        The new bodies get their ids in the order of the rows, after those of `[[body]]`, `[[pile]]` and `[[import]]`.
        By default a box is cardboard and a sphere is steel.
        """
        centres = floats("positions", positions)
        if centres.ndim != 2 or centres.shape[1] != 3:
            raise InputError(f"`positions` has the shape {centres.shape}; give (bodies, 3)")
        if (sizes is None) == (radii is None):
            raise InputError("give `sizes` for boxes or `radii` for spheres, and not both")
        count = len(centres)
        vectors = [
            _for_each("positions", centres, (count, 3)),
            _for_each("sizes", sizes, (count, 3)),
            _for_each("velocities", velocities, (count, 3)),
            _for_each("angular_velocities", angular_velocities, (count, 3)),
            _for_each("orientations", orientations, (count, 4)),
        ]
        numbers = [_for_each("radii", radii, (count,)), _for_each("masses", masses, (count,))]
        bodies = _Bodies(vectors, numbers, _for_each("fixed", fixed, (count,)).astype(np.bool_), material)
        return replace(self, _bodies=(*self._bodies, bodies))

    def to_dict(self) -> dict[str, Any]:
        """Its tables as they were written, with the overrides applied. Bodies from arrays are not in them."""
        tables: dict[str, Any] = json.loads(_native.Input(self._name, self._text, self._overrides, []).tables())
        return tables

    def _input(self) -> _native.Input:
        arrays = [_native.Arrays(each.vectors, each.numbers, each.fixed, each.material) for each in self._bodies]
        return _native.Input(self._name, self._text, self._overrides, arrays)

    def __repr__(self) -> str:
        added = [f"{len(each.fixed)} bodies from arrays" for each in self._bodies]
        return f"<Scenario {', '.join([self._name, *self._overrides, *added])}>"


def scenarios() -> list[str]:
    """The names of the built-in scenarios."""
    return _native.built_in_names()


def as_scenario(scenario: Scenario | Path) -> Scenario:
    return scenario if isinstance(scenario, Scenario) else Scenario.load(scenario)
