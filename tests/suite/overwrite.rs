//! What a command may replace, and what a sweep may reuse.

use crate::cli::{crumple_in, json};
use std::fs::{read_to_string, remove_dir_all, remove_file, write};
use std::path::Path;

const RUN: &str = "run box-drop --backend cpu --set world.duration=0.01";
const SWEEP: &str = "sweep box-drop --backend cpu --vary world.duration=[0.01,0.02] --out out";

fn passes(folder: &Path, arguments: &str) -> String {
    let (status, _, notes) = crumple_in(folder, &[], arguments);
    assert_eq!(status, 0, "{arguments}: {notes}");
    notes
}

fn is_refused(folder: &Path, arguments: &str, name: &str) {
    let before = std::fs::read(folder.join(name)).unwrap();
    let (status, result, complaint) = crumple_in(folder, &[], arguments);
    let file = name.rsplit('/').next().unwrap();
    assert!(status == 2 && complaint.contains(file) && complaint.contains("--force"), "{arguments}: {complaint}");
    assert!(result.is_empty() && std::fs::read(folder.join(name)).unwrap() == before);
}

/// Adds a column to the header alone.
fn annotate(path: &Path) {
    write(path, read_to_string(path).unwrap().replacen('\n', ",remarks\n", 1)).unwrap();
}

#[test]
fn a_result_is_replaced_only_while_it_is_unedited() {
    for (arguments, name) in [
        (&format!("{RUN} --out out")[..], "out/bodies.csv"),
        (SWEEP, "out/sweep.csv"),
        ("polar --out out", "out/polar.csv"),
        ("validate press --out out", "out/press.svg"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        passes(folder, arguments);
        passes(folder, arguments);
        // Without its records the folder is as the first release left it.
        remove_dir_all(folder.join("out/.crumple")).unwrap();
        passes(folder, arguments);
        annotate(&folder.join(name));
        is_refused(folder, arguments, name);
        passes(folder, &format!("{arguments} --force"));
        passes(folder, arguments);
        if name.ends_with(".csv") {
            annotate(&folder.join(name));
            remove_dir_all(folder.join("out/.crumple")).unwrap();
            is_refused(folder, arguments, name);
        }
    }
}

#[test]
fn a_users_own_file_is_refused_before_the_work() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    passes(folder, SWEEP);
    for (arguments, name) in [
        (&format!("{RUN} --out .")[..], "bodies.csv"),
        ("run stunt --out .", "report.html"),
        ("design --mass 150 --height 6 --speed 20 --max-g 15 --out .", "rig.toml"),
        ("merge out --out .", "sweep.csv"),
        ("bench --out .", "bench.json"),
        (&format!("{RUN} --checkpoint notes.txt"), "notes.txt"),
    ] {
        write(folder.join(name), "mine").unwrap();
        is_refused(folder, arguments, name);
        remove_file(folder.join(name)).unwrap();
    }
}

#[test]
fn an_input_or_another_runs_checkpoint_is_not_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    passes(folder, &format!("{RUN} --out out --checkpoint a.ckpt"));
    write(folder.join("next.toml"), "world.duration = 0.01\nimport = [{ file = 'out/bodies.csv' }]").unwrap();
    is_refused(folder, "run next.toml --out out", "out/bodies.csv");
    #[cfg(feature = "render")]
    {
        std::fs::copy(folder.join("next.toml"), folder.join("next.png")).unwrap();
        is_refused(folder, "render next.png --out next.png", "next.png");
    }
    is_refused(folder, &format!("{RUN} --checkpoint a.ckpt"), "a.ckpt");
    passes(folder, &format!("{RUN} --checkpoint b.ckpt"));
    is_refused(folder, &format!("{RUN} --checkpoint a.ckpt --resume b.ckpt"), "a.ckpt");
    passes(folder, &format!("{RUN} --checkpoint a.ckpt --resume ./a.ckpt"));
    passes(folder, &format!("{RUN} --checkpoint a.ckpt --force"));
}

#[test]
fn a_result_that_no_longer_belongs_is_removed_unless_it_is_edited() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    passes(folder, "run stunt --backend cpu --set world.duration=0.01 --out .");
    annotate(&folder.join("g-load.csv"));
    passes(folder, &format!("{RUN} --out ."));
    assert!(folder.join("g-load.csv").exists() && !folder.join("g-load.svg").exists());
}

#[test]
fn a_sweep_reuses_no_result_of_other_inputs() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let table = |name: &str, rows: usize| {
        let rows = String::from_iter((0..rows).map(|row| format!("{row},1,0,0.5\n")));
        write(folder.join(name), format!("x,y,z,size\n{rows}")).unwrap();
    };
    write(folder.join("s.toml"), "world.duration = 0.01\nimport = [{ file = 'a.csv' }]").unwrap();
    let bodies = |files: &str| {
        let arguments = format!("sweep s.toml --backend cpu --vary import.0.file=[{files}] --out out --json");
        let found = json(crumple_in(folder, &[], &arguments));
        [0, 1].map(|row| found["rows"][row]["summary"]["bodies"].as_u64().unwrap())
    };
    table("a.csv", 1);
    table("b.csv", 2);
    assert_eq!(bodies("a.csv,b.csv"), [1, 2]);
    table("b.csv", 3);
    assert_eq!(bodies("a.csv,b.csv"), [1, 3]);
    remove_file(folder.join("out/plan.json")).unwrap();
    assert_eq!(bodies("b.csv,a.csv"), [3, 1]);

    remove_file(folder.join("out/plan.json")).unwrap();
    assert!(!passes(folder, &format!("{SWEEP} --shard 1/2")).contains("already done"));
    assert_eq!(crumple_in(folder, &[], "merge out").0, 1);
    assert!(passes(folder, SWEEP).contains("1 of 2 variants were already done"));
}

#[test]
fn a_result_that_is_edited_while_the_command_runs_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_crumple"));
    let command = command.args("run stunt --backend cpu --out .".split(' ')).current_dir(&folder);
    let mut child = command.stdout(std::process::Stdio::null()).spawn().unwrap();
    // The first hidden file shows that the checks are over.
    while std::fs::read_dir(&folder).unwrap().next().is_none() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    write(folder.path().join("bodies.csv"), "mine").unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(read_to_string(folder.path().join("bodies.kept-1.csv")).unwrap(), "mine");
}

#[test]
fn a_rig_with_no_record_is_known_by_its_contents() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, rig) = (folder.path(), include_str!("../fixtures/format-1-rig.toml"));
    write(folder.join("design.json"), r#"{ "format": 1, "what_if": {} }"#).unwrap();
    write(folder.join("search.csv"), "mine").unwrap();
    let design = "design --mass 80 --height 2 --max-g 30 --out .";
    for edited in [format!("{rig}# mine"), rig.replace("80.0", "90.0"), rig.replace("[4, 1, 2]", "[4, 2, 2]")] {
        write(folder.join("rig.toml"), edited).unwrap();
        is_refused(folder, design, "rig.toml");
    }
    write(folder.join("rig.toml"), rig).unwrap();
    is_refused(folder, design, "search.csv");
}
