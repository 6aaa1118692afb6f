//! What `run` and `sweep` tell a crew about a landing.

use crate::cli::{crumple_in, json};

/// It comes to rest on one strong box, but its spine takes too much.
const HARSH: &str = r#"
name = "<script>rig"
world = { duration = 3, until = "rest" }
materials.cardboard = { strength = 20000, plateau = 0.9, peak_strain = 0.005 }
body = [{ name = "<b>box", size = 1, fixed = true }]
rider = { mass = "176 lb", size = ["3 ft", "1 ft", "3 ft"], position = [0, "3.8 ft", 0], velocity = [0, "-15 mph", 0] }
"#;

#[test]
fn a_landing_over_a_limit_is_never_called_stopped_and_its_report_is_in_the_scenarios_units() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("rig.toml"), HARSH).unwrap();
    let (run, read) = (
        |arguments: &str| crumple_in(folder.path(), &[], arguments),
        |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap(),
    );
    let text = run("run rig.toml").1;
    assert!(text.starts_with("OVER THE INJURY LIMIT for DRI") && !text.to_lowercase().contains("stopped"), "{text}");
    assert!(run("run rig.toml --set rider.spine=[1,0,0]").1.starts_with("STOPPED"));

    let summary = json(run("run rig.toml --out out --json"));
    assert_eq!(summary["landing"]["exceeded"], serde_json::json!(["DRI"]));
    let page = read("out/report.html");
    assert!(["OVER THE INJURY LIMIT", "176 lb", "-15, 0 mph", "&lt;b&gt;box"].iter().all(|words| page.contains(words)));
    assert!(!page.contains("<script") && !page.contains("<b>") && !page.contains("m/s"));

    let table = read("out/g-load.csv");
    let rows: Vec<Vec<f64>> =
        table.lines().skip(1).map(|row| row.split(',').map(|cell| cell.parse().unwrap()).collect()).collect();
    assert!(
        table.starts_with("time,g,gx,gy,gz\n") && rows.windows(2).all(|pair| pair[1][0] - pair[0][0] < 1.000_001e-3)
    );
    let peak = rows.iter().map(|row| row[3]).fold(0.0, f64::max);
    crate::near(peak, summary["landing"]["peak_g"].as_f64().unwrap(), 0.05);
}

#[test]
fn a_sweep_shows_each_variants_limits_and_warnings_and_runs_an_older_verdict_again() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("rig.toml"), HARSH.replace("name = \"<script>rig\"", "")).unwrap();
    let run = |arguments: &str| crumple_in(folder.path(), &[], arguments);
    let sweep = "sweep rig.toml --vary rider.spine=[[0,1,0],[1,0,0]] --set materials.spare.density=1 --out grid";
    let text = run(sweep).1;
    let rows: Vec<&str> = text.lines().collect();
    assert!(rows[1].contains("OVER THE LIMIT for DRI") && !rows[1].contains("stopped"), "{text}");
    assert!(rows[2].contains("stopped") && rows[1..].iter().all(|row| row.contains("nothing is made of")), "{text}");
    let mut table = csv::Reader::from_path(folder.path().join("grid/sweep.csv")).unwrap();
    let column = table.headers().unwrap().iter().position(|name| name == "landing.exceeded").unwrap();
    assert_eq!(Vec::from_iter(table.records().map(|row| row.unwrap()[column].to_owned())), ["DRI", ""]);

    // The folder is made as the first release left it: first in part, and then whole.
    let edit = |name: &str, change: fn(&mut serde_json::Value)| {
        let path = folder.path().join("grid").join(name);
        let mut value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        change(&mut value);
        std::fs::write(&path, value.to_string()).unwrap();
    };
    let age: fn(&mut serde_json::Value) = |old| {
        old["summary"]["landing"].as_object_mut().unwrap().remove("exceeded");
        (old["summary"]["landing"]["stopped"], old["inputs"]) = (true.into(), serde_json::Value::Null);
    };
    edit("plan.json", |plan| plan["stamped"] = false.into());
    edit("variants/0.json", age);
    assert!(run("merge grid").2.contains("1 of 2 variants are missing"));
    edit("variants/1.json", age);
    let (status, merged, _) = run("merge grid");
    assert!(status == 0 && merged.lines().nth(1).unwrap().contains("older Crumple"), "{merged}");
    assert_eq!(run(sweep).1, text);
}
