//! Exercises. Until a student asks for the answer, the page is built from the starting tree alone.

use askama::Template;
use axum::body::Bytes;
use axum::extract::Path;
use axum::response::Response;

use super::diff::DiffBlock;
use super::editor::{Editor, edited, instruction, judged};
use super::{Page, render};
use crate::app::Error;
use crate::app::lesson::{self, Copied, Purpose, exercise_file, exercise_options};
use crate::app::links::LinkContent;
use crate::web::download::{TEXT, attachment};
use crate::web::params::Params;
use crate::web::problem::Reply;
use crate::web::urls::Urls;
use crate::web::{Site, State};
use parselens_core::corpus::{Choice, DependencyTree, Treebank, counted};
use parselens_core::eval::view::sentence::{TreeView, WordView};
use parselens_core::render::glossary::{self, Definition};

async fn open(site: &Site, id: &str) -> Reply<(LinkContent, Option<jiff::Timestamp>)> {
    let (lesson, expiry) = site.app.link(id).await?;
    if !lesson.purpose.is_exercise() {
        return Err(Error::NotFound("exercise").into());
    }
    Ok((lesson, expiry))
}

fn gold(copied: &Copied) -> Reply<DependencyTree> {
    Ok(lesson::tree(copied.gold.as_ref().ok_or(Error::NotFound("answer"))?))
}

struct Marked {
    form: String,
    is_right: bool,
    /// The student's arc and gold's, in words.
    student_arc: String,
    gold_arc: String,
    term: Option<&'static Definition>,
}

struct Feedback {
    verdict: String,
    diff: DiffBlock,
    words: Vec<Marked>,
}

fn arc(tree: &TreeView, word: &WordView) -> String {
    match (word.head, word.label.as_str()) {
        (None, _) => "no head".to_owned(),
        (Some(0), "_" | "root") => "the root".to_owned(),
        (Some(0), label) => format!("the root, labelled {label}"),
        (Some(id), "_") => format!("depends on “{}”", tree.words[id - 1].form),
        (Some(id), label) => format!("{label} of “{}”", tree.words[id - 1].form),
    }
}

fn feedback(copied: &Copied, purpose: Purpose, tree: &DependencyTree) -> Reply<Feedback> {
    let gold = gold(copied)?;
    let start = copied.start(purpose);
    let judge = |tree: &DependencyTree| judged(copied, purpose, Some(&gold), tree, exercise_options());
    let (evaluation, view) = judge(tree)?;
    let (_, before) = judge(&start)?;
    let expected = &view.trees[0];
    let found = &view.trees[1];
    let before = &before.trees[1].words;
    let count = |test: &dyn Fn(usize) -> bool| (0..found.words.len()).filter(|&word| test(word)).count();
    let right = count(&|word| found.words[word].is_right());
    let words = found.words.len();
    let percent = parselens_core::eval::percent(right, words);
    let verdict = match purpose {
        Purpose::Attach => format!("{right} of {words} heads are right: UAS {percent:.2}."),
        Purpose::Label => format!("{right} of {words} labels are right: LS {percent:.2}."),
        _ => {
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
    Ok(Feedback { verdict, diff: DiffBlock::plain(&evaluation.comparison, &view, None), words })
}

#[derive(Template)]
#[template(path = "exercise.html")]
struct Exercise<'a> {
    urls: &'a Urls,
    address: String,
    purpose: Purpose,
    /// Counted from 1.
    number: usize,
    total: usize,
    text: String,
    /// The student's edits, as a query string.
    state: Params,
    editor: Editor,
    feedback: Option<Feedback>,
    expiry: Option<String>,
}

pub async fn show(site: State, Path(id): Path<String>, params: Params) -> Page {
    let (lesson, expiry) = open(&site, &id).await?;
    let number = params.number::<usize>("n")?.unwrap_or(1);
    let index = number.checked_sub(1).ok_or(Error::NotFound("sentence"))?;
    let copied = lesson.sentences.get(index).ok_or(Error::NotFound("sentence"))?;
    let purpose = lesson.purpose;
    let tree = edited(copied, purpose, &params)?;
    let (_, view) = judged(copied, purpose, None, &tree, exercise_options())?;
    render(&Exercise {
        urls: &site.urls,
        address: site.urls.link(&id, purpose),
        purpose,
        number,
        total: lesson.sentences.len(),
        text: copied.forms().join(" "),
        state: params.without(&["check"]),
        editor: Editor::new(copied, purpose, &tree, &view, None, &[]),
        feedback: params.flag("check")?.then(|| feedback(copied, purpose, &tree)).transpose()?,
        expiry: expiry.map(super::date),
    })
}

fn file(name: &str, lesson: &LinkContent, tree: impl Fn(usize, &Copied) -> Reply<DependencyTree>) -> Reply<Response> {
    let mut treebank = Treebank::default();
    for (number, copied) in (1..).zip(&lesson.sentences) {
        copied.write(&tree(number, copied)?, &mut treebank);
    }
    Ok(attachment(name, TEXT, exercise_file(lesson.purpose, &treebank)))
}

/// A student's trees. The form has `tree-N` for each sentence that was worked on, holding that page's query string.
pub async fn download(site: State, Path(id): Path<String>, body: Bytes) -> Reply<Response> {
    let (lesson, _) = open(&site, &id).await?;
    let form = Params::parse(&body);
    let name: String =
        form.get("student").unwrap_or("student").trim().replace(['/', '\\'], "-").chars().take(60).collect();
    file(&format!("{name}.conllu"), &lesson, |number, copied| {
        let state = form.get(&format!("tree-{number}")).unwrap_or_default().trim_start_matches('?');
        edited(copied, lesson.purpose, &Params::parse(state.as_bytes()))
    })
}

pub async fn answers(site: State, Path(id): Path<String>) -> Reply<Response> {
    let (lesson, _) = open(&site, &id).await?;
    file("gold.conllu", &lesson, |_, copied| gold(copied))
}
