//! Everyday units, read into SI; and SI values, written for people.

use std::f64::consts::PI;
use strum::{EnumIter, IntoEnumIterator};

const INCH: f64 = 0.0254;
const FOOT: f64 = 0.3048;
const MILE: f64 = 1609.344;
const POUND: f64 = 0.453_592_37;
const POUND_FORCE: f64 = POUND * STANDARD_GRAVITY;

/// The g of "15 g", in m/s2.
pub(crate) const STANDARD_GRAVITY: f64 = 9.806_65;

/// What a key measures. It decides what `lb`, `g` and `kn` mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter)]
pub(crate) enum Dimension {
    Number,
    Length,
    Mass,
    Time,
    Speed,
    Acceleration,
    Angle,
    Spin,
    Force,
    ForcePerLength,
    Pressure,
    Energy,
    Density,
    ArealDensity,
    Damping,
    Impulse,
    Frequency,
    MassRate,
}

use Dimension::*;

/// Spellings, in lower case and singular, and the SI value of one.
type Spelt = (&'static [&'static str], f64);

impl Dimension {
    /// Its name with an article, a value as one would type it, and the unit of a bare number.
    pub(super) fn described(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Number => ("a plain number", "30 %", ""),
            Length => ("a length", "30 cm", "m"),
            Mass => ("a mass", "150 kg", "kg"),
            Time => ("a time", "2 s", "s"),
            Speed => ("a speed", "45 mph", "m/s"),
            Acceleration => ("an acceleration", "9.81 m/s2", "m/s2"),
            Angle => ("an angle", "20 deg", "rad"),
            Spin => ("an angular velocity", "60 rpm", "rad/s"),
            Force => ("a force", "2 kN", "N"),
            ForcePerLength => ("a force per length", "32 lbf/in", "N/m"),
            Pressure => ("a pressure", "70 GPa", "Pa"),
            Energy => ("an energy", "4 J", "J"),
            Density => ("a density", "2500 kg/m3", "kg/m3"),
            Damping => ("a force per speed", "0.8 N s/m", "N s/m"),
            Impulse => ("an impulse", "20 N s", "N s"),
            Frequency => ("a frequency", "50 Hz", "Hz"),
            MassRate => ("a mass per time", "2 t/h", "kg/s"),
            ArealDensity => ("a mass per area", "680 g/m2", "kg/m2"),
        }
    }

    /// The units that are not the quotient of two others.
    pub(super) fn units(self) -> &'static [Spelt] {
        match self {
            Number => &[(&["%", "percent"], 0.01)],
            Length => &[
                (&["m", "metre", "meter"], 1.0),
                (&["km", "kilometre", "kilometer"], 1e3),
                (&["cm", "centimetre", "centimeter"], 1e-2),
                (&["mm", "millimetre", "millimeter"], 1e-3),
                (&["um", "µm", "μm", "micron", "micrometre", "micrometer"], 1e-6),
                (&["in", "inch", "inches", "\"", "″"], INCH),
                (&["ft", "foot", "feet", "'", "′"], FOOT),
                (&["yd", "yard"], 3.0 * FOOT),
                (&["mi", "mile"], MILE),
            ],
            Mass => &[
                (&["kg", "kilo", "kilogram", "kilogramme"], 1.0),
                (&["g", "gram", "gramme"], 1e-3),
                (&["t", "tonne"], 1e3),
                (&["lb", "lbm", "pound"], POUND),
                (&["oz", "ounce"], POUND / 16.0),
                (&["st", "stone"], 14.0 * POUND),
                (&["slug"], POUND_FORCE / FOOT),
            ],
            Time => &[
                (&["s", "sec", "second"], 1.0),
                (&["ms", "msec", "millisecond"], 1e-3),
                (&["us", "µs", "μs", "microsecond"], 1e-6),
                (&["ns", "nanosecond"], 1e-9),
                (&["min", "minute"], 60.0),
                (&["h", "hr", "hour"], 3600.0),
            ],
            Speed => &[
                (&["mph"], MILE / 3600.0),
                (&["kph", "kmh", "kmph"], 1.0 / 3.6),
                (&["fps"], FOOT),
                (&["kn", "kt", "knot"], 1852.0 / 3600.0),
            ],
            Acceleration => &[(&["g"], STANDARD_GRAVITY)],
            Angle => &[
                (&["rad", "radian"], 1.0),
                (&["deg", "degree", "°"], PI / 180.0),
                (&["rev", "turn", "revolution"], 2.0 * PI),
            ],
            Spin => &[(&["rpm"], PI / 30.0)],
            Force => &[
                (&["n", "newton"], 1.0),
                (&["kn", "kilonewton"], 1e3),
                (&["lbf", "lb", "pound", "pound-force", "pounds-force"], POUND_FORCE),
                (&["kgf"], STANDARD_GRAVITY),
            ],
            Pressure => &[
                (&["pa", "pascal"], 1.0),
                (&["kpa", "kilopascal"], 1e3),
                (&["mpa", "megapascal"], 1e6),
                (&["gpa", "gigapascal"], 1e9),
                (&["psi"], POUND_FORCE / (INCH * INCH)),
            ],
            Energy => &[
                (&["j", "joule"], 1.0),
                (&["kj", "kilojoule"], 1e3),
                (&["ftlbf", "ft·lbf", "ft*lbf", "ft-lbf", "ft-lb"], 12.0 * INCH * POUND_FORCE),
            ],
            ArealDensity => &[(&["gsm"], 1e-3)],
            ForcePerLength => &[(&["ect"], POUND_FORCE / INCH)],
            Impulse => &[
                (&["ns", "n·s", "n*s", "n-s", "kgm/s"], 1.0),
                (&["kns"], 1e3),
                (&["lbfs", "lbf·s", "lbf*s", "lbf-s"], POUND_FORCE),
            ],
            Damping => &[(&["kg/s"], 1.0)],
            Frequency => &[
                (&["hz", "hertz", "/s"], 1.0),
                (&["khz", "kilohertz"], 1e3),
                (&["/min"], 1.0 / 60.0),
                (&["/h"], 1.0 / 3600.0),
            ],
            Density | MassRate => &[],
        }
    }

    /// The numerator, the denominator and the denominator's power.
    pub(super) fn quotient(self) -> Option<(Self, Self, i32)> {
        match self {
            Speed => Some((Length, Time, 1)),
            Acceleration => Some((Length, Time, 2)),
            Spin => Some((Angle, Time, 1)),
            ForcePerLength => Some((Force, Length, 1)),
            Damping => Some((Impulse, Length, 1)),
            Pressure => Some((Force, Length, 2)),
            Density => Some((Mass, Length, 3)),
            MassRate => Some((Mass, Time, 1)),
            ArealDensity => Some((Mass, Length, 2)),
            _ => None,
        }
    }

    /// The SI value of the unit that follows the number in this text; `None` if it is bare.
    fn unit_of(self, text: &str) -> Option<f64> {
        let unit = split_number(text.trim()).1;
        parse(&format!("1 {unit}"), self).ok().filter(|_| !unit.trim().is_empty())
    }

    fn factor(self, unit: &str) -> Option<f64> {
        let find = |word: &str| self.units().iter().find(|unit| unit.0.contains(&word)).map(|unit| unit.1);
        // "ms" is no plural of "m", so only longer words lose their s.
        let singular = || unit.strip_suffix('s').filter(|stem| stem.len() > 1).and_then(find);
        find(unit).or_else(singular).or_else(|| {
            let (above, below, power) = self.quotient()?;
            let (top, bottom) = unit.split_once('/')?;
            let bottom = if power == 1 { bottom } else { bottom.strip_suffix(&power.to_string())? };
            Some(above.factor(top)? / below.factor(bottom)?.powi(power))
        })
    }
}

/// Reads a number with an optional unit, such as `45 mph`. The error completes "the key ...".
pub(crate) fn parse(text: &str, dimension: Dimension) -> Result<f64, String> {
    let (wanted, example, _) = dimension.described();
    let advice = format!("\nwrite an SI number, or one with a unit, such as \"{example}\"");
    let clean = text.trim().replace('−', "-");
    let (number, unit) = split_number(&clean);
    if number.contains(',') && comma_is_ambiguous(number) {
        return Err(format!(
            "has a comma in \"{text}\" that may mark thousands or decimals\nwrite it with a point, or with no separator"
        ));
    }
    let Ok(value) = number.replace(',', ".").parse::<f64>() else {
        return Err(format!("must be {wanted}, but \"{text}\" does not start with a number{advice}"));
    };
    let spelling = powered(unit.to_lowercase().replace(" per ", "/")).replace('²', "2").replace('³', "3");
    let spelling = spelling.replace(is_ignored, "");
    if spelling.is_empty() {
        return Ok(value);
    }
    if let Some(factor) = dimension.factor(&spelling) {
        return Ok(value * factor);
    }
    Err(match Dimension::iter().find(|other| other.factor(&spelling).is_some()) {
        Some(other) => format!("must be {wanted}, but \"{text}\" is {}{advice}", other.described().0),
        None => format!("must be {wanted}, but `{}` is not a known unit{advice}", unit.trim()),
    })
}

/// With a power that is spelt out put after its unit, as a digit.
fn powered(unit: String) -> String {
    let (above, below) = unit.split_once('/').unwrap_or((&unit, ""));
    let stem = |word: &str| below.trim_start_matches(is_ignored).strip_prefix(word);
    match (stem("square "), stem("cubic "), below.strip_prefix("s/s")) {
        (Some(stem), ..) => format!("{above}/{stem}2"),
        (_, Some(stem), _) => format!("{above}/{stem}3"),
        (.., Some(rest)) => format!("{above}/s2{rest}"),
        _ => unit.replace("squared", "2").replace("cubed", "3"),
    }
}

/// Between the letters of a unit.
fn is_ignored(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '^' | '.')
}

fn split_number(text: &str) -> (&str, &str) {
    let bytes = text.as_bytes();
    let is_exponent = |at: usize| matches!(bytes.get(at + 1), Some(b'0'..=b'9' | b'+' | b'-'));
    let end = (0..bytes.len())
        .find(|&at| match bytes[at] {
            b'0'..=b'9' | b'.' | b',' | b'+' | b'-' => false,
            b'e' | b'E' => !is_exponent(at),
            _ => true,
        })
        .unwrap_or(bytes.len());
    text.split_at(end)
}

/// "0,3" and "1,25" can only be decimals; "1,250" could be either.
fn comma_is_ambiguous(number: &str) -> bool {
    let Some((whole, rest)) = number.trim_start_matches(['+', '-']).split_once(',') else { return false };
    rest.contains([',', '.'])
        || whole.contains('.')
        || (rest.find(['e', 'E']).unwrap_or(rest.len()) == 3 && whole != "0")
}

/// A unit to write in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Unit {
    pub name: &'static str,
    /// In SI.
    pub size: f64,
}

impl Unit {
    /// An SI value in this unit, with this many decimals.
    pub(crate) fn number(self, value: f64, decimals: usize) -> String {
        let scale = 10_f64.powi(decimals as i32);
        format!("{:.decimals$}", (value / self.size * scale).round() / scale + 0.0)
    }

    /// The same, with the unit's name.
    pub(crate) fn show(self, value: f64, decimals: usize) -> String {
        format!("{} {}", self.number(value, decimals), self.name)
    }

    /// One or more SI values to four figures, with no trailing zeros: `2 x 1.4 m`.
    pub(crate) fn list(self, values: &[f64], separator: &str) -> String {
        let short = |value: &f64| format!("{:.3e}", value / self.size).parse().map_or(*value, |short: f64| short + 0.0);
        format!("{} {}", Vec::from_iter(values.iter().map(|value| short(value).to_string())).join(separator), self.name)
    }

    /// The same, for one.
    pub(crate) fn short(self, value: f64) -> String {
        self.list(&[value], "")
    }
}

/// The units of a report.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Units {
    pub length: Unit,
    /// For a box and the gaps beside it.
    pub box_size: Unit,
    pub mass: Unit,
    pub speed: Unit,
}

impl Units {
    pub(crate) const SI: Self = Self {
        length: Unit { name: "m", size: 1.0 },
        box_size: Unit { name: "cm", size: 0.01 },
        mass: Unit { name: "kg", size: 1.0 },
        speed: Unit { name: "m/s", size: 1.0 },
    };
    const FEET_A_SECOND: Unit = Unit { name: "ft/s", size: FOOT };
    const SPEEDS: [Unit; 5] = [
        Self::SI.speed,
        Self::FEET_A_SECOND,
        Unit { name: "mph", size: MILE / 3600.0 },
        Unit { name: "km/h", size: 1.0 / 3.6 },
        Unit { name: "kn", size: 1852.0 / 3600.0 },
    ];

    /// Those in which a user typed a length, a box's size, a mass and a speed. A box or a speed with none follows the length.
    pub(crate) fn as_typed([length, box_size, mass, speed]: [&str; 4]) -> Self {
        let is_imperial = |text: &str| Length.unit_of(text).map(|size| size == MILE || (INCH..1.0).contains(&size));
        let (in_feet, si) = (is_imperial(length) == Some(true), Self::SI);
        let in_inches = is_imperial(box_size).unwrap_or(in_feet);
        let in_pounds = Mass.unit_of(mass).is_some_and(|size| ![1e-3, 1.0, 1e3].contains(&size));
        let typed = |size: f64| Self::SPEEDS.into_iter().find(|unit| (unit.size / size - 1.0).abs() < 1e-9);
        Self {
            length: if in_feet { Unit { name: "ft", size: FOOT } } else { si.length },
            box_size: if in_inches { Unit { name: "in", size: INCH } } else { si.box_size },
            mass: if in_pounds { Unit { name: "lb", size: POUND } } else { si.mass },
            speed: Speed.unit_of(speed).and_then(typed).unwrap_or(if in_feet { Self::FEET_A_SECOND } else { si.speed }),
        }
    }
}

/// Three figures, with the SI prefix that suits: `35.6 kJ`, `250 µs`. A long time stays in seconds.
pub(crate) fn quantity(value: f64, unit: &str) -> String {
    const PREFIXES: [&str; 8] = ["n", "µ", "m", "", "k", "M", "G", "T"];
    let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    if rounded.abs() < 1e-9 {
        return format!("0 {unit}");
    }
    let thousands = (rounded.abs().log10() / 3.0 + 1e-9).floor().clamp(-3.0, if unit == "s" { 0.0 } else { 4.0 });
    let scaled = (rounded / 1e3_f64.powf(thousands)) as f32;
    format!("{scaled} {}{unit}", PREFIXES[(thousands + 3.0) as usize])
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn a_quantity_is_written_with_the_prefix_that_people_use() {
        let written = [(35_550.1, "J"), (2.5e-4, "s"), (1800.0, "s")].map(|(value, unit)| quantity(value, unit));
        assert_eq!(written, ["35.6 kJ", "250 µs", "1800 s"]);
    }

    #[test]
    fn a_report_is_in_the_units_that_were_typed() {
        let names = |typed| {
            Some(Units::as_typed(typed))
                .map(|all| [all.length, all.box_size, all.mass, all.speed].map(|unit| unit.name))
        };
        assert_eq!(names(["20 Feet", "", "12 st", "45mph"]), Some(["ft", "in", "lb", "mph"]));
        assert_eq!(names(["240 in", "600 mm", "80", ""]), Some(["ft", "cm", "kg", "ft/s"]));
        assert_eq!(names(["6", "24 in", "1.4 t", "50 kph"]), Some(["m", "in", "kg", "km/h"]));
        assert_eq!(Units::as_typed(["1 ft"; 4]).length.list(&[0.6096, 1.0], " x "), "2 x 3.281 ft");
    }

    #[test]
    fn everyday_units_read_as_si() {
        for (text, dimension, want) in [
            ("30 cm", Length, 0.3),
            ("12inches", Length, 0.3048),
            ("0,3 m", Length, 0.3),
            ("45 MPH", Speed, 20.1168),
            ("72 kilometres per hour", Speed, 20.0),
            ("10 kn", Speed, 5.144_444_44),
            ("10 kN", Force, 1e4),
            ("32 lbf/in", ForcePerLength, 5_604.058_7),
            ("330 lbs", Mass, 149.685_482),
            ("1 slug", Mass, 14.593_903),
            ("680 g/m²", ArealDensity, 0.68),
            ("1 g", Acceleration, 9.80665),
            ("32.2 ft/s^2", Acceleration, 9.81456),
            ("2.5e-1 ms", Time, 2.5e-4),
            ("2 Metres per second squared", Acceleration, 2.0),
            ("9 kilograms per cubic metre", Density, 9.0),
            ("80 %", Number, 0.8),
        ] {
            let got = parse(text, dimension).unwrap();
            assert!((got / want - 1.0).abs() < 1e-7, "{text}: {got}");
        }
    }

    #[test]
    fn doubtful_text_is_refused_with_its_cause() {
        for (text, cause) in [("3 kg", "is a mass"), ("3 ms", "is a time"), ("1,250 mm", "comma"), ("3 ell", "`ell`")] {
            assert!(parse(text, Length).unwrap_err().contains(cause), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]
        #[test]
        fn any_text_gives_a_value_or_a_cause(text in "[-+0-9.,eE ]{0,6}\\PC{0,8}") {
            for dimension in Dimension::iter() {
                prop_assert!(parse(&text, dimension).map_or_else(|cause| cause.contains('\n'), |value| !value.is_nan()));
            }
        }
    }
}
