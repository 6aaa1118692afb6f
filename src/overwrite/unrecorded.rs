//! Results from before Crumple kept a record of them, which are known by their contents and their time.

use super::record_of;
use crate::scenario::Scenario;
use std::io::Read;
use std::path::Path;
use std::time::Duration;

/// A command writes its results within this time of its JSON file, and so does a copy of the folder.
const TOGETHER: Duration = Duration::from_secs(5);

const SEARCH: &str =
    "boxes,price,box,base,rows,layers,files,pattern,fill,front_gap,entry_point,trials,peak_g,lowest,reach,outcome\n";

/// Each command's JSON file, a key that it has, and the other results with how each begins. Any of them may have plots.
type Layout = (&'static str, &'static str, &'static [(&'static str, &'static str)]);

const LAYOUTS: [Layout; 6] = [
    (
        "summary.json",
        "state_hash",
        &[
            ("tracks.csv", "time,name,x,y,z,vx,vy,vz,sx,sy,sz,state,qx,qy,qz,qw,wx,wy,wz\n"),
            ("tracks.csv", "time,name,x,y,z,vx,vy,vz,sx,sy,sz,state,qx,qy,qz,qw,wx,wy,wz,fx,fy,fz,tx,ty,tz\n"),
            (
                "bodies.csv",
                "id,name,shape,x,y,z,vx,vy,vz,sx,sy,sz,mass,state,qx,qy,qz,qw,wx,wy,wz,material,fixed,rotation,ox,oy,oz\n",
            ),
            (
                "debris.csv",
                "id,size,mass,landed,landing_time,landing_x,landing_z,landing_range,landing_energy,x,y,z,range\n",
            ),
            ("race.csv", "place,boat,time,penalties,last_rule,turns_owed,start,marks,contacts,capsizes\n"),
        ],
    ),
    (
        "design.json",
        "what_if",
        &[("rig.toml", "format = 1\nname = "), ("report.html", "<!doctype html>"), ("search.csv", SEARCH)],
    ),
    ("sweep.json", "variants", &[("sweep.csv", "variant,")]),
    (
        "polar.json",
        "others",
        &[("polar.csv", "model,wind_kn,angle_deg,speed_kn,made_good_kn,leeway_deg,heel_deg,boom_deg\n")],
    ),
    ("bench.json", "crossovers", &[]),
    ("validation.json", "parts", &[]),
];

fn begins(path: &Path, opening: &str) -> bool {
    let mut bytes = vec![0; opening.len()];
    std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut bytes)).is_ok() && bytes == opening.as_bytes()
}

/// Whether no cell has been added to a row; and, as a sweep's columns vary, whether its JSON names each.
fn is_plain_table(path: &Path, json: &str) -> bool {
    let Ok(mut table) = csv::Reader::from_path(path) else { return false };
    let is_known = |heading: &str| heading == "error" || heading.rsplit('.').take(1).all(|key| json.contains(key));
    (!path.ends_with("sweep.csv") || table.headers().is_ok_and(|headings| headings.iter().all(is_known)))
        && table.byte_records().all(|row| row.is_ok())
}

/// Whether a design's rig has no comment of the user's, and still has the mass and the boxes that its description gives.
fn is_plain_rig(path: &Path) -> bool {
    const COMMENTS: [&str; 3] = ["# It is about to touch the pile", "# long, high, wide", "# kg in each box"];
    let text = std::fs::read_to_string(path).unwrap_or_default();
    let Ok(Scenario { description: Some(said), rider: Some(rider), piles, .. }) = Scenario::parse("", &text, &[])
    else {
        return false;
    };
    let boxes: f64 = piles.iter().map(|pile| pile.count.map(|count| count as f64).iter().product::<f64>()).sum();
    let numbers = Vec::from_iter(said.split(' ').filter_map(|word| word.parse::<f64>().ok()));
    let is_own = |line: &str| line.starts_with("name = ") || COMMENTS.iter().any(|comment| line.contains(comment));
    matches!(numbers[..], [count, mass, _] if count == boxes && (mass - rider.mass).abs() < 1e-3)
        && text.lines().filter(|line| line.contains('#')).all(is_own)
}

pub(super) fn is_own(path: &Path) -> bool {
    let changed = |path: &Path| path.metadata().and_then(|facts| facts.modified()).ok();
    let has_ending = |ending: &str| path.extension().is_some_and(|own| own == ending);
    let belongs = |(name, key, others): &Layout| {
        let anchor = path.with_file_name(name);
        let openings = others.iter().filter(|other| path.ends_with(other.0)).map(|other| other.1);
        let mut openings =
            openings.chain(has_ending("svg").then_some("<svg")).chain(path.ends_with(name).then_some("{"));
        if !openings.any(|opening| begins(path, opening)) || record_of(&anchor).exists() {
            return false;
        }
        let json = std::fs::read_to_string(&anchor).unwrap_or_default();
        serde_json::from_str::<serde_json::Value>(&json).is_ok_and(|all| all["format"] == 1 && all.get(key).is_some())
            && changed(path).zip(changed(&anchor)).is_some_and(|(own, anchor)| own <= anchor + TOGETHER)
            && (!has_ending("csv") || is_plain_table(path, &json))
            && (!has_ending("toml") || is_plain_rig(path))
    };
    // A search that failed wrote nothing else.
    LAYOUTS.iter().any(belongs)
        || path.ends_with("failed-search.csv") && begins(path, SEARCH) && is_plain_table(path, "")
}
