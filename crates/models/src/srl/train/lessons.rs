//! What SpanGCN is taught and how it is scored, wherever its words' vectors come from.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use candle_core::{DType, Tensor};
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::data::Data;
use super::lexicon::lexicon;
use super::recipe::Recipe;
use super::start::StartingModel;
use super::teacher::{Taught, teach};
use crate::nn::{Backend, Host, Pass, select_rows};
use crate::srl::evaluate::evaluate;
use crate::srl::graph::{TreeLabels, phrases_for};
use crate::srl::input::Input;
use crate::srl::labeller::Labeller;
use crate::srl::lexicon::Lexicon;
use crate::srl::model::backend;
use crate::srl::network::predicates::{PredicateHead, SenseChoice};
use crate::srl::network::{Example, Graph, Network, Run, crf};
use crate::srl::senses::candidates;
use crate::srl::tagged::tagged;
use crate::srl::tags::{self, TaggedSpan};
use crate::srl::tagset::Tagset;
use parselens_core::corpus::{DevScore, RoleSentence};

pub struct Lessons {
    pub recipe: Recipe,
    pub train: Data,
    pub dev: Data,
    /// Plain text with a teacher's roles. It adds nothing to the lexicon, the roles or the labels.
    pub text: Data,
    pub lexicon: Lexicon,
    pub tagset: Tagset,
    pub labels: TreeLabels,
    pub start: Option<Arc<StartingModel>>,
    backend: Backend,
    training_backend: Backend,
    /// For each of training's sources, the roles that its teacher gave.
    taught: Vec<Option<Taught>>,
}

/// Something to learn from a sentence.
#[derive(Debug, Clone, Copy)]
pub struct Item {
    /// The corpus's sentences are counted first, and then the teacher's.
    pub sentence: usize,
    /// The proposition whose roles to learn. Without one: which words are predicates, and their senses.
    pub proposition: Option<usize>,
}

/// A proposition as it is seen this time.
struct Drawn {
    rows: Range<usize>,
    sentence: usize,
    proposition: usize,
    graph: Graph,
    tags: Vec<usize>,
}

impl Lessons {
    /// `is_tuned` says whether the vectors will come from a tuned encoder.
    pub fn new(recipe: Recipe, is_tuned: bool, host: &Host) -> Result<Self> {
        let train = Data::load(&recipe, &recipe.train)?;
        let dev = Data::load(&recipe, &recipe.dev)?;
        let start = recipe.start.as_ref().map(|name| StartingModel::read(&recipe, name)).transpose()?.map(Arc::new);
        let lexicon = lexicon(&recipe, start.as_deref(), &train, &dev)?;
        let labels = match &start {
            Some(start) => start.manifest.labels.clone().followed_by(train.labels(&recipe)),
            None => train.labels(&recipe),
        };
        let mut taught = Vec::new();
        for (source, trees) in &train.sources {
            taught
                .push(source.teacher.as_ref().map(|teacher| teach(&recipe, teacher, &train, trees, host)).transpose()?);
        }
        let tagset = Tagset::learn(&train.sentences, &lexicon)?;
        let backend = backend(is_tuned, host);
        let training_backend = recipe.training.bits.map_or(backend, |bits| Backend::with_bits(bits, &host.device.0));
        let text = Data::of_taught(&recipe, Vec::new());
        Ok(Self { recipe, train, dev, text, lexicon, tagset, labels, start, backend, training_backend, taught })
    }

    /// One of the corpus's, or past those, of the teacher's text.
    pub fn sentence(&self, sentence: usize) -> &RoleSentence {
        self.train
            .sentences
            .get(sentence)
            .unwrap_or_else(|| &self.text.sentences[sentence - self.train.sentences.len()])
    }

    /// Tells whether a checkpoint was made with this recipe and these data. `files` are those that give the input.
    pub fn fingerprint(&self, files: &[&[u8]]) -> Result<String> {
        let mut hasher = blake3::Hasher::new();
        hasher
            .update([self.recipe.fingerprint()?, self.train.fingerprint(), self.dev.fingerprint()].concat().as_bytes());
        if !self.text.sentences.is_empty() {
            hasher.update(self.text.fingerprint().as_bytes());
        }
        for bytes in files {
            hasher.update(bytes);
        }
        Ok(hasher.update(&serde_json::to_vec(&self.lexicon)?).finalize().to_string())
    }

    /// Overwrites a new tensor's values with the starting model's, where there is one and it has them.
    pub fn starter(&self) -> impl Fn(&str, &[usize], &mut [f32]) -> candle_core::Result<()> + use<> {
        let start = self.start.clone();
        let names = self.tagset.names.clone();
        move |name, shape, values| start.as_ref().map_or(Ok(()), |start| start.copy(&names, name, shape, values))
    }

    /// The summed loss of some items, sorted longest first. Each comes with the row of its first word in `vectors`.
    pub fn loss(
        &self,
        network: &Network,
        items: &[(Item, usize)],
        vectors: &Tensor,
        mut random: ChaCha8Rng,
    ) -> Result<Tensor> {
        let mut drawn = Vec::new();
        let mut surveyed = Vec::new();
        for &(Item { sentence, proposition }, first) in items {
            let rows = first..first + self.sentence(sentence).words.len();
            match proposition {
                Some(proposition) => drawn.push(self.draw(sentence, proposition, rows, &mut random)?),
                None => surveyed.push((sentence, rows)),
            }
        }
        let dropout = self.recipe.training.dropout;
        let mut examples = Vec::new();
        for sample in &drawn {
            let proposition = &self.sentence(sample.sentence).propositions[sample.proposition];
            let forget = dropout.frames > 0.0 && random.random::<f32>() < dropout.frames;
            let frame = self.tagset.rows(proposition.sense.as_deref().unwrap_or_default(), forget);
            let vectors = sample.rows.clone();
            let predicate = proposition.predicate;
            examples.push(Example { vectors, predicate, frame, graphs: vec![&sample.graph] });
        }

        let run = &mut Run::new(Pass::training(self.training_backend, random), dropout);
        let mut loss = Tensor::zeros((), DType::F32, vectors.device())?;
        if !examples.is_empty() {
            let gold: Vec<&[usize]> = drawn.iter().map(|sample| sample.tags.as_slice()).collect();
            let of_roles = crf::loss(&network.emissions_in(vectors, &examples, run)?, network.transitions(), &gold)?;
            loss = of_roles.to_device(vectors.device())?;
        }
        if let Some(head) = network.predicates.as_ref().filter(|_| !surveyed.is_empty()) {
            loss = (loss + self.predicate_loss(head, &surveyed, vectors, run)?)?;
        }
        Ok(loss)
    }

    /// Each proposition gets its tree and trust anew each time that it is seen.
    fn draw(&self, sentence: usize, proposition: usize, rows: Range<usize>, random: &mut impl Rng) -> Result<Drawn> {
        let in_text = sentence.checked_sub(self.train.sentences.len());
        let sources: Vec<_> = match in_text {
            Some(_) => self.text.sources.iter().map(|source| (source, &None)).collect(),
            None => self.train.sources.iter().zip(&self.taught).collect(),
        };
        let &((source, trees), taught) = sources.choose_weighted(random, |((source, _), _)| source.share)?;
        let layer = self.recipe.network.syntax;
        let corpus_sentence = self.sentence(sentence);
        let phrases = phrases_for(layer, &corpus_sentence.words, &trees[in_text.unwrap_or(sentence)]);
        let forget = || random.random::<f32>() < self.recipe.training.dropout.labels;
        let graph = self.labels.graph(layer, &phrases, source.trust, forget);

        let gold = &corpus_sentence.propositions[proposition];
        let arguments = taught.as_ref().map_or(&gold.arguments, |taught| &taught[sentence][proposition]);
        let spans = arguments.iter().filter_map(|argument| {
            let role = self.tagset.position(gold.sense.as_deref().unwrap_or_default(), &argument.role)?;
            Some(TaggedSpan { role, start: argument.start, end: argument.end })
        });
        Ok(Drawn { rows, sentence, proposition, graph, tags: tags::encode(corpus_sentence.words.len(), spans) })
    }

    /// A sense that is not among its word's candidates is not taught.
    fn predicate_loss(
        &self,
        head: &PredicateHead,
        sentences: &[(usize, Range<usize>)],
        vectors: &Tensor,
        run: &mut Run,
    ) -> Result<Tensor> {
        let mut are_predicates = Vec::new();
        let mut choices = Vec::new();
        for (sentence, _) in sentences {
            let sentence = self.sentence(*sentence);
            let first = are_predicates.len();
            let words = tagged(sentence);
            are_predicates.resize(first + words.len(), false);
            for proposition in &sentence.propositions {
                let row = first + proposition.predicate;
                let sense = self.lexicon.sense_of(proposition);
                are_predicates[row] = true;
                let all = candidates(&self.lexicon, &words, proposition.predicate);
                if let Some(right) = all.iter().position(|candidate| Some(&candidate.sense.roleset) == sense.as_ref()) {
                    choices.push(SenseChoice {
                        row,
                        candidates: all.iter().map(|candidate| candidate.traits).collect(),
                        right,
                    });
                }
            }
        }
        let words = select_rows(vectors, sentences.iter().flat_map(|(_, rows)| rows.clone()))?;
        Ok(head.loss(&words, &are_predicates, &choices, run)?)
    }

    /// A score for each of the recipe's dev trees, and their sum by the trees' shares.
    pub fn score(&self, network: Network, input: &Arc<Input>) -> Result<(f64, Vec<DevScore>)> {
        let labeller = Labeller {
            network,
            layer: self.recipe.network.syntax,
            labels: self.labels.clone(),
            tagset: self.tagset.clone(),
            input: Arc::clone(input),
            backend: self.backend,
            least_confidence: self.recipe.least_confidence.unwrap_or(0.0),
            rolesets: (self.recipe.vectors.is_some() && self.lexicon.frames().is_none()).then(|| self.lexicon.clone()),
        };
        let readings: Vec<_> =
            self.dev.sources.iter().map(|(source, trees)| (trees.as_slice(), source.trust)).collect();
        let mut weighted = 0.0;
        let mut scores = Vec::new();
        for ((source, _), evaluation) in
            self.dev.sources.iter().zip(evaluate(&labeller, &self.dev.sentences, &readings)?)
        {
            let f1 = evaluation.weighted().f1();
            weighted += source.share * f1;
            scores.push(DevScore { trees: source.name().to_owned(), trust: source.trust, f1 });
        }
        Ok((weighted, scores))
    }
}
