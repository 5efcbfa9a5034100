//! Phrases from a dependency tree.
//!
//! SpanGCN passes messages only through a phrase's first and last words. So each word gets a phrase over its subtree
//! and, inside that, one from the word to the end of its complements. Like a verb phrase, the second puts the head on a
//! boundary.

use parselens_core::corpus::{DependencyTree, Head, Phrase, PhraseTree, base_label, depths, spelling};

/// Marks a label as a dependency relation, and as that of an inner phrase. No phrase label begins with either.
pub const OUTER: &str = "/";
const INNER: &str = ">";

/// Right dependents that lie outside the head's inner phrase.
const LOOSE: [&str; 6] = ["conj", "cc", "parataxis", "list", "appos", "punct"];

/// The first and last words of a phrase.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Extent {
    start: usize,
    end: usize,
}

/// Works on any arcs: a word with no head, and one word of each cycle, hang from the top.
pub fn project(words: &[String], tree: &DependencyTree) -> PhraseTree {
    let parents = tree.forest();
    let label = |(label, word): (&String, &String)| match label.as_str() {
        "_" if spelling::is_unicode_punctuation(word) => "punct".to_owned(),
        _ => label.to_lowercase(),
    };
    let labels: Vec<String> = tree.labels.iter().zip(words).map(label).collect();
    let is_complement = |word: usize, head: usize| word > head && !LOOSE.contains(&base_label(&labels[word]));

    let depths =
        depths(&parents.iter().map(|parent| Head::from_id(parent.map_or(0, |head| head + 1))).collect::<Vec<_>>());
    let mut deepest_first: Vec<usize> = (0..words.len()).collect();
    deepest_first.sort_by_key(|&word| std::cmp::Reverse(depths[word]));
    let mut extents: Vec<Extent> = (0..words.len()).map(|word| Extent { start: word, end: word }).collect();
    let mut inner_ends: Vec<usize> = (0..words.len()).collect();
    for word in deepest_first {
        let Some(head) = parents[word] else { continue };
        if base_label(&labels[word]) == "punct" {
            continue;
        }
        extents[head].start = extents[head].start.min(extents[word].start);
        extents[head].end = extents[head].end.max(extents[word].end);
        if is_complement(word, head) {
            inner_ends[head] = inner_ends[head].max(extents[word].end);
        }
    }

    let outer = |(word, &Extent { start, end }): (usize, &Extent)| Phrase {
        label: format!("{OUTER}{}", labels[word]),
        start,
        end,
        parent: parents[word],
    };
    let mut phrases: Vec<Phrase> = extents.iter().enumerate().map(outer).collect();
    let mut inner_phrases = vec![None; words.len()];
    for word in 0..words.len() {
        let inner = Extent { start: word, end: inner_ends[word] };
        if inner == extents[word] {
            continue;
        }
        inner_phrases[word] = Some(phrases.len());
        phrases.push(Phrase {
            label: format!("{INNER}{}", labels[word]),
            start: inner.start,
            end: inner.end,
            parent: Some(word),
        });
    }
    for (word, parent) in parents.iter().enumerate() {
        if let Some(inner) = parent.filter(|&head| is_complement(word, head)).and_then(|head| inner_phrases[head]) {
            phrases[word].parent = Some(inner);
        }
    }
    PhraseTree { phrases }
}

/// A projected phrase's label for a reader: its relation, with a prime for an inner phrase.
pub fn in_words(label: &str) -> String {
    match label.strip_prefix(INNER) {
        Some(inner) => format!("{inner}′"),
        None => label.strip_prefix(OUTER).unwrap_or(label).to_owned(),
    }
}

/// The label that stands for any unknown one of the same kind.
pub fn unknown_like(label: &str) -> String {
    format!("{}_", [OUTER, INNER].into_iter().find(|mark| label.starts_with(mark)).unwrap_or(""))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spans(words: &str, heads: &[usize], labels: &str) -> Vec<String> {
        let split = |text: &str| text.split(' ').map(str::to_owned).collect::<Vec<_>>();
        let tree = DependencyTree { heads: heads.iter().map(|&id| Head::from_id(id)).collect(), labels: split(labels) };
        let phrases = project(&split(words), &tree).phrases;
        phrases
            .iter()
            .map(|phrase| {
                format!(
                    "{} {}-{} {}",
                    phrase.label,
                    phrase.start,
                    phrase.end,
                    phrase.parent.map_or("top", |parent| &phrases[parent].label)
                )
            })
            .collect()
    }

    #[test]
    fn a_clause_has_an_inner_phrase_like_a_verb_phrase() {
        assert_eq!(
            spans("She saw the comet .", &[2, 0, 4, 2, 2], "nsubj ROOT det obj punct"),
            [
                "/nsubj 0-0 /root",
                "/root 0-3 top",
                "/det 2-2 /obj",
                "/obj 2-3 >root",
                "/punct 4-4 /root",
                ">root 1-3 /root",
                ">obj 3-3 /obj"
            ]
        );
    }

    #[test]
    fn a_cycle_without_labels_still_projects() {
        assert_eq!(spans("a b !", &[2, 1, usize::MAX], "_ _ _"), ["/_ 0-1 top", "/_ 1-1 /_", "/punct 2-2 top"]);
    }
}
