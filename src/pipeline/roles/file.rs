//! Roles for sentences that each have one tree, with what the roles mean.

use std::ops::Range;

use serde::Serialize;
use utoipa::ToSchema;

use parselens_core::corpus::{Argument, Inventory, Proposition, Refusal, RoleSentence, Treebank, Trust};
use parselens_models::srl::{Model, Predicate, Request, Survey, Tagged, Tree, tagged};

/// A span of words, counted from 1 and inclusive.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ExplainedArgument {
    pub role: String,
    pub start: usize,
    pub end: usize,
    /// The model's probability for exactly this span and role.
    pub confidence: f64,
    /// What the role means under the roleset.
    pub meaning: Option<String>,
    /// Whether a frame element is core. PropBank's roles are neither.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub core: Option<bool>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ExplainedProposition {
    /// The predicate's id.
    pub predicate: usize,
    /// Under FrameNet, the frame.
    pub roleset: Option<String>,
    /// Whether the roleset is only a guess, so that the meanings are general ones.
    pub is_guess: bool,
    pub arguments: Vec<ExplainedArgument>,
}

#[derive(Debug, Clone, Serialize)]
pub struct DescribedSentence {
    pub words: Vec<String>,
    pub propositions: Vec<ExplainedProposition>,
}

/// So many sentences are surveyed and labelled together, while an encoder still remembers them.
const CHUNK: usize = 1_000;

/// A predicate without arguments. It has a sense only where that is a frame, or was read from the sentence.
fn proposition(model: &Model, survey: &Survey, words: &[Tagged<'_>], predicate: usize) -> Proposition {
    let mut lemma = model.lexicon.lemma(words, predicate);
    let mut sense = None;
    let mut is_sense_guessed = false;
    if model.lexicon.inventory() == Inventory::FrameNet {
        sense = model.likeliest_sense(survey, words, predicate);
    } else if model.predicts_senses()
        && let Some(likeliest) = model.senses(survey, words, predicate).first()
        && let Some((filed_under, number)) = likeliest.roleset.rsplit_once('.')
    {
        lemma = filed_under.to_owned();
        sense = Some(number.to_owned());
        is_sense_guessed = likeliest.is_guess();
    }
    Proposition { predicate, lemma, sense, is_sense_guessed, arguments: Vec::new() }
}

/// Some of a treebank's sentences, with their predicates found and no arguments yet.
pub fn with_predicates(model: &Model, treebank: &Treebank, sentences: &[usize]) -> anyhow::Result<Vec<RoleSentence>> {
    let tag = |word: usize| {
        let word = treebank.word(word);
        Tagged { form: word.form, lemma: word.lemma, upos: word.upos, xpos: word.xpos }
    };
    let words_of = |&sentence: &usize| treebank.sentence(sentence).map(tag).collect();
    let words: Vec<Vec<Tagged<'_>>> = sentences.iter().map(words_of).collect();
    let mut found = Vec::new();
    for ((&sentence, words), survey) in sentences.iter().zip(&words).zip(model.survey(&words)?) {
        let propositions = survey.predicates.iter().map(|&at| proposition(model, &survey, words, at)).collect();
        found.push(RoleSentence { propositions, ..RoleSentence::of(treebank, sentence) });
    }
    Ok(found)
}

/// A treebank's sentences, with nothing but their words and tags.
pub fn sentences_of(treebank: &Treebank) -> Vec<RoleSentence> {
    (0..treebank.sentence_count()).map(|sentence| RoleSentence::of(treebank, sentence)).collect()
}

/// Finds the predicates of a run of sentences, and labels each on its dependency tree.
pub fn label_treebank(
    model: &Model,
    treebank: &Treebank,
    sentences: Range<usize>,
    trust: Trust,
) -> anyhow::Result<Vec<RoleSentence>> {
    let mut labelled = Vec::new();
    for chunk in Vec::from_iter(sentences).chunks(CHUNK) {
        let mut found = with_predicates(model, treebank, chunk)?;
        let trees = chunk.iter().map(|&sentence| Tree::Dependencies(treebank.tree(sentence)));
        label(model, &mut found, trees.collect(), trust)?;
        labelled.extend(found);
    }
    Ok(labelled)
}

/// Labels a corpus's own predicates. A model that predicts senses supplies those that the corpus lacks.
pub fn label_corpus(model: &Model, corpus: &mut [RoleSentence], trees: &[Tree], trust: Trust) -> anyhow::Result<()> {
    for (sentences, trees) in corpus.chunks_mut(CHUNK).zip(trees.chunks(CHUNK)) {
        if model.predicts_senses() {
            supply_senses(model, sentences)?;
        }
        label(model, sentences, trees.to_vec(), trust)?;
    }
    Ok(())
}

fn supply_senses(model: &Model, sentences: &mut [RoleSentence]) -> anyhow::Result<()> {
    let words: Vec<Vec<Tagged<'_>>> = sentences.iter().map(tagged).collect();
    let mut supplied = Vec::new();
    for ((sentence, words), survey) in sentences.iter().zip(&words).zip(model.survey(&words)?) {
        let with_sense = |given: &Proposition| match model.lexicon.sense_of(given) {
            Some(_) => given.clone(),
            None => proposition(model, &survey, words, given.predicate),
        };
        supplied.push(sentence.propositions.iter().map(with_sense).collect());
    }
    for (sentence, propositions) in sentences.iter_mut().zip(supplied) {
        sentence.propositions = propositions;
    }
    Ok(())
}

/// Refuses a sentence that is too long to label.
pub fn check_lengths(file: &str, sentences: &[RoleSentence], limit: usize) -> Result<(), Refusal> {
    let Some(long) = sentences.iter().find(|sentence| sentence.words.len() > limit) else { return Ok(()) };
    let cause = format!("this sentence has {} words, and roles are labelled for up to {limit}", long.words.len());
    Err(Refusal::new(file, long.line, cause, "Split the sentence, or raise --max-role-words."))
}

/// The frame, or the file's roleset, or else the lemma's commonest, with whether it is only a guess.
fn roleset(model: &Model, proposition: &Proposition) -> (Option<String>, bool) {
    let given = model.lexicon.sense_of(proposition);
    if given.is_some() || model.lexicon.inventory() == Inventory::FrameNet {
        return (given, proposition.is_sense_guessed);
    }
    let word = Tagged { form: &proposition.lemma, lemma: &proposition.lemma, upos: "_", xpos: "_" };
    match model.lexicon.senses(&[word], 0).first() {
        Some(commonest) => (Some(commonest.roleset.clone()), commonest.is_guess()),
        None => (None, true),
    }
}

/// Gives every predicate of each sentence its arguments on that sentence's tree.
pub fn label(model: &Model, sentences: &mut [RoleSentence], trees: Vec<Tree>, trust: Trust) -> anyhow::Result<()> {
    let request = |(sentence, tree): (&RoleSentence, Tree)| Request {
        words: sentence.words.clone(),
        predicates: sentence.propositions.iter().map(Predicate::of).collect(),
        trees: vec![(tree, trust)],
    };
    let labelled = model.labeller.label(&sentences.iter().zip(trees).map(request).collect::<Vec<_>>())?;
    let found = labelled.into_iter().flatten().flat_map(|tree| tree.by_predicate);
    for (proposition, arguments) in sentences.iter_mut().flat_map(|sentence| &mut sentence.propositions).zip(found) {
        proposition.arguments = arguments;
    }
    Ok(())
}

pub fn explained(model: &Model, sentence: &RoleSentence) -> Vec<ExplainedProposition> {
    let explain = |proposition: &Proposition| {
        let (roleset, is_guess) = roleset(model, proposition);
        let argument = |argument: &Argument| ExplainedArgument {
            role: argument.role.clone(),
            start: argument.start + 1,
            end: argument.end + 1,
            confidence: argument.rounded_confidence(),
            meaning: model.lexicon.meaning(roleset.as_deref().filter(|_| !is_guess), &argument.role),
            core: model.lexicon.is_core(roleset.as_deref(), &argument.role),
        };
        let arguments =
            proposition.arguments.iter().filter(|argument| !argument.is_predicate()).map(argument).collect();
        ExplainedProposition { predicate: proposition.predicate + 1, roleset, is_guess, arguments }
    };
    sentence.propositions.iter().map(explain).collect()
}

pub fn described(model: &Model, sentence: &RoleSentence) -> DescribedSentence {
    DescribedSentence { words: sentence.words.clone(), propositions: explained(model, sentence) }
}
