//! The `crumple` command, as a user runs it.

use serde_json::Value;
use std::path::Path;
use std::process::Command;

const SMALL: &str = "stunt --set pile.0.count=[6,3,3] --set rider.position.1=1.61 --set world.duration=0.05";

/// The exit status, standard output and standard error.
pub(crate) fn crumple_in(folder: &Path, variables: &[(&str, &str)], arguments: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_crumple"));
    let output =
        command.current_dir(folder).envs(variables.iter().copied()).args(arguments.split(' ')).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn crumple(arguments: &str) -> (i32, String, String) {
    crumple_in(&std::env::temp_dir(), &[], arguments)
}

#[track_caller]
pub(crate) fn json((status, out, err): (i32, String, String)) -> Value {
    assert_eq!(status, 0, "{err}");
    serde_json::from_str(&out).unwrap()
}

#[test]
fn the_verdict_comes_first_and_an_unfinished_landing_says_so() {
    let (status, out, _) = crumple(&format!("run {SMALL}"));
    let first = out.lines().next().unwrap();
    assert!(
        status == 0 && first.starts_with("NOT STOPPED") && first.contains("not complete") && first.contains(" g."),
        "{out}"
    );
    assert!(out.contains("on the CPU"));
}

#[test]
fn asking_for_files_changes_no_bit() {
    for backend in ["cpu", "gpu"] {
        let folder = tempfile::tempdir().unwrap();
        let plain = json(crumple(&format!("run {SMALL} --json --backend {backend}")));
        let saved = json(crumple_in(
            folder.path(),
            &[],
            &format!("run {SMALL} --json --backend {backend} --out out --threads 1"),
        ));
        assert_eq!(
            (&plain["state_hash"], &plain["landing"], plain["backend"].as_str()),
            (&saved["state_hash"], &saved["landing"], Some(backend))
        );

        let read = |name: &str| std::fs::read_to_string(folder.path().join("out").join(name)).unwrap();
        assert_eq!(serde_json::from_str::<Value>(&read("summary.json")).unwrap(), saved);
        let (tracks, bodies) = (read("tracks.csv"), read("bodies.csv"));
        assert!(
            tracks.starts_with("time,name,x,y,z,vx,vy,vz,")
                && tracks.contains("\n0.0,rider,0.0,1.61,0.0,20.0,-8.6,0.0,")
        );
        assert!(tracks.lines().last().unwrap().starts_with("0.05,rider,"));
        assert!(
            bodies.starts_with("id,name,shape,x,y,z,vx,vy,vz,sx,sy,sz,mass,state,")
                && bodies.contains("\n54,rider,box,")
        );
        assert_eq!(bodies.lines().count(), 56);
        for (name, label) in [("g-load.svg", "CFC 60"), ("speed.svg", "downward"), ("energy.svg", "residual")] {
            assert!(read(name).contains(label) && read(name).contains("<polyline"), "{name}");
        }
    }
}

#[test]
fn a_run_leaves_no_result_of_the_one_before() {
    let folder = tempfile::tempdir().unwrap();
    let run = |scenario: &str| {
        let flags = "--backend cpu --set world.duration=0.02 --out .";
        let (status, _, err) = crumple_in(folder.path(), &[], &format!("run {scenario} {flags}"));
        assert_eq!(status, 0, "{err}");
        ["speed.svg", "race.csv", "debris.csv"].map(|name| folder.path().join(name).exists())
    };
    std::fs::write(folder.path().join("debris.csv"), "the user's own").unwrap();
    assert_eq!(run("stunt"), [true, false, true]);
    assert_eq!(run("regatta --set regatta.countdown=0"), [false, true, true]);
    assert_eq!(run("box-drop"), [false, false, true]);
}

#[test]
fn a_name_stays_text_in_a_spreadsheet() {
    let folder = tempfile::tempdir().unwrap();
    let toml = "world.duration = 0.001\nbody = [{ name = '=SUM(1,\"2\")', size = 1 }]";
    std::fs::write(folder.path().join("rig.toml"), toml).unwrap();
    assert!(
        json(crumple_in(folder.path(), &[], "run rig.toml --json --out ."))["tracked"]["=SUM(1,\"2\")"].is_object()
    );
    for name in ["tracks.csv", "bodies.csv"] {
        assert!(std::fs::read_to_string(folder.path().join(name)).unwrap().contains(",\"'=SUM(1,\"\"2\"\")\","));
    }
}

#[test]
fn a_run_that_fails_prints_no_result_and_leaves_no_files() {
    let folder = tempfile::tempdir().unwrap();
    let toml =
        "world = { duration = 9, ground = false }\nbody = [{ name = 'shot', radius = 0.001, velocity = [9000, 0, 0] }]";
    std::fs::write(folder.path().join("rig.toml"), toml).unwrap();
    let (status, out, err) = crumple_in(folder.path(), &[], "run rig.toml --json --out out");
    assert!(status == 1 && out.is_empty() && err.contains("at step") && err.contains("`shot`"), "{err}");
    assert_eq!(std::fs::read_dir(folder.path().join("out")).unwrap().count(), 0);
}

#[test]
fn bad_input_exits_2() {
    for (arguments, word) in [
        ("run stnut", "`stunt`"),
        ("show nothing", "box-drop"),
        ("check stunt --threads 0", "threads"),
        ("run .", "read"),
        ("validate pres", "`press`"),
    ] {
        let (status, out, err) = crumple(arguments);
        assert!(status == 2 && out.is_empty() && err.contains(word), "{arguments}: {err}");
    }
}

#[test]
fn with_no_adapter_auto_uses_the_cpu_and_gpu_says_what_to_install() {
    let without = |arguments: &str| crumple_in(&std::env::temp_dir(), &[("WGPU_BACKEND", "noop")], arguments);
    assert_eq!(json(without("run sphere-bed --set world.duration=1e-4 --json"))["backend"], "cpu");
    assert_eq!(json(without("info --json"))["adapters"], Value::Array(Vec::new()));
    let (status, out, err) = without("run box-drop --backend gpu");
    assert!(status == 1 && out.is_empty() && err.contains("mesa-vulkan-drivers"), "{err}");
}

#[test]
fn a_shown_scenario_checks_like_the_built_in_one() {
    let folder = tempfile::tempdir().unwrap();
    let name = json(crumple("list --json"))["scenarios"][0]["name"].as_str().unwrap().to_owned();
    std::fs::write(folder.path().join("rig.toml"), crumple(&format!("show {name}")).1).unwrap();
    let checked = json(crumple_in(folder.path(), &[], "check rig.toml --json"));
    let built_in = json(crumple(&format!("check {name} --json")));
    assert!(
        ["bodies", "time_step", "steps", "memory_bytes", "warnings"].iter().all(|key| checked[key] == built_in[key])
    );
    assert_eq!(checked["bodies"], 501);
    let [first, worst] = ["", "_if_all_tumble"].map(|key| checked[format!("estimated_seconds{key}")].as_f64().unwrap());
    assert!(0.0 < first && first < worst, "{checked}");
}

#[test]
fn the_quick_validation_passes_on_both_back_ends() {
    for backend in ["cpu", "gpu"] {
        let folder = tempfile::tempdir().unwrap();
        let (status, out, err) =
            crumple_in(folder.path(), &[], &format!("validate --quick --backend {backend} --out ."));
        assert!(status == 0 && out.contains("PASSED") && out.matches("\nok ").count() > 70, "{out}{err}");
        assert!(std::fs::read_to_string(folder.path().join("press.svg")).unwrap().contains("<polyline"));
    }
}

#[test]
fn bench_names_what_ran_each_back_end() {
    let results = json(crumple("bench box-drop --set world.duration=0.005 --json"))["results"].take();
    assert_eq!((&results[0]["adapter"], &results[1]["backend"]), (&"CPU".into(), &"gpu".into()));
    assert!(
        json(crumple("info --json"))["adapters"]
            .as_array()
            .unwrap()
            .iter()
            .any(|adapter| adapter["name"] == results[1]["adapter"])
    );
    assert_eq!(results[0]["steps"], results[1]["steps"]);
    let [cpu, gpu] = [0, 1].map(|at| results[at]["step_seconds"].as_f64().unwrap());
    crate::near(results[1]["gpu_over_cpu"].as_f64().unwrap(), cpu / gpu, 1e-9);
}

#[test]
fn shaders_writes_each_pass_with_no_adapter() {
    let folder = tempfile::tempdir().unwrap();
    for (scenario, wanted) in [("stunt", "watch"), ("sphere-bed", "spheres")] {
        let arguments = format!("shaders {scenario} --out {scenario}-out --json");
        let passes = json(crumple_in(folder.path(), &[("WGPU_BACKEND", "noop")], &arguments))["passes"].take();
        assert!(passes.as_array().unwrap().contains(&wanted.into()), "{passes}");
        for pass in passes.as_array().unwrap().iter().map(|pass| pass.as_str().unwrap()) {
            let read =
                |extension| std::fs::read(folder.path().join(format!("{scenario}-out/{pass}.{extension}"))).unwrap();
            assert_eq!(read("spv")[..4], 0x0723_0203_u32.to_ne_bytes());
            naga::front::wgsl::parse_str(&String::from_utf8(read("wgsl")).unwrap()).unwrap();
        }
    }
}

#[test]
fn the_ladder_has_five_scenes_on_each_back_end_and_a_plot() {
    let folder = tempfile::tempdir().unwrap();
    let ladder = json(crumple_in(folder.path(), &[], "bench --up-to 1000 --set world.duration=0.001 --out out --json"));
    let results = ladder["results"].as_array().unwrap();
    assert_eq!((results.len(), ladder["crossovers"].as_array().unwrap().len()), (10, 5));
    for result in results {
        let [least, median, greatest] =
            ["least_", "", "greatest_"].map(|key| result[format!("{key}step_seconds")].as_f64());
        assert!(least <= median && median <= greatest, "{result}");
        assert_eq!(
            result["asleep"].as_u64() > Some(500),
            result["scenario"].as_str().unwrap().ends_with("asleep"),
            "{result}"
        );
    }
    assert!(std::fs::read_to_string(folder.path().join("out/bench.svg")).unwrap().contains("boxes asleep, CPU"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_scene_that_outgrows_the_memory_is_refused_with_its_need() {
    let arguments = "check million-boxes --threads 1 --set pile.0.count.0=1500 --set world.sleep=false";
    let command = format!("ulimit -v 1000000; exec '{}' {arguments}", env!("CARGO_BIN_EXE_crumple"));
    let output = Command::new("sh").args(["-c", &command]).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.code() == Some(2) && message.contains("MiB of memory") && message.contains("pile.0.count"),
        "{message}"
    );
}
