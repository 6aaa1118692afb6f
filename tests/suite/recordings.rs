//! `run --record`, and `render` of what it keeps.

use crate::cli::{crumple_in, json};
use crate::pictures::{Picture, folder_with};
use std::path::Path;

/// Boxes that crush, and a spring.
const SCENE: &str = "world = { duration = 0.2 }
    pile = [{ size = 0.3, count = [4, 3, 2] }]
    rider = { mass = 60, size = 0.5, position = [0.6, 1.2, 0.3], velocity = [1, -6, 0] }
    body = [{ name = 'ball', radius = 0.15, position = [-1, 1, 0] }]
    spring = [{ body = 'ball', anchor = [-1, 2, 0], stiffness = 5000 }]";

fn picture(folder: &Path, source: &str, flags: &str) -> Picture {
    json(crumple_in(folder, &[], &format!("render {source} --out a.png --size 240x160 --json {flags}")));
    Picture::read(&folder.join("a.png"))
}

#[track_caller]
fn assert_alike(replayed: &Picture, live: &Picture) {
    let differs = |(a, b): &(&[u8; 3], &[u8; 3])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 40);
    let count = replayed.pixels.iter().zip(&live.pixels).filter(differs).count();
    assert!(count < live.pixels.len() / 300, "{count} pixels differ");
}

#[test]
fn a_replay_looks_as_the_run_does_with_its_scenario_gone_and_recording_changes_no_bit() {
    let folder = folder_with(SCENE);
    let views = [
        "--time 0.12 --forces --cutaway --trail ball",
        "--time 0.04 --colour load --camera top",
        "--time 0.2 --colour speed",
    ];
    let live = views.map(|flags| picture(folder.path(), "a.toml", flags));
    let [plain, recorded] = ["", " --record a.rec --forces --fps 50"]
        .map(|flags| json(crumple_in(folder.path(), &[], &format!("run a.toml --json{flags}"))));
    assert_eq!(plain["state_hash"], recorded["state_hash"]);
    std::fs::remove_file(folder.path().join("a.toml")).unwrap();
    views.iter().zip(&live).for_each(|(flags, live)| assert_alike(&picture(folder.path(), "a.rec", flags), live));
    let film = json(crumple_in(folder.path(), &[], "render a.rec --out a.gif --size 32x32 --slow 2 --json"));
    assert_eq!((&film["frames"], &film["time"], &film["backend"]), (&11.into(), &0.2.into(), &serde_json::Value::Null));
}

#[test]
fn poured_bodies_meshes_and_boats_are_replayed() {
    let folder = tempfile::tempdir().unwrap();
    for (name, time) in [("hopper", 0.08), ("lake", 2.0)] {
        json(crumple_in(folder.path(), &[], &format!("run {name} --json --record a.rec --set world.duration={time}")));
        let [replayed, live] = ["a.rec", name]
            .map(|source| picture(folder.path(), source, &format!("--plain --look-at start --time {time}")));
        assert_alike(&replayed, &live);
    }
}

#[test]
fn what_sleeps_takes_no_room_in_later_frames() {
    let folder = folder_with("world = { duration = 1 }\npile = [{ size = 0.3, count = [50, 2, 50] }]");
    let [few, many] = [1, 101].map(|rate| {
        json(crumple_in(folder.path(), &[], &format!("run a.toml --json --record a.rec --fps {rate}")));
        folder.path().join("a.rec").metadata().unwrap().len()
    });
    assert!(many - few < 100 * 200, "{few} {many}");
}

#[test]
fn a_run_that_fails_keeps_its_frames_and_its_replay_says_that_it_has_no_result() {
    let folder = folder_with(
        "world = { duration = 100, ground = false, time_step = 1e-3 }
        body = [{ radius = 0.001, position = [0, 0, 0], velocity = [1e4, 0, 0] }]",
    );
    assert_eq!(crumple_in(folder.path(), &[], "run a.toml --record a.rec").0, 1);
    let (status, _, warned) = crumple_in(folder.path(), &[], "render a.rec --out a.png --size 32x32");
    assert!(status == 0 && warned.contains("no result") && warned.contains("left the world"), "{warned}");
}

#[test]
fn a_recording_of_format_1_opens() {
    let (folder, fixtures) =
        (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures"));
    for name in ["recording-1.rec", "recording-1.toml"] {
        std::fs::copy(fixtures.join(name), folder.path().join(name)).unwrap();
    }
    let flags = "--time 0.2 --look-at start --forces";
    assert_alike(&picture(folder.path(), "recording-1.rec", flags), &picture(folder.path(), "recording-1.toml", flags));
}

#[test]
fn a_wrong_or_damaged_file_is_refused_and_nothing_is_lost() {
    let folder = folder_with(SCENE);
    json(crumple_in(folder.path(), &[], "run a.toml --json --record a.rec --checkpoint a.ckpt"));
    let whole = std::fs::read(folder.path().join("a.rec")).unwrap();
    let spoiled = Vec::from_iter(
        whole.iter().enumerate().map(|(at, byte)| byte ^ u8::from(at % 97 == 50 && at < whole.len() / 2)),
    );
    for (name, bytes) in
        [("cut.rec", &whole[..whole.len() - 9]), ("bad.rec", &spoiled), ("notes.rec", b"mine"), ("empty.rec", b"")]
    {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let refusals = [
        ("render cut.rec --out a.gif", "cut short"),
        ("render bad.rec --out a.gif", "damaged"),
        ("render notes.rec --out a.gif", "no recording"),
        ("render empty.rec --out a.gif", "no recording"),
        ("render none.rec --out a.gif", "cannot read none.rec"),
        ("render a.rec --out a.gif --forces", "has no forces"),
        ("render a.rec --out a.gif --trail bal", "did you mean `ball`"),
        ("render a.rec --out a.gif --time 1", "lasts 200 ms"),
        ("render a.rec --out a.gif --set world.seed=2", "cannot change a recording"),
        ("run a.rec", "is a recording"),
        ("run a.toml --record a.toml", "end it in .rec"),
        ("run a.toml --record notes.rec", "is no recording"),
        ("run a.toml --record b.rec --fps 1e6", "steps a second"),
        ("run a.toml --record a.rec --resume a.ckpt --set world.duration=0.3", "before the checkpoint"),
    ];
    for (command, cause) in refusals {
        let (status, _, complaint) = crumple_in(folder.path(), &[], command);
        assert!(status == 2 && complaint.contains(cause), "{command}: {status}, {complaint}");
    }
    assert!(std::fs::read(folder.path().join("a.rec")).unwrap() == whole && !folder.path().join("a.gif").exists());

    json(crumple_in(folder.path(), &[], "run a.toml --json --record b.rec --resume a.ckpt --set world.duration=0.4"));
    assert_eq!(json(crumple_in(folder.path(), &[], "render b.rec --out b.gif --size 32x32 --json"))["frames"], 6);
}
