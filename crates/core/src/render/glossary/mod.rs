//! The glossary. Each file beside this one has a line for each term: the term, its title, its definition and an example.

use std::sync::LazyLock;

use crate::corpus::base_label;

#[derive(Debug, PartialEq, Eq)]
pub struct Definition {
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
    pub entries: Vec<Definition>,
}

/// Places in [`SECTIONS`].
const METRICS: usize = 0;
const RELATIONS: usize = 1;
const ROLES: usize = 2;

pub static SECTIONS: LazyLock<[Section; 3]> = LazyLock::new(|| {
    [
        read_section("metric", "Trees and scores", include_str!("metrics.tsv")),
        read_section("relation", "Universal relations", include_str!("relations.tsv")),
        read_section("role", "Semantic roles", include_str!("roles.tsv")),
    ]
});

fn read_section(name: &'static str, title: &'static str, text: &'static str) -> Section {
    let entry = |line: &'static str| {
        let mut cells = line.split('\t');
        let term = cells.next().unwrap_or_default();
        let title = cells.next().unwrap_or_default();
        let definition = cells.next().unwrap_or_default();
        let example = cells.next().unwrap_or_default();
        let anchor = format!("{name}-{}", term.to_lowercase().replace(' ', "-"));
        Definition { anchor, term, title, definition, example }
    };
    Section { name, title, entries: text.lines().map(entry).collect() }
}

fn find(section: usize, term: &str) -> Option<&'static Definition> {
    SECTIONS[section].entries.iter().find(|entry| entry.term == term)
}

pub fn metric(name: &str) -> Option<&'static Definition> {
    find(METRICS, name)
}

/// A label's universal relation.
pub fn relation(label: &str) -> Option<&'static Definition> {
    find(RELATIONS, base_label(label))
}

/// A role in either spelling, `ARGM-TMP` or `AM-TMP`, or the prefix that it has.
pub fn role(role: &str) -> Option<&'static Definition> {
    if let Some(entry) = find(ROLES, role) {
        return Some(entry);
    }
    if let Some(rest) = role.strip_prefix('A')
        && let Some(entry) = find(ROLES, &format!("ARG{rest}"))
    {
        return Some(entry);
    }
    let prefix = role.get(..2)?;
    if prefix.ends_with('-') { find(ROLES, prefix) } else { None }
}

impl Definition {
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
        assert_eq!(SECTIONS[RELATIONS].entries.len(), 37);
        assert!(SECTIONS.iter().flat_map(|section| &section.entries).all(|entry| entry.definition.ends_with('.')));
        let terms = [relation("obl:tmod"), role("AM-TMP"), role("A0"), role("R-ARG1"), role("é")]
            .map(|entry| Some(entry?.term));
        assert_eq!(terms, [Some("obl"), Some("ARGM-TMP"), Some("ARG0"), Some("R-"), None]);
    }
}
