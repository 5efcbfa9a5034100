//! Parsed sentences with their roles: what `parse --format json` prints, and `POST /api/v1/parses` returns.

use serde::Serialize;
use utoipa::ToSchema;

use super::Batch;
use crate::pipeline::roles::file::{ExplainedProposition, explained, label, with_predicates};
use crate::pipeline::{Error, Result};
use parselens_core::corpus::{Code, ParsedSentence, ParsedWord, RoleSentence, Trust, Warning};
use parselens_core::formats::write;
use parselens_models::srl::{Model, Tree};

#[derive(Serialize, ToSchema)]
pub struct DocumentWord {
    /// Counted from 1.
    pub id: usize,
    #[serde(flatten)]
    pub word: ParsedWord,
    /// Where its token starts and ends in the text, in Unicode characters from 0; `null` under `from=words`.
    pub start: Option<usize>,
    pub end: Option<usize>,
}

/// A span of words, counted from 1 and inclusive.
#[derive(Serialize, ToSchema)]
pub struct DocumentPhrase {
    pub label: String,
    pub start: usize,
    pub end: usize,
}

#[derive(Serialize, ToSchema)]
pub struct DocumentSentence {
    pub text: String,
    pub words: Vec<DocumentWord>,
    /// Outermost first; `null` from a parser without phrase trees.
    pub phrases: Option<Vec<DocumentPhrase>>,
    /// The same tree in Penn brackets.
    pub brackets: Option<String>,
    /// The roles on the dependency tree; `null` where none were labelled.
    pub propositions: Option<Vec<ExplainedProposition>>,
    /// The roles of the same predicates on the phrase tree.
    pub phrase_propositions: Option<Vec<ExplainedProposition>>,
}

/// How parsed sentences get their roles.
#[derive(Clone, Copy)]
pub struct Labelling<'a> {
    pub model: &'a Model,
    pub trust: Trust,
    /// The most words in a sentence that gets any.
    pub longest: usize,
}

impl Labelling<'_> {
    /// The cost of labelling grows with the square of the length, and a tree of joined pieces is not worth it.
    fn takes(self, sentence: &ParsedSentence) -> bool {
        sentence.parse.pieces == 1 && sentence.parse.words.len() <= self.longest
    }

    /// One for each sentence that is too long to get roles.
    pub fn warnings(self, batch: &Batch) -> Vec<Warning> {
        let left_out = batch.sentences.iter().filter(|sentence| !self.takes(sentence));
        left_out
            .map(|sentence| {
                Warning::new(
                    Code::LongSentence,
                    &batch.file,
                    sentence.split.line,
                    "this sentence is too long to get roles",
                )
            })
            .collect()
    }

    /// The batch as a corpus with roles: from the phrase trees if those are wanted and there are any.
    pub fn corpus(self, batch: &Batch, wants_phrases: bool) -> Result<Vec<RoleSentence>> {
        let mut corpus = batch.corpus();
        let mut trees = Vec::new();
        let taken: Vec<usize> = (0..corpus.len()).filter(|&index| self.takes(&batch.sentences[index])).collect();
        let found = with_predicates(self.model, &batch.treebank, &taken).map_err(Error::Internal)?;
        for (index, sentence) in taken.into_iter().zip(found) {
            corpus[index].propositions = sentence.propositions;
        }
        for (sentence, parsed) in corpus.iter().zip(&batch.sentences) {
            trees.push(match &sentence.phrases {
                Some(tree) if wants_phrases => Tree::Phrases(tree.clone()),
                _ => Tree::Dependencies(parsed.parse.tree()),
            });
        }
        label(self.model, &mut corpus, trees, self.trust).map_err(Error::Internal)?;
        Ok(corpus)
    }
}

fn without_roles(ParsedSentence { split, parse }: &ParsedSentence, as_corpus: &RoleSentence) -> DocumentSentence {
    let places = split.tokens.iter().flat_map(|token| std::iter::repeat_n(&token.characters, token.words.len()));
    let mut words = Vec::new();
    for ((id, word), place) in (1..).zip(&parse.words).zip(places) {
        let start = place.as_ref().map(|range| range.start);
        let end = place.as_ref().map(|range| range.end);
        words.push(DocumentWord { id, word: word.clone(), start, end });
    }
    let describe = |phrase: &parselens_core::corpus::Phrase| DocumentPhrase {
        label: phrase.label.clone(),
        start: phrase.start + 1,
        end: phrase.end + 1,
    };
    DocumentSentence {
        text: split.text(),
        words,
        phrases: parse.phrases.as_ref().map(|tree| tree.phrases.iter().map(describe).collect()),
        brackets: parse.phrases.as_ref().map(|_| write::penn(as_corpus)),
        propositions: None,
        phrase_propositions: None,
    }
}

pub fn sentences(batch: &Batch, labelling: Option<Labelling<'_>>) -> Result<Vec<DocumentSentence>> {
    let mut sentences: Vec<_> =
        batch.sentences.iter().zip(batch.corpus()).map(|(parsed, corpus)| without_roles(parsed, &corpus)).collect();
    let Some(labelling) = labelling else { return Ok(sentences) };
    let has_phrases = sentences.iter().any(|sentence| sentence.phrases.is_some());
    let on_dependencies = labelling.corpus(batch, false)?;
    let on_phrases = if has_phrases { labelling.corpus(batch, true)? } else { Vec::new() };
    for (index, sentence) in sentences.iter_mut().enumerate() {
        if labelling.takes(&batch.sentences[index]) {
            sentence.propositions = Some(explained(labelling.model, &on_dependencies[index]));
            sentence.phrase_propositions = on_phrases.get(index).map(|labelled| explained(labelling.model, labelled));
        }
    }
    Ok(sentences)
}
