//! Scenarios as people write them, and what is said of those that are wrong.

use crate::cli::{crumple_in, json};
use crate::{built_in, near, scenario};
use crumple::{Backend, Error, InputError, Scenario, Simulation};

const PLAIN: &str = "[world]\nduration = 1\n\n[[body]]\nname = \"café\"\nsize = 0.3\n";

fn refusal(toml: &str, overrides: &[&str]) -> InputError {
    let overrides: Vec<String> = overrides.iter().map(|text| text.to_string()).collect();
    match Scenario::parse("rig.toml", toml, &overrides)
        .and_then(|scenario| Simulation::new(&scenario, &Backend::Cpu.into()))
    {
        Err(Error::Input(error)) => *error,
        other => panic!("{toml} {overrides:?} gave {:?}", other.err()),
    }
}

#[test]
fn a_mistake_is_named_with_its_line_its_cause_and_a_way_out() {
    for (added, line, words) in [
        ("postion = [0, 1, 0]", 7, ["unknown key `postion`", "did you mean `position`?"]),
        ("mass = '3 m'", 7, ["`body.0.mass` must be a mass", "is a length"]),
        ("mass = 0", 7, ["must be positive", "kg"]),
        ("mass = nan", 7, ["mass", "finite"]),
        ("velocity = [1, 2]", 7, ["`body.0.velocity`", "[x, y, z]"]),
        ("velocity = [1e9, 0, 0]", 7, ["velocity", "limits"]),
        ("fixed = 'yes'", 7, ["`body.0.fixed`", "boolean"]),
        ("fixed = true\nvelocity = [1, 0, 0]", 8, ["cannot take effect", "fixed"]),
        ("material = 'cardbord'", 7, ["unknown material", "`cardboard`"]),
        ("radius = 1", 4, ["`size`", "not both"]),
        ("orientation = [0, 90, 0, 0]", 7, ["unit quaternion", "sin(t/2)"]),
        ("position = [0, 0, 0]", 7, ["`café` and the ground overlap", "centre"]),
        ("mass = 3 kg", 7, ["not valid TOML", "quotes"]),
        ("[[body]]\nname = 'café'\nsize = 1", 8, ["two bodies", "own name"]),
        ("[[body]]\nname = 'inner'\nradius = 0.01\nposition = [0, 0.15, 0]", 10, ["`café` and `inner`", "overlap"]),
        ("[pile]\ncount = [1, 1, 1]", 7, ["list of tables", "[[pile]]"]),
        ("[[pile]]\nsize = 1", 7, ["`pile.0` has no `count`", "add"]),
        ("[[pile]]\nsize = 1\ncount = [9999, 9999, 9999]", 9, ["bodies", "limit"]),
        ("[[pile]]\nsize = 1\ncount = [1, 1, 1]\npattern = 'bricks'", 10, ["pattern", "`brick`"]),
        ("[materials.foam]\nplateau = 0.5", 8, ["no effect", "cardboard"]),
        ("[rider]\nmass = 90\n[rider.launch]\nspeed = 9\nangle = 20\nheight = 5", 11, ["angle", "20 deg"]),
    ] {
        let error = refusal(&format!("{PLAIN}{added}\n"), &[]);
        let text = error.to_string();
        assert!(
            text.contains(&format!("rig.toml:{line}:")) && words.iter().all(|word| text.contains(word)),
            "{added}:\n{text}"
        );
        assert!(error.help.is_some(), "{text}");
    }
}

#[test]
fn a_mistake_in_an_override_is_laid_at_its_door() {
    for (setting, word) in [
        ("world.duraton=2", "`duration`"),
        ("body.0.size=big", "length"),
        ("body.3.size=1", "numbered from 0"),
        ("body.size=1", "numbered from 0"),
        ("world.duration.x=1", "single value"),
        ("world.time_step=0.05", "longest stable step is 0.001 s"),
        ("world.duration=1e6", "steps"),
        ("format=2", "newer"),
        ("materials.cardboard.edge_crush=32", "32 ECT"),
        ("nonsense", "key and a value"),
    ] {
        let error = refusal(PLAIN, &["world.seed=2", setting]);
        assert!(error.place == Some(format!("--set {setting}")) && error.to_string().contains(word), "{error}");
    }
}

#[test]
fn overrides_take_what_a_shell_leaves_of_them() {
    let settings =
        ["rider.mass=200 kg", "pile.0.gap=[5 cm, 0, \"1 in\"]", "pile.0.count.1=7", "materials.cardboard.plateau=0.2"];
    let scenario = built_in("stunt", &settings);
    assert_eq!(
        (scenario.rider.unwrap().mass, scenario.piles[0].gap, scenario.piles[0].count),
        (200.0, [0.05, 0.0, 0.0254], [25, 7, 4])
    );
    assert_eq!(scenario.materials["cardboard"].plateau, Some(0.2));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<u8>>();
    let folder = tempfile::tempdir().unwrap();
    for bytes in [
        format!("\u{feff}{}", PLAIN.replace('\n', "\r\n")).into_bytes(),
        PLAIN.replace('\n', "\r").into_bytes(),
        utf16(&format!("\u{feff}{PLAIN}"), u16::to_le_bytes),
        utf16(&format!("\u{feff}{PLAIN}"), u16::to_be_bytes),
        PLAIN.chars().map(|c| c as u8).collect(),
    ] {
        std::fs::write(folder.path().join("rig.toml"), bytes).unwrap();
        assert_eq!(Scenario::load(folder.path().join("rig.toml"), &[]).unwrap().bodies, scenario(PLAIN).bodies);
    }
}

#[test]
fn the_step_is_derived_without_regard_to_the_duration() {
    for duration in ["world.duration=0.01", "world.duration=100"] {
        near(Simulation::new(&built_in("stunt", &[duration]), &Backend::Cpu.into()).unwrap().time_step(), 2.5e-4, 0.0);
    }
}

#[test]
fn a_step_that_lets_bodies_through_earns_a_warning() {
    let toml = "world = { duration = 1, time_step = 0.001 }\nbody = [{ radius = 0.01, position = [0, 50, 0] }]";
    assert!(Simulation::new(&scenario(toml), &Backend::Cpu.into()).unwrap().warnings()[0].contains("pass through"));
}

#[test]
fn every_built_in_scenario_is_valid_and_described() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios")).unwrap();
    let listed = json(crumple_in(&std::env::temp_dir(), &[], "list --json"));
    let names =
        Vec::from_iter(listed["scenarios"].as_array().unwrap().iter().map(|each| each["name"].as_str().unwrap()));
    assert_eq!(files.count(), names.len());
    for name in names {
        let scenario = built_in(name, &[]);
        assert!(scenario.name.as_deref() == Some(name) && scenario.description.is_some());
        assert_eq!(Simulation::new(&scenario, &Backend::Cpu.into()).unwrap().warnings(), [""; 0], "{name}");
    }
}

#[test]
fn what_is_allowed_but_doubtful_earns_a_warning() {
    for (toml, words) in [
        ("materials.cardbord.kinetic_friction = 0.1\nbody = [{ size = 1 }]", "`cardbord`"),
        (
            "body = [{ name = 'cube', size = 1, material = 'steel', position = [0, 0.46, 0] }]",
            "`cube` and the ground start pressed",
        ),
        (
            "materials.gel.youngs_modulus = 1e4\nbody = [{ name = 'ball', radius = 0.02, material = 'gel', velocity = [0, -20, 0] }]",
            "`ball` was squashed",
        ),
    ] {
        let run = crate::summary(&scenario(&format!("world.duration = 0.02\n{toml}")), Backend::Cpu);
        assert!(run.warnings.iter().any(|warning| warning.contains(words)), "{toml}: {:?}", run.warnings);
    }
}

#[test]
fn windows_1252_keeps_its_units_and_names_wherever_they_stand() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (padding, name) in [(0, "a"), (0, "boîte"), (0, "£3"), (400_000, "Größe"), (255, "é")] {
        let text =
            format!("#{}\nworld.duration = '250 µs'\n[[body]]\nsize = 1\nname = '{name}' # é", "-".repeat(padding));
        for bytes in [text.chars().map(|c| c as u8).collect(), text.clone().into_bytes()] {
            std::fs::write(&file, bytes).unwrap();
            let read = Scenario::load(&file, &[]).unwrap();
            assert_eq!((read.world.duration, read.bodies[0].name.as_deref()), (250.0 * 1e-6, Some(name)));
        }
    }
    std::fs::write(&file, PLAIN.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()).unwrap();
    assert!(Scenario::load(&file, &[]).unwrap_err().to_string().contains("byte-order mark"));
}

#[test]
fn text_that_would_be_costly_to_parse_is_refused_by_its_limit() {
    let dotted = String::from_iter((0..10_000).map(|n| format!("k{n}{} = 1\n", ".a".repeat(40))));
    let costly = [dotted, "[[body]]\n".repeat(350_000)];
    for text in costly {
        let error = Scenario::parse("a.toml", &text, &[]).unwrap_err().to_string();
        assert!(error.contains("over the limit of 9000000 tokens"), "{error}");
    }
}

#[test]
fn text_from_a_web_page_or_another_keyboard_is_refused_with_its_cause() {
    for (text, cause) in
        [("```toml\n[world]\nduration = 1\n```", "Markdown"), ("［world］\nduration = 1", "full-width")]
    {
        assert!(Scenario::parse("a.toml", text, &[]).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn three_angles_turn_a_body_about_x_then_y_then_z() {
    let turned = |orientation: &str| {
        let toml = format!(
            "world = {{ duration = 1 }}\nbody = [{{ size = 1, position = [0, 2, 0], orientation = {orientation} }}]"
        );
        let scenario = crumple::Scenario::parse("a.toml", &toml, &[]).map_err(|error| error.to_string())?;
        Ok::<_, String>(glam::DQuat::from_array(scenario.bodies[0].orientation.unwrap()))
    };
    let slope = glam::DQuat::from_rotation_z(30_f64.to_radians());
    for orientation in
        ["[0, 0, 30]", "['0', '0 deg', '30°']", "[0, 0, '0.5235987756 rad']", "[0, 0, 0.2588190451, 0.9659258263]"]
    {
        assert!(turned(orientation).unwrap().abs_diff_eq(slope, 1e-9), "{orientation}");
    }
    // A quarter turn about x takes y to z, and one about y then takes z to x.
    assert!((turned("[90, 90, 0]").unwrap() * glam::DVec3::Y).abs_diff_eq(glam::DVec3::X, 1e-9));
    assert!(
        turned("[0, 30]").unwrap_err().contains("three angles")
            && turned("[0, 0, '3 kg']").unwrap_err().contains("mass")
    );
}
