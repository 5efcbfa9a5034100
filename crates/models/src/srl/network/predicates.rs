//! Reads from a tuned encoder's vectors which words are predicates, and in which sense. It sees no tree.
//!
//! A sense scores the product of its word's context with the summed vectors of its traits, so that one which training
//! never saw still has a score.

use candle_core::{Result, Tensor};

use super::run::Run;
use crate::nn::{Init, LayerNorm, Linear, Parameters, cross_entropy, gelu, select_rows};

pub const TRAITS: usize = 4;
/// Traits are hashed into so many rows.
pub const TRAIT_ROWS: usize = 4096;
const SENSE_WIDTH: usize = 64;
const FINDER_WIDTH: usize = 64;

/// A predicate whose sense is to be learnt.
pub struct SenseChoice {
    pub row: usize,
    /// The traits of each sense that it may have.
    pub candidates: Vec<[usize; TRAITS]>,
    pub right: usize,
}

pub struct PredicateHead {
    norm: LayerNorm,
    hidden: Linear,
    is_predicate: Linear,
    context: Linear,
    pub traits: Tensor,
}

impl PredicateHead {
    pub fn new(parameters: &mut Parameters<'_>, inputs: usize) -> Result<Self> {
        Ok(Self {
            norm: LayerNorm::new(parameters, "finder.norm", inputs)?,
            hidden: Linear::standard(parameters, "finder.hidden", [inputs, FINDER_WIDTH])?,
            is_predicate: Linear::standard(parameters, "finder.classes", [FINDER_WIDTH, 2])?,
            context: Linear::standard(parameters, "senses.context", [inputs, SENSE_WIDTH])?,
            traits: parameters("senses.traits", &[TRAIT_ROWS, SENSE_WIDTH], Init::Zeros)?,
        })
    }

    /// For each word, its scores as no predicate and as one, and the context that decides its sense.
    pub fn apply(&self, words: &Tensor, run: &mut Run) -> Result<(Tensor, Tensor)> {
        let backend = run.pass.backend;
        let words = run.pass.drop_out(&self.norm.apply(words, backend)?, run.dropout.words)?;
        let hidden = gelu(&self.hidden.apply(&words, backend)?, backend)?;
        Ok((self.is_predicate.apply(&hidden, backend)?, self.context.apply(&words, backend)?))
    }

    pub fn loss(
        &self,
        words: &Tensor,
        are_predicates: &[bool],
        senses: &[SenseChoice],
        run: &mut Run,
    ) -> Result<Tensor> {
        const ABSENT: f32 = -1e4;
        let (scores, contexts) = self.apply(words, run)?;
        let classes: Vec<Option<usize>> =
            are_predicates.iter().map(|&is_predicate| Some(usize::from(is_predicate))).collect();
        let loss = cross_entropy(&scores, &classes, run.pass.backend)?;
        let Some(most) = senses.iter().map(|choice| choice.candidates.len()).max() else { return Ok(loss) };

        let pairs = || senses.iter().flat_map(|choice| choice.candidates.iter().map(|traits| (choice.row, traits)));
        let vectors = |trait_index: usize| select_rows(&self.traits, pairs().map(|(_, traits)| traits[trait_index]));
        let summed = (1..TRAITS).try_fold(vectors(0)?, |sum, trait_index| sum + vectors(trait_index)?)?;
        let scores = (summed * select_rows(&contexts, pairs().map(|(row, _)| row))?)?.sum(1)?;
        // A row for each predicate, filled up with the score that stands after the last pair's.
        let mut cells = Vec::new();
        let mut first = 0;
        let absent = scores.dim(0)?;
        for count in senses.iter().map(|choice| choice.candidates.len()) {
            cells.extend((0..most).map(|place| if place < count { first + place } else { absent }));
            first += count;
        }
        let scores = Tensor::cat(&[scores, Tensor::new(&[ABSENT], words.device())?], 0)?;
        let right: Vec<Option<usize>> = senses.iter().map(|choice| Some(choice.right)).collect();
        loss + cross_entropy(&select_rows(&scores, cells)?.reshape((senses.len(), most))?, &right, run.pass.backend)?
    }
}
