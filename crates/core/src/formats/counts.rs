//! The limits on how many things files hold, and how long each is. A file's bytes alone say little about its cost.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::limits::{Limits, past_limit};
use crate::corpus::{Refusal, RoleSentence, Symbols, Treebank, excerpt, grouped};

/// A sentence of phrases or roles takes about as much memory as this many lines or brackets.
const ITEMS_PER_SENTENCE: usize = 10;

/// What the files of one comparison have used up. Each file is charged before it is read.
#[derive(Default)]
pub struct Spent {
    lines: AtomicUsize,
    span_items: AtomicUsize,
}

fn occurrences(byte: u8, text: &str) -> usize {
    memchr::memchr_iter(byte, text.as_bytes()).count()
}

fn charge(spent: &AtomicUsize, more: usize) -> usize {
    spent.fetch_add(more, Ordering::Relaxed) + more
}

impl Spent {
    /// Roughly what files that were read earlier had used.
    pub fn after<'a>(
        treebanks: impl Iterator<Item = &'a Treebank>,
        sentences: impl Iterator<Item = &'a RoleSentence>,
    ) -> Self {
        let lines = treebanks.map(|treebank| treebank.word_count() + treebank.sentence_count());
        let items = sentences
            .map(|sentence| ITEMS_PER_SENTENCE + sentence.words.len() + phrase_and_role_names(sentence).count());
        Self { lines: lines.sum::<usize>().into(), span_items: items.sum::<usize>().into() }
    }

    /// A system costs at least as much as gold, since it is judged on every word of that.
    pub(super) fn on_table(
        &self,
        file: &str,
        text: &str,
        gold: Option<&Treebank>,
        limits: &Limits,
    ) -> Result<(), Refusal> {
        if charge(&self.lines, occurrences(b'\n', text).max(gold.map_or(0, Treebank::word_count))) <= limits.lines {
            return Ok(());
        }
        let cause = format!("with this file the comparison has more than {} lines", grouped(limits.lines));
        Err(past_limit(file, 1, cause, "--max-lines"))
    }

    pub(super) fn on_spans(&self, file: &str, text: &str, limits: &Limits) -> Result<(), Refusal> {
        check_span_items(file, 1, charge(&self.span_items, occurrences(b'\n', text) + occurrences(b'(', text)), limits)
    }

    /// These are known only once the file is read.
    pub(super) fn on_span_sentences(&self, file: &str, count: usize, limits: &Limits) -> Result<(), Refusal> {
        check_span_items(file, 1, charge(&self.span_items, count * ITEMS_PER_SENTENCE), limits)
    }
}

fn check_span_items(file: &str, line: usize, count: usize, limits: &Limits) -> Result<(), Refusal> {
    if count <= limits.span_items {
        return Ok(());
    }
    let most = grouped(limits.span_items);
    let cause = format!(
        "with this file the phrases and roles have more than {most} lines and brackets, a sentence counting as {ITEMS_PER_SENTENCE} more"
    );
    Err(past_limit(file, line, cause, "--max-span-items"))
}

/// Stops a reader whose sentences alone are past the limit.
pub(super) fn check_read_so_far(file: &str, line: usize, sentences: usize, limits: &Limits) -> Result<(), Refusal> {
    check_span_items(file, line, sentences * ITEMS_PER_SENTENCE, limits)
}

fn check_sentences(file: &str, count: usize, limits: &Limits) -> Result<(), Refusal> {
    if count <= limits.sentences {
        return Ok(());
    }
    let cause = format!("the file has more than {} sentences", grouped(limits.sentences));
    Err(past_limit(file, 1, cause, "--max-sentences"))
}

fn check_lengths<'a>(
    file: &str,
    line: usize,
    mut words: impl Iterator<Item = &'a str>,
    mut labels: impl Iterator<Item = &'a str>,
    limits: &Limits,
) -> Result<(), Refusal> {
    let refuse = |text: &str, limit: usize, option: &str| {
        Err(past_limit(file, line, format!("'{}' is longer than {} bytes", excerpt(text), grouped(limit)), option))
    };
    if let Some(word) = words.find(|word| word.len() > limits.word_bytes) {
        return refuse(word, limits.word_bytes, "--max-word-bytes");
    } else if let Some(label) = labels.find(|label| label.len() > limits.label_bytes) {
        return refuse(label, limits.label_bytes, "--max-label-bytes");
    }
    Ok(())
}

pub(super) fn check_trees(file: &str, treebank: &Treebank, limits: &Limits) -> Result<(), Refusal> {
    check_sentences(file, treebank.sentence_count(), limits)?;
    // Nearly every file passes this first look, which need not visit each word's columns.
    let mut names = treebank.label_names.iter().chain(treebank.tag_names.iter());
    let has_short_names = names.all(|name| name.len() <= limits.label_bytes.min(limits.word_bytes));
    if has_short_names && treebank.forms.longest().max(treebank.lemmas.longest()) <= limits.word_bytes {
        return Ok(());
    }
    for word in (0..treebank.word_count()).map(|word| treebank.word(word)) {
        let words = [word.form, word.lemma, word.feats];
        let labels = [word.label, word.upos, word.xpos];
        check_lengths(file, word.line, words.into_iter(), labels.into_iter(), limits)?;
    }
    Ok(())
}

fn phrase_and_role_names(sentence: &RoleSentence) -> impl Iterator<Item = &str> {
    let phrases = sentence.phrases.iter().flat_map(|tree| &tree.phrases).map(|phrase| phrase.label.as_str());
    phrases.chain(
        sentence
            .propositions
            .iter()
            .flat_map(|proposition| &proposition.arguments)
            .map(|argument| argument.role.as_str()),
    )
}

pub(super) fn check_spans(file: &str, sentences: &[RoleSentence], limits: &Limits) -> Result<(), Refusal> {
    check_sentences(file, sentences.len(), limits)?;
    // FrameNet alone has over a thousand roles.
    let mut names = Symbols::default();
    let most = limits.labels.saturating_mul(5);
    for sentence in sentences {
        let senses =
            sentence.propositions.iter().flat_map(|proposition| proposition.sense.iter().chain([&proposition.lemma]));
        let words = sentence.words.iter().chain(senses).map(String::as_str);
        let labels = phrase_and_role_names(sentence).chain(sentence.tags.iter().map(String::as_str));
        check_lengths(file, sentence.line, words, labels, limits)?;
        if sentence.propositions.iter().any(|proposition| proposition.arguments.len() > limits.arguments) {
            let cause = format!("a predicate of this sentence has more than {} arguments", grouped(limits.arguments));
            return Err(past_limit(file, sentence.line, cause, "--max-arguments"));
        } else if phrase_and_role_names(sentence).any(|name| names.intern(name).index() > most) {
            let cause = format!("with this sentence the file has more than {} distinct labels", grouped(most));
            return Err(past_limit(file, sentence.line, cause, "--max-labels"));
        }
    }
    Ok(())
}

/// Refuses the file with which a comparison's dependency trees have too many distinct labels.
pub fn check_labels<'a>(files: impl Iterator<Item = (&'a str, &'a Treebank)>, limits: &Limits) -> Result<(), Refusal> {
    let mut names = Symbols::default();
    for (file, treebank) in files {
        if let Some(label) = treebank.label_names.iter().find(|label| names.intern(label).index() > limits.labels) {
            let word = (0..treebank.word_count()).find(|&word| treebank.label(word) == label);
            let most = grouped(limits.labels);
            let cause = format!("with '{}' the comparison has more than {most} distinct labels", excerpt(label));
            return Err(past_limit(file, word.map_or(1, |word| treebank.line(word)), cause, "--max-labels"));
        }
    }
    Ok(())
}
