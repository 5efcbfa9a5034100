//! What charts and trees share: escaping, text widths, and the document around them.
//!
//! Colours are presentation attributes, so a file looks right on its own. A page's stylesheet overrides them by class.

use std::collections::HashMap;
use std::fmt::{self, Write};

use unicode_width::UnicodeWidthChar;

pub const INK: &str = "#1b2430";
pub const QUIET: &str = "#5d6877";
pub const RULE: &str = "#d9dee5";
/// Each system keeps its colour everywhere; `static/style.css` has the same list.
pub const COLOURS: [&str; 10] =
    ["#2a78d6", "#e8700a", "#1a9e77", "#c9469b", "#8566e0", "#b08900", "#12a0b8", "#dc4444", "#6f9a1c", "#7d8794"];
const FONTS: &str = "system-ui, 'Segoe UI', 'DejaVu Sans', sans-serif";

/// Writes text as XML character data, without the characters that XML forbids.
pub struct Xml<'a>(pub &'a str);

impl fmt::Display for Xml<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            _ if (c.is_control() && c != '\n') || matches!(c, '\u{fffe}' | '\u{ffff}') => {
                f.write_char(char::REPLACEMENT_CHARACTER)
            }
            _ => f.write_char(c),
        })
    }
}

/// Appends formatted markup to a `String`, which cannot fail.
macro_rules! put {
    ($target:expr, $($format:tt)*) => {{
        let _ = std::fmt::Write::write_fmt($target, format_args!($($format)*));
    }};
}
pub(super) use put;

/// An upper estimate of a text's width in a sans-serif font, since the reader's font is not known.
pub fn text_width(text: &str, size: f64) -> f64 {
    let ems = |c: char| match c {
        'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' | '|' | ' ' => 0.33,
        'f' | 'r' | 't' | '(' | ')' | '[' | ']' | '-' | '!' | '/' => 0.42,
        'm' | 'w' | 'M' | 'W' | '@' | '%' | '…' | '—' => 1.0,
        _ if c.width() == Some(0) => 0.0,
        _ if c.width() == Some(2) => 1.1,
        _ if c.is_uppercase() || !c.is_alphanumeric() => 0.8,
        _ if c.is_ascii() => 0.64,
        _ => 0.7,
    };
    size * text.chars().map(ems).sum::<f64>()
}

/// The start of `text` that fits `width`, with an ellipsis if that is not all of it.
pub fn fitted(text: &str, size: f64, width: f64) -> String {
    if text_width(text, size) <= width {
        return text.to_owned();
    }
    let mut room = width - text_width("…", size);
    let fits = |c: &char| {
        room -= text_width(c.encode_utf8(&mut [0; 4]), size);
        room >= 0.0
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// The start and the end of `text`, with an ellipsis for what does not fit `width` between them.
fn without_middle(text: &str, size: f64, width: f64) -> String {
    if text_width(text, size) <= width {
        return text.to_owned();
    }
    let end = fitted(&text.chars().rev().collect::<String>(), size, width * 0.6);
    fitted(text, size, width * 0.5).chars().chain(end.trim_end_matches('…').chars().rev()).collect()
}

/// Names that each fit `width`, and can still be told apart. A name that could not is left whole.
pub fn fitted_names<'a>(names: impl IntoIterator<Item = &'a str>, size: f64, width: f64) -> Vec<String> {
    let names: Vec<(&str, String)> = names.into_iter().map(|name| (name, without_middle(name, size, width))).collect();
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for (_, short) in &names {
        *counts.entry(short).or_default() += 1;
    }
    names
        .iter()
        .map(|(whole, short)| if counts[short.as_str()] > 1 { whole } else { short.as_str() }.to_owned())
        .collect()
}

/// `text` in lines that fit `width`, as far as its spaces allow.
pub fn wrapped(text: &str, size: f64, width: f64) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    let mut used = f64::INFINITY;
    for word in text.split(' ') {
        let needed = text_width(word, size) + text_width(" ", size);
        match lines.last_mut() {
            Some(line) if used + needed <= width => {
                line.extend([" ", word]);
                used += needed;
            }
            _ => {
                lines.push(word.to_owned());
                used = needed;
            }
        }
    }
    lines
}

#[derive(Clone, Default)]
pub struct Drawing {
    pub width: f64,
    pub height: f64,
    /// What it shows, for screen readers.
    pub label: String,
    pub body: String,
}

impl Drawing {
    /// Puts another drawing beneath this one, indented by `left`.
    pub(super) fn append(&mut self, other: &Self, left: f64) {
        put!(&mut self.body, r#"<g transform="translate({left} {})">{}</g>"#, self.height, other.body);
        self.width = self.width.max(left + other.width);
        self.height += other.height;
    }

    /// Its words and labels, which are what drawing it as an image costs.
    pub fn text_count(&self) -> usize {
        self.body.matches("<text").count()
    }

    /// An `svg` element to put in a page.
    pub fn inline(&self, class: &str) -> String {
        self.element(&format!(r#"class="{class}" role="group" aria-label="{}""#, Xml(&self.label)), "")
    }

    /// A file of its own, on a white ground.
    pub fn document(&self) -> String {
        let ground = format!(r##"<title>{}</title><rect width="100%" height="100%" fill="#fff"/>"##, Xml(&self.label));
        self.element(r#"xmlns="http://www.w3.org/2000/svg""#, &ground) + "\n"
    }

    fn element(&self, attributes: &str, ground: &str) -> String {
        let width = self.width.ceil();
        let height = self.height.ceil();
        format!(
            r#"<svg {attributes} width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="{FONTS}" direction="ltr">{ground}{}</svg>"#,
            self.body
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortened_name_keeps_what_tells_it_from_the_others() {
        let name = |middle: &str, end: &str| format!("biaffine-roberta-large-{middle}-learning-rate-seed{end}");
        let names = [name("a", "1"), name("a", "2"), name("b", "3"), name("c", "3")];
        let short = fitted_names(names.iter().map(String::as_str), 12.0, 170.0);
        assert!(short[0].contains('…') && short[0].ends_with("seed1") && short[1].ends_with("seed2"));
        assert_eq!(short[2..], names[2..]);
    }
}
