//! Gold and its aligned systems: everything that does not depend on the settings.

use std::sync::{Arc, OnceLock};

use super::aids::Aids;
use crate::corpus::Choice;
use crate::corpus::{Code, OnMismatch, Treebank, Warning};
use crate::eval::judge::ensemble;
use crate::eval::judge::facts::Facts;
use crate::eval::judge::layers::Layer;
use crate::eval::judge::members::{Basis, Member, members};
use crate::eval::judge::system::{Source, System};
use crate::eval::scheme::Scheme;
use crate::eval::scheme::to_ud;

#[derive(Debug)]
pub struct Comparison {
    /// Gold's trees. Without `has_gold`, it is the first system's, or only the words of the first layer.
    pub source: Source,
    pub has_gold: bool,
    pub systems: Vec<Arc<System>>,
    pub layers: Vec<Layer>,
    pub aids: Aids,
    members: OnceLock<Vec<Member>>,
    facts: OnceLock<Facts>,
    ensemble: OnceLock<Option<Arc<System>>>,
    /// By [`Scheme`]. `None` where that converts no system.
    converted: [OnceLock<Option<Arc<Self>>>; Scheme::ALL.len()],
}

impl Comparison {
    pub fn new(mut source: Source, has_gold: bool, systems: Vec<System>, layers: Vec<Layer>) -> Self {
        if has_gold && !source.treebank.has_labels() {
            let message = "gold has no labels, so only UAS is meaningful";
            source.warnings.push(Warning::new(Code::NoLabels, &source.file, 1, message));
        }
        Self::of(source, has_gold, systems.into_iter().map(Arc::new).collect(), layers)
    }

    fn of(source: Source, has_gold: bool, systems: Vec<Arc<System>>, layers: Vec<Layer>) -> Self {
        Self {
            source,
            has_gold,
            systems,
            layers,
            aids: Aids::default(),
            members: OnceLock::new(),
            facts: OnceLock::new(),
            ensemble: OnceLock::new(),
            converted: Default::default(),
        }
    }

    /// For each system, whether `scheme` converts it.
    fn to_convert(&self, scheme: Scheme) -> Vec<bool> {
        let is_ud_wanted = self.is_ud();
        self.systems.iter().map(|system| scheme.converts(system.treebank(), is_ud_wanted)).collect()
    }

    fn convert(&self, scheme: Scheme) -> Option<Arc<Self>> {
        let wanted = self.to_convert(scheme);
        if !wanted.contains(&true) {
            return None;
        }
        let mut source = self.source.clone();
        // Without gold, the first system stands in for it, and so all are judged afresh against its new trees.
        let is_base_converted = !self.has_gold && wanted[0];
        if is_base_converted {
            source.treebank = to_ud(&source.treebank);
        }
        let system = |(system, is_wanted): (&Arc<System>, bool)| match (is_wanted, is_base_converted) {
            (true, _) => Arc::new(system.converted(&source.treebank)),
            (false, true) => Arc::new(System::clone(system).judged_against(&source.treebank)),
            (false, false) => Arc::clone(system),
        };
        let systems = self.systems.iter().zip(wanted).map(system).collect();
        Some(Arc::new(Self {
            aids: self.aids.clone(),
            ..Self::of(source, self.has_gold, systems, self.layers.clone())
        }))
    }

    /// The same comparison, with the systems that `scheme` picks converted to UD.
    pub fn under(self: &Arc<Self>, scheme: Scheme) -> Arc<Self> {
        let slot = &self.converted[scheme as usize];
        // Converting runs in parallel, so it is not done while holding the slot.
        if slot.get().is_none() {
            let _ = slot.set(self.convert(scheme));
        }
        Arc::clone(slot.get().and_then(Option::as_ref).unwrap_or(self))
    }

    /// The names of the systems that were converted.
    pub fn converted_names(&self) -> Vec<&str> {
        self.systems.iter().filter(|system| system.is_converted).map(|system| system.name.as_str()).collect()
    }

    /// Whether there are dependency trees to score, and gold's to score them against.
    pub fn has_scores(&self) -> bool {
        self.has_gold && !self.systems.is_empty()
    }

    /// Whether gold is a UD treebank. Without gold, any file that is one stands in for it.
    pub fn is_ud(&self) -> bool {
        if self.has_gold { self.source.is_ud() } else { self.systems.iter().any(|system| system.source.is_ud()) }
    }

    pub fn members(&self) -> &[Member] {
        self.members.get_or_init(|| members(self.has_gold, &self.systems, &self.layers))
    }

    /// The member that roles are judged against: gold roles, or else a gold tree, or else the first.
    pub fn role_reference(&self) -> usize {
        let gold = |wanted: Option<Basis>| {
            self.members()
                .iter()
                .position(|member| member.is_gold && wanted.is_none_or(|basis| basis == member.basis()))
        };
        gold(Some(Basis::Roles)).or(gold(None)).unwrap_or(0)
    }

    /// The member that phrases are judged against: gold's, or else the first with any.
    pub fn phrase_reference(&self) -> Option<usize> {
        let with_phrases = self.members().iter().enumerate().filter(|(_, member)| member.basis() == Basis::Phrases);
        with_phrases.min_by_key(|(_, member)| !member.is_gold).map(|(index, _)| index)
    }

    /// Whether there is anything for the model to read.
    pub fn has_model_input(&self) -> bool {
        self.members().iter().any(|member| member.basis() != Basis::Roles)
    }

    pub fn has_uploaded_roles(&self) -> bool {
        self.members().iter().any(|member| member.basis() == Basis::Roles)
    }

    /// Whether there are phrase trees to score against others.
    pub fn has_brackets(&self) -> bool {
        self.members().iter().filter(|member| member.basis() == Basis::Phrases).nth(1).is_some()
    }

    pub fn member(&self, name: &str) -> Option<usize> {
        self.members().iter().position(|member| member.name == name)
    }

    /// A member's place among those that are not gold. Parsers come first.
    pub fn place(&self, name: &str) -> Option<usize> {
        self.members().iter().filter(|member| !member.is_gold).position(|member| member.name == name)
    }

    /// Every warning that reading the files gave.
    pub fn warnings(&self) -> impl Iterator<Item = &Warning> {
        let layers = self.layers.iter().flat_map(|layer| &layer.source.warnings);
        self.source.warnings.iter().chain(self.systems.iter().flat_map(|system| &system.source.warnings)).chain(layers)
    }

    /// The bytes of all its files, once unpacked.
    pub fn size(&self) -> usize {
        let layers = self.layers.iter().map(|layer| layer.source.size);
        self.sources().map(|(_, source)| source.size).chain(layers).sum()
    }

    pub fn gold(&self) -> &Treebank {
        &self.source.treebank
    }

    /// Gold's dependency file and then each system's, with its name.
    pub fn sources(&self) -> impl Iterator<Item = (&str, &Source)> {
        let gold = if self.has_gold { Some(("gold", &self.source)) } else { None };
        gold.into_iter().chain(self.systems.iter().map(|system| (system.name.as_str(), &system.source)))
    }

    /// Some gold sentences, each with the neighbours that any system joins it to. Every file has exactly that text.
    pub fn with_shared_breaks(&self, sentences: &[usize]) -> Vec<usize> {
        let gold = self.gold();
        // For each sentence, the last one that a system's sentence which begins in it reaches.
        let mut reach: Vec<usize> = (0..gold.sentence_count()).collect();
        for system in &self.systems {
            for words in system.treebank().sentences() {
                let first = gold.sentence_of(system.alignment.anchor(words.start));
                let last = gold.sentence_of(system.alignment.anchor(words.end - 1));
                reach[first] = reach[first].max(last);
            }
        }
        let mut stretches = Vec::<std::ops::Range<usize>>::new();
        let mut stretch_of = Vec::new();
        for (sentence, last) in reach.into_iter().enumerate() {
            match stretches.last_mut().filter(|stretch| stretch.contains(&sentence)) {
                Some(stretch) => stretch.end = stretch.end.max(last + 1),
                None => stretches.push(sentence..last + 1),
            }
            stretch_of.push(stretches.len() - 1);
        }
        let wanted: indexmap::IndexSet<usize> = sentences.iter().map(|&sentence| stretch_of[sentence]).collect();
        wanted.into_iter().flat_map(|stretch| stretches[stretch].clone()).collect()
    }

    pub fn facts(&self) -> &Facts {
        self.facts.get_or_init(|| Facts::new(self.gold()))
    }

    /// `ensemble`, unless a system is called that.
    pub fn ensemble_name(&self) -> String {
        let mut name = "ensemble".to_owned();
        while self.member(&name).is_some() {
            name += "-vote";
        }
        name
    }

    /// The systems' vote, as one more system. There is none for a single system, or for ones that share no text.
    pub fn ensemble(&self) -> Option<&Arc<System>> {
        let vote = || {
            let voters: Vec<&Source> = self.systems.iter().map(|system| &system.source).collect();
            if voters.len() < 2 {
                return None;
            }
            let treebank = ensemble::vote(&voters).ok()?;
            let mut policies = voters.iter().map(|voter| voter.on_mismatch);
            let on_mismatch = policies.find(|&policy| policy != OnMismatch::Refuse).unwrap_or_default();
            let source = Source { file: self.ensemble_name(), treebank, on_mismatch, ..Source::default() };
            System::new(&self.ensemble_name(), source, self.gold()).ok().map(Arc::new)
        };
        self.ensemble.get_or_init(vote).as_ref()
    }

    /// Roughly how many bytes this holds, for the caches' budget.
    pub fn heap_size(&self) -> usize {
        const DERIVED_PER_WORD: usize = 14;
        let size = |treebank: &Treebank| treebank.heap_size() + DERIVED_PER_WORD * treebank.word_count();
        // Gold counts twice, for the ensemble that may be built later.
        let layers: usize = self.layers.iter().map(Layer::heap_size).sum();
        let whole =
            layers + 2 * size(self.gold()) + self.systems.iter().map(|system| size(system.treebank())).sum::<usize>();
        let aids = self.aids.frequencies.as_ref().map_or(0, |frequencies| frequencies.heap_size());
        if self.to_convert(Scheme::Auto).contains(&true) { 2 * whole + aids } else { whole + aids }
    }
}
