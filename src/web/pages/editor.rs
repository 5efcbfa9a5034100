//! The tree editor that the playground, judging and tasks share.
//!
//! Its state is a plain form: `h3` is the head of word 3 and `l3` its label, and whatever is not given is as it started.
//! So the address holds the tree, the page works without a script, and the script has only to fill in fields.

use askama::Template;

use crate::app::activity::Activity;
use crate::app::lesson::Copied;
use crate::app::tasks::YOURS;
use crate::web::params::Params;
use crate::web::problem::{Problem, Reply};
use parselens_core::corpus::{DependencyTree, Head, base_label, excerpt};
use parselens_core::eval::Evaluation;
use parselens_core::eval::view::roles::SentenceRoles;
use parselens_core::eval::view::sentence::{SentenceView, sentence_view};
use parselens_core::render::diff::{Decorations, Diff};
use parselens_core::render::glossary::{self, SECTIONS};

const LONGEST_LABEL: usize = 40;

/// The tree that some parameters make of the starting one. A task's fixed part stays as it is.
pub fn edited(copied: &Copied, activity: Option<Activity>, params: &Params) -> Reply<DependencyTree> {
    let mut tree = copied.start(activity);
    let words = copied.words.len();
    for word in 0..words {
        let head = params.read(&format!("h{}", word + 1), |text| match text.parse::<usize>() {
            Ok(id) if id <= words => Ok(Head::from_id(id)),
            _ if text == "_" => Ok(Head::MISSING),
            _ => Err(format!("a head is a number from 0 to {words}")),
        })?;
        let label = params.read(&format!("l{}", word + 1), |text| {
            let fits = text.chars().count() <= LONGEST_LABEL && !text.contains(char::is_control);
            fits.then(|| text.to_owned()).ok_or(format!("a label has up to {LONGEST_LABEL} characters"))
        })?;
        tree.heads[word] = head.filter(|_| activity != Some(Activity::Label)).unwrap_or(tree.heads[word]);
        if let Some(label) = label.filter(|_| activity != Some(Activity::Attach)) {
            tree.labels[word] = label;
        }
    }
    Ok(tree)
}

/// The parameters that make `tree` of `start`, in place of any that edit it otherwise.
pub fn with_tree(params: &Params, start: &DependencyTree, tree: &DependencyTree) -> Params {
    let mut params = params.clone();
    for word in 0..tree.heads.len() {
        let head = format!("h{}", word + 1);
        let label = format!("l{}", word + 1);
        params = params.without(&[&head, &label]);
        if tree.heads[word] != start.heads[word] {
            params = params.with(&head, tree.heads[word].id().map_or("_".to_owned(), |id| id.to_string()));
        }
        if tree.labels[word] != start.labels[word] {
            params = params.with(&label, &tree.labels[word]);
        }
    }
    params
}

/// A tree, against gold if that is given. Where gold has labels, a blank one is wrong, unless only heads are asked for.
pub fn judged(
    copied: &Copied,
    activity: Option<Activity>,
    gold: Option<&DependencyTree>,
    tree: &DependencyTree,
    settings: parselens_core::eval::Options,
) -> Reply<(Evaluation, SentenceView)> {
    let mut tree = tree.clone();
    // A playground's gold tree that lacks a label is scored by its heads alone.
    let heads_only = gold.filter(|gold| activity.is_none() && gold.labels.iter().any(|label| label == "_"));
    let heads_only =
        heads_only.map(|gold| DependencyTree { labels: vec!["_".to_owned(); gold.heads.len()], ..gold.clone() });
    let gold = heads_only.as_ref().or(gold);
    let wants_labels =
        gold.is_some_and(|gold| activity != Some(Activity::Attach) && gold.labels.iter().any(|label| label != "_"));
    tree.labels.iter_mut().filter(|label| wants_labels && *label == "_").for_each(|label| "?".clone_into(label));
    let evaluation = copied.judge(gold, &[(YOURS, &tree)], settings);
    let view = evaluation.as_ref().and_then(|evaluation| sentence_view(evaluation, 0, false));
    evaluation.zip(view).ok_or_else(|| Problem::invalid("this sentence cannot be drawn"))
}

pub fn instruction(activity: Activity, ignores_subtypes: bool) -> String {
    let task = match activity {
        Activity::Attach => {
            return "Attach each word to its head, and make one word the root. Prepositions, articles and auxiliaries depend on the word that they go with, as in Universal Dependencies.".to_owned();
        }
        Activity::Label => "The heads are right. Give each arc its relation.",
        Activity::FindError => "A parser made this tree. Mend any head or label that is wrong.",
    };
    format!("{task} A subtype after a colon {}.", if ignores_subtypes { "is not needed" } else { "counts too" })
}

/// For each typed label that is no universal relation, the one that may have been meant.
fn label_hints(tree: &DependencyTree, start: &DependencyTree) -> Vec<String> {
    let is_unknown =
        |label: &&String| *label != "_" && !start.labels.contains(label) && glossary::relation(label).is_none();
    let hint = |label: &String| {
        let typed = base_label(label).to_lowercase();
        let distance = |entry: &&glossary::Definition| {
            let title = entry.title.to_lowercase();
            if title.trim_start_matches("nominal ") == typed {
                0
            } else if (typed.len() > 3 && title.contains(&typed)) || (typed.len() > 2 && entry.term.starts_with(&typed))
            {
                1
            } else {
                strsim::osa_distance(&typed, entry.term)
            }
        };
        match SECTIONS[1].entries.iter().min_by_key(distance).filter(|entry| distance(entry) <= 2) {
            Some(entry) => format!(
                "“{label}” is not a universal relation. Did you mean {} ({})?",
                entry.term,
                entry.title.to_lowercase()
            ),
            None => format!("“{label}” is not a universal relation; the glossary lists them all."),
        }
    };
    tree.labels.iter().filter(is_unknown).collect::<indexmap::IndexSet<_>>().into_iter().map(hint).collect()
}

struct Field {
    form: String,
    head: String,
    label: String,
    /// As they were before any edit.
    start_head: String,
    start_label: String,
}

impl Field {
    fn is_under(&self, head: usize) -> bool {
        self.head.parse() == Ok(head)
    }
}

#[derive(Template)]
#[template(path = "editor.html")]
pub struct Editor {
    activity: Option<Activity>,
    fields: Vec<Field>,
    /// For completion, each with its title.
    labels: Vec<(String, &'static str)>,
    svg: String,
    /// Markup to put straight under the drawing.
    pub under: String,
    is_right_to_left: bool,
    pub faults: Vec<String>,
}

impl askama::filters::HtmlSafe for Editor {}

impl Editor {
    pub fn new(
        copied: &Copied,
        activity: Option<Activity>,
        tree: &DependencyTree,
        view: &SentenceView,
        roles: Option<&SentenceRoles>,
        doubts: &[(usize, String)],
    ) -> Self {
        let start = copied.start(activity);
        let diff = Diff::editable(view, roles, doubts, if activity == Some(Activity::Attach) { "" } else { "+" });
        let head =
            |tree: &DependencyTree, word: usize| tree.heads[word].id().map_or("_".to_owned(), |id| id.to_string());
        let label = |tree: &DependencyTree, word: usize| {
            if tree.labels[word] == "_" { String::new() } else { tree.labels[word].clone() }
        };
        let field = |word: usize| Field {
            form: excerpt(&copied.words[word].form),
            head: head(tree, word),
            label: label(tree, word),
            start_head: head(&start, word),
            start_label: label(&start, word),
        };
        let mut labels: Vec<_> = SECTIONS[1].entries.iter().map(|entry| (entry.term.to_owned(), entry.title)).collect();
        for label in start.labels.iter().filter(|label| *label != "_") {
            if labels.iter().all(|(listed, _)| listed != label) {
                labels.push((label.clone(), ""));
            }
        }
        let drawing = diff.drawings(&Decorations { is_editable: true, ..Decorations::default() }).remove(0);
        Self {
            activity,
            fields: (0..copied.words.len()).map(field).collect(),
            labels,
            under: String::new(),
            svg: drawing.inline("tree"),
            is_right_to_left: diff.is_right_to_left(),
            faults: copied.faults(tree).into_iter().chain(label_hints(tree, &start)).collect(),
        }
    }

    fn edits_heads(&self) -> bool {
        self.activity != Some(Activity::Label)
    }

    fn edits_labels(&self) -> bool {
        self.activity != Some(Activity::Attach)
    }
}
