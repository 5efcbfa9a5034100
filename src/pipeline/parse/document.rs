//! Parsed sentences with their roles: what `parse --format json` prints, and `POST /api/v1/parses` returns.

use std::collections::VecDeque;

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
    /// The file that it is from, where several were parsed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub document: Option<String>,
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

    /// The batch as a corpus with predicates, and no arguments yet.
    fn predicates(self, batch: &Batch) -> Result<Vec<RoleSentence>> {
        let mut corpus = batch.corpus();
        let taken: Vec<usize> = (0..corpus.len()).filter(|&index| self.takes(&batch.sentences[index])).collect();
        let found = with_predicates(self.model, &batch.treebank, &taken).map_err(Error::Internal)?;
        for (index, sentence) in taken.into_iter().zip(found) {
            corpus[index].propositions = sentence.propositions;
        }
        Ok(corpus)
    }

    /// The batch as a corpus with roles: from the phrase trees if those are wanted and there are any.
    pub fn corpus(self, batch: &Batch, wants_phrases: bool) -> Result<Vec<RoleSentence>> {
        let mut corpus = self.predicates(batch)?;
        let trees = batch.sentences.iter().map(|parsed| tree_of(parsed, wants_phrases)).collect();
        label(self.model, &mut corpus, trees, self.trust).map_err(Error::Internal)?;
        Ok(corpus)
    }
}

fn tree_of(parsed: &ParsedSentence, wants_phrases: bool) -> Tree {
    match &parsed.parse.phrases {
        Some(tree) if wants_phrases => Tree::Phrases(tree.clone()),
        _ => Tree::Dependencies(parsed.parse.tree()),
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
        document: None,
        text: split.text(),
        words,
        phrases: parse.phrases.as_ref().map(|tree| tree.phrases.iter().map(describe).collect()),
        brackets: parse.phrases.as_ref().map(|_| write::penn(as_corpus)),
        propositions: None,
        phrase_propositions: None,
    }
}

/// Some predicates of one sentence, to be labelled on one of its trees.
struct Part {
    sentence: usize,
    is_on_phrases: bool,
    predicates: RoleSentence,
}

/// A batch's sentences, which get their roles a part at a time.
pub struct Draft {
    pub sentences: Vec<DocumentSentence>,
    waiting: VecDeque<Part>,
}

impl Draft {
    pub fn new(batch: &Batch, labelling: Option<Labelling<'_>>) -> Result<Self> {
        const PREDICATES_IN_A_PART: usize = 16;
        let sentences =
            batch.sentences.iter().zip(batch.corpus()).map(|(parsed, corpus)| without_roles(parsed, &corpus));
        let mut draft = Self { sentences: sentences.collect(), waiting: VecDeque::new() };
        let Some(labelling) = labelling else { return Ok(draft) };
        for (index, mut bare) in labelling.predicates(batch)?.into_iter().enumerate() {
            if !labelling.takes(&batch.sentences[index]) {
                continue;
            }
            let has_phrases = bare.phrases.is_some();
            draft.sentences[index].propositions = Some(Vec::new());
            draft.sentences[index].phrase_propositions = has_phrases.then(Vec::new);
            for some in std::mem::take(&mut bare.propositions).chunks(PREDICATES_IN_A_PART) {
                for is_on_phrases in [false, true].into_iter().filter(|&is_on_phrases| has_phrases || !is_on_phrases) {
                    let predicates = RoleSentence { propositions: some.to_vec(), ..bare.clone() };
                    draft.waiting.push_back(Part { sentence: index, is_on_phrases, predicates });
                }
            }
        }
        Ok(draft)
    }

    pub fn is_finished(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Stops soon after `most_work`, in which each predicate counts for the words of its sentence.
    pub fn label_more(&mut self, batch: &Batch, labelling: Labelling<'_>, most_work: usize) -> Result<()> {
        let mut work = 0;
        let mut parts = Vec::new();
        while work < most_work
            && let Some(part) = self.waiting.pop_front()
        {
            work += part.predicates.propositions.len() * part.predicates.words.len();
            parts.push(part);
        }
        let trees = parts.iter().map(|part| tree_of(&batch.sentences[part.sentence], part.is_on_phrases)).collect();
        let mut corpus: Vec<RoleSentence> = parts.iter_mut().map(|part| std::mem::take(&mut part.predicates)).collect();
        label(labelling.model, &mut corpus, trees, labelling.trust).map_err(Error::Internal)?;
        for (part, labelled) in parts.iter().zip(&corpus) {
            let sentence = &mut self.sentences[part.sentence];
            let found = if part.is_on_phrases { &mut sentence.phrase_propositions } else { &mut sentence.propositions };
            found.get_or_insert_default().extend(explained(labelling.model, labelled));
        }
        Ok(())
    }
}

pub fn sentences(batch: &Batch, labelling: Option<Labelling<'_>>) -> Result<Vec<DocumentSentence>> {
    let mut draft = Draft::new(batch, labelling)?;
    if let Some(labelling) = labelling {
        draft.label_more(batch, labelling, usize::MAX)?;
    }
    Ok(draft.sentences)
}
