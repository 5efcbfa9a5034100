//! What a task needs of its comparison, in two parts: the blind input, and the gold that marks.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use moka::future::Cache;

use super::Task;
use super::rules::{InputKind, Rules};
use super::{Feedback, part};
use crate::app::activity::{Activity, AnswerKind};
use crate::app::files::reread;
use crate::app::lesson::{Arcs, Copied, arcs, tree};
use crate::app::links::MOST_WORDS;
use crate::app::{App, Error, Result, cache};
use crate::pipeline::assembly::source;
use crate::pipeline::blind::{BlindInput, text_shows_tokens};
use crate::pipeline::query_limits;
use parselens_core::corpus::spelling::sentence_key;
use parselens_core::corpus::{Kind, Treebank, grouped};
use parselens_core::eval::query::is_about_systems;
use parselens_core::eval::view::sentence::sentence_view;
use parselens_core::eval::{Analysed, Comparison, Measure, Options, Source, System};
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

/// A hash of each sentence's words.
pub(super) type Sentences = HashSet<u64>;

pub(super) fn sentences_of<'a>(sentences: impl Iterator<Item = impl Iterator<Item = &'a str>>) -> Sentences {
    sentences.map(|forms| BuildHasherDefault::<DefaultHasher>::new().hash_one(sentence_key(forms))).collect()
}

fn sentences_in(treebank: &Treebank) -> Sentences {
    sentences_of(treebank.sentences().map(|words| words.map(|word| treebank.form(word))))
}

pub(super) struct Material {
    pub blind: Arc<Blind>,
    pub gold: Source,
    pub sentences: Sentences,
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

    /// `id` is a task's or a comparison's. An exercise does not know its comparison, and so is always forgotten.
    pub async fn forget(&self, id: &str) {
        for (key, _) in
            self.0.iter().filter(|(key, material)| key.task == id || [id, ""].contains(&material.comparison.as_str()))
        {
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

/// The parser's tree in which a sentence's errors are to be found.
fn faulty_tree(evaluation: &Analysed, sentence: usize) -> Result<Arcs> {
    let view = sentence_view(evaluation, sentence, false).ok_or(Error::NotFound("sentence"))?;
    let mut copied = Copied::from_treebank(evaluation.gold(), sentence);
    let none = || {
        format!(
            "finding errors needs a parser's tree on gold's own words, and sentence {} has none; add a parser under Files",
            sentence + 1
        )
    };
    copied.add_faulty_tree(&view, |_| true).ok_or_else(|| Error::Invalid(none()))?;
    Ok(arcs(&copied.start(Some(Activity::FindError))))
}

/// Checks that a comparison's gold can be marked against under some rules, and returns the trees to store with them.
fn starts(evaluation: &Analysed, rules: &Rules, limits: &Limits) -> Result<Vec<Arcs>> {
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
    if rules.input == InputKind::Text && text_shows_tokens(&gold.treebank) {
        return invalid("gold lacks its text's spacing, so raw text would give its tokens away; give out the words, or add `# text` comments or SpaceAfter=No to gold".to_owned());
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
    if rules.answer.activity() != Some(Activity::FindError) {
        return Ok(Vec::new());
    }

    (0..count).map(|sentence| faulty_tree(evaluation, sentence)).collect()
}

impl App {
    /// As JSON.
    pub(super) async fn checked_starts(&self, comparison: &str, rules: &Rules) -> Result<String> {
        let opened = self.open_without_entries(comparison, rules.options()?).await?;
        let rules = rules.clone();
        let limits = self.limits;
        self.compute(move || {
            serde_json::to_string(&starts(&opened.evaluation, &rules, &limits)?).map_err(Error::internal)
        })
        .await
    }

    pub(super) async fn gold_sentences(&self, comparison: &str) -> Result<Sentences> {
        let evaluation = self.open_without_entries(comparison, Options::default()).await?.evaluation;
        self.compute(move || Ok(sentences_in(evaluation.gold()))).await
    }

    /// Gold, and the trees that were stored for the editor to start from.
    async fn read_gold(&self, task: &Task) -> Result<(Source, Vec<Arcs>)> {
        let mut files = self.find_without_entries(&task.record.comparison).await?.files;
        files.retain(|file| file.is_gold && file.kind == Kind::Dependencies);
        let starts = self.store.task_starts(&task.record.id).await?.ok_or(Error::NotFound("task"))?;
        let compressed = self.compressed(&files).await?;
        let read = move || {
            let file = reread(&files, compressed)?.pop().ok_or(Error::NotFound("task"))?;
            let gold = source(&file.file, file.content.into_trees(&file.file).map_err(Error::internal)?);
            Ok((gold, serde_json::from_str(&starts).map_err(Error::internal)?))
        };
        self.workers.read(read).await
    }

    /// The same, from the copy that an exercise's link holds.
    async fn copied_gold(&self, task: &Task) -> Result<(Source, Vec<Arcs>)> {
        let (lesson, _) = self.link(&task.record.id).await?;
        let mut gold = Source::default();
        for copied in &lesson.sentences {
            copied.write(&tree(copied.gold.as_ref().ok_or(Error::NotFound("answer"))?), &mut gold.treebank);
        }
        Ok((gold, lesson.sentences.iter().map(|copied| arcs(&copied.start(task.rules.answer.activity()))).collect()))
    }

    async fn read_material(&self, task: &Task) -> Result<Arc<Material>> {
        let (gold, mut starts) =
            if task.rules.is_exercise { self.copied_gold(task).await? } else { self.read_gold(task).await? };
        let rules = task.rules.clone();
        let comparison = task.record.comparison.clone();
        let assemble = move || {
            let trees = &gold.treebank;
            if rules.answer.activity() == Some(Activity::Label) {
                let heads = |sentence| arcs(&Copied::from_treebank(trees, sentence).start(Some(Activity::Label)));
                starts = (0..trees.sentence_count()).map(heads).collect();
            }
            let input = if rules.input == InputKind::Text { BlindInput::text(trees) } else { BlindInput::words(trees) };
            let sentences = sentences_in(trees);
            Ok(Arc::new(Material { blind: Arc::new(Blind { input, starts }), gold, sentences, comparison }))
        };
        self.workers.read(assemble).await
    }

    pub(super) async fn material(&self, task: &Task) -> Result<Arc<Material>> {
        let key = MaterialKey { task: task.record.id.clone(), answer: task.rules.answer, input: task.rules.input };
        self.tasks.0.try_get_with(key, self.read_material(task)).await.map_err(Arc::unwrap_or_clone)
    }
}
