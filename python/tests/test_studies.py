import re
import runpy
from pathlib import Path

import pytest

import crumple
from crumple import CrumpleWarning, InputError, Scenario, Simulation

ROOT = Path(__file__).parents[2]
FALL = Scenario.from_dict(
    {"world": {"duration": 0.5}, "body": [{"name": "ball", "radius": 0.1, "position": [0, 9, 0]}]}
)


def test_a_sweep_gives_each_variant_its_values_and_the_arrays(tmp_path):
    scenario = FALL.with_bodies([[5, 9, 0]], radii=0.1)
    vary = {"body.0.velocity": [[0, 1, 0], [0, 2, 0]], "world.duration": [0.25, "500 ms"]}
    rows = crumple.sweep(scenario, vary, out=tmp_path)
    assert [row["values"] for row in rows][1] == {"body.0.velocity": [0, 1, 0], "world.duration": "500 ms"}
    speeds = [row["summary"]["tracked"]["ball"]["velocity"][1] for row in rows]
    assert speeds == pytest.approx([start - 9.81 * time for start in (1, 2) for time in (0.25, 0.5)], abs=0.01)
    assert {row["summary"]["bodies"] for row in rows} == {2}
    assert crumple.sweep(scenario, vary, out=tmp_path) == rows and (tmp_path / "sweep.csv").exists()
    with pytest.raises(InputError, match="another sweep"):
        crumple.sweep(FALL.with_bodies([[6, 9, 0]], radii=0.1), vary, out=tmp_path)


def test_a_variant_that_fails_is_a_row_and_a_warning():
    with pytest.warns(CrumpleWarning, match="2 of 4 variants failed"):
        rows = crumple.sweep(FALL, {"body.0.radius": [0.1, -1]}, seeds=2)
    assert [row["summary"] is None for row in rows] == [False, False, True, True]
    for vary, words in [
        ({"world.gravty": [1]}, "did you mean"),
        ({"world.seed": []}, "no values"),
        ({"a": "1"}, "list"),
    ]:
        with pytest.raises(InputError, match=words):
            crumple.sweep(FALL, vary)


@pytest.mark.filterwarnings("ignore:.*BUT IT FAILS")
def test_a_designed_rig_stops_its_rider():
    small = {"rider": "block", "turning": False, "trials": 1, "effort": 0.1}
    found = crumple.design(mass="40 kg", height=2, max_g=40, boxes=["60 cm"], **small)
    simulation = Simulation(Scenario.parse(found["toml"]), "cpu")
    simulation.run()
    summary = simulation.summary()
    assert summary["bodies"] == found["boxes"] + 1 and summary["landing"]["peak_g"] <= found["peak_g"] <= 40


def test_a_design_that_fails_or_is_mistyped_says_why():
    with pytest.warns(CrumpleWarning):
        assert not crumple.design(mass=80, height=50, max_g=2, max_height=1)["found"]
    with pytest.raises(InputError, match="--max-height"):
        crumple.design(mass=80, height=5, max_heigt=1)
    with pytest.raises(InputError, match="--mass"):
        crumple.design(mass="80 m", height=5)


@pytest.fixture
def example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    return lambda name: runpy.run_path(str(ROOT / "examples" / name))


def test_the_study_finds_that_a_light_rider_lands_harder(example, tmp_path):
    peaks = [landing["peak_g"] for landing in example("rider_mass_study.py")["landings"]]
    assert peaks[0] > peaks[-1] and (tmp_path / "rider-mass.png").stat().st_size > 10_000


def test_the_controller_reaches_its_force(example):
    assert example("force_controller.py")["simulation"].body("wall").force[0] == pytest.approx(200, rel=0.02)


@pytest.mark.usefixtures("example")
def test_the_manuals_page_runs(tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    # A design takes minutes.
    (tmp_path / "page.py").write_text("\n".join(block for block in blocks if "crumple.design" not in block))
    assert len(runpy.run_path("page.py")["rows"]) == 4
