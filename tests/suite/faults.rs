//! Whatever ends a run early, it says so, and the last checkpoint and the earlier results are as they were.

use super::cli::{crumple_in, json};
use super::*;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

const RUN: &str =
    "run stunt --backend cpu --set pile.0.count=[8,3,3] --set world.until=duration --out out --export a.pvd";
const LONG: &str = "--set world.duration=900 --checkpoint a.ckpt --force";

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(
            |path| if path.is_dir() { files(&path) } else { [(path.clone(), std::fs::read(path).unwrap())].into() },
        )
        .collect()
}

/// A folder with the results and the checkpoint of a short run.
fn earlier() -> (tempfile::TempDir, BTreeMap<PathBuf, Vec<u8>>) {
    let folder = tempfile::tempdir().unwrap();
    json(crumple_in(folder.path(), &[], &format!("{RUN} --set world.duration=0.01 --checkpoint a.ckpt --json")));
    let all = files(folder.path());
    (folder, all)
}

/// After these commands of the shell.
fn start(folder: &Path, shell: &str, flags: &str) -> Child {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("set -f; {shell} exec \"$0\" {RUN} {flags}"), env!("CARGO_BIN_EXE_crumple")]);
    command.current_dir(folder).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn wait_until(holds: impl Fn() -> bool) {
    assert!((0..60_000).any(|_| holds() || (std::thread::sleep(Duration::from_millis(1)), false).1));
}

fn has_partial(folder: &Path, name: &str) -> bool {
    std::fs::read_dir(folder)
        .unwrap()
        .any(|entry| entry.unwrap().file_name().to_str().unwrap().starts_with(&format!(".{name}.")))
}

fn signal(child: &Child, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success());
}

#[track_caller]
fn fails_with(child: Child, words: &str) {
    let output = child.wait_with_output().unwrap();
    let error = String::from_utf8_lossy(&output.stderr);
    assert!(
        matches!(output.status.code(), Some(1 | 2)) && error.contains(words) && !error.contains("panicked"),
        "{error}"
    );
}

/// A run that is resumed for a little longer has the tracks and frames of one that was never broken.
fn resumes(folder: &Path) {
    let probe = json(crumple_in(
        folder,
        &[],
        &format!("{} --set world.duration=0.01 --resume a.ckpt --json", RUN.split(" --out").next().unwrap()),
    ));
    let longer = format!("{RUN} --set world.duration={} --json", probe["time"].as_f64().unwrap() + 0.05);
    let unbroken = tempfile::tempdir().unwrap();
    json(crumple_in(unbroken.path(), &[], &longer));
    json(crumple_in(folder, &[], &format!("{longer} --resume a.ckpt --checkpoint a.ckpt")));
    let frames = |folder: &Path| Vec::from_iter(files(&folder.join("a_frames")).into_values());
    assert!(frames(folder) == frames(unbroken.path()));
    assert!(std::fs::read_to_string(folder.join("out/tracks.csv")).unwrap().contains("\n0.0,rider,"));
}

#[test]
fn ctrl_c_saves_a_checkpoint_if_one_is_asked_for_and_leaves_nothing_unfinished() {
    let (folder, mut before) = earlier();
    let child = start(folder.path(), "", "--set world.duration=900");
    wait_until(|| has_partial(&folder.path().join("out"), "tracks.csv"));
    signal(&child, "INT");
    fails_with(child, "interrupted");
    assert!(files(folder.path()) == before);

    let (child, path) =
        (start(folder.path(), "", &format!("{LONG} --checkpoint-every 0.05")), folder.path().join("a.ckpt"));
    wait_until(|| std::fs::read(&path).unwrap() != before[&path]);
    signal(&child, "INT");
    fails_with(child, "--resume a.ckpt");
    before
        .extend([path.with_added_extension("history"), path].map(|path| (path.clone(), std::fs::read(path).unwrap())));
    assert!(files(folder.path()) == before);
    resumes(folder.path());
}

#[test]
fn a_kill_during_a_write_spoils_nothing_and_the_next_run_clears_up() {
    let (folder, before) = earlier();
    let (mut child, path) =
        (start(folder.path(), "", &format!("{LONG} --checkpoint-every 0")), folder.path().join("a.ckpt"));
    wait_until(|| std::fs::read(&path).unwrap() != before[&path]);
    wait_until(|| {
        signal(&child, "STOP");
        std::thread::sleep(Duration::from_millis(5));
        has_partial(folder.path(), "a.ckpt") || (signal(&child, "CONT"), false).1
    });
    child.kill().and_then(|()| child.wait()).unwrap();
    let after = files(folder.path());
    assert!(before.iter().all(|(name, bytes)| name.to_str().unwrap().contains("a.ckpt") || after[name] == *bytes));
    resumes(folder.path());
    json(crumple_in(folder.path(), &[], &format!("{RUN} --set world.duration=0.01 --json")));
    assert!(files(folder.path()).keys().all(|name| before.contains_key(name)));
}

/// A limit on the size of files makes a write fail part-way, as a full disk does, and needs no privilege.
#[test]
fn a_write_that_fails_is_named_and_replaces_nothing() {
    let (folder, before) = earlier();
    for flags in ["--checkpoint-every 0 --fps 0.001", "--fps 25"] {
        fails_with(start(folder.path(), "ulimit -f 24;", &format!("{LONG} {flags}")), "cannot write");
        assert!(files(folder.path()) == before);
    }
    fails_with(start(folder.path(), "exec >/dev/full;", "--set world.duration=0.01"), "No space left");
}

#[test]
fn a_closed_pipe_loses_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let mut child = start(folder.path(), "", "--set world.duration=0.05");
    drop((child.stdout.take(), child.stderr.take()));
    assert!(child.wait().unwrap().success() && folder.path().join("out/summary.json").is_file());
}

#[test]
fn too_little_memory_is_said_at_the_start_or_when_it_runs_out() {
    let (folder, before) = earlier();
    let limit = "export RAYON_NUM_THREADS=1 MALLOC_ARENA_MAX=1; ulimit -v 250000;";
    let short = "--set world.duration=0.1 --checkpoint a.ckpt --force";
    fails_with(start(folder.path(), limit, &format!("{short} --set pile.0.count=[1000,5,400]")), "memory");
    // Reading a scenario is not weighed beforehand.
    let greedy = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
    std::fs::write(&greedy, "x,y,z,size\n".to_owned() + &"0,9,0,1\n".repeat(1_000_000)).unwrap();
    fails_with(
        start(folder.path(), limit, &format!("{short} --set import.0.file={}", greedy.path().display())),
        "memory allocation of",
    );
    assert!(files(folder.path()) == before);
}

#[test]
fn a_lost_device_is_an_error_and_the_run_goes_on_from_its_checkpoint() {
    use crumple::wgpu;
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let descriptor =
        wgpu::DeviceDescriptor { required_limits: crumple::required_limits(&adapter), ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    let mut simulation = Simulation::on_device(&small_landing(), &Backend::Gpu.into(), &device, &queue).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    simulation.advance(10).and_then(|()| simulation.save_checkpoint(&file)).unwrap();
    device.destroy();
    let error = simulation.run().unwrap_err();
    assert!(matches!(error, crumple::Error::Device(_)) && error.to_string().contains("after step 10"), "{error}");
    assert!(simulation.save_checkpoint(&file).is_err());
    let mut again = Simulation::new(&small_landing(), &Backend::Cpu.into()).unwrap();
    again.resume(&file).unwrap();
    assert_eq!(again.step(), 10);
}
