"""Work that takes many runs."""

import json
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from . import _native
from ._arguments import Backend, Path, flags, thread_count, whole
from ._errors import CrumpleWarning, InputError
from ._scenario import Scenario, as_scenario

Quantity = float | str


def _values(key: str, values: Iterable[object]) -> list[object]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"`{key}` must be varied over a list of values, such as [100, 150]")
    return list(values)


def sweep(
    scenario: Scenario | Path,
    vary: Mapping[str, Iterable[object]] | None = None,
    *,
    seeds: int | None = None,
    out: Path | None = None,
    backend: Backend = "auto",
    threads: int | None = None,
) -> list[dict[str, Any]]:
    """Runs every combination of the values in `vary`, such as `{"rider.mass": [100, 150]}`, on all the cores.

    `seeds` runs each with the seeds 1 to N. `out` is a folder, as for `crumple sweep`: each variant is saved there as
    it ends, so the same call goes on after Ctrl-C.

    Returns a row for each variant, with the last key changing fastest. A row has its `variant` number, its `values` as
    you gave them, and its `summary`. If the variant failed, its `summary` is None and `error` says why.
    `pandas.json_normalize` makes one table of the rows.
    """
    axes = [(key, _values(key, values)) for key, values in (vary or {}).items()]
    if seeds is not None:
        axes.append(("world.seed", list(range(1, whole("seeds", seeds, 100_000) + 1))))
    spelt = [(key, [_native.inline(key, value) for value in values]) for key, values in axes]
    table = as_scenario(scenario)._input().sweep(spelt, out, backend, thread_count(threads))
    rows: list[dict[str, Any]] = json.loads(table)["rows"]
    for row in rows:
        rest = row["variant"]
        for key, values in reversed(axes):
            rest, place = divmod(rest, len(values))
            row["values"][key] = values[place]
    if errors := [row["error"] for row in rows if row["error"]]:
        warnings.warn(f"{len(errors)} of {len(rows)} variants failed; the first: {errors[0]}", CrumpleWarning, 2)
    if doubts := [row["summary"]["warnings"][0] for row in rows if row["summary"] and row["summary"]["warnings"]]:
        warnings.warn(f"{len(doubts)} of {len(rows)} variants have warnings; the first: {doubts[0]}", CrumpleWarning, 2)
    return rows


def design(
    *,
    mass: Quantity,
    height: Quantity | None = None,
    speed: Quantity | None = None,
    max_g: float | None = None,
    boxes: Path | Sequence[Quantity] | None = None,
    out: Path | None = None,
    **options: object,
) -> dict[str, Any]:
    """Finds the rig with the fewest boxes that stops a rider. It takes some minutes.

    The keywords are the flags of `crumple design`, with `_` for `-`, and `with_` for `--with`. A quantity is an SI
    number or text with a unit, and a list stands for values with commas between them.

    Returns what `crumple design --json` prints. If `found` is true it also has the `verdict` in words, and the rig's
    scenario as `toml`, for `Scenario.parse`. It warns if no rig passes, or if the rig fails for a likely value of
    something that is uncertain.
    """
    given = {"mass": mass, "height": height, "speed": speed, "max_g": max_g, "boxes": boxes, "out": out, **options}
    result: dict[str, Any] = json.loads(_native.design(flags(given)))
    doubts = result.pop("warnings")
    if not result["found"]:
        doubts.append(f"{result['reason']}; {result['help']}")
    elif not result["holds_over_ranges"]:
        doubts.append(result["verdict"])
    for text in doubts:
        warnings.warn(text, CrumpleWarning, 2)
    return result
