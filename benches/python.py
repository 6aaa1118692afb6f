"""Times the Python package: reading a million positions, and stepping in slices. Usage: python benches/python.py [BACKEND]"""

import statistics
import sys
import time
from collections.abc import Callable

import crumple

BACKEND = sys.argv[1] if len(sys.argv) > 1 else "cpu"
ROUNDS = 7


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def reading(label: str, scenario: crumple.Scenario) -> None:
    simulation = crumple.Simulation(scenario, BACKEND)
    times = []
    for _ in range(ROUNDS):
        simulation.advance(1)
        times.append(1000 * seconds(lambda: simulation.positions))
    print(f"positions of {label}: {statistics.median(times):.1f} ms ({min(times):.1f} to {max(times):.1f})")


def slices(name: str) -> None:
    simulation = crumple.Simulation(name, BACKEND)
    start = simulation.snapshot()
    simulation.run()
    end = simulation.step

    def sliced() -> None:
        while simulation.step < end:
            simulation.advance(min(100, end - simulation.step))

    def from_start(work: Callable[[], None]) -> float:
        simulation.restore(start)
        return seconds(work)

    ratios = [from_start(sliced) / from_start(simulation.run) for _ in range(ROUNDS)]
    print(
        f"{name}, 100 steps at a time, over run(): {statistics.median(ratios):.3f} ({min(ratios):.3f} to {max(ratios):.3f})"
    )


reading("a million sleeping boxes", crumple.Scenario.load("million-boxes"))
reading("a million awake spheres", crumple.Scenario.load("sphere-bed", {"pile.0.count": [400, 10, 250]}))
slices("stunt")
slices("sphere-bed")
