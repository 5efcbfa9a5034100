//! The SpanGCN network of Marcheggiani and Titov (2020). Section numbers in this module are that paper's.

pub mod crf;
mod gcn;
mod graph;
pub mod predicates;
mod run;
mod scorer;
#[cfg(test)]
mod tests;
mod words;

use std::ops::Range;

use candle_core::{Result, Tensor};
use serde::{Deserialize, Serialize};

use self::gcn::{DependencyGcn, SpanGcn};
pub use self::graph::{Graph, Node};
use self::predicates::PredicateHead;
pub use self::run::{Dropout, EdgeGate, Run};
pub use self::scorer::FrameRows;
use self::scorer::Scorer;
use self::words::Words;
use crate::nn::precomputed::Layers;
use crate::nn::{Lstm, Packing, Parameters, select_rows};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SyntaxLayer {
    #[default]
    SpanGcn,
    DependencyGcn,
    None,
}

/// The choices that a recipe makes about the network.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Architecture {
    pub syntax: SyntaxLayer,
    pub width: usize,
    /// LSTM layers below and above the syntax layer.
    pub lower_layers: usize,
    pub upper_layers: usize,
    /// The size of the predicate flag's embedding.
    pub flag_width: usize,
    /// The sizes of the bilinear scorer's two inputs.
    pub predicate_width: usize,
    pub argument_width: usize,
}

/// The sizes that come from the data.
#[derive(Debug, Clone, Copy)]
pub struct Sizes {
    pub vector: usize,
    pub layers: Option<Layers>,
    pub labels: usize,
    pub tags: usize,
    pub frames: Option<FrameSizes>,
    /// Whether the vectors are good enough to find predicates and senses in.
    pub finds_predicates: bool,
}

/// How many frames, and how many traits of their elements, have weights.
#[derive(Debug, Clone, Copy)]
pub struct FrameSizes {
    pub frames: usize,
    pub traits: usize,
}

/// One predicate of one sentence, to be read on each of several trees.
pub struct Example<'a, Vectors = &'a [f32]> {
    /// For each word its vector, and then its layers if there are any: the values, or their rows in a tensor.
    pub vectors: Vectors,
    pub predicate: usize,
    pub frame: FrameRows,
    pub graphs: Vec<&'a Graph>,
}

enum Syntax {
    Spans(Box<SpanGcn>),
    Dependencies(DependencyGcn),
    None,
}

pub struct Network {
    sizes: Sizes,
    words: Words,
    lower: Vec<Lstm>,
    syntax: Syntax,
    upper: Vec<Lstm>,
    scorer: Scorer,
    pub predicates: Option<PredicateHead>,
}

impl Sizes {
    /// The values that an example gives for each word.
    fn given(self) -> usize {
        self.vector + self.layers.map_or(0, |layers| layers.count * layers.width)
    }

    /// The same, once the layers are mixed.
    fn mixed(self) -> usize {
        self.vector + self.layers.map_or(0, |layers| layers.width)
    }
}

impl<Vectors> Example<'_, Vectors> {
    /// A word's row in the table of flags.
    fn flag(&self, word: usize) -> usize {
        if self.predicate == word { 1 + self.frame.row } else { 0 }
    }
}

impl Architecture {
    /// By their names in a recipe.
    pub fn widths(&self) -> [(&'static str, usize); 4] {
        [
            ("width", self.width),
            ("flag_width", self.flag_width),
            ("predicate_width", self.predicate_width),
            ("argument_width", self.argument_width),
        ]
    }

    /// Why no network can be built to these sizes, if so.
    pub fn fault(&self) -> Option<&'static str> {
        if self.widths().iter().any(|(_, width)| !(1..=2048).contains(width)) {
            Some("every width must be between 1 and 2048")
        } else if !(1..=32).contains(&self.lower_layers) || self.upper_layers > 32 {
            Some("lower_layers must be between 1 and 32, and upper_layers at most 32")
        } else {
            None
        }
    }
}

impl Network {
    pub fn new(architecture: &Architecture, sizes: Sizes, parameters: &mut Parameters<'_>) -> Result<Self> {
        let &Architecture { syntax, width, lower_layers, upper_layers, flag_width, .. } = architecture;
        let inputs = |depth: usize| if depth == 0 { sizes.mixed() + flag_width } else { width };
        let layers = (0..lower_layers + upper_layers).map(|depth| Lstm::new(parameters, depth, inputs(depth), width));
        let mut lower = layers.collect::<Result<Vec<_>>>()?;
        Ok(Self {
            sizes,
            upper: lower.split_off(lower_layers),
            lower,
            scorer: Scorer::new(parameters, architecture, sizes)?,
            words: Words::new(parameters, sizes, flag_width)?,
            syntax: match syntax {
                SyntaxLayer::SpanGcn => Syntax::Spans(Box::new(SpanGcn::new(parameters, sizes.labels, width)?)),
                SyntaxLayer::DependencyGcn => {
                    Syntax::Dependencies(DependencyGcn::new(parameters, sizes.labels, width)?)
                }
                SyntaxLayer::None => Syntax::None,
            },
            predicates: sizes.finds_predicates.then(|| PredicateHead::new(parameters, sizes.given())).transpose()?,
        })
    }

    pub fn transitions(&self) -> &Tensor {
        &self.scorer.transitions
    }

    pub fn length(&self, example: &Example<'_>) -> usize {
        example.vectors.len() / self.sizes.given()
    }

    /// Tag scores `[readings, longest, tags]`, with a reading for each graph of each example.
    ///
    /// The examples must be sorted longest first. The layers below the syntax run once for all graphs of an example.
    pub fn emissions(&self, examples: &[Example<'_>], run: &mut Run) -> Result<Tensor> {
        let sentences = Packing::new(examples.iter().map(|example| self.length(example)).collect());
        let (words, sources) = self.words.of_values(examples, &sentences, run)?;
        self.above_words(words, sources, examples, &sentences, run)
    }

    /// The same for examples whose vectors are rows of `vectors`, to which the gradient then flows.
    pub fn emissions_in(
        &self,
        vectors: &Tensor,
        examples: &[Example<'_, Range<usize>>],
        run: &mut Run,
    ) -> Result<Tensor> {
        let sentences = Packing::new(examples.iter().map(|example| example.vectors.len()).collect());
        let words = self.words.of_rows(vectors, examples, &sentences, run)?;
        self.above_words(words, None, examples, &sentences, run)
    }

    fn above_words<Vectors>(
        &self,
        mut words: Tensor,
        mut sources: Option<Vec<usize>>,
        examples: &[Example<'_, Vectors>],
        sentences: &Packing,
        run: &mut Run,
    ) -> Result<Tensor> {
        for layer in &self.lower {
            words = layer.apply(&words, sources.take().as_deref(), sentences, run.dropout.recurrent, &mut run.pass)?;
        }

        let (owners, graphs): (Vec<usize>, Vec<&Graph>) = examples
            .iter()
            .enumerate()
            .flat_map(|(index, example)| example.graphs.iter().map(move |&graph| (index, graph)))
            .unzip();
        let readings = Packing::new(owners.iter().map(|&owner| sentences.lengths[owner]).collect());
        if owners.iter().copied().ne(0..examples.len()) {
            words = select_rows(&words, readings.cells().map(|(reading, word)| sentences.row(owners[reading], word)))?;
        }
        words = match &self.syntax {
            Syntax::Spans(layer) => layer.apply(&words, &graphs, &readings, run)?,
            Syntax::Dependencies(layer) => layer.apply(&words, &graphs, &readings, run)?,
            Syntax::None => words,
        };
        for layer in &self.upper {
            words = layer.apply(&words, None, &readings, run.dropout.recurrent, &mut run.pass)?;
        }
        let predicates: Vec<_> =
            owners.iter().map(|&owner| (examples[owner].predicate, &examples[owner].frame)).collect();
        self.scorer.apply(&words, &predicates, &readings, run)
    }
}
