//! Reads phrase trees in the Penn Treebank's brackets, however they are laid out over lines.

use super::cells;
use super::counts::check_read_so_far;
use super::limits::Limits;
use super::roles::without_top;
use crate::corpus::{Phrase, Refusal, RoleSentence, excerpt, spelling};

const ADVICE: &str =
    "A tree looks like (S (NP (PRP We)) (VP (VBD left))), with a word's own brackets as -LRB- and -RRB-.";
/// The tag of a trace or another element that is not pronounced.
const EMPTY: &str = "-NONE-";

/// A line without the probability or rank that some parsers put before a tree.
fn after_score(line: &str) -> &str {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t-+.eE".contains(c));
    if rest.starts_with('(') { rest } else { line }
}

/// Whether text begins with brackets inside one another, down to a tag and its word, as no row of a table does.
fn opens_tree(text: &str) -> bool {
    const DEEP: usize = 12;
    let mut depth = 0;
    let mut atoms = 0;
    for line in after_score(&text[..text.floor_char_boundary(4096)]).lines() {
        if !line.trim_start().starts_with('(') {
            return false;
        }
        for token in tokens(line) {
            match token {
                "(" if atoms < 2 => {
                    depth += 1;
                    atoms = 0;
                }
                ")" => return depth >= 2 && atoms == 2,
                _ if atoms == 2 => return false,
                _ => atoms += 1,
            }
        }
    }
    depth >= DEEP
}

pub fn is_penn(text: &str) -> bool {
    let starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1));
    starts.take(200).any(|start| opens_tree(&text[start..]))
}

/// A bracket that is still open.
struct Open<'a> {
    label: Option<&'a str>,
    line: usize,
    word: Option<&'a str>,
    /// Its place among the phrases, once a bracket inside it shows it to be one.
    phrase: Option<usize>,
}

#[derive(Default)]
struct Tree<'a> {
    open: Vec<Open<'a>>,
    phrases: Vec<Phrase>,
    sentence: RoleSentence,
}

/// `NP` for `NP-SBJ-1` and `NP=2`.
fn category(label: &str) -> &str {
    label.split(['-', '=']).next().filter(|category| !category.is_empty()).unwrap_or(label)
}

fn tokens(line: &str) -> impl Iterator<Item = &str> {
    let pieces = line.split_ascii_whitespace().flat_map(|piece| piece.split_inclusive(['(', ')']));
    pieces
        .flat_map(|piece| <[&str; 2]>::from(piece.split_at(piece.trim_end_matches(['(', ')']).len())))
        .filter(|token| !token.is_empty())
}

impl<'a> Tree<'a> {
    fn open(&mut self, line: usize) -> Result<(), String> {
        let parent = self.open.len().checked_sub(2).and_then(|above| self.open[above].phrase);
        if let Some(outer) = self.open.last_mut().filter(|outer| outer.phrase.is_none()) {
            if let Some(word) = outer.word {
                return Err(format!("the word '{}' has no tag of its own", excerpt(word)));
            }
            outer.phrase = Some(self.phrases.len());
            let label = category(outer.label.unwrap_or_default()).to_owned();
            let start = self.sentence.words.len();
            self.phrases.push(Phrase { label, start, end: start, parent });
        }
        self.open.push(Open { label: None, line, word: None, phrase: None });
        Ok(())
    }

    fn atom(&mut self, text: &'a str) -> Result<(), String> {
        match self.open.last_mut() {
            Some(Open { label: slot @ None, phrase: None, .. } | Open { word: slot @ None, phrase: None, .. }) => {
                *slot = Some(text);
                Ok(())
            }
            Some(_) => Err(format!("the word '{}' has no tag of its own", excerpt(text))),
            None => Err(format!("'{}' stands outside any tree", excerpt(text))),
        }
    }

    fn close(&mut self) -> Result<(), String> {
        let closed = self.open.pop().ok_or("a bracket closes that was never opened")?;
        let words = self.sentence.words.len();
        match closed {
            // A phrase that held only traces goes with them. It is the last, as those inside it have gone too.
            Open { phrase: Some(phrase), .. } if self.phrases[phrase].start == words => self.phrases.truncate(phrase),
            Open { phrase: Some(phrase), .. } => self.phrases[phrase].end = words - 1,
            Open { label: Some(EMPTY) | None, .. } => {}
            Open { label: Some(tag), word: Some(word), .. } => {
                self.sentence.words.push(spelling::unescape(word).into_owned());
                self.sentence.tags.push(tag.to_owned());
            }
            // A parser's `(TOP)` or `(UNPARSABLE)`.
            Open { .. } if self.open.is_empty() => {}
            Open { label: Some(tag), .. } => return Err(format!("({}) holds no word", excerpt(tag))),
        }
        Ok(())
    }
}

/// A parser's `(())` gives a sentence without words. Lines between trees that open none go in `skipped`.
pub fn read(file: &str, text: &str, limits: &Limits, skipped: &mut Vec<usize>) -> Result<Vec<RoleSentence>, Refusal> {
    let mut sentences = Vec::new();
    let mut tree = Tree::default();
    for (number, line) in (1..).zip(cells::lines(text)) {
        let line = if tree.open.is_empty() { after_score(line) } else { line };
        if tree.open.is_empty() && !line.trim_start().starts_with(['(', ')']) {
            if !line.trim().is_empty() && !line.starts_with(['#', '*', ';']) {
                skipped.push(number);
            }
            continue;
        }
        for token in tokens(line) {
            let first_line = tree.open.first().map_or(number, |top| top.line);
            let step = match token {
                "(" if tree.open.len() > limits.bracket_depth => {
                    return Err(Limits::too_deep(file, number, limits.bracket_depth));
                }
                "(" => tree.open(number),
                ")" => tree.close(),
                _ => tree.atom(token),
            };
            step.map_err(|cause| Refusal::new(file, number, cause, ADVICE))?;
            if tree.sentence.words.len() > limits.sentence_words {
                return Err(limits.sentence_too_long(file, first_line));
            } else if tree.open.is_empty() {
                let Tree { phrases, sentence, .. } = std::mem::take(&mut tree);
                sentences.push(RoleSentence { line: first_line, phrases: Some(without_top(phrases)), ..sentence });
                check_read_so_far(file, first_line, sentences.len(), limits)?;
            }
        }
    }
    match tree.open.first() {
        Some(top) => Err(Refusal::new(file, top.line, "the tree that begins here is never closed", ADVICE)),
        None if sentences.iter().all(|sentence| sentence.words.is_empty()) => {
            Err(Refusal::new(file, 1, "the file holds no trees", ADVICE))
        }
        None => Ok(sentences),
    }
}
