//! The user's renaming of the systems' labels.

use std::collections::BTreeMap;
use std::fmt;

use crate::corpus::excerpt;

pub const BUILT_IN_MAP: &str = "clearnlp-ud";

/// The labels of ClearNLP and spaCy's English models that Universal Dependencies merely renames.
///
/// `prep`, `pobj`, `attr` and their like are absent: UD attaches those words elsewhere, which no renaming mends.
const CLEARNLP_TO_UD: [(&str, &str); 15] = [
    ("ROOT", "root"),
    ("auxpass", "aux:pass"),
    ("csubjpass", "csubj:pass"),
    ("dative", "iobj"),
    ("dobj", "obj"),
    ("intj", "discourse"),
    ("neg", "advmod"),
    ("npadvmod", "obl:unmarked"),
    ("nsubjpass", "nsubj:pass"),
    ("oprd", "xcomp"),
    ("poss", "nmod:poss"),
    ("preconj", "cc:preconj"),
    ("predet", "det:predet"),
    ("prt", "compound:prt"),
    ("relcl", "acl:relcl"),
];

/// Renames the systems' labels before they are compared. The user's pairs come before the built-in ones.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct LabelMap {
    has_built_in: bool,
    pairs: BTreeMap<String, String>,
}

impl LabelMap {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut map = Self::default();
        for item in text.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            match item.split_once('=').map(|(from, to)| (from.trim(), to.trim())) {
                None if item == BUILT_IN_MAP => map.has_built_in = true,
                Some((from, to)) if !from.is_empty() && !to.is_empty() => {
                    if map.pairs.insert(from.to_owned(), to.to_owned()).is_some_and(|earlier| earlier != to) {
                        return Err(format!("'{}' is mapped twice", excerpt(from)));
                    }
                }
                _ => return Err(format!("'{}' is neither FROM=TO nor {BUILT_IN_MAP}", excerpt(item))),
            }
        }
        Ok(map)
    }

    pub fn apply<'a>(&'a self, label: &'a str) -> &'a str {
        let built_in =
            || CLEARNLP_TO_UD.iter().find(|(from, _)| self.has_built_in && *from == label).map(|&(_, to)| to);
        self.pairs.get(label).map(String::as_str).or_else(built_in).unwrap_or(label)
    }
}

impl fmt::Display for LabelMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let built_in = self.has_built_in.then(|| BUILT_IN_MAP.to_owned());
        let items: Vec<String> =
            built_in.into_iter().chain(self.pairs.iter().map(|(from, to)| format!("{from}={to}"))).collect();
        f.write_str(&items.join(","))
    }
}

pub fn fold_root(label: &str) -> &str {
    if label.eq_ignore_ascii_case("root") { "root" } else { label }
}
