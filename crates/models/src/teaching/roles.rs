//! The predicates, senses and roles that a teacher finds on a parser's trees.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::parser::TaughtSentence;
use crate::srl::{Model, Predicate, Request, Tagged, Tree, Trust};
use parselens_core::corpus::{Argument, Proposition, RoleSentence};

/// A role model reads a sentence once for each predicate, so a longer one costs much and teaches no more.
const MOST_WORDS: usize = 40;

#[derive(Serialize, Deserialize)]
struct Span {
    role: String,
    start: usize,
    end: usize,
}

#[derive(Serialize, Deserialize)]
pub struct TaughtRoles {
    predicate: usize,
    /// A roleset or a frame.
    sense: Option<String>,
    spans: Vec<Span>,
}

fn tagged(sentence: &TaughtSentence) -> Vec<Tagged<'_>> {
    let words = sentence.words.iter();
    words.map(|word| Tagged { form: &word.form, lemma: &word.lemma, upos: &word.upos, xpos: &word.xpos }).collect()
}

/// For each sentence. The teacher follows the dependency tree, so that its student learns to.
pub fn label(model: &Model, sentences: &[TaughtSentence]) -> Result<Vec<Vec<TaughtRoles>>> {
    let short: Vec<usize> = (0..sentences.len()).filter(|&index| sentences[index].words.len() <= MOST_WORDS).collect();
    let words: Vec<Vec<Tagged<'_>>> = short.iter().map(|&index| tagged(&sentences[index])).collect();
    let mut requests = Vec::new();
    for ((&index, words), survey) in short.iter().zip(&words).zip(model.survey(&words)?) {
        let predicate = |&word: &usize| Predicate { word, frame: model.likeliest_sense(&survey, words, word) };
        requests.push(Request {
            words: sentences[index].forms(),
            predicates: survey.predicates.iter().map(predicate).collect(),
            trees: vec![(Tree::Dependencies(sentences[index].tree()), Trust::Follow)],
        });
    }
    let mut all: Vec<Vec<TaughtRoles>> = sentences.iter().map(|_| Vec::new()).collect();
    let labelled = model.labeller.label(&requests)?;
    for ((index, request), trees) in short.into_iter().zip(requests).zip(labelled) {
        let found = trees.into_iter().flat_map(|tree| tree.by_predicate);
        for (predicate, arguments) in request.predicates.into_iter().zip(found) {
            let spans = arguments.into_iter().map(|Argument { role, start, end, .. }| Span { role, start, end });
            all[index].push(TaughtRoles { predicate: predicate.word, sense: predicate.frame, spans: spans.collect() });
        }
    }
    Ok(all)
}

/// As a corpus would have them.
pub fn role_sentence(sentence: &TaughtSentence, roles: Vec<TaughtRoles>) -> RoleSentence {
    let proposition = |TaughtRoles { predicate, sense, spans }: TaughtRoles| {
        let (lemma, sense) = match sense.as_deref().and_then(|roleset| roleset.rsplit_once('.')) {
            Some((lemma, number)) => (lemma.to_owned(), Some(number.to_owned())),
            None => (sentence.words[predicate].lemma.clone(), sense),
        };
        let arguments =
            spans.into_iter().map(|Span { role, start, end }| Argument { role, start, end, confidence: None });
        Proposition { predicate, lemma, sense, is_sense_guessed: false, arguments: arguments.collect() }
    };
    RoleSentence {
        line: 1,
        words: sentence.forms(),
        tags: sentence.words.iter().map(|word| word.xpos.clone()).collect(),
        phrases: sentence.phrases.clone(),
        propositions: roles.into_iter().map(proposition).collect(),
    }
}
