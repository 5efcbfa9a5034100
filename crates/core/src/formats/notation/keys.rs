//! Which key of a JSON record holds which column.

use serde_json::value::RawValue;

use super::values::{self, Object};
use crate::formats::cells;

/// The names of one column, in a word's record and among parallel arrays.
pub struct Keys {
    pub of_word: &'static [&'static str],
    pub of_array: &'static [&'static str],
}

pub const FORM: Keys =
    Keys { of_word: &["text", "form", "word", "token", "orth"], of_array: &["words", "tokens", "forms"] };
pub const LEMMA: Keys = Keys { of_word: &["lemma"], of_array: &["lemmas"] };
pub const UPOS: Keys = Keys { of_word: &["upos", "upostag"], of_array: &["upos"] };
pub const XPOS: Keys = Keys { of_word: &["xpos", "xpostag", "tag", "pos"], of_array: &["xpos", "tags", "pos"] };
pub const FEATS: Keys = Keys { of_word: &["feats", "morph"], of_array: &["feats"] };
pub const HEAD: Keys = Keys {
    of_word: &["head", "head_id", "head_i", "governor"],
    of_array: &["heads", "head", "predicted_heads", "pred_heads"],
};
pub const LABEL: Keys = Keys {
    of_word: &["deprel", "dep", "label", "relation", "rel"],
    of_array: &[
        "labels",
        "deprels",
        "deprel",
        "deps",
        "rels",
        "relations",
        "predicted_dependencies",
        "pred_labels",
        "pred_deprels",
    ],
};

/// A key with one of these as a part says that it is not the parser's tree.
const NOT_OURS: [&str; 10] =
    ["gold", "true", "ref", "reference", "target", "expected", "ner", "srl", "enhanced", "eud"];

fn parts(key: &str) -> Vec<String> {
    let mut spaced = String::new();
    for character in key.chars() {
        if character.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push('_');
        }
        spaced.push(character);
    }
    spaced.split(|character: char| !character.is_alphanumeric()).map(str::to_lowercase).collect()
}

fn is_disowned(key: &str) -> bool {
    parts(key).iter().any(|part| NOT_OURS.contains(&part.as_str()))
}

impl Keys {
    /// Whether a key such as `parser_head` or `relsPred` says that it holds this column.
    fn is_named_by(&self, key: &str) -> bool {
        let mut parts = parts(key);
        parts.pop_if(|last| last.starts_with("pred"));
        let names_it = |last: &String| self.of_word.contains(&last.trim_end_matches('s'));
        parts.last().is_some_and(names_it) && !is_disowned(key)
    }

    /// The keys of a word's record that could hold this column, with their values. The usual names come first.
    pub fn in_word<'r>(&self, word: &'r Object<'_>, is_number: bool) -> Vec<(&'r str, String)> {
        let is_plain = |key: &str| key.bytes().all(|byte| byte.is_ascii_lowercase());
        let fits = |key: &str| self.of_word.contains(&key) || (!is_plain(key) && self.is_named_by(key));
        let fitting = word.0.iter().filter(|(key, _)| fits(key));
        let mut found: Vec<_> = fitting.filter_map(|(key, value)| Some((key.as_str(), values::cell(value)?))).collect();
        found.retain(|(_, value)| cells::integer(value).is_some() == is_number);
        found.sort_by_key(|(key, _)| self.of_word.iter().position(|known| known == key).unwrap_or(usize::MAX));
        found
    }

    /// The same among parallel arrays. One of any name counts if it mostly says what the first does.
    pub fn in_arrays<'r, 'a>(&self, record: &'r Object<'a>, is_number: bool) -> Vec<(&'r str, &'a RawValue)> {
        const FEWEST_ALIKE: usize = 3;
        let arrays = record.0.iter().filter(|(_, value)| values::is_array(value));
        let is_of_kind = |array: &RawValue| {
            let first = values::items(array).next().and_then(values::cell);
            first.is_some_and(|first| cells::integer(&first).is_some() == is_number)
        };
        let (mut found, others): (Vec<_>, Vec<_>) = arrays
            .map(|(key, value)| (key.as_str(), *value))
            .partition(|&(key, value)| self.of_array.contains(&key) || (self.is_named_by(key) && is_of_kind(value)));
        found.sort_by_key(|(key, _)| self.of_array.iter().position(|known| known == key).unwrap_or(usize::MAX));
        let Some(&(_, first)) = found.first() else { return found };
        let length = values::items(first).count();
        let is_alike = |other: &RawValue| {
            let pairs = values::items(first).zip(values::items(other));
            let alike = pairs.filter(|(one, other)| one.get() == other.get()).count();
            alike >= FEWEST_ALIKE && 2 * alike > length
        };
        found.extend(others.into_iter().filter(|&(key, value)| !is_disowned(key) && is_alike(value)));
        found
    }
}
