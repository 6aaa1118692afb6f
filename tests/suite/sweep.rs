//! Batched worlds, and the sweeps that are made of them.

use crate::cli::{crumple_in, json};
use crate::{BACKENDS, built_in, scenario, summary};
use crumple::{Summary, run_batch};
use std::sync::Mutex;

#[test]
fn each_world_of_a_batch_has_the_bits_that_it_has_alone() {
    let landing = |more: &[&str]| {
        built_in("stunt", &[&["pile.0.count=[4,2,3]", "rider.position.1=1.31", "world.duration=0.06"], more].concat())
    };
    let rests = ["rider.velocity=[0,0,0]", "rider.position=[0.8,1.3,0]", "rider.mass=5", "world.duration=0.5"];
    let worlds = [
        landing(&[]),
        landing(&[
            "rider.mass=400",
            "world.gravity=3",
            "world.ground=ice",
            "world.time_step=1e-4",
            "world.duration=0.02",
        ]),
        landing(&["rider.mass=-1"]),
        landing(&["materials.cardboard.humidity=0.9", "pile.0.size=0.28", "rider.material=asphalt"]),
        landing(&rests),
        scenario("world.duration = 0.01\nair = {}\nbody = [{ radius = 0.1, position = [0, 1, 0] }]"),
    ];
    let plain = |summary: Summary| {
        let mut keys = serde_json::to_value(summary).unwrap();
        keys.as_object_mut().unwrap().retain(|key, _| !key.ends_with("_seconds"));
        keys
    };
    for backend in BACKENDS {
        let results = Mutex::new(Vec::new());
        run_batch(&worlds, &backend.into(), |index, result| results.lock().unwrap().push((index, result))).unwrap();
        let results = results.into_inner().unwrap();
        assert_eq!(results.len(), worlds.len());
        for (index, result) in results {
            assert_eq!(result.is_err(), index == 2);
            result
                .into_iter()
                .for_each(|got| assert_eq!(plain(got), plain(summary(&worlds[index], backend)), "{index}"));
        }
    }
}

#[test]
fn shards_merge_to_the_unsharded_table_and_a_sweep_goes_on_where_it_stopped() {
    let folder = tempfile::tempdir().unwrap();
    let (run, read) = (
        |arguments: &str| crumple_in(folder.path(), &[], arguments),
        |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap(),
    );
    let sweep =
        "sweep box-drop --set world.duration=0.02 --vary world.gravity=[1,2,1e9] --vary name=[=a,<b>] --seeds 2";
    let whole = json(run(&format!("{sweep} --out whole --json")));
    let rows = whole["rows"].as_array().unwrap();
    assert_eq!((rows.len(), rows.iter().filter(|row| row["error"].is_string()).count()), (12, 4));
    assert!(read("whole/sweep.csv").contains("\n0,1,'=a,1,,") && !read("whole/energy-kinetic.svg").contains("<b>"));

    for (shard, out) in [(1, "a"), (3, "b")] {
        assert_eq!(run(&format!("{sweep} --shard {shard}/3 --out {out}")).0, 0);
    }
    let (status, _, complaint) = run("merge a b");
    assert!(
        status == 1 && complaint.contains("shard 2/3") && !folder.path().join("a/sweep.csv").exists(),
        "{complaint}"
    );
    assert_eq!((run(&format!("{sweep} --shard 2/3 --out a")).0, run("merge a b --out merged").0), (0, 0));
    assert_eq!(
        (read("merged/sweep.csv"), read("merged/sweep.json")),
        (read("whole/sweep.csv"), read("whole/sweep.json"))
    );

    std::fs::write(folder.path().join("b/variants/2.json"), "{").unwrap();
    assert!(run(&format!("{sweep} --out b")).2.contains("1 of 12 variants were already done"));
    assert_eq!(read("b/sweep.csv"), read("whole/sweep.csv"));
    for (arguments, cause) in [
        (format!("{sweep} --set world.sleep=false --out b"), "another sweep"),
        (sweep.replace("gravity", "gravty"), "`gravity`"),
    ] {
        let (status, _, complaint) = run(&arguments);
        assert!(status == 2 && complaint.contains(cause), "{complaint}");
    }
}
