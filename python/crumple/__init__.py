"""A GPU particle engine for box piles that crush: will this rig stop this rider, and at how many g?

    import crumple

    scenario = crumple.Scenario.load("stunt", {"rider.mass": "200 kg"})
    simulation = crumple.Simulation(scenario)
    simulation.run()
    print(simulation.summary()["landing"])

Units are SI, y is up, and quaternions are [x, y, z, w].
"""

import os
import sys

from . import _native
from ._body import Body, State
from ._errors import CrumpleWarning, DeviceError, Error, InputError, UnstableError
from ._picture import Picture
from ._scenario import Scenario, scenarios
from ._simulation import Simulation, Snapshot
from ._studies import design, sweep

__version__: str = _native.VERSION
__all__ = [
    "Body",
    "CrumpleWarning",
    "DeviceError",
    "Error",
    "InputError",
    "Picture",
    "Scenario",
    "Simulation",
    "Snapshot",
    "State",
    "UnstableError",
    "design",
    "scenarios",
    "sweep",
]

if sys.platform == "linux" and "XDG_RUNTIME_DIR" not in os.environ:
    # With no desktop, Mesa's layer for choosing a device prints an error that is not one.
    os.environ.setdefault("NODEVICE_SELECT", "1")
