//! One sentence's tree while it is converted, and the moves that the steps share.
//!
//! Words count from 0. Every root is labelled `root`, so a word with any other label has a head. Each move keeps the
//! tree well formed, and takes linear time.

use std::borrow::Cow;
use std::ops::Range;

use super::lists::NOMINAL_LABELS;
use crate::corpus::Treebank;

pub struct Sentence<'a> {
    /// In lower case.
    pub forms: Vec<Cow<'a, str>>,
    pub lemmas: Vec<&'a str>,
    pub upos: Vec<&'a str>,
    pub xpos: Vec<&'a str>,
    pub heads: Vec<Option<usize>>,
    pub labels: Vec<&'a str>,
}

fn guessed_upos(xpos: &str, label: &str) -> &'static str {
    const BY_PREFIX: [(&str, &str); 9] = [
        ("NNP", "PROPN"),
        ("NN", "NOUN"),
        ("PRP", "PRON"),
        ("WP", "PRON"),
        ("CD", "NUM"),
        ("VB", "VERB"),
        ("JJ", "ADJ"),
        ("DT", "DET"),
        ("$", "SYM"),
    ];
    match BY_PREFIX.iter().find(|(prefix, _)| xpos.starts_with(prefix)) {
        Some((_, upos)) => upos,
        None if NOMINAL_LABELS.contains(&label) => "NOUN",
        None => "X",
    }
}

impl<'a> Sentence<'a> {
    /// `heads` must have no cycle.
    pub fn new(treebank: &'a Treebank, words: Range<usize>, heads: Vec<Option<usize>>) -> Self {
        let words: Vec<_> = words.map(|word| treebank.word(word)).collect();
        let lowered = |form: &'a str| {
            if form.contains(char::is_uppercase) { Cow::Owned(form.to_lowercase()) } else { Cow::Borrowed(form) }
        };
        Self {
            forms: words.iter().map(|word| lowered(word.form)).collect(),
            lemmas: words.iter().map(|word| word.lemma).collect(),
            upos: words
                .iter()
                .map(|word| if word.upos == "_" { guessed_upos(word.xpos, word.label) } else { word.upos })
                .collect(),
            xpos: words.iter().map(|word| word.xpos).collect(),
            labels: words
                .iter()
                .zip(&heads)
                .map(|(word, head)| if head.is_some() { word.label } else { "root" })
                .collect(),
            heads,
        }
    }

    pub fn words(&self) -> Range<usize> {
        0..self.heads.len()
    }

    pub fn form(&self, word: usize) -> &str {
        &self.forms[word]
    }

    pub fn is_among(&self, word: usize, forms: &[&str]) -> bool {
        forms.contains(&self.form(word))
    }

    /// The head of a word that has one of these labels.
    pub fn head_by(&self, word: usize, labels: &[&str]) -> Option<usize> {
        self.heads[word].filter(|_| labels.contains(&self.labels[word]))
    }

    pub fn attach(&mut self, word: usize, head: usize, label: &'a str) {
        self.heads[word] = Some(head);
        self.labels[word] = label;
    }

    /// A place for one other word, for each word.
    pub fn for_each_word(&self) -> Vec<Option<usize>> {
        vec![None; self.heads.len()]
    }

    fn first_where(&self, labels: &[&str], fits: impl Fn(usize, usize) -> bool) -> Vec<Option<usize>> {
        let mut found = self.for_each_word();
        for word in self.words().rev() {
            if let Some(head) = self.head_by(word, labels)
                && fits(head, word)
            {
                found[head] = Some(word);
            }
        }
        found
    }

    /// For each word, its first child with one of these labels.
    pub fn first_child(&self, labels: &[&str]) -> Vec<Option<usize>> {
        self.first_where(labels, |_, _| true)
    }

    pub fn first_child_after(&self, labels: &[&str]) -> Vec<Option<usize>> {
        self.first_where(labels, |head, child| head < child)
    }

    /// The words, each before its head.
    pub fn bottom_up(&self) -> Vec<usize> {
        let mut waiting = vec![0; self.heads.len()];
        self.heads.iter().flatten().for_each(|&head| waiting[head] += 1);
        let mut order: Vec<usize> = self.words().filter(|&word| waiting[word] == 0).collect();
        let mut next = 0;
        while let Some(&word) = order.get(next) {
            next += 1;
            let Some(head) = self.heads[word] else { continue };
            waiting[head] -= 1;
            if waiting[head] == 0 {
                order.push(head);
            }
        }
        order
    }

    /// Each word that has an heir among its children gives that heir its head, its label and its other children, and
    /// hangs under it with `label`. An heir with an heir of its own passes all this on.
    pub fn promote(&mut self, heirs: &[Option<usize>], label: &'a str) {
        if heirs.iter().all(Option::is_none) {
            return;
        }
        let order = self.bottom_up();
        let mut successors: Vec<usize> = self.words().collect();
        for &word in &order {
            if let Some(heir) = heirs[word] {
                successors[word] = successors[heir];
            }
        }
        for word in self.words() {
            if let Some(head) = self.heads[word]
                && heirs[head] != Some(word)
            {
                self.heads[word] = Some(successors[head]);
            }
        }
        for &word in order.iter().rev() {
            let Some(heir) = heirs[word] else { continue };
            self.heads[heir] = self.heads[word];
            self.labels[heir] = self.labels[word];
            self.attach(word, successors[word], label);
        }
    }

    /// In each span that hangs from one place, the first word heads the rest with `label`. Spans must not overlap.
    pub fn join(&mut self, spans: Vec<Range<usize>>, label: &'a str) {
        if spans.is_empty() {
            return;
        }
        let mut leaders: Vec<usize> = self.words().collect();
        for span in spans {
            let tops: Vec<usize> =
                span.clone().filter(|&word| self.heads[word].is_none_or(|head| !span.contains(&head))).collect();
            let head = self.heads[tops[0]];
            if tops.iter().any(|&top| self.heads[top] != head) || (head.is_none() && tops.len() > 1) {
                continue;
            }
            self.heads[span.start] = head;
            self.labels[span.start] = self.labels[tops[tops.len() - 1]];
            for word in span.clone().skip(1) {
                leaders[word] = span.start;
                self.attach(word, span.start, label);
            }
        }
        self.heads.iter_mut().flatten().for_each(|head| *head = leaders[*head]);
    }

    pub fn find_phrases(&self, phrases: &[&[&str]]) -> Vec<Range<usize>> {
        let mut spans = Vec::new();
        let mut word = 0;
        while word < self.forms.len() {
            let is_here = |phrase: &&&[&str]| {
                self.forms[word] == phrase[0]
                    && self.forms.get(word..word + phrase.len()).is_some_and(|forms| forms == **phrase)
            };
            let length = phrases.iter().find(is_here).map_or(1, |phrase| phrase.len());
            if length > 1 {
                spans.push(word..word + length);
            }
            word += length;
        }
        spans
    }
}
