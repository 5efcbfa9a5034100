//! Finds a tree for each sentence of a corpus: its own, or one from another file.

use std::collections::HashMap;

use super::graph::Tree;
use parselens_core::corpus::spelling::sentence_key;
use parselens_core::corpus::{Refusal, RoleSentence, excerpt};
use parselens_core::formats::Content;

const ADVICE: &str = "The trees must be over exactly the corpus's words: give the parser those words.";

/// Each sentence's own phrase tree, where it has one.
pub fn own_trees(corpus: &[RoleSentence]) -> Vec<Tree> {
    corpus.iter().map(|sentence| sentence.phrases.clone().map_or(Tree::None, Tree::Phrases)).collect()
}

fn key(sentence: &RoleSentence) -> String {
    sentence_key(sentence.words.iter().map(String::as_str))
}

/// Each sentence's tree from a file of dependency or phrase trees, which may hold further sentences.
///
/// Sentences are matched by their words. Where those repeat, the next one in the file's order is taken.
pub fn trees_from(
    corpus: &[RoleSentence],
    corpus_file: &str,
    content: &Content,
    file: &str,
) -> Result<Vec<Tree>, Refusal> {
    let keys: Vec<Option<String>> = match content {
        Content::Trees(read) => {
            let treebank = &read.treebank;
            treebank.sentences().map(|words| Some(sentence_key(words.map(|word| treebank.form(word))))).collect()
        }
        Content::Spans(read) => {
            read.sentences.iter().map(|sentence| sentence.phrases.as_ref().map(|_| key(sentence))).collect()
        }
    };
    let mut places: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, key) in keys.into_iter().enumerate().filter_map(|(index, key)| Some((index, key?))) {
        places.entry(key).or_default().push(index);
    }
    let mut next = 0;
    let find = |sentence: &RoleSentence| {
        let Some(places) = places.get(&key(sentence)) else {
            let cause = format!("{file} has no tree for '{}'", excerpt(&sentence.words.join(" ")));
            return Err(Refusal::new(corpus_file, sentence.line, cause, ADVICE));
        };
        let place = places.get(places.partition_point(|&place| place < next)).copied().unwrap_or(places[0]);
        next = place + 1;
        Ok(match content {
            Content::Trees(read) => Tree::Dependencies(read.treebank.tree(place)),
            Content::Spans(read) => read.sentences[place].phrases.clone().map_or(Tree::None, Tree::Phrases),
        })
    };
    corpus.iter().map(find).collect()
}
