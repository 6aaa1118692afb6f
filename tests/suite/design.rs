//! `crumple design`, on a fall that is small enough to search in seconds.

use crate::cli::{crumple_in, json};

const FALL: &str = "design --rider block --mass 150kg --height 3m --max-g 20 --trials 3 --effort 0.05";
const UPRIGHT: &str = "design --mass 150 --height 4 --max-g 90 --rider-size 2,1.4,0.8 --turning false --effort 0.05";

#[test]
fn a_rig_from_a_stock_list_runs_as_reported_and_names_stay_text() {
    let folder = tempfile::tempdir().unwrap();
    let stock = "\u{feff}Our stock;;\r\n\r\nName;Width (cm);LENGTH [cm];Height;ECT;Price;Quantity\r\n\
                 <i>big</i>;90;90;0,9;32;2,50 €;1.000\r\ndear;80;80;80 cm;32;90;500\r\nrare;100;100;1;32;0,1;2\r\n";
    std::fs::write(folder.path().join("stock.csv"), stock).unwrap();
    let run = |arguments: &str| crumple_in(folder.path(), &[], arguments);
    assert_eq!(run(&format!("{FALL} --max-height 20cm --out rig")).0, 1);
    let found = json(run(&format!("{FALL} --boxes stock.csv --name <script>&\" --out rig --json")));
    assert!(!folder.path().join("rig/failed-search.csv").exists());
    assert_eq!((&found["box_size"], &found["trials"]), (&serde_json::json!([0.9, 0.9, 0.9]), &4.into()));
    assert_eq!(found["price"], 2.5 * found["boxes"].as_f64().unwrap());
    assert!(found["peak_g"].as_f64().unwrap() <= 20.0);

    let again = json(run("run rig/rig.toml --json"));
    assert_eq!(again["landing"]["peak_g"], found["results"][0]["landing"]["peak_g"]);
    assert_eq!(again["landing"]["exceeded"], serde_json::json!([]));
    let pitch = |at: usize| found["results"][at]["entry"]["pitch"].as_f64().unwrap();
    assert!(found["rider"]["description"].as_str().unwrap().contains("a person") && pitch(0) == 0.0 && pitch(1) != 0.0);
    assert!(std::fs::read_to_string(folder.path().join("rig/rig.toml")).unwrap().contains("rotation = true"));
    assert_eq!(again["bodies"], found["boxes"].as_u64().unwrap() + 1);
    let page = std::fs::read_to_string(folder.path().join("rig/report.html")).unwrap();
    assert!(page.contains("&lt;i&gt;big") && !page.contains("<i>") && !page.contains("<script"));
}

#[test]
fn with_no_rig_it_names_the_limit_and_writes_none() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("inches.csv"), "length,width,height,ect\n\n24,24,24,32\n").unwrap();
    std::fs::write(folder.path().join("strong.csv"), "length,width,height,ect\n0.6,0.6,0.6,67\n").unwrap();
    std::fs::write(folder.path().join("small.csv"), "length,width,height,ect\n0.15,0.15,0.15,23\n").unwrap();
    for (arguments, status, words) in [
        (format!("{FALL} --max-height 20cm"), 1, "--max-height"),
        (format!("{FALL} --max-footprint 1x1"), 1, "--max-footprint"),
        (FALL.replace("150kg", "10kg"), 1, "--max-g"),
        (FALL.replace("--height 3m", "--ramp 15,20deg,1 --obstacle 3"), 1, "does not clear"),
        (format!("{UPRIGHT} --boxes strong.csv"), 1, "the limit on DRI binds"),
        (format!("{} --boxes small.csv", FALL.replace("0.05", "0.001").replace("20", "30")), 1, "the budget ran out"),
        (format!("{FALL} --boxes inches.csv"), 2, "inches.csv:3"),
    ] {
        let found = crumple_in(folder.path(), &[], &format!("{arguments} --out rig --json"));
        assert!(found.0 == status && found.2.contains(words), "{arguments}: {}", found.2);
        assert!(
            status == 2 || found.1.contains("\"found\": false") && folder.path().join("rig/failed-search.csv").exists()
        );
        assert!(!folder.path().join("rig/rig.toml").exists());
    }
}

#[test]
fn a_folder_that_cannot_take_the_result_is_refused_before_the_search() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(folder.path().join("rig/report.html")).unwrap();
    let (status, _, complaint) = crumple_in(folder.path(), &[], &format!("{FALL} --out rig"));
    assert!(status != 0 && complaint.contains("report.html") && !complaint.contains("searching"), "{complaint}");
}

#[cfg(unix)]
#[test]
fn an_interrupted_search_writes_its_best_rig_marked_and_in_the_users_units() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};
    let folder = tempfile::tempdir().unwrap();
    let interrupt = || {
        let mut child = Command::new(env!("CARGO_BIN_EXE_crumple"))
            .args("design --mass 330lb --height 20ft --speed 45mph --max-g 15 --out rig --force".split(' '))
            .current_dir(folder.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
        assert!(progress.next().unwrap().unwrap().contains("searching"));
        assert!(Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success());
        let output = child.wait_with_output().unwrap();
        assert!(output.status.code() == Some(1) && output.stdout.starts_with(b"NOT FULLY TRIED"));
    };
    let read = |name: &str| std::fs::read_to_string(folder.path().join("rig").join(name)).unwrap();
    interrupt();
    assert!(
        read("rig.toml").starts_with("# NOT FULLY TRIED") && read("design.json").contains("\"fully_tried\": false")
    );
    let page = read("report.html");
    assert!(page.contains("NOT FULLY TRIED") && page.contains("a motorcycle") && page.contains(" ft long"));
    assert!(![" m ", " m<", " cm", " kg", "m/s"].iter().any(|unit| page.contains(unit)));
    assert_eq!(crumple_in(folder.path(), &[], "check rig/rig.toml").0, 0);

    std::fs::write(folder.path().join("rig/rig.toml"), "# tried").unwrap();
    interrupt();
    assert!(read("rig.toml") == "# tried" && read("interrupted/rig.toml").contains("NOT FULLY TRIED"));
}

#[test]
fn a_person_gets_a_dressed_rig_with_a_bill_of_materials_and_each_choice_tried() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| crumple_in(folder.path(), &[], arguments);
    let fall = "design --mass 176lb --height 10ft --boxes 36in --trials 1 --effort 0.001 --entry-spread 0.1";
    let found = json(run(&format!("{fall} --with film --without cover,mat --out rig --json")));
    assert_eq!(
        (&found["extras"], &found["rider"]["model"]),
        (&serde_json::json!(["sheets", "film"]), &"person".into())
    );
    let [rows, layers, files] = [0, 1, 2].map(|axis| found["count"][axis].as_f64().unwrap());
    let item =
        |name: &str| found["bill_of_materials"].as_array().unwrap().iter().find(|item| item["name"] == name).unwrap();
    assert_eq!(
        [&item("Boxes")["count"], &item("Film")["count"]],
        [rows * layers * files, layers].map(|count| count as u32)
    );
    crate::near(item("Film")["size"][0].as_f64().unwrap(), 3.0 * 2.0 * (rows + files) * 0.9144, 1e-9);
    let changes =
        Vec::from_iter(found["choices"].as_array().unwrap().iter().map(|choice| choice["change"].as_str().unwrap()));
    assert_eq!(changes[..3], ["As designed", "Without sheets", "Without film"]);
    assert_eq!(json(run("run rig/rig.toml --json"))["landing"], found["results"][0]["landing"]);
    let page = std::fs::read_to_string(folder.path().join("rig/report.html")).unwrap();
    assert!(
        page.contains(&format!("Layer {layers}: {rows} by {files} of 36 x 36 x 36 in"))
            && page.contains("ft of stretch film")
    );
    assert!(![" m ", " m<", " cm", " kg", "m/s"].iter().any(|unit| page.contains(unit)));
    for (flags, words) in [
        ("--with mat --without mat", "both"),
        ("--posture feet", "--max-g"),
        ("--rider block --posture feet", "--posture"),
    ] {
        let (status, _, complaint) = run(&format!("{fall} {flags}"));
        assert!(status == 2 && complaint.contains(words), "{flags}: {complaint}");
    }
    for (sides, words) in [("24,18", "unit"), ("24x18in", "cubes"), ("missing.csv", "missing.csv")] {
        let (status, _, complaint) = run(&fall.replace("36in", sides));
        assert!(status == 2 && complaint.contains(words), "{sides}: {complaint}");
    }
}
