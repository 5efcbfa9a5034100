//! The glossary. Each file beside this one has a line for each term: the term, its title, its definition and an example.

use std::sync::LazyLock;

use crate::corpus::base_label;

#[derive(Debug, PartialEq, Eq)]
pub struct Entry {
    /// The id of its place on the glossary's page.
    pub anchor: String,
    pub term: &'static str,
    pub title: &'static str,
    pub definition: &'static str,
    /// The dependent or argument is in square brackets, and its head or predicate in braces.
    example: &'static str,
}

pub struct Section {
    pub name: &'static str,
    pub title: &'static str,
    pub entries: Vec<Entry>,
}

pub static SECTIONS: LazyLock<[Section; 3]> = LazyLock::new(|| {
    [
        ("metric", "Trees and scores", include_str!("metrics.tsv")),
        ("relation", "Universal relations", include_str!("relations.tsv")),
        ("role", "Semantic roles", include_str!("roles.tsv")),
    ]
    .map(|(name, title, text)| {
        let entry = |line: &'static str| {
            let mut cells = line.split('\t');
            let [term, title, definition, example] = std::array::from_fn(|_| cells.next().unwrap_or_default());
            Entry {
                anchor: format!("{name}-{}", term.to_lowercase().replace(' ', "-")),
                term,
                title,
                definition,
                example,
            }
        };
        Section { name, title, entries: text.lines().map(entry).collect() }
    })
});

fn find(section: usize, term: &str) -> Option<&'static Entry> {
    SECTIONS[section].entries.iter().find(|entry| entry.term == term)
}

pub fn metric(name: &str) -> Option<&'static Entry> {
    find(0, name)
}

/// A label's universal relation.
pub fn relation(label: &str) -> Option<&'static Entry> {
    find(1, base_label(label))
}

/// A role in either spelling, `ARGM-TMP` or `AM-TMP`, or the prefix that it has.
pub fn role(role: &str) -> Option<&'static Entry> {
    let spelt_out = || find(2, &format!("ARG{}", role.strip_prefix('A')?));
    find(2, role).or_else(spelt_out).or_else(|| find(2, role.get(..2).filter(|prefix| prefix.ends_with('-'))?))
}

impl Entry {
    /// The example's runs of text, each with the mark that opened it: `[`, `{` or none.
    pub fn example(&self) -> Vec<(Option<char>, &'static str)> {
        let runs = self.example.split_inclusive(['[', ']', '{', '}']).map(|run| match run.chars().last() {
            Some(']') => (Some('['), &run[..run.len() - 1]),
            Some('}') => (Some('{'), &run[..run.len() - 1]),
            _ => (None, run.trim_end_matches(['[', '{'])),
        });
        runs.filter(|(_, text)| !text.is_empty()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_relation_is_there_and_labels_find_their_entries() {
        assert_eq!(SECTIONS[1].entries.len(), 37);
        assert!(SECTIONS.iter().flat_map(|section| &section.entries).all(|entry| entry.definition.ends_with('.')));
        let terms = [relation("obl:tmod"), role("AM-TMP"), role("A0"), role("R-ARG1"), role("é")]
            .map(|entry| Some(entry?.term));
        assert_eq!(terms, [Some("obl"), Some("ARGM-TMP"), Some("ARG0"), Some("R-"), None]);
    }
}
