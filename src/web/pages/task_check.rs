//! An exercise's verdict on one sentence. Until a student asks for it, the page is built from the blind task alone.

use askama::Template;

use super::diff::DiffBlock;
use super::editor::judged;
use crate::app::activity::Activity;
use crate::app::lesson::Copied;
use crate::web::problem::Reply;
use crate::web::urls::Urls;
use parselens_core::corpus::{DependencyTree, counted};
use parselens_core::eval::Options;
use parselens_core::eval::view::sentence::{TreeView, WordView};
use parselens_core::render::glossary::{self, Definition};

struct Marked {
    form: String,
    is_right: bool,
    /// The student's arc and gold's, in words.
    student_arc: String,
    gold_arc: String,
    term: Option<&'static Definition>,
}

#[derive(Template)]
#[template(path = "task-check.html")]
pub struct Checked {
    urls: Urls,
    /// The address of the editor.
    pub again: String,
    verdict: String,
    diff: DiffBlock,
    words: Vec<Marked>,
}

impl askama::filters::HtmlSafe for Checked {}

fn arc(tree: &TreeView, word: &WordView) -> String {
    match (word.head, word.label.as_str()) {
        (None, _) => "no head".to_owned(),
        (Some(0), "_" | "root") => "the root".to_owned(),
        (Some(0), label) => format!("the root, labelled {label}"),
        (Some(id), "_") => format!("depends on “{}”", tree.words[id - 1].form),
        (Some(id), label) => format!("{label} of “{}”", tree.words[id - 1].form),
    }
}

/// `copied` is the sentence as it was given out.
pub fn check(
    urls: &Urls,
    copied: &Copied,
    activity: Activity,
    gold: &DependencyTree,
    tree: &DependencyTree,
    options: &Options,
) -> Reply<Checked> {
    let start = copied.start(Some(activity));
    let judge = |tree: &DependencyTree| judged(copied, Some(activity), Some(gold), tree, options.clone());
    let (evaluation, view) = judge(tree)?;
    let (_, before) = judge(&start)?;
    let expected = &view.trees[0];
    let found = &view.trees[1];
    let before = &before.trees[1].words;
    let count = |test: &dyn Fn(usize) -> bool| (0..found.words.len()).filter(|&word| test(word)).count();
    let right = count(&|word| found.words[word].is_right());
    let words = found.words.len();
    let percent = parselens_core::eval::percent(right, words);
    let verdict = match activity {
        Activity::Attach => format!("{right} of {words} heads are right: UAS {percent:.2}."),
        Activity::Label => format!("{right} of {words} labels are right: LS {percent:.2}."),
        Activity::FindError => {
            let is_changed =
                |word: usize| (tree.heads[word], &tree.labels[word]) != (start.heads[word], &start.labels[word]);
            format!(
                "The parser had {}. You found {} and mended {}, and broke {}: LAS {percent:.2}.",
                counted(count(&|word| !before[word].is_right()), "wrong arc"),
                count(&|word| !before[word].is_right() && is_changed(word)),
                count(&|word| !before[word].is_right() && found.words[word].is_right()),
                counted(count(&|word| before[word].is_right() && !found.words[word].is_right()), "right one")
            )
        }
    };
    let mark = |(word, gold): (&WordView, &WordView)| Marked {
        form: word.form.clone(),
        is_right: word.is_right(),
        student_arc: arc(found, word),
        gold_arc: arc(expected, gold),
        term: glossary::relation(&gold.label.to_lowercase()),
    };
    let words = found.words.iter().zip(&expected.words).map(mark).collect();
    Ok(Checked {
        urls: urls.clone(),
        again: String::new(),
        verdict,
        diff: DiffBlock::plain(&evaluation.comparison, &view, None),
        words,
    })
}
