//! The bilinear scorer of tags, and the CRF's transitions.
//!
//! FrameNet has thousands of tags. There, the `n`th role is the `n`th element of the example's frame. Its weights are
//! the sum of vectors for its traits, which frames share, and the transitions know only the kinds of tag.

use candle_core::{Result, Tensor};

use super::run::Run;
use super::{Architecture, Sizes};
use crate::nn::{Init, Linear, Packing, Parameters, select_rows};
use crate::srl::tags;

/// The score of a tag that the frame lacks. Its exponential is exactly zero.
const ABSENT: f32 = -1e4;
/// Outside, beginning, inside, and the sentence's boundary.
const KINDS: usize = 4;
const TRAITS: usize = 3;

/// A frame as rows of the network's tables. PropBank's predicates have the default.
#[derive(Debug, Clone, Default)]
pub struct FrameRows {
    pub row: usize,
    /// The traits of each element.
    pub elements: Vec<[usize; TRAITS]>,
}

pub struct Scorer {
    tags: usize,
    predicate: Linear,
    argument: Linear,
    /// Maps a predicate to a matrix from arguments to outputs. Its bias is thus the scorer's linear term.
    bilinear: Linear,
    bias: Tensor,
    /// With frames, two rows for each trait: to begin a span, and to continue it. Without, the outputs are the tags.
    traits: Option<Tensor>,
    pub transitions: Tensor,
}

/// Transitions that depend only on the two tags' kinds, and on whether they are of one role.
fn shared_transitions(steps: &Tensor, count: usize) -> Result<Tensor> {
    let kind = |tag: usize| match tags::role(tag) {
        _ if tag == count => 3,
        Some(role) => 1 + tag - tags::begin(role),
        None => 0,
    };
    let step = |from, to| 2 * (KINDS * kind(from) + kind(to)) + usize::from(tags::role(from) == tags::role(to));
    let places = (0..=count).flat_map(|from| (0..=count).map(move |to| step(from, to)));
    select_rows(steps, places)?.reshape((count + 1, count + 1))
}

impl Scorer {
    pub fn new(parameters: &mut Parameters<'_>, architecture: &Architecture, sizes: Sizes) -> Result<Self> {
        let &Architecture { width, predicate_width, argument_width, .. } = architecture;
        let outputs = if sizes.frames.is_some() { predicate_width } else { sizes.tags };
        let mut linear = |name: &str, shape: [usize; 2]| Linear::standard(parameters, name, shape);
        Ok(Self {
            tags: sizes.tags,
            predicate: linear("predicate", [width, predicate_width])?,
            argument: linear("argument", [width, argument_width])?,
            bilinear: linear("bilinear", [predicate_width, argument_width * outputs])?,
            bias: parameters("tags.bias", &[outputs], Init::Zeros)?,
            traits: sizes
                .frames
                .map(|known| parameters("tags.traits", &[2 * known.traits, outputs], Init::Glorot))
                .transpose()?,
            transitions: match sizes.frames {
                Some(_) => {
                    shared_transitions(&parameters("tags.steps", &[2 * KINDS * KINDS], Init::Zeros)?, sizes.tags)?
                }
                None => parameters("tags.transitions", &[sizes.tags + 1, sizes.tags + 1], Init::Zeros)?,
            },
        })
    }

    /// Scores `[readings, longest, tags]`, given each reading's predicate and frame.
    pub fn apply(
        &self,
        words: &Tensor,
        predicates: &[(usize, &FrameRows)],
        packing: &Packing,
        run: &mut Run,
    ) -> Result<Tensor> {
        let readings = packing.lengths.len();
        let longest = packing.steps();
        let words = run.pass.drop_out(words, run.dropout.layers)?;
        let rows = predicates.iter().enumerate().map(|(reading, &(word, _))| packing.row(reading, word));
        let predicate_vectors = self.predicate.apply(&select_rows(&words, rows)?, run.pass.backend)?.relu()?;
        let matrices = self.bilinear.apply(&predicate_vectors, run.pass.backend)?.reshape((
            readings,
            (),
            self.bias.elem_count(),
        ))?;
        // Past its end, a shorter reading repeats its last word; the CRF never looks there.
        let padded = (0..readings).flat_map(|reading| {
            (0..longest).map(move |word| packing.row(reading, word.min(packing.lengths[reading] - 1)))
        });
        let arguments = select_rows(&self.argument.apply(&words, run.pass.backend)?.relu()?, padded)?;
        let outputs = arguments.reshape((readings, longest, ()))?.matmul(&matrices)?.broadcast_add(&self.bias)?;
        match &self.traits {
            Some(traits) => self.within_frames(&outputs, traits, predicates),
            None => Ok(outputs),
        }
    }

    /// Appendix A: only the tags of the reading's frame can be chosen. Outside always scores zero.
    fn within_frames(&self, outputs: &Tensor, traits: &Tensor, predicates: &[(usize, &FrameRows)]) -> Result<Tensor> {
        let readings = predicates.len();
        let spanning = self.tags - 1;
        let device = outputs.device();
        let tags =
            || predicates.iter().flat_map(|(_, frame)| (0..spanning).map(|tag| (frame.elements.get(tag / 2), tag % 2)));
        let weights = |trait_index: usize| {
            let rows = tags().map(|(element, inside)| element.map_or(0, |traits| 2 * traits[trait_index] + inside));
            select_rows(traits, rows)
        };
        let summed = (1..TRAITS).try_fold(weights(0)?, |sum, trait_index| sum + weights(trait_index)?)?;
        let absent = Tensor::from_iter(tags().map(|(element, _)| element.map_or(ABSENT, |_| 0.0)), device)?;
        let scores = outputs.matmul(&summed.reshape((readings, spanning, ()))?.t()?)?;
        scores.broadcast_add(&absent.reshape((readings, 1, spanning))?)?.pad_with_zeros(2, 1, 0)
    }
}
