//! A resumed run's results begin at the start of the run.

use super::cli::{crumple_in, json};
use std::fs::{copy, read, read_to_string, remove_file};
use std::path::Path;

const LANDING: &str = "run stunt --backend cpu --set pile.0.count=[8,2,3] --set world.until=duration";
const RESULTS: &str = "--out out --export a.pvd --export a.usda --fps 7";

fn notes(folder: &Path, arguments: &str) -> String {
    let (status, _, notes) = crumple_in(folder, &[], arguments);
    assert_eq!(status, 0, "{arguments}: {notes}");
    notes
}

#[test]
fn the_tracks_pictures_and_frames_are_those_of_an_unbroken_run() {
    let [whole, broken] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let (whole, broken, run) = (whole.path(), broken.path(), format!("{LANDING} {RESULTS}"));
    notes(whole, &format!("{run} --set world.duration=2.3"));
    // The first ends on a frame and the second between two. The last goes on from a copy, after the original has moved on.
    notes(broken, &format!("{run} --set world.duration=2 --checkpoint a.ckpt"));
    notes(broken, &format!("{run} --set world.duration=2.1 --resume a.ckpt --checkpoint b.ckpt"));
    copy(broken.join("b.ckpt"), broken.join("copy.ckpt")).unwrap();
    notes(broken, &format!("{run} --set world.duration=2.2 --resume b.ckpt --checkpoint b.ckpt"));
    assert!(!notes(broken, &format!("{run} --set world.duration=2.3 --resume copy.ckpt")).contains("there are no"));
    for name in ["out/tracks.csv", "a.usda", "a.pvd", "a_frames/000001.vtp", "a_frames/000017.vtp"] {
        assert!(read(whole.join(name)).unwrap() == read(broken.join(name)).unwrap(), "{name}");
    }
    let [pictures, resumed] = [whole, broken].map(|folder| {
        let report = read_to_string(folder.join("out/report.html")).unwrap();
        report.split("<h2>The landing").nth(1).unwrap().split("Cut open").next().unwrap().to_owned()
    });
    assert!(pictures == resumed && pictures.matches("<figure").count() > 4);
    // The plot of the ledger begins at the axis in both.
    let [start, resumed] = [whole, broken].map(|folder| {
        let plot = read_to_string(folder.join("out/energy.svg")).unwrap();
        let longest = plot.split("points=\"").skip(1).max_by_key(|rest| rest.find('"')).unwrap();
        longest.split(',').next().unwrap().to_owned()
    });
    assert_eq!(start, resumed);
}

#[test]
fn the_chart_is_whole_with_the_history_or_with_the_folder_of_the_run_that_ended_there() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let lake = |seconds: u32, flags: &str| {
        json(crumple_in(folder, &[], &format!("run lake --backend cpu --json --set world.duration={seconds} {flags}")))
    };
    lake(40, "--out whole");
    lake(20, "--out first --checkpoint a.ckpt");
    lake(40, "--out second --resume a.ckpt");
    remove_file(folder.join("a.ckpt.history")).unwrap();
    lake(40, "--out first --resume a.ckpt");
    for name in ["chart.svg", "tracks.csv"] {
        let [whole, first, second] = ["whole", "first", "second"].map(|out| read(folder.join(out).join(name)).unwrap());
        assert!(whole == first && whole == second, "{name}");
    }
}

#[test]
fn what_the_history_lacks_is_said_and_replaces_nothing_that_has_it() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, longer) = (folder.path(), format!("{LANDING} --set world.duration=0.3 --resume a.ckpt"));
    notes(folder, &format!("{LANDING} {RESULTS} --set world.duration=0.2"));
    notes(folder, &format!("{LANDING} --set world.duration=0.1 --checkpoint a.ckpt"));
    assert!(!folder.join("a.ckpt.history").exists());
    for flags in ["--out out", "--export a.pvd", "--export a.usda"] {
        let (status, _, error) = crumple_in(folder, &[], &format!("{longer} {flags}"));
        assert!(status == 2 && error.contains("begins before the checkpoint") && error.contains("--force"), "{error}");
    }
    for _ in 0..2 {
        let said = notes(folder, &format!("{longer} --out new --export new.usda --export new.pvd"));
        assert!(said.contains("no tracks from 0 s to 100 ms") && said.contains("no exported frames"), "{said}");
    }
    std::fs::write(folder.join("b.ckpt.history"), "mine").unwrap();
    assert_eq!(crumple_in(folder, &[], &format!("{longer} --out new --checkpoint b.ckpt")).0, 2);
}

#[test]
fn a_stored_history_still_opens() {
    let (folder, fixture) =
        (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures"));
    for name in ["history-1.toml", "history-1.ckpt", "history-1.ckpt.history"] {
        copy(fixture.join(name), folder.path().join(name)).unwrap();
    }
    let run = "run history-1.toml --set world.duration=0.05 --resume history-1.ckpt --out out --export a.pvd";
    assert!(!notes(folder.path(), run).contains("there are no"));
    assert!(
        read_to_string(folder.path().join("out/tracks.csv")).unwrap().contains("\n0.0,rider,0.25,0.76,0.25,0.0,-4.0,")
    );
    assert!(read_to_string(folder.path().join("a.pvd")).unwrap().contains("timestep=\"0\""));
}
