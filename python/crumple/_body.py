"""One body at one step."""

import json
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

import numpy as np

from ._arguments import Floats


class State(IntEnum):
    """How far a box has been crushed, as in `Simulation.states`. A rigid body is intact for as long as it is there."""

    INTACT = 0
    CRUSHING = 1
    COMPACTED = 2
    SHATTERED = 3
    """It has broken into fragments, and is no longer there."""
    UNBORN = 4
    """It is a fragment of a body that has yet to shatter."""
    REMOVED = 5
    """It has gone into a sink."""


@dataclass(frozen=True, eq=False)
class Body:
    """A body at one step, in SI units and world axes."""

    id: int
    shape: Literal["box", "sphere", "mesh"]
    position: Floats
    velocity: Floats
    orientation: Floats
    """A quaternion, [x, y, z, w]."""
    angular_velocity: Floats
    size: Floats
    """Its full size along its own axes; a sphere's diameter on each."""
    mass: float
    state: State
    strength: float | None
    """The peak load that it bears along its own y when intact; None if it is rigid."""
    peak_force: float
    """The greatest resultant of its contact forces so far."""
    force: Floats
    """The net force of its contacts in the last step. This and the rest are 0 unless the body has a name."""
    torque: Floats
    hits: int
    """How often another body has struck it."""
    max_hit_energy: float
    overpressure: float
    """The peak of the blasts that have reached it, after shelter."""
    unsheltered_overpressure: float


def body_from(text: str) -> Body:
    fields = {key: np.array(value) if isinstance(value, list) else value for key, value in json.loads(text).items()}
    fields["state"] = State[str(fields["state"]).upper()]
    return Body(**fields)  # type: ignore[arg-type]
