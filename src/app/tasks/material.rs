//! What a task needs of its comparison, in two parts: the blind input, and the gold that marks.

use std::sync::Arc;

use moka::future::Cache;

use super::Task;
use super::rules::{AnswerKind, InputKind, Rules};
use super::{Feedback, part};
use crate::app::files::reread;
use crate::app::lesson::{Arcs, Copied, arcs};
use crate::app::links::MOST_WORDS;
use crate::app::{App, Error, Result, cache};
use crate::pipeline::assembly::source;
use crate::pipeline::blind::BlindInput;
use crate::pipeline::query_limits;
use parselens_core::corpus::{DependencyTree, Kind, grouped};
use parselens_core::eval::query::is_about_systems;
use parselens_core::eval::view::sentence::sentence_view;
use parselens_core::eval::{Analysed, Comparison, Measure, Source, System};
use parselens_core::formats::Limits;

/// The most sentences in a task that is answered in the editor, or that is made from a selection.
pub const MOST_SENTENCES: usize = 1000;
/// What a participant's trees are called beside gold's.
pub const YOURS: &str = "yours";

/// All of gold that a participant's pages are built from.
pub struct Blind {
    pub input: BlindInput,
    /// For each sentence, the tree that the owner chose to give. It is empty where that is none.
    starts: Vec<Arcs>,
}

impl Blind {
    /// 0 for raw text.
    pub fn sentence_count(&self) -> usize {
        self.input.treebank().map_or(0, |treebank| treebank.sentence_count())
    }

    /// The sentence with this index from 0, for the editor.
    pub fn sentence(&self, index: usize) -> Option<Copied> {
        let treebank = self.input.treebank().filter(|treebank| index < treebank.sentence_count())?;
        let trees = Vec::from_iter(self.starts.get(index).map(|start| (String::new(), start.clone())));
        Some(Copied { trees, ..Copied::from_treebank(treebank, index) })
    }
}

pub(super) struct Material {
    pub blind: Arc<Blind>,
    pub gold: Source,
    comparison: String,
}

#[derive(PartialEq, Eq, Hash)]
struct MaterialKey {
    task: String,
    answer: AnswerKind,
    input: InputKind,
}

pub struct Materials(Cache<MaterialKey, Arc<Material>>);

impl Materials {
    pub fn new(budget: usize) -> Self {
        const START_PER_WORD: usize = 64;
        Self(cache::within(budget, |_, material: &Arc<Material>| {
            let starts: usize = material.blind.starts.iter().map(Vec::len).sum();
            material.gold.treebank.heap_size() + material.blind.input.heap_size() + START_PER_WORD * starts
        }))
    }

    /// `id` is a task's or a comparison's.
    pub async fn forget(&self, id: &str) {
        for (key, _) in self.0.iter().filter(|(key, material)| key.task == id || material.comparison == id) {
            self.0.invalidate(&*key).await;
        }
    }

    pub fn cached_bytes(&self) -> u64 {
        self.0.weighted_size() << 10
    }
}

/// Gold against one answer, under a task's settings. A refusal to align says nothing, since it would quote gold.
pub(super) fn judge(gold: &Source, answer: Source, rules: &Rules, limits: &Limits) -> Result<Analysed> {
    let unaligned = |_| Error::Invalid("the file cannot be aligned with the task's text".to_owned());
    let system = System::new(YOURS, answer, &gold.treebank).map_err(unaligned)?;
    let comparison = Arc::new(Comparison::new(gold.clone(), true, vec![system], Vec::new()));
    let unscored = |_| Error::Invalid("the task's settings cannot be applied to this file".to_owned());
    Analysed::new(comparison, rules.options()?, query_limits(limits)).map_err(unscored)
}

/// Of the parsers' trees on gold's words, the one with the fewest errors, and yet some if any has.
fn faulty_tree(evaluation: &Analysed, sentence: usize, is_parser: impl Fn(&str) -> bool) -> Result<Arcs> {
    let view = sentence_view(evaluation, sentence, false).ok_or(Error::NotFound("sentence"))?;
    let trees = view.trees[1..].iter().filter(|tree| tree.has_words_of(&view.trees[0]) && is_parser(&tree.name));
    let best = trees.min_by_key(|tree| {
        let errors = tree.words.iter().filter(|word| word.is_error()).count();
        (errors == 0, errors)
    });
    let none =
        || format!("finding errors needs a parser's tree on gold's own words, and sentence {} has none", sentence + 1);
    best.map(|tree| arcs(&tree.tree())).ok_or_else(|| Error::Invalid(none()))
}

/// Checks that a comparison's gold can be marked against under some rules, and returns the trees to store with them.
fn starts(evaluation: &Analysed, rules: &Rules, entries: &[String], limits: &Limits) -> Result<Vec<Arcs>> {
    let gold = &evaluation.comparison.source;
    let invalid = |why: String| Err(Error::Invalid(why));
    let count = gold.treebank.sentence_count();
    let longest = gold.treebank.sentences().map(|words| words.len()).max();
    if !evaluation.comparison.has_gold {
        return invalid("a task needs gold dependency trees, and this comparison has none".to_owned());
    } else if evaluation.settings.only.as_ref().is_some_and(|query| is_about_systems(evaluation, query)) {
        return invalid("a task's settings cannot choose words by what a system says".to_owned());
    } else if rules.answer != AnswerKind::File && (count > MOST_SENTENCES || longest > Some(MOST_WORDS)) {
        let most = grouped(MOST_SENTENCES);
        return invalid(format!(
            "the editor takes up to {most} sentences of up to {MOST_WORDS} words; choose some under Sentences"
        ));
    }
    if rules.feedback == Feedback::Part
        && (count < part::FEWEST_SENTENCES || !part::told_sentences(&gold.treebank).contains(&true))
    {
        return invalid(format!("a score on part of the sentences needs {} different ones", part::FEWEST_SENTENCES));
    }
    let perfect = judge(gold, gold.clone(), rules, limits)?;
    let has_score = |metric: Measure| perfect.score(&perfect.systems[0], metric).is_some();
    if matches!(rules.metric, Measure::Las | Measure::Ls) && !has_score(rules.metric) && has_score(Measure::Uas) {
        return invalid(
            "gold's arcs have no labels, so only heads can be marked; have them attach the words, or score by UAS"
                .to_owned(),
        );
    } else if !has_score(rules.metric) {
        return invalid(format!("under these settings, gold has nothing to score by {}", rules.metric.title()));
    }
    if rules.answer != AnswerKind::FindError {
        return Ok(Vec::new());
    }
    let is_parser = |name: &str| entries.iter().all(|entry| entry != name);
    (0..count).map(|sentence| faulty_tree(evaluation, sentence, is_parser)).collect()
}

impl App {
    /// As JSON.
    pub(super) async fn checked_starts(&self, comparison: &str, rules: &Rules) -> Result<String> {
        let opened = self.open(comparison, rules.options()?).await?;
        let rules = rules.clone();
        let limits = self.limits;
        let entries: Vec<String> =
            opened.record.files.iter().filter(|file| file.is_entry).map(|file| file.name.clone()).collect();
        self.compute(move || {
            serde_json::to_string(&starts(&opened.evaluation, &rules, &entries, &limits)?).map_err(Error::internal)
        })
        .await
    }

    async fn read_material(&self, task: &Task) -> Result<Arc<Material>> {
        let mut files = self.find(&task.record.comparison).await?.files;
        files.retain(|file| file.is_gold && file.kind == Kind::Dependencies);
        let starts = self.store.task_starts(&task.record.id).await?.ok_or(Error::NotFound("task"))?;
        let compressed = self.compressed(&files).await?;
        let rules = task.rules.clone();
        let comparison = task.record.comparison.clone();
        let read = move || {
            let file = reread(&files, compressed)?.pop().ok_or(Error::NotFound("task"))?;
            let gold = source(&file.file, file.content.into_trees(&file.file).map_err(Error::internal)?);
            let trees = &gold.treebank;
            let heads = |sentence: usize| {
                let tree = trees.tree(sentence);
                arcs(&DependencyTree { labels: vec!["_".to_owned(); tree.heads.len()], ..tree })
            };
            let starts = match rules.answer {
                AnswerKind::Label => (0..trees.sentence_count()).map(heads).collect(),
                _ => serde_json::from_str(&starts).map_err(Error::internal)?,
            };
            let input = if rules.input == InputKind::Text { BlindInput::text(trees) } else { BlindInput::words(trees) };
            Ok(Arc::new(Material { blind: Arc::new(Blind { input, starts }), gold, comparison }))
        };
        self.workers.read(read).await
    }

    pub(super) async fn material(&self, task: &Task) -> Result<Arc<Material>> {
        let key = MaterialKey { task: task.record.id.clone(), answer: task.rules.answer, input: task.rules.input };
        self.tasks.0.try_get_with(key, self.read_material(task)).await.map_err(Arc::unwrap_or_clone)
    }
}
