import csv
import gc
import io
import signal
import subprocess
import sys
import textwrap
import threading
import warnings

import numpy as np
import pytest
from matplotlib.image import imread

import crumple
from crumple import InputError, Scenario, Simulation, State

BALL = {"name": "ball", "radius": 0.1, "mass": 2, "position": [0, 10, 0]}
THROW = Scenario.from_dict({"world": {"duration": 1, "top_speed": 20}, "body": [BALL]})
SHORT_STUNT = Scenario.load("stunt", {"world.duration": 0.1})


def without_times(summary):
    return {key: value for key, value in summary.items() if not key.endswith("_seconds")}


def test_the_stunt_in_slices_gives_the_commands_summary(command):
    simulation = Simulation(Scenario.load("stunt", {"rider.mass": "200 kg"}), backend="cpu")
    simulation.advance(100)
    assert simulation.positions.shape == (501, 3)
    simulation.run(until=0.2)
    assert simulation.time == 0.2 and not simulation.is_finished
    simulation.run()
    want = command("run", "stunt", "--set", "rider.mass=200 kg", "--backend", "cpu")
    assert without_times(simulation.summary()) == without_times(want)


def test_an_impulse_starts_a_parabola(backend):
    simulation = Simulation(THROW, backend)
    simulation.apply_impulse("ball", [6, 0, 0], at=[0, 10.1, 0])
    simulation.run()
    np.testing.assert_allclose(simulation.positions, [[3, 10 - 9.81 / 2, 0]], atol=0.01)
    np.testing.assert_allclose(simulation.velocities, [[3, -9.81, 0]], atol=0.01)
    # The angular impulse over 2/5 m r^2.
    np.testing.assert_allclose(simulation.angular_velocities, [[0, 0, -0.6 / 0.008]], rtol=1e-4)
    assert simulation.energy()["input"] == pytest.approx(9 + 0.5 * 0.008 * 75**2, rel=1e-4)


@pytest.mark.parametrize(
    ("name", "time", "overrides"),
    [
        ("stunt", 0.05, {}),
        ("million-boxes", 0.02, {"pile.0.count": [60, 4, 40], "pile.0.origin.2": -6}),
        ("hopper", 0.05, {}),
        ("drum", 0.002, {}),
        ("shatter", 0.05, {}),
        ("integrators", 0.5, {"world.integrator": "verlet"}),
    ],
)
@pytest.mark.filterwarnings("ignore::crumple.CrumpleWarning")
def test_each_row_is_its_body(name, time, overrides, backend):
    simulation = Simulation(Scenario.load(name, overrides), backend)
    simulation.run(until=time)
    ids = simulation.ids
    rows = np.unique([*range(0, len(ids), len(ids) // 40 + 1), len(ids) - 1])
    bodies = [simulation.body(id) for id in ids[rows]]
    fields = {"velocities": "velocity", "angular_velocities": "angular_velocity", "masses": "mass"}
    for array in ["positions", "orientations", "sizes", "states", *fields]:
        want = [getattr(body, fields.get(array, array[:-1])) for body in bodies]
        np.testing.assert_array_equal(getattr(simulation, array)[rows], want, err_msg=array)


def test_an_array_is_a_copy_that_outlives_its_simulation():
    simulation = Simulation(THROW)
    positions = simulation.positions
    simulation.run()
    del simulation
    gc.collect()
    np.testing.assert_allclose(positions, [[0, 10, 0]], atol=1e-6)
    with pytest.raises(ValueError, match="read-only"):
        positions[0, 0] = 1


def test_a_snapshot_and_a_checkpoint_go_on_to_the_bit(tmp_path, command):
    simulation, path = Simulation(SHORT_STUNT, "cpu"), tmp_path / "half.ckpt"
    simulation.run(until=0.05)
    snapshot = simulation.snapshot()
    simulation.save_checkpoint(path)
    simulation.run()
    assert (simulation.states == State.CRUSHING).any()
    hashes = {simulation.summary()["state_hash"]}
    for go_back in [lambda: simulation.restore(snapshot), lambda: simulation.resume(path)]:
        go_back()
        assert simulation.time == snapshot.time == 0.05
        simulation.run()
        hashes.add(simulation.summary()["state_hash"])
    hashes.add(
        command("run", "stunt", "--set", "world.duration=0.1", "--resume", path, "--backend", "cpu")["state_hash"]
    )
    assert len(hashes) == 1
    with pytest.raises(InputError, match="another scenario"):
        Simulation(THROW).restore(snapshot)


def test_a_checkpoint_knows_its_arrays_and_replaces_no_other_file(tmp_path):
    [first, second] = [Simulation(THROW.with_bodies([[x, 1, 0]], radii=0.1)) for x in (1, 2)]
    first.save_checkpoint(tmp_path / "a.ckpt")
    with pytest.raises(InputError, match="import"):
        second.resume(tmp_path / "a.ckpt")
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(InputError, match="no checkpoint"):
        first.save_checkpoint(tmp_path / "notes")
    with pytest.raises(OSError):
        first.save_checkpoint(tmp_path / "notes" / "a.ckpt")
    assert (tmp_path / "notes").read_text() == "mine"


def test_the_trace_is_the_one_that_the_verdict_reads(tmp_path, command):
    simulation = Simulation(SHORT_STUNT, "cpu")
    simulation.run()
    trace = simulation.trace()
    assert trace["g"].max() == pytest.approx(simulation.summary()["landing"]["peak_g"])
    command("run", "stunt", "--set", "world.duration=0.1", "--out", tmp_path, "--backend", "cpu")
    rows = np.array(list(csv.reader((tmp_path / "g-load.csv").read_text().splitlines()))[1:], dtype=float)
    np.testing.assert_allclose(np.column_stack([trace["time"], trace["g"], trace["g_load"]]), rows, atol=1e-4)
    person = Simulation("high-fall", "cpu")
    assert person.trace()["head"].shape == (0, 3)
    person.advance(20)
    assert person.trace()["head"].shape == person.trace()["position"].shape


def test_a_picture_is_the_commands_and_shows_in_a_notebook(tmp_path, command):
    simulation = Simulation(SHORT_STUNT, "cpu")
    simulation.run()
    picture = simulation.picture((200, 120), camera=(30, 10), zoom=2)
    flags = ["--size", "200x120", "--camera", "30,10", "--zoom", 2, "--backend", "cpu"]
    command("render", "stunt", "--set", "world.duration=0.1", *flags, "--out", tmp_path / "a.png")
    picture.save(tmp_path / "b.png")
    for png in [tmp_path / "a.png", tmp_path / "b.png", io.BytesIO(picture._repr_png_())]:
        np.testing.assert_array_equal(np.round(255 * imread(png)), picture)
    assert picture[:, :, 0]._repr_png_() is None


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda run: run.body("bal"), "did you mean `ball`"),
        (lambda run: run.body(7), "no body 7"),
        (lambda run: run.body(-1), "-1"),
        (lambda run: run.advance(-1), "steps"),
        (lambda run: run.run(until=float("nan")), "until"),
        (lambda run: run.apply_impulse(0, [1, 2]), "three numbers"),
        (lambda run: run.apply_impulse(0, [np.nan, 0, 0]), "not finite"),
        (lambda run: run.trace(), "no rider"),
        (lambda run: run.picture((0, 5)), "width and a height"),
        (lambda run: run.picture(colour="pink"), "speed"),
        (lambda run: Simulation(THROW, "cuda"), "auto, gpu, cpu"),
        (lambda run: Simulation(THROW, threads=0), "0 threads"),
    ],
)
def test_a_bad_argument_is_refused_and_the_run_goes_on(call, words):
    simulation = Simulation(THROW)
    with pytest.raises(InputError, match=words):
        call(simulation)
    simulation.run()
    assert simulation.body(0).velocity[1] == pytest.approx(-9.81, abs=0.01)


def test_an_unstable_run_gives_no_arrays():
    simulation = Simulation(THROW)
    simulation.apply_impulse(0, [1e9, 0, 0])
    for call in [simulation.run, lambda: simulation.positions, simulation.summary]:
        with pytest.raises(crumple.UnstableError, match="`ball`"):
            call()


def test_a_doubt_is_warned_of_once_at_the_callers_line():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        simulation = Simulation(THROW.with_overrides({"world.accuracy": "draft"}))
        simulation.run()
        after_run = len(caught)
        texts = simulation.summary()["warnings"]
    assert [str(each.message) for each in caught] == texts and after_run == len(texts) > 0
    assert {(each.category, each.filename) for each in caught} == {(crumple.CrumpleWarning, __file__)}


def test_another_thread_runs_within_one_call():
    # With so long an interval, this thread never loses the GIL unless it gives it up.
    simulation, go, seen = Simulation(SHORT_STUNT, "cpu"), threading.Event(), []
    other = threading.Thread(target=lambda: go.wait() and seen.append(True))
    other.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        go.set()
        simulation.advance(2000)
        assert seen
    finally:
        sys.setswitchinterval(interval)
        other.join()


ENDLESS = "crumple.Scenario.load('sphere-bed', {'world.duration': 1000, 'pile.0.count': [8, 8, 8]})"


@pytest.mark.parametrize(
    ("call", "afterwards"),
    [
        ("simulation.run()", "assert simulation.step > 0; simulation.advance(1)"),
        (f"crumple.sweep({ENDLESS}, seeds=3, out='grid')", "assert not list(pathlib.Path().glob('grid/variants/*'))"),
        ("crumple.design(mass=80, height=9, effort=1000)", "pass"),
    ],
)
def test_ctrl_c_raises_keyboard_interrupt(call, afterwards, tmp_path):
    script = f"""
        import crumple, os, pathlib, signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        simulation = crumple.Simulation({ENDLESS}, "cpu")
        threading.Timer(1, os.kill, [os.getpid(), {int(signal.SIGINT)}]).start()
        try:
            {call}
        except KeyboardInterrupt:
            {afterwards}
            print("interrupted")
    """
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(script)], capture_output=True, check=False, cwd=tmp_path, timeout=300
    )
    assert done.stdout == b"interrupted\n", done.stderr.decode()


def test_a_forked_child_gets_an_error_where_it_would_hang():
    script = """
        import crumple, multiprocessing
        crumple.Simulation("box-drop").run()
        multiprocessing.get_context("fork").Pool(1).apply(crumple.Scenario.load, ["stunt"])
    """
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(script)], capture_output=True, check=False, text=True, timeout=300
    )
    assert 'get_context("spawn")' in done.stderr
