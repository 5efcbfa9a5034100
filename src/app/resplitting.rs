//! Changes to a playground's text: other words in a sentence, or other ends to its sentences. What the parser gave is
//! parsed again, and the user's own arcs stay.

use std::ops::Range;

use parselens_core::corpus::{DependencyTree, Head, SplitSentence};

use super::lesson::Copied;
use super::links::{MOST_SENTENCES, check_playable};
use super::rewording::{respelt, successors, typed_words};
use super::{App, Error, Result};

/// A sentence with its tree as the user has it.
pub struct Edited {
    pub copied: Copied,
    pub tree: DependencyTree,
}

pub enum TextChange {
    /// The words, with spaces between them.
    Words(String),
    JoinNext,
    /// The index of the word that is to begin a sentence.
    SplitBefore(usize),
}

/// New sentences in place of some old ones.
struct Replacement {
    old: Range<usize>,
    new: Vec<SplitSentence>,
    /// For each old word, its place among all the new words.
    places: Vec<Option<usize>>,
}

fn split_before(sentence: SplitSentence, word: usize) -> Result<Vec<SplitSentence>> {
    let mut words = 0;
    let is_before = |token: &&parselens_core::corpus::Token| {
        words += token.words.len();
        words <= word
    };
    let count = sentence.tokens.iter().take_while(is_before).count();
    if count == 0 || count == sentence.tokens.len() {
        return Err(Error::Invalid("choose a word inside the sentence".to_owned()));
    }
    let mut first = sentence;
    let second = SplitSentence { tokens: first.tokens.split_off(count), line: first.line, ..SplitSentence::default() };
    Ok(vec![first, second])
}

impl Replacement {
    fn new(text: &[Edited], at: usize, change: &TextChange) -> Result<Self> {
        let sentence = text[at].copied.split();
        let count = text[at].copied.words.len();
        Ok(match change {
            TextChange::Words(typed) => {
                let forms = typed_words(typed)?;
                let places = successors(&sentence.words().collect::<Vec<_>>(), &forms);
                Self { old: at..at + 1, new: vec![respelt(&sentence, &forms, &places)], places }
            }
            TextChange::JoinNext => {
                let next = &text.get(at + 1).ok_or(Error::NotFound("sentence"))?.copied;
                check_playable(count + next.words.len())?;
                let mut joined = sentence;
                joined.tokens.extend(next.split().tokens);
                Self { old: at..at + 2, new: vec![joined], places: (0..count + next.words.len()).map(Some).collect() }
            }
            TextChange::SplitBefore(_) if text.len() == MOST_SENTENCES => {
                return Err(Error::TooLarge(format!("the playground takes up to {MOST_SENTENCES} sentences")));
            }
            TextChange::SplitBefore(word) => {
                Self { old: at..at + 1, new: split_before(sentence, *word)?, places: (0..count).map(Some).collect() }
            }
        })
    }

    /// Gives a new sentence, whose first word has the place `start`, each of the user's arcs that has both ends in it.
    fn keep_arcs(&self, old: &[Edited], start: usize, tree: &mut DependencyTree) {
        let length = tree.heads.len();
        let mut offset = 0;
        for Edited { copied, tree: edited } in old {
            let place = |word: usize| self.places[offset + word]?.checked_sub(start).filter(|&place| place < length);
            let given = copied.start(None);
            for (word, (&head, label)) in edited.heads.iter().zip(&edited.labels).enumerate() {
                let is_set_by_user = copied.gold.is_some() || head != given.heads[word] || *label != given.labels[word];
                let new_head = head.word().map_or(Some(head), |head| place(head).map(|head| Head::from_id(head + 1)));
                if is_set_by_user
                    && let Some(new_word) = place(word)
                    && let Some(new_head) = new_head
                    && new_head.word() != Some(new_word)
                {
                    *tree = tree.reattached(new_word, new_head, label);
                }
            }
            offset += copied.words.len();
        }
    }
}

impl App {
    pub async fn change_text(&self, mut text: Vec<Edited>, at: usize, change: &TextChange) -> Result<Vec<Edited>> {
        let Some(parser) = text[at].copied.parser().map(str::to_owned) else {
            let TextChange::Words(typed) = change else {
                return Err(Error::Invalid("only a parsed text's sentences can be split or joined".to_owned()));
            };
            let copied = text[at].copied.reworded(&text[at].tree, typed)?;
            text[at] = Edited { tree: copied.start(None), copied };
            return Ok(text);
        };
        let replacement = Replacement::new(&text, at, change)?;
        let old = &text[replacement.old.clone()];
        let mut new = Vec::new();
        let mut start = 0;
        for parsed in self.parse_again(&parser, replacement.new.clone()).await? {
            let mut tree = parsed.parse.tree();
            replacement.keep_arcs(old, start, &mut tree);
            start += tree.heads.len();
            new.push(Edited { copied: Copied::parsed(&parser, parsed), tree });
        }
        if let ([before], [after]) = (old, &mut new[..])
            && replacement.places.iter().copied().eq((0..after.copied.words.len()).map(Some))
        {
            after.copied.gold.clone_from(&before.copied.gold);
        }
        text.splice(replacement.old, new);
        Ok(text)
    }
}
