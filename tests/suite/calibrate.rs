//! `crumple calibrate`, on traces that are simulated and then spoilt as a sensor would spoil them.

use crate::cli::{crumple_in, json};
use crate::near;
use serde_json::Value;
use tempfile::TempDir;

const G: f64 = 9.80665;

fn drop_at(speed: f64) -> String {
    format!(
        "world.duration = 0.4\npile = [{{ size = 0.45, count = [1, 2, 1], origin = [-0.225, 0, -0.225] }}]
        rider = {{ mass = 25, size = [0.5, 0.2, 0.5], position = [0, 1.01, 0], velocity = [0, {}, 0] }}",
        -speed
    )
}

struct Bench(TempDir);

impl Bench {
    fn new() -> Self {
        let bench = Self(tempfile::tempdir().unwrap());
        [("low.toml", 4.0), ("high.toml", 5.0)]
            .into_iter()
            .for_each(|(name, speed)| bench.write(name, &drop_at(speed)));
        bench
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn run(&self, arguments: &str) -> (i32, String, String) {
        crumple_in(self.0.path(), &[], &Vec::from_iter(arguments.split_whitespace()).join(" "))
    }

    /// At about 200 Hz, in g: 8 s of waiting with a knock in it, the fall, the impact, and rest. Each time is a little out.
    fn trace(&self, scenario: &str, settings: &str, noise: f64) -> Vec<(f64, f64)> {
        assert_eq!(self.run(&format!("run {scenario} --out truth {settings}")).0, 0);
        let cells = |line: &str| Vec::from_iter(line.split(',').map(|cell| cell.parse::<f64>().unwrap()));
        let rows = Vec::from_iter(self.read("truth/g-load.csv").lines().skip(1).map(cells));
        let scatter = |at: u32| (f64::from(at).sin() * 43_758.545).rem_euclid(1.0) - 0.5;
        let reading = |at: u32| {
            let time = (f64::from(at) + 0.4 * scatter(at + 9000)) / 200.0;
            let truth = match time - 8.5 {
                _ if at == 300 => 9.0,
                ..-0.45 => 1.0,
                ..0.0 => 0.0,
                since => rows.iter().find(|row| row[0] >= since).map_or(1.0, |row| row[3]),
            };
            (time, truth + noise * 12_f64.sqrt() * scatter(at))
        };
        (1..2200).map(reading).collect()
    }

    fn log(&self, name: &str, header: &str, trace: &[(f64, f64)], row: impl Fn(f64, f64) -> String) {
        self.write(
            name,
            &format!("{header}\n{}", String::from_iter(trace.iter().map(|(time, g)| row(*time, *g) + "\n"))),
        );
    }
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn two_noisy_traces_give_a_hidden_plateau_which_run_and_design_then_use() {
    let (bench, hidden) = (Bench::new(), "--set materials.cardboard.plateau=0.21");
    for name in ["low", "high"] {
        let trace = bench.trace(&format!("{name}.toml"), hidden, 0.3);
        bench.log(&format!("{name}.csv"), "time,x,y,z", &trace, |time, g| {
            format!("{time},{},0,{}", 0.6 * G * g, -0.8 * G * g)
        });
    }
    let tests = "calibrate --test low.toml low.csv --test high.toml high.csv";
    let found = json(
        bench.run(&format!("{tests} --fit materials.cardboard.plateau --fit puncture_energy=1..9 --out fit --json")),
    );
    let (plateau, interval) =
        (number(&found["fitted"]["materials.cardboard.plateau"]), &found["intervals"]["materials.cardboard.plateau"]);
    near(plateau, 0.21, 0.01);
    assert!(
        (0.18..=0.21).contains(&number(&interval[0])) && (0.21..0.24).contains(&number(&interval[1])),
        "{interval}"
    );
    assert_eq!(
        (&found["undetermined"], &found["warnings"]),
        (&serde_json::json!(["puncture_energy"]), &serde_json::json!([]))
    );
    assert_eq!(bench.read("fit/report.html").matches("<svg").count(), 2);

    let hash = |flags: &str| json(bench.run(&format!("run low.toml {flags} --json")))["state_hash"].clone();
    assert_eq!(hash("--materials fit/materials.toml"), hash(&format!("--set materials.cardboard.plateau={plateau}")));
    let fall = "design --mass 80 --height 2.5 --rider block --max-g 40 --boxes 0.9 --trials 1 --effort 0.001 --entry-spread 0.1";
    let design = json(bench.run(&format!("{fall} --materials fit/materials.toml --out rig --json")));
    let keys = design["uncertainty"]["keys"].as_array().unwrap();
    let key = |name: &str| keys.iter().find(|key| key["key"] == name).unwrap();
    assert!(
        key("plateau")["is_fitted"] == true
            && key("plateau")["ends"][0]["value"] == interval[0]
            && key("vent_area")["is_fitted"] == false
    );
    assert!(
        keys.is_sorted_by_key(|key| -number(&key["change"]).abs())
            && number(&key("strength_factor")["change"]).abs() > 1.0
    );
    let holds = keys.iter().flat_map(|key| key["ends"].as_array().unwrap()).all(|end| end["failure"].is_null());
    assert_eq!(
        (design["holds_over_ranges"] == true, bench.read("rig/report.html").contains("BUT IT FAILS")),
        (holds, !holds)
    );
    assert!(bench.read("rig/rig.toml").contains(&format!("plateau = {plateau}")));
}

#[test]
fn the_example_gives_the_two_values_that_it_was_made_with() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/drop");
    let found = json(crumple_in(
        &folder,
        &[],
        "calibrate --test drop.toml simulated-trace.csv --fit plateau,strength_factor --json",
    ));
    for (key, truth) in [("plateau", 0.22), ("strength_factor", 0.85)] {
        near(number(&found["fitted"][key]), truth, 0.1 * truth);
        assert!((number(&found["intervals"][key][0])..number(&found["intervals"][key][1])).contains(&truth), "{found}");
    }
}

#[test]
fn a_log_reads_the_same_however_an_app_writes_it() {
    let bench = Bench::new();
    let trace = bench.trace("low.toml", "", 0.05);
    type Row = dyn Fn(f64, f64) -> String;
    let logs: [(&str, &Row, &str); 9] = [
        ("time (s),acceleration (g)", &|t, g| format!("{t},{g}"), ""),
        (
            "\"Time (s)\",\"Linear Acceleration x (m/s^2)\",\"Linear Acceleration y (m/s^2)\",\"Absolute acceleration (m/s^2)\"",
            &|t, g| format!("{t:E},0,{:E},9", G * (1.0 - g)),
            "",
        ),
        ("time,seconds_elapsed,z,y,x", &|t, g| format!("{:.0},{t},{},0,0", 1.7e18 + 1e9 * t, G * (g - 1.0)), ""),
        ("Drop 3\n\ntime;gFx;gFy;gFz;TgF", &|t, g| format!("{t:.4};0;{g:.4};0;{g:.4}").replace('.', ","), ""),
        (
            "Timestamp\tAccel_X\tAccel_Y\tAccel_Z\tGyro_X",
            &|t, g| format!("{:.0}\t0\t0\t{:.0}\t500", 1e6 * t, 1e3 * g),
            "",
        ),
        ("time_ms,ax,ay,az,gx,gy,gz", &|t, g| format!("{},{g},0,0,70,70,70", 1e3 * t), ""),
        (
            "Time,X,Y,Z",
            &|t, g| {
                format!("2026-03-01 {}:{:07.4},{g},0,0", if t < 5.0 { "23:59" } else { "00:00" }, (55.0 + t) % 60.0)
            },
            "",
        ),
        ("t,a\ns,m/s2", &|t, g| format!("{t},{}", G * (g - 1.0).abs()), ""),
        ("Zeit,Kanal 1,Kanal 2", &|t, g| format!("{t},5,{g}"), "--columns Zeit,kanal_2"),
    ];
    for (header, row, flags) in logs {
        bench.log("a.csv", &header.replace("Kanal 2", "Kanal_2"), &trace, row);
        let found = json(bench.run(&format!("calibrate --test low.toml a.csv {flags} --json")));
        let test = &found["tests"][0];
        assert!(
            number(&test["rms_error_g"]) < 0.4 && test["clipped"] == false && test["followed"] == true,
            "{header}: {found}"
        );
        near(number(&test["rate"]), 200.0, 3.0);
        near(number(&test["impact_time"]), 8.5, 0.03);
    }
}

#[test]
fn a_clipped_trace_is_noticed_and_still_fitted_and_a_wrong_scenario_is_not_followed() {
    let bench = Bench::new();
    let trace = bench.trace("high.toml", "--set materials.cardboard.strength_factor=1.5", 0.1);
    bench.log("a.csv", "time,z (g)", &trace, |time, g| format!("{time},{}", g.min(8.0)));
    let found = json(bench.run("calibrate --test high.toml a.csv --fit strength_factor --json"));
    near(number(&found["fitted"]["strength_factor"]), 1.5, 0.06);
    assert!(found["tests"][0]["clipped"] == true && found["warnings"][0].as_str().unwrap().contains("clipped"));
    let (status, words, _) = bench.run("calibrate --test high.toml a.csv --set rider.mass=80");
    assert!(status == 0 && words.contains("DOES NOT FOLLOW"), "{words}");
}

#[test]
fn a_trace_or_a_key_that_cannot_be_used_gets_the_cause() {
    let bench = Bench::new();
    let trace = bench.trace("low.toml", "", 0.05);
    let (waiting, slow) = (&trace[..1500], &Vec::from_iter(trace.iter().copied().step_by(20))[..]);
    for (header, trace, flags, words) in [
        ("time,z", waiting, "", "no impact"),
        ("time,z (g)", &trace[400..1500], "", "no impact"),
        ("0,1", &trace, "", "cannot be told apart"),
        ("left,right", &trace, "", "cannot be told apart"),
        ("time,z,Acceleration z", &trace, "", "twice"),
        ("time,z", &trace[..5], "", "under 10"),
        ("time,z", slow, "", "too slow"),
        ("time,z", &trace, "--columns time,w", "no column `w`"),
        ("time,z", &trace, "--fit plateu", "plateau"),
        ("time,z", &trace, "--fit plateau=0.5..2", "plateau"),
        ("time,z", &trace, "--fit rider.mass", "LOW..HIGH"),
        ("time,z", &trace, "--fit plateau,Plateau", "twice"),
        ("time,z", &trace, "--set rider.position.1=50", "touches nothing"),
    ] {
        bench.log("a.csv", header, trace, |time, g| format!("{time},{g}"));
        let (status, _, complaint) = bench.run(&format!("calibrate --test low.toml a.csv {flags}"));
        assert!(status == 2 && complaint.contains(words), "{header} {flags}: {complaint}");
    }
    for (text, words) in [
        ("[materials.cardboard]\nplateau = 3", "m.toml:2"),
        ("[materials.cardboard]\nplateau = 0.5\n[intervals.cardboard]\nplateau = [0.1, 0.2]", "m.toml:4"),
    ] {
        bench.write("m.toml", text);
        let (status, _, complaint) = bench.run("run low.toml --materials m.toml");
        assert!(status == 2 && complaint.contains(words), "{complaint}");
    }
}
