//! A user's text in XML or HTML.

/// It stays text in an element and in an attribute. XML has no way to write most control characters.
pub(crate) fn escaped(text: &str) -> String {
    let plain = text.replace(|each: char| each.is_control() || matches!(each, '\u{fffe}' | '\u{ffff}'), " ");
    quick_xml::escape::escape(plain).into_owned()
}
