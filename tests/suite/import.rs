//! Bodies from CSV files, as runs write them and as people save them.

use super::cli::{crumple_in, json};
use super::*;
use proptest::prelude::*;

fn imported(bytes: impl AsRef<[u8]>) -> Result<(Vec<BodyState>, Vec<String>), String> {
    let (file, mut scenario) = (tempfile::NamedTempFile::new().unwrap(), Scenario::new(1e-3));
    std::fs::write(&file, bytes).unwrap();
    scenario.imports.push_mut(Default::default()).file = file.path().into();
    let mut simulation = Simulation::new(&scenario, &Backend::Cpu.into()).map_err(|error| error.to_string())?;
    Ok((all_bodies(&mut simulation), simulation.tracked().map(|each| each.0.to_owned()).collect()))
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let clean = "name,x,y,z,vx,sx,sy,sz,mass\nBühne,1.5,2.125,0,10,0.3048,0.3,0.3,2\n";
    let german =
        "Szene 12;;\r\n\r\nNAME; Mass ;Y;X;Z;VX;SX;SY;SZ\r\nBühne;2;2,125;1,5;0;10;0,3048;0,3;0,3\r\n;;;;;;;;\r\n";
    let units = "name\tx (cm)\ty [mm]\tz\tvx\tsx\tsy_cm\tsz\tmass in grams\rBühne\t150\t2125\t0 ft\t36 KPH\t12\"\t30\t30 Centimetres\t2000";
    let utf16: Vec<u8> = format!("\u{feff}{units}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin: Vec<u8> = german.chars().map(|each| each as u8).collect();
    let want = imported(clean).unwrap();
    assert_eq!(
        (want.0[0].position, want.0[0].velocity, &want.1[0][..]),
        ([1.5, 2.125, 0.0], [10.0, 0.0, 0.0], "Bühne")
    );
    for bytes in [format!("\u{feff}{german}").into_bytes(), latin, utf16] {
        assert_eq!(imported(&bytes).unwrap(), want);
    }
}

#[test]
fn what_is_doubtful_is_refused_with_its_row_column_and_cause() {
    for (rows, cause) in [
        ("1;1,250;0;1", "row 2, column `y` has a comma"),
        ("0;1;0;1\n\n5;NaN;0;1", "row 4, column `y` must be a finite number"),
        ("0;1;0;0", "row 2, column `size` must be positive"),
        ("0;;0;1", "row 2, column `y` is empty"),
        ("0;3 kg;0;1", "is a mass"),
        ("0;1;0;1;7", "5 cells"),
        ("0;1;0;1\n0.1;1;0;1", "(row 3 of `import.0`) overlap"),
        ("0;1.250;0;1", "has a point"),
        ("0;1;0;1\nTotal;1;0;1", "sum up"),
        ("0;1;0;\"1\n3;1;0;1", "not closed"),
        ("", "no bodies"),
    ] {
        let error = imported(format!("x;y;z;size\n{rows}")).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn the_bodies_of_one_run_start_the_next() {
    let folder = tempfile::tempdir().unwrap();
    let name = "=a \"b\" <c>";
    let first = "world.duration = 1.5\npile = [{ size = 0.3, count = [2, 2, 2] }]\nbody = [\n\
                 { name = '=a \"b\" <c>', radius = 0.2, material = 'wood', position = [2, 0.2, 0], velocity = [1, 0, 0] },\n\
                 { size = [0.7, 0.1, 0.7], material = 'wood', mass = 70, position = [0.3, 0.7, 0.3], velocity = [0, -6, 0] }]";
    std::fs::write(folder.path().join("first.toml"), first).unwrap();
    let before = json(crumple_in(folder.path(), &[], "run first.toml --out a --json"));
    let table = std::fs::read_to_string(folder.path().join("a/bodies.csv")).unwrap();
    assert!(table.contains(",wood,0,1,0.4,0.4,0.4"), "{table}");
    std::fs::write(folder.path().join("a/next.toml"), "world.duration = 0.1\n[[import]]\nfile = 'bodies.csv'").unwrap();
    let after = json(crumple_in(folder.path(), &[], "run a/next.toml --json"));
    assert!(before["boxes"]["intact"].as_u64() < Some(8) && after["boxes"] == before["boxes"], "{after}");
    let [was, is] = [&before, &after].map(|summary| &summary["tracked"][name]);
    let number = |value: &serde_json::Value| value.as_f64().unwrap();
    near(number(&is["position"][0]), number(&was["position"][0]) + 0.1 * number(&was["velocity"][0]), 1e-3);
    near(number(&after["energy"]["kinetic"]), number(&before["energy"]["kinetic"]), 1.0);
}

#[test]
fn a_scenarios_keys_and_words_may_be_in_any_case() {
    let typed = "[World]\nDuration = '10 MS'\nUntil = 'Rest'\n[[PILE]]\nSize = 1\nCount = [2, 2, 1]\nPattern = 'Brick'\nMaterial = 'Wood'";
    let [a, b] = [typed, &typed.to_lowercase()].map(|text| summary(&scenario(text), Backend::Cpu).state_hash);
    assert_eq!(a, b);
    assert!(
        Scenario::parse("a", "[world]\nduration = 1\nDuration = 2", &[]).unwrap_err().to_string().contains("twice")
    );
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let deep = ["[".repeat(100_000), "{a=".repeat(100_000)];
    for text in deep.iter().map(|value| format!("a = {value}")).chain([format!("{}a = 1", "a.".repeat(100_000))]) {
        assert!(Scenario::parse("a", &text, &[]).is_err() && Scenario::load("stunt", &[text]).is_err());
    }
}

proptest! {
    #![proptest_config(seeded(200))]
    #[test]
    fn any_rows_give_bodies_or_a_cause(rows in "([-0-9.,eE \"';\n]{0,5}(cm|é|%)?;){0,9}") {
        let found = imported(format!("x;y;z;radius\n{rows}"));
        prop_assert!(found.map_or_else(|error| error.contains("help:"), |found| !found.0.is_empty()));
    }

    #[test]
    fn any_override_gives_a_scenario_or_a_cause(setting in "((pile|rider|Size|count|0|1|materials|é)\\.?){0,4}=?[\\[\\]{}0-9a-e,.\"' =]{0,9}") {
        prop_assert!(Scenario::load("stunt", &[setting]).map_or_else(|error| error.to_string().contains("help:"), |found| !found.piles.is_empty() || found.rider.is_some()));
    }
}
