//! Judge: one disputed word at a time, and the tree editor for when no choice is right.

use askama::Template;
use axum::body::Bytes;
use axum::extract::Path;
use axum::response::Redirect;

use super::editor::{Editor, edited, judged};
use super::frame::{Anchor, Frame};
use super::{Page, render};
use crate::app::lesson::{self, Copied};
use crate::app::links::MOST_WORDS;
use crate::app::{Error, Opened};
use crate::web::State;
use crate::web::access::Visitor;
use crate::web::params::Params;
use crate::web::problem::{Problem, Reply};
use crate::web::urls::Urls;
use parselens_core::corpus::{Amendment, Choice, Head};
use parselens_core::eval::Options;
use parselens_core::eval::disputes::{Dispute, Disputes, Order, Ruling, Rulings, word_at};
use parselens_core::render::judging::question::Question;

/// With gold, it is gold that is in doubt.
pub(super) fn order(opened: &Opened, params: &Params) -> Reply<Order> {
    let comparison = &opened.evaluation.comparison;
    let usual = match (comparison.has_gold, comparison.systems.len()) {
        (false, _) => Order::Sample,
        (true, 0 | 1) => Order::Text,
        (true, _) => Order::Suspect,
    };
    Ok(params.choice("order")?.unwrap_or(usual))
}

/// The orders that make sense here, and then the results.
pub(super) fn views(frame: &Frame, current: Option<Order>) -> Vec<Anchor> {
    let comparison = frame.comparison();
    let has_rivals = comparison.systems.len() > 1;
    let orders = [
        (Order::Sample, "A sample, to rank the systems", has_rivals),
        (Order::Text, "Every difference, in order", true),
        (Order::Suspect, "Suspect gold", has_rivals && comparison.has_gold),
    ];
    let view = |(order, text, _): (Order, &str, bool)| {
        Anchor::new(text, frame.page("/judge", &frame.shared().with("order", order.name())))
            .current_if(current == Some(order))
    };
    let results = Anchor::new("Results and downloads", frame.tab("/judge/results")).current_if(current.is_none());
    orders.into_iter().filter(|&(_, _, applies)| applies).map(view).chain([results]).collect()
}

/// A sentence with the rulings so far, as the editor takes it.
fn as_ruled(opened: &Opened, rulings: &Rulings, sentence: usize) -> Copied {
    let base = opened.evaluation.gold();
    let trees = vec![("yours".to_owned(), lesson::arcs(&rulings.tree(base, sentence)))];
    Copied { gold: None, trees, ..Copied::from_treebank(base, sentence) }
}

#[derive(Template)]
#[template(path = "judge.html")]
struct Judge<'a> {
    urls: &'a Urls,
    frame: &'a Frame,
    views: Vec<Anchor>,
    /// The settings and the order.
    kept: Params,
    asked: Option<(Dispute, Question)>,
    done: usize,
    total: usize,
    latest: Option<Ruling>,
    /// Why the latest ruling's sentence is no tree.
    faults: Vec<String>,
    may_change: bool,
}

impl Judge<'_> {
    fn at(&self, path: &str, sentence: usize, word: usize) -> String {
        self.frame.page(&format!("/judge/{sentence}/{word}{path}"), &self.kept)
    }

    fn json(amendment: &Amendment) -> String {
        serde_json::to_string(amendment).unwrap_or_default()
    }
}

pub async fn show(site: State, Path(id): Path<String>, visitor: Visitor, params: Params) -> Page {
    let urls = site.urls.clone();
    let opened = site.open_page(&id, &params).await?;
    let all = site.app.rulings(&id).await?;
    let may_change = site.may_change(&id, &visitor).await?;
    site.compute(move || {
        let evaluation = &opened.evaluation;
        let frame = Frame::new(&urls, &opened, &params.without(&["sentence", "word"]), "/judge");
        let order = order(&opened, &params)?;
        let latest = all.last().cloned();
        let rulings = Rulings::new(evaluation.gold(), all);
        let disputes = Disputes::new(evaluation, params.metric()?);
        let words = disputes.words(order);
        let word = match params.number("sentence")?.zip(params.number("word")?) {
            Some((sentence, word)) => Some(word_at(evaluation.gold(), sentence, word).ok_or(Error::NotFound("word"))?),
            None => words.iter().copied().find(|word| !rulings.0.contains_key(word)),
        };
        let dispute = word.map(|word| disputes.dispute(word, order));
        // A sample's rulings are scattered over trees whose other arcs nobody has checked.
        let checked = latest.as_ref().filter(|ruling| order != Order::Sample && !ruling.skip);
        let copied = checked.map(|ruling| as_ruled(&opened, &rulings, ruling.sentence - 1));
        render(&Judge {
            urls: &urls,
            frame: &frame,
            views: views(&frame, Some(order)),
            kept: frame.shared().with("order", order.name()),
            asked: dispute.map(|dispute| (dispute.clone(), Question::new(evaluation, &dispute))),
            done: words.iter().filter(|word| rulings.0.contains_key(word)).count(),
            total: words.len(),
            faults: copied.map(|copied| copied.faults(&copied.start(None))).unwrap_or_default(),
            latest,
            may_change,
        })
    })
    .await
}

type WordPath = Path<(String, String, String)>;

fn numbers(sentence: &str, word: &str) -> Reply<(usize, usize)> {
    Ok(sentence.parse().ok().zip(word.parse().ok()).ok_or(Error::NotFound("word"))?)
}

fn go_on(site: &State, id: &str, params: &Params) -> Redirect {
    Redirect::to(&site.urls.page(id, "/judge", &params.shared_and(&["order"])))
}

/// Without a choice, the word is skipped.
pub async fn choose(site: State, Path((id, sentence, word)): WordPath, params: Params, body: Bytes) -> Reply<Redirect> {
    let (sentence, word) = numbers(&sentence, &word)?;
    let amendment =
        Params::parse(&body).read("choice", |json| serde_json::from_str(json).map_err(|why| why.to_string()))?;
    site.app.rule(&id, &[Ruling { sentence, word, skip: amendment.is_none(), amendment }]).await?;
    Ok(go_on(&site, &id, &params))
}

/// Shows the word again. Undoing it twice, as after Back, does no more.
pub async fn undo(site: State, Path((id, sentence, word)): WordPath, params: Params) -> Reply<Redirect> {
    let (sentence, word) = numbers(&sentence, &word)?;
    match site.app.undo_ruling(&id, sentence, word).await {
        Ok(()) | Err(Error::NotFound(_)) => {}
        Err(error) => return Err(error.into()),
    }
    let params = params.shared_and(&["order"]).with("sentence", sentence).with("word", word);
    Ok(Redirect::to(&site.urls.page(&id, "/judge", &params)))
}

/// A sentence in the editor. Unless it has been ruled on, the word starts with no arc, so that no file's is favoured.
struct Editing {
    opened: Opened,
    rulings: Rulings,
    copied: Copied,
    sentence: usize,
    word: usize,
}

async fn editing(site: &State, (id, sentence, word): &(String, String, String), params: &Params) -> Reply<Editing> {
    let (sentence, word) = numbers(sentence, word)?;
    let opened = site.open_page(id, params).await?;
    let index = word_at(opened.evaluation.gold(), sentence, word).ok_or(Error::NotFound("word"))?;
    let rulings = site.app.rulings_on(&opened).await?;
    let mut copied = as_ruled(&opened, &rulings, sentence - 1);
    if copied.words.len() > MOST_WORDS {
        return Err(
            Error::TooLarge(format!("the editor takes sentences of up to {MOST_WORDS} words; skip this one")).into()
        );
    }
    if rulings.0.get(&index).is_none_or(Option::is_none) && !params.flag("mend")? {
        copied.trees.iter_mut().for_each(|(_, arcs)| arcs[word - 1] = (None, "_".to_owned()));
    }
    Ok(Editing { opened, rulings, copied, sentence, word })
}

#[derive(Template)]
#[template(path = "judge-tree.html")]
struct Tree<'a> {
    urls: &'a Urls,
    frame: &'a Frame,
    kept: Params,
    text: String,
    form: &'a str,
    word: usize,
    is_mending: bool,
    editor: Editor,
}

pub async fn edit(site: State, Path(path): WordPath, params: Params) -> Page {
    let Editing { opened, copied, sentence, word, .. } = editing(&site, &path, &params).await?;
    let tree = edited(&copied, None, &params)?;
    let (_, view) = judged(&copied, None, None, &tree, Options::default())?;
    let frame = Frame::new(&site.urls, &opened, &params, &format!("/judge/{sentence}/{word}/tree"));
    render(&Tree {
        urls: &site.urls,
        frame: &frame,
        kept: params.shared_and(&["order", "mend"]),
        text: copied.text(),
        form: &copied.words[word - 1].form,
        word,
        is_mending: params.flag("mend")?,
        editor: Editor::new(&copied, None, &tree, &view, None, &[]),
    })
}

/// Rules on every word whose arc was changed.
pub async fn save(site: State, Path(path): WordPath, body: Bytes) -> Reply<axum::response::Response> {
    let form = Params::parse(&body);
    let Editing { opened, rulings, copied, sentence, word } = editing(&site, &path, &form).await?;
    let start = copied.start(None);
    let tree = edited(&copied, None, &form)?;
    let base = opened.evaluation.gold();
    let is_changed = |&at: &usize| tree.heads[at] != start.heads[at] || tree.labels[at] != start.labels[at];
    let mut changed: Vec<usize> = (0..tree.heads.len())
        .filter(|at| is_changed(at) || start.heads[*at] == Head::MISSING && at + 1 == word)
        .collect();
    // Undo takes the latest, which should be the word that was asked about.
    changed.sort_by_key(|&at| at + 1 == word);
    let ruling = |at: usize| {
        let head = tree.heads[at].id().filter(|_| tree.labels[at] != "_" || !base.has_labels());
        let head =
            head.ok_or_else(|| Problem::invalid(format!("give “{}” both a head and a label", copied.words[at].form)))?;
        let earlier = rulings.0.get(&(base.sentence(sentence - 1).start + at)).cloned().flatten();
        let amendment = Amendment { head, label: tree.labels[at].clone(), ..earlier.unwrap_or(Amendment::arc(0, "")) };
        Ok(Ruling { sentence, word: at + 1, amendment: Some(amendment), skip: false })
    };
    let done =
        async { Ok(site.app.rule(&path.0, &changed.into_iter().map(ruling).collect::<Reply<Vec<_>>>()?).await?) };
    match done.await {
        Ok(()) => Ok(axum::response::IntoResponse::into_response(go_on(&site, &path.0, &form))),
        Err(problem) => {
            crate::web::in_place::form(problem, (form.clone(), Params::default()), |params| {
                edit(site, Path(path), params)
            })
            .await
        }
    }
}
