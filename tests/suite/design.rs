//! `crumple design`, on a fall that is small enough to search in seconds.

use crate::cli::{crumple_in, json};

const FALL: &str = "design --mass 150kg --height 4m --max-g 15 --trials 3 --effort 0.01";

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
    assert!(found["peak_g"].as_f64().unwrap() <= 15.0);

    let again = json(run("run rig/rig.toml --json"));
    assert_eq!(again["landing"]["peak_g"], found["results"][0]["landing"]["peak_g"]);
    assert_eq!(again["bodies"], found["boxes"].as_u64().unwrap() + 1);
    let page = std::fs::read_to_string(folder.path().join("rig/report.html")).unwrap();
    assert!(page.contains("&lt;i&gt;big") && !page.contains("<i>") && !page.contains("<script"));
}

#[test]
fn with_no_rig_it_names_the_limit_and_writes_none() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("inches.csv"), "length,width,height,ect\n\n24,24,24,32\n").unwrap();
    for (arguments, status, words) in [
        (format!("{FALL} --max-height 20cm"), 1, "--max-height"),
        (format!("{FALL} --max-footprint 1x1"), 1, "--max-footprint"),
        (FALL.replace("150kg", "20kg"), 1, "--max-g"),
        (FALL.replace("--height 4m", "--ramp 15,20deg,1 --obstacle 3"), 1, "does not clear"),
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
