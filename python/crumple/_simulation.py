"""A running scenario."""

import json
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Backend, Floats, Path, flags, thread_count, vector, whole
from ._body import Body, body_from
from ._errors import CrumpleWarning, InputError
from ._picture import Picture
from ._scenario import Scenario, as_scenario

_NO_LIMIT = 2**63


@dataclass(frozen=True)
class Snapshot:
    """A moment of a run, from `Simulation.snapshot`. To keep one in a file, use `save_checkpoint`."""

    time: float
    _native: _native.Snapshot


class Simulation:
    """A scenario at some step.

    Each array has a row for each of `ids`. Unless a source has poured bodies, row `i` is the body with the id `i`. An
    array is a read-only copy: it stays as it is when the run goes on, and outlives the simulation.

    Other threads run while it steps. Ctrl-C raises KeyboardInterrupt between two steps, and the run can then go on.

    Args:
        scenario: A `Scenario`, a file, or the name of a built-in one.
        backend: Where the step runs. "auto" takes a hardware GPU if the scene is large enough to gain.
        threads: The CPU threads; by default, one for each core.
    """

    def __init__(self, scenario: Scenario | Path, backend: Backend = "auto", *, threads: int | None = None) -> None:
        self.scenario = as_scenario(scenario)
        self._native = _native.Simulation(self.scenario._input(), backend, thread_count(threads))
        self._warned: set[str] = set()
        self._warn(self._native.warnings(), 3)

    def _warn(self, texts: list[str], stacklevel: int) -> None:
        for text in texts:
            if text not in self._warned:
                self._warned.add(text)
                warnings.warn(text, CrumpleWarning, stacklevel=stacklevel)

    def _advance(self, steps: int, stops: bool) -> None:
        if self._native.advance(steps, stops):
            # Whether the run can be trusted must not depend on the summary being asked for.
            self._warn(json.loads(self._native.summary())["warnings"], 4)

    def advance(self, steps: int = 1) -> None:
        """Takes exactly this many steps, even past the scenario's end."""
        self._advance(whole("steps", steps), stops=False)

    def run(self, until: float | None = None) -> None:
        """Runs to the scenario's end: its duration, or rest. It stops sooner at the time `until`, in seconds."""
        if until is not None and not until >= 0:
            raise InputError(f"`until` is {until}, and must be a time from 0")
        end = _NO_LIMIT if until is None else round(min(until / self.time_step, _NO_LIMIT))
        self._advance(max(end - self.step, 0), stops=True)

    @property
    def step(self) -> int:
        """The steps taken."""
        return self._native.clock()[0]

    @property
    def time(self) -> float:
        """The simulated time, in seconds."""
        return self._native.clock()[1]

    @property
    def time_step(self) -> float:
        """The length of a step, in seconds."""
        return self._native.clock()[2]

    @property
    def is_finished(self) -> bool:
        """Whether `run` has nothing left to do."""
        return self._native.clock()[3]

    @property
    def ids(self) -> NDArray[np.int64]:
        """The id of the body in each row of the arrays."""
        return self._native.ids()

    @property
    def names(self) -> dict[str, int]:
        """The id of each body that has a name."""
        return dict(self._native.names())

    def _column(self, name: str) -> Floats:
        column = self._native.column(name)
        # Writing to it would not move a body, so it should fail.
        column.flags.writeable = False
        return column

    @property
    def positions(self) -> Floats:
        """The centres, (bodies, 3)."""
        return self._column("positions")

    @property
    def velocities(self) -> Floats:
        """The velocities of the centres, (bodies, 3)."""
        return self._column("velocities")

    @property
    def orientations(self) -> Floats:
        """Quaternions [x, y, z, w], (bodies, 4)."""
        return self._column("orientations")

    @property
    def angular_velocities(self) -> Floats:
        """In world axes, (bodies, 3)."""
        return self._column("angular_velocities")

    @property
    def sizes(self) -> Floats:
        """The present full sizes along each body's own axes, (bodies, 3). A sphere has its diameter on each."""
        return self._column("sizes")

    @property
    def masses(self) -> Floats:
        """With their fill, (bodies,)."""
        return self._column("masses")

    @property
    def states(self) -> NDArray[np.uint8]:
        """The values of `State`, (bodies,). A body whose state is above COMPACTED is not there."""
        states = self._native.states()
        states.flags.writeable = False
        return states

    def _id(self, body: int | str) -> int:
        return self._native.id_of(body) if isinstance(body, str) else whole("body", body, 2**32 - 1)

    def body(self, body: int | str) -> Body:
        """One body, by id or by name. A body with a name also measures the contact force on it."""
        return body_from(self._native.body(self._id(body)))

    def apply_impulse(self, body: int | str, impulse: ArrayLike, at: ArrayLike | None = None) -> None:
        """Gives a body an impulse, in N s, at a point in the world or else at its centre.

        Its energy is `input` in the ledger. If it makes the body faster than any was at the start, set
        `world.top_speed`.
        """
        self._native.apply_impulse(self._id(body), vector("impulse", impulse), None if at is None else vector("at", at))

    def energy(self) -> dict[str, float]:
        """The energy ledger at this step, in J."""
        ledger: dict[str, float] = json.loads(self._native.energy())
        self._warn(self._native.warnings(), 3)
        return ledger

    def summary(self) -> dict[str, Any]:
        """What `crumple run --json` would print for the run so far."""
        summary: dict[str, Any] = json.loads(self._native.summary())
        self._warn(summary["warnings"], 3)
        return summary

    def trace(self) -> dict[str, Floats]:
        """The rider so far, with a sample for each step, or for each 0.1 ms where steps are shorter.

        `time` and `g`, the filtered g-load whose peak the verdict gives, have one number for each sample. `position`,
        `velocity` and `g_load`, which is along the rider's own axes, have three. So have `head`, `chest` and `pelvis`,
        the g-loads of a person's parts, through the same CFC 60 filter.
        """
        interval, series = self._native.trace()
        trace = dict(series)
        load = trace["g_load"]
        return {"time": interval * np.arange(len(load), dtype=np.float64), "g": np.linalg.norm(load, axis=1), **trace}

    def snapshot(self) -> Snapshot:
        """This moment, in memory."""
        return Snapshot(self.time, self._native.snapshot())

    def restore(self, snapshot: Snapshot) -> None:
        """Goes to a moment of any run of the same scenario. On the same back end it then goes on to the bit."""
        self._native.restore(snapshot._native)

    def save_checkpoint(self, path: Path) -> None:
        """Saves this moment in a file, which `resume` and `crumple run --resume` read. It replaces only a checkpoint."""
        self._native.save_checkpoint(path)

    def resume(self, path: Path) -> None:
        """Goes to the moment in a checkpoint of the same scenario."""
        self._native.resume(path)

    def picture(
        self,
        size: tuple[int, int] = (800, 450),
        *,
        camera: Literal["slant", "side", "top"] | Sequence[float] = "slant",
        colour: Literal["state", "speed", "load", "sleep", "natural"] = "state",
        look_at: str | None = None,
        zoom: float = 1,
        cutaway: bool = False,
        forces: bool = False,
        plain: bool = False,
    ) -> Picture:
        """The scene at this step, as `crumple render` draws it. It needs an adapter; a software one will do.

        Args:
            size: The width and height, in pixels.
            camera: A view, or its turn and tilt in degrees from the side view.
            colour: What the colours show.
            look_at: A body's name, "all" or "start"; by default the rider, or else all.
            zoom: Come this many times nearer.
            cutaway: Hide what stands between the camera and the rider, or else the scene's middle.
            forces: Show the strongest contact forces.
            plain: Leave out the time and the legend.
        """
        given = flags({"size": size, "camera": camera, "colour": colour, "look_at": look_at, "zoom": zoom})
        switches = [name for name, is_on in [("--cutaway", cutaway), ("--forces", forces), ("--plain", plain)] if is_on]
        return self._native.picture(given + switches)[:, :, :3].copy().view(Picture)

    def __repr__(self) -> str:
        return f"<Simulation of {self.scenario!r} at {self.time:g} s>"
