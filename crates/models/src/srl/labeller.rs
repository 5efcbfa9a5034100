//! Labels sentences with a network: batches by length, one batch to a core.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use super::graph::{Tree, TreeLabels, Trust, phrases_for};
use super::input::Input;
use super::lexicon::Lexicon;
use super::network::crf::Crf;
use super::network::{EdgeGate, Example, Graph, Network, Run, SyntaxLayer};
use super::tagged::Tagged;
use super::tags;
use super::tagset::Tagset;
use crate::nn::Backend;
use parselens_core::corpus::{Argument, DependencyTree, Message, Passage, Phrase, Proposition};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Predicate {
    /// Its position in the sentence, from 0.
    pub word: usize,
    /// Only a FrameNet model reads this, and finds no roles without it.
    pub frame: Option<String>,
}

/// The same predicates of one sentence, to be labelled on each of its trees.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Request {
    pub words: Vec<String>,
    pub predicates: Vec<Predicate>,
    /// Each over exactly `words`.
    pub trees: Vec<(Tree, Trust)>,
}

/// What the model finds on one tree.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TreeArguments {
    pub by_predicate: Vec<Vec<Argument>>,
}

/// The answer to a request, tree by tree.
pub type Labelled = Vec<TreeArguments>;

/// What the model finds for one predicate.
struct PredicateArguments {
    by_graph: Vec<Vec<Argument>>,
}

pub struct Labeller {
    pub(super) network: Network,
    pub(super) layer: SyntaxLayer,
    pub(super) labels: TreeLabels,
    pub(super) tagset: Tagset,
    pub(super) input: Arc<Input>,
    pub(super) backend: Backend,
    /// An argument that is less probable than this is left out.
    pub(crate) least_confidence: f32,
    /// With it, only a word that has a roleset can be a light verb's true predicate.
    pub(super) rolesets: Option<Lexicon>,
}

/// A request made ready for the network. Trees that give the same graph are labelled once.
struct Prepared {
    vectors: Vec<f32>,
    graphs: Vec<Graph>,
    graph_of_tree: Vec<usize>,
    /// The words that cannot be a true predicate.
    without_roleset: Vec<usize>,
}

/// One predicate of one request, which is what batches are made of.
struct Query<'a> {
    /// The request's place in its chunk.
    request: usize,
    prepared: &'a Prepared,
    predicate: &'a Predicate,
}

impl Predicate {
    /// A corpus gives the frame as the sense.
    pub fn of(proposition: &Proposition) -> Self {
        Self { word: proposition.predicate, frame: proposition.sense.clone() }
    }

    fn frame(&self) -> &str {
        self.frame.as_deref().unwrap_or_default()
    }
}

impl Labeller {
    /// Words in a batch, counted once for each predicate and tree. A CPU batch is sized to stay in cache.
    const CPU_BATCH: usize = 1_200;
    const GPU_BATCH: usize = 40_000;
    /// Requests prepared at a time, which bounds memory on a large corpus.
    const CHUNK: usize = 2_000;

    pub fn label(&self, requests: &[Request]) -> Result<Vec<Labelled>> {
        let crf = Crf::new(self.network.transitions())?;
        let mut results = Vec::with_capacity(requests.len());
        for chunk in requests.chunks(Self::CHUNK) {
            results.extend(self.label_chunk(chunk, &crf)?);
        }
        Ok(results)
    }

    /// What it costs to embed a sentence, where labelling a word for one predicate on one tree costs 1.
    pub fn input_cost(&self, words: &[String]) -> usize {
        const SUBWORD: usize = 25;
        SUBWORD * self.input.subwords(words)
    }

    /// The phrases that a tree gives, and the gates on the messages between them for one predicate.
    pub fn passage(
        &self,
        words: &[String],
        tree: DependencyTree,
        predicate: &Predicate,
        trust: Trust,
    ) -> Result<Option<Passage>> {
        if self.layer != SyntaxLayer::SpanGcn {
            return Ok(None);
        }
        let mut phrases = phrases_for(self.layer, words, &Tree::Dependencies(tree)).into_owned();
        let graph = self.labels.graph(self.layer, &phrases, trust, || false);
        let vectors = self.input.embed(&[words])?;
        let mut run = Run::labelling(self.backend);
        run.gates = Some(Vec::new());
        self.network.emissions(&[self.example(&vectors[0], predicate, vec![&graph])], &mut run)?;
        for (phrase, node) in phrases.iter_mut().zip(&graph.nodes) {
            phrase.parent = node.parent;
            phrase.label = super::projection::in_words(&phrase.label);
        }
        phrases.push(Phrase { label: "top".to_owned(), start: 0, end: words.len() - 1, parent: None });
        let messages = |gates: Vec<EdgeGate>| {
            gates.into_iter().map(|EdgeGate { from, to, gate }| Message { from, to, gate }).collect()
        };
        Ok(Some(Passage { phrases, stages: run.gates.into_iter().flatten().map(messages).collect() }))
    }

    fn example<'a>(&self, vectors: &'a [f32], predicate: &Predicate, graphs: Vec<&'a Graph>) -> Example<'a> {
        Example { vectors, predicate: predicate.word, frame: self.tagset.rows(predicate.frame(), false), graphs }
    }

    fn prepare(&self, request: &Request, vectors: Vec<f32>) -> Prepared {
        let mut graphs: Vec<Graph> = Vec::new();
        let mut graph_of_tree = Vec::with_capacity(request.trees.len());
        for (tree, trust) in &request.trees {
            let graph = self.labels.graph(self.layer, &phrases_for(self.layer, &request.words, tree), *trust, || false);
            match graphs.iter().position(|other| *other == graph) {
                Some(place) => graph_of_tree.push(place),
                None => {
                    graph_of_tree.push(graphs.len());
                    graphs.push(graph);
                }
            }
        }
        let lacks_roleset = |&word: &usize| {
            let alone = [Tagged { form: &request.words[word], lemma: "_", upos: "_", xpos: "_" }];
            self.rolesets.as_ref().is_some_and(|lexicon| lexicon.senses(&alone, 0).is_empty())
        };
        let without_roleset = (0..request.words.len()).filter(lacks_roleset).collect();
        Prepared { vectors, graphs, graph_of_tree, without_roleset }
    }

    fn label_chunk(&self, requests: &[Request], crf: &Crf) -> Result<Vec<Labelled>> {
        let has_work = |&index: &usize| !requests[index].trees.is_empty() && !requests[index].predicates.is_empty();
        let mut order: Vec<usize> = (0..requests.len()).filter(has_work).collect();
        order.sort_by_key(|&index| Reverse(requests[index].words.len()));
        let vectors = self.input.embed(&order.iter().map(|&index| &requests[index].words[..]).collect::<Vec<_>>())?;
        let prepared: Vec<Prepared> =
            order.par_iter().zip(vectors).map(|(&index, vectors)| self.prepare(&requests[index], vectors)).collect();
        let mut queries = Vec::new();
        for (request, prepared) in order.into_iter().zip(&prepared) {
            for predicate in &requests[request].predicates {
                queries.push(Query { request, prepared, predicate });
            }
        }

        let cost = |query: &Query<'_>| requests[query.request].words.len() * query.prepared.graphs.len();
        let batches = self.backend.batches(&queries, cost, Self::CPU_BATCH, Self::GPU_BATCH);
        let labelled = self.backend.run(&batches, |batch| self.label_batch(batch, crf))?;
        let mut results: Vec<Labelled> =
            requests.iter().map(|request| vec![TreeArguments::default(); request.trees.len()]).collect();
        for (query, found) in queries.iter().zip(labelled.into_iter().flatten()) {
            for (tree, &graph) in results[query.request].iter_mut().zip(&query.prepared.graph_of_tree) {
                tree.by_predicate.push(found.by_graph[graph].clone());
            }
        }
        Ok(results)
    }

    fn label_batch(&self, batch: &[Query<'_>], crf: &Crf) -> Result<Vec<PredicateArguments>> {
        let examples: Vec<Example<'_>> = batch
            .iter()
            .map(|&Query { prepared, predicate, .. }| {
                self.example(&prepared.vectors, predicate, prepared.graphs.iter().collect())
            })
            .collect();
        let emissions = self.network.emissions(&examples, &mut Run::labelling(self.backend))?;
        let (_, longest, tag_count) = emissions.dims3()?;
        let mut scores = emissions.flatten_all()?.to_vec1::<f32>()?;
        let mut readings = scores.chunks_exact_mut(longest * tag_count);
        let by_example: Vec<Vec<&mut [f32]>> =
            examples.iter().map(|example| readings.by_ref().take(example.graphs.len()).collect()).collect();
        let label = |(index, readings): (usize, Vec<&mut [f32]>)| {
            let words = self.network.length(&examples[index]);
            let decode = |scores: &mut [f32]| self.decode(&mut scores[..words * tag_count], &batch[index], crf);
            PredicateArguments { by_graph: readings.into_iter().map(decode).collect() }
        };
        // A GPU's one batch would otherwise leave all cores but one idle.
        Ok(by_example.into_par_iter().enumerate().map(label).collect())
    }

    fn decode(&self, scores: &mut [f32], &Query { prepared, predicate, .. }: &Query<'_>, crf: &Crf) -> Vec<Argument> {
        if let Some(role) = self.tagset.position(predicate.frame(), "ARGM-PRR") {
            for word in &prepared.without_roleset {
                scores[word * self.tagset.count() + tags::begin(role)] = f32::NEG_INFINITY;
            }
        }
        // A predicate is never part of its own argument, in a corpus that marks predicates with `V`.
        if let Some(verb) = self.tagset.position(predicate.frame(), "V") {
            let continued_verb = self.tagset.position(predicate.frame(), "C-V");
            let tag_count = self.tagset.count();
            for (tag, score) in scores[predicate.word * tag_count..][..tag_count].iter_mut().enumerate() {
                if !tags::role(tag).is_some_and(|role| role == verb || Some(role) == continued_verb) {
                    *score = f32::NEG_INFINITY;
                }
            }
        }
        let spans = crf.decode(scores);
        let roles = self.tagset.name(predicate.frame(), &spans.iter().map(|(span, _)| span.role).collect::<Vec<_>>());
        let to_argument = |((span, confidence), role): ((tags::TaggedSpan, f32), String)| Argument {
            role,
            start: span.start,
            end: span.end,
            confidence: Some(confidence),
        };
        let is_kept =
            |argument: &Argument| argument.is_predicate() || argument.confidence >= Some(self.least_confidence);
        spans.into_iter().zip(roles).map(to_argument).filter(is_kept).collect()
    }
}
