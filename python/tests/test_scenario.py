import pickle
import subprocess
import sys

import numpy as np
import pytest

from crumple import InputError, Scenario, Simulation, scenarios

EMPTY = {"world": {"duration": 0.1}}


def end_of(scenario):
    simulation = Simulation(scenario, "cpu")
    simulation.run()
    return simulation.summary()["state_hash"]


def test_a_name_a_file_a_dictionary_and_a_pickle_give_one_run(tmp_path, command):
    named = Scenario.load("box-drop", {"world.duration": "500 ms", "world.seed": np.int64(3)})
    (tmp_path / "drop.toml").write_text(command("show", "box-drop")["toml"])
    same = [
        Scenario.load(tmp_path / "drop.toml", {"world.duration": 0.5, "world.seed": 3}),
        Scenario.from_dict(named.to_dict()),
        pickle.loads(pickle.dumps(named)),
    ]
    assert {end_of(each) for each in same} == {end_of(named)}
    assert "box-drop" in scenarios()


def test_a_file_finds_its_import_after_a_change_of_folder(tmp_path, monkeypatch):
    (tmp_path / "rows.csv").write_text("x,y,z,radius\n0,2,0,0.1\n")
    (tmp_path / "rig.toml").write_text('[world]\nduration = 1\n[[import]]\nfile = "rows.csv"')
    monkeypatch.chdir(tmp_path)
    scenario = Scenario.load("rig.toml")
    monkeypatch.chdir("/")
    np.testing.assert_allclose(Simulation(scenario).positions, [[0, 2, 0]], atol=1e-6)


def test_an_error_in_a_file_is_the_commands_own(tmp_path):
    path = tmp_path / "rig.toml"
    path.write_text("[world]\nduration = 1\ngravty = 3\n")
    with pytest.raises(InputError) as caught:
        Scenario.load(path)
    done = subprocess.run([sys.executable, "-m", "crumple", "run", path], capture_output=True, check=False, text=True)
    assert (done.returncode, done.stderr) == (2, f"error: {caught.value}\n")
    assert (caught.value.place, caught.value.help) == (f"{path}:3:1", "did you mean `gravity`?")
    assert pickle.loads(pickle.dumps(caught.value)).help == caught.value.help


def endless():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("body", "key", "words"),
    [
        ({"radus": 1}, "body.0.radus", "did you mean `radius`"),
        ({"radius": "3 kg"}, "body.0.radius", "length"),
        ({"radius": -1}, "body.0.radius", "-1"),
        ({"radius": float("nan")}, "body.0.radius", "radius"),
        ({"radius": 10**30}, "body.0.radius", "too large"),
        ({"radius": {1, 2}}, "body.0.radius", "set"),
        ({"radius": 1, "position": [0, None, 0]}, "body.0.position.1", "NoneType"),
        ({"radius": endless()}, "body.0.radius.0", "nested"),
    ],
)
def test_an_error_in_a_dictionary_names_its_key(body, key, words):
    with pytest.raises(InputError) as caught:
        Simulation(Scenario.from_dict({**EMPTY, "body": [body]}))
    assert caught.value.key.startswith(key) and words in str(caught.value) and "<dict>" not in str(caught.value)


@pytest.mark.parametrize("seed", range(5))
def test_bodies_from_arrays_come_back_by_id(seed, backend):
    random = np.random.default_rng(seed)
    count = int(random.integers(1, 40))
    turns = random.normal(size=(count, 4))
    given = {
        "sizes": random.uniform(0.1, 0.4, (count, 3)),
        "velocities": random.normal(size=(count, 3)),
        "orientations": turns / np.linalg.norm(turns, axis=1, keepdims=True),
        "angular_velocities": random.normal(size=(count, 3)),
        "masses": random.uniform(1, 2, count),
    }
    # In Fortran's order, as a transposed array is.
    positions = np.array([random.permutation(count), np.full(count, 5), random.normal(size=count)]).T
    scenario = Scenario.from_dict({**EMPTY, "pile": [{"size": 0.5, "count": [2, 1, 1]}]}).with_bodies(
        positions, **given
    )
    simulation = Simulation(scenario, backend)
    for name, want in {"positions": positions, **given}.items():
        np.testing.assert_allclose(getattr(simulation, name)[2:], want, atol=1e-5, err_msg=name)


def test_arrays_are_copied_and_run_as_tables_do():
    positions = np.array([[0, 0.5, 0], [0.05, 1, 0]])
    arrays = Scenario.from_dict({"world": {"duration": 0.5}}).with_bodies(positions, sizes=0.3)
    tables = Scenario.from_dict(
        {"world": {"duration": 0.5}, "body": [{"size": 0.3, "position": at} for at in positions]}
    )
    positions[:] = 0
    assert end_of(arrays) == end_of(tables)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"positions": [0, 1, 0], "radii": 1}, r"shape \(3,\)"),
        ({}, "`sizes` for boxes"),
        ({"radii": [0.1] * 3}, r"give \(2,\)"),
        ({"radii": "5 cm"}, "SI units"),
        ({"radii": 0.1, "velocities": 3}, "velocities"),
        ({"radii": [0.1, np.nan]}, "row 1"),
        ({"radii": 0.1, "positions": [[0, 1, 0], [np.inf, 1, 0]]}, "row 1"),
        ({"radii": 0.1, "material": "steal"}, "did you mean `steel`"),
        ({"radii": 0.9}, r"row 0 .*row 1 .* overlap"),
    ],
)
def test_bad_arrays_are_refused(arguments, words):
    with pytest.raises(InputError, match=words):
        Simulation(Scenario.from_dict(EMPTY).with_bodies(**{"positions": [[0, 1, 0], [1, 1, 0]], **arguments}))
