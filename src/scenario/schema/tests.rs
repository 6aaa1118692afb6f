use super::*;
use crate::scenario::written::Written;
use proptest::prelude::*;
use serde::Deserialize;

static VALIDATOR: LazyLock<jsonschema::Validator> = LazyLock::new(|| jsonschema::draft7::new(&schema()).unwrap());

/// Whether both accept it. It panics if they differ.
#[track_caller]
fn is_accepted(document: &Value) -> bool {
    let text = toml::to_string(document).unwrap();
    let read = Written::new("test", &text, &[]).read::<crate::Scenario>();
    assert_eq!(VALIDATOR.is_valid(document), read.is_ok(), "{text}\nthe reader: {:?}", read.as_ref().err());
    read.is_ok()
}

/// The least that a node accepts.
fn least(node: &Value) -> Value {
    let first = node["type"].get(0).unwrap_or(&node["type"]);
    match first.as_str() {
        None => words(node)[0].into(),
        Some("object") => {
            let required = node["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            Map::from_iter(required.map(|key| (key.to_owned(), least(&node["properties"][key])))).into()
        }
        Some("array") => vec![least(&node["items"]); node["minItems"].as_u64().unwrap_or(1) as usize].into(),
        Some("string") => "a".into(),
        Some("boolean") => true.into(),
        _ => 1.into(),
    }
}

/// Makes a whole document of a table.
type Wrap<'a> = &'a dyn Fn(Value) -> Value;

fn each_table(node: &Value, wrap: Wrap, visit: &mut dyn FnMut(&Value, Wrap)) {
    if node["items"].is_object() {
        each_table(&node["items"], &|item| wrap(json!([item])), visit);
    } else if node["additionalProperties"].is_object() {
        each_table(&node["additionalProperties"], &|item| wrap(json!({ "Name": item })), visit);
    } else if let Some(keys) = node["properties"].as_object() {
        visit(node, wrap);
        keys.iter().for_each(|(key, child)| each_table(child, &|value| wrap(with(node, key, value)), visit));
    }
}

fn with(table: &Value, key: &str, value: Value) -> Value {
    let mut keys = least(table);
    keys.as_object_mut().unwrap().remove(&key.to_lowercase());
    keys[key] = value;
    keys
}

#[test]
fn the_schema_and_the_reader_agree_on_every_key_with_every_sort_of_value() {
    let values = json!([
        0, 1, -1, 2.5, true, false, "", "a", " C ", "REST", " Brick", "Semi-Implicit", "port", "kinney-graham", "3", "0",
        "2.5", "-2", "-0", "1e3", "1,000", "30 cm", "2 KG", "45 mph", "20°", "1 g", "-1 g", "NNE", "south-west", "nn",
        [], [1], [1, 2], [1, 2, 3], [0, 1, 1], [1.5, 1, 1], ["1 m", 2, "3"], ["1 s", 2, 3], [0, 0, 0, 1], ["a", "b"],
        [[1, 2], [3, 4]], [[1, 2, 3], [4, 5, 6]], [[1, 2], [3, 4], [5, 6]], [[]], [{}], {}, { "rest": {} }, { "x": "a" },
        { "a": [] },
    ]);
    let mut keys = 0;
    each_table(&OUTLINE, &|document| document, &mut |table, wrap| {
        for (key, child) in table["properties"].as_object().unwrap() {
            assert!(is_accepted(&wrap(with(table, key, least(child)))), "{key}");
            assert!(is_accepted(&wrap(with(table, &key.to_uppercase(), least(child)))), "{key}");
            assert!(!is_accepted(&wrap(with(table, &format!("{key}z"), least(child)))), "{key}");
            assert!(!VALIDATOR.is_valid(&wrap(with(table, key, Value::Null))), "{key}");
            values.as_array().unwrap().iter().for_each(|value| _ = is_accepted(&wrap(with(table, key, value.clone()))));
            let mut without = least(table);
            without.as_object_mut().unwrap().remove(key);
            is_accepted(&wrap(without));
            keys += 1;
        }
        // The reader's own list of a table's keys has their aliases too.
        let known = Scenario::deserialize(wrap(with(table, "?", 1.into()))).unwrap_err().to_string();
        known.split('`').skip(3).step_by(2).for_each(|key| _ = is_accepted(&wrap(with(table, key, "a".into()))));
    });
    assert!(keys > 140, "{keys}");
}

#[test]
fn every_built_in_scenario_is_valid() {
    for name in Scenario::built_in_names() {
        assert!(is_accepted(&toml::from_str(Scenario::built_in_text(name).unwrap()).unwrap()), "{name}");
    }
}

fn unit() -> impl Strategy<Value = String> {
    let words = Vec::from_iter(Dimension::iter().flat_map(|each| each.units()).flat_map(|unit| unit.0).copied());
    let word = |words: Vec<&'static str>| (prop::sample::select(words), "(s|S| |\\.|x)?", any::<bool>());
    let word = move |words| {
        word(words)
            .prop_map(|(word, end, is_upper)| if is_upper { word.to_uppercase() } else { word.to_owned() } + &end)
    };
    let above = word(vec!["m", "kg", "n", "lbf", "deg", "n·s", "ns", "foot", "kgm/s"]);
    let below = word(vec!["m", "s", "in", "hour", "s/s", "s per s", "metre"]);
    let quotient =
        ("(square )?", above, "/| per | / |per", "(square |cubic ){0,1}", below, "(\\^?[23]|²|³| squared| cubed)?");
    prop_oneof![word(words), quotient.prop_map(|(a, b, c, d, e, f)| [a, b, c, d, e, f].concat())]
}

proptest! {
    #![proptest_config(crate::seeded(4000))]
    #[test]
    fn they_agree_on_the_text_of_a_quantity(number in " ?[+−-]?[01]{0,2}([.,]5{0,4})?(e-?3)?[ .^]{0,2}", unit in unit()) {
        static PATTERNS: LazyLock<Vec<jsonschema::Validator>> = LazyLock::new(|| {
            Dimension::iter().map(|dimension| jsonschema::draft7::new(&json!({ "pattern": quantity(dimension) })).unwrap()).collect()
        });
        for text in [number.clone(), number + &unit, format!("2 {unit}")] {
            for (dimension, pattern) in Dimension::iter().zip(&*PATTERNS) {
                let read = crate::scenario::units::parse(&text, dimension);
                prop_assert_eq!(pattern.is_valid(&json!(text)), read.is_ok(), "{:?} as {:?}: {:?}", text, dimension, read);
            }
        }
    }
}
