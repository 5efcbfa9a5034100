//! What judging has shown, and the judged file.

use askama::Template;
use axum::extract::Path;
use axum::response::Redirect;

use super::blocks::Block;
use super::frame::{Anchor, Frame};
use super::judge::views;
use super::{Page, render};
use crate::web::State;
use crate::web::access::Visitor;
use crate::web::params::Params;
use crate::web::problem::Reply;
use crate::web::query::SettingsQuery;
use crate::web::urls::Urls;
use parselens_core::corpus::excerpt;
use parselens_core::eval::disputes::outcome::Outcome;
use parselens_core::eval::disputes::{Disputes, Rulings};
use parselens_core::eval::view::sentence::sentence_text;
use parselens_core::render::answer::Answer;
use parselens_core::render::judging;
use parselens_core::render::tables::TableKind;

const MOST_LISTED: usize = 100;

#[derive(Template)]
#[template(path = "judge-results.html")]
struct Results<'a> {
    urls: &'a Urls,
    frame: &'a Frame,
    views: Vec<Anchor>,
    answer: Option<Answer>,
    outcome: Outcome,
    blocks: Vec<Block>,
    has_suspects: bool,
    /// All the rulings, disputed or not.
    count: usize,
    faulty: Vec<Anchor>,
    faulty_count: usize,
    skipped: Vec<Anchor>,
    may_change: bool,
}

pub(super) fn differences(frame: &Frame, outcome: &Outcome) -> Block {
    Block::of(Some(frame), "judged", judging::table(&frame.opened.evaluation, outcome))
}

fn skipped(frame: &Frame, rulings: &Rulings) -> Vec<Anchor> {
    let evaluation = &frame.opened.evaluation;
    let link = |word: usize| {
        let sentence = evaluation.gold().sentence_of(word) + 1;
        let params = frame.shared().with("order", "text").with("sentence", sentence).with("word", evaluation.id(word));
        Anchor::new(format!("{} ({sentence})", excerpt(evaluation.gold().form(word))), frame.page("/judge", &params))
    };
    rulings.0.iter().filter(|(_, ruling)| ruling.is_none()).take(MOST_LISTED).map(|(&word, _)| link(word)).collect()
}

pub async fn show(site: State, Path(id): Path<String>, visitor: Visitor, params: Params) -> Page {
    let urls = site.urls.clone();
    let opened = site.open_page(&id, &params).await?;
    let rulings = site.app.rulings_on(&opened).await?;
    let may_change = site.may_change(&id, &visitor).await?;
    site.compute(move || {
        let evaluation = &opened.evaluation;
        let frame = Frame::new(&urls, &opened, &params, "/judge/results");
        let outcome = Disputes::new(evaluation, params.metric()?).outcome(&rulings);
        let answer = judging::answer(&outcome);
        let mut blocks = Vec::from_iter(answer.as_ref().map(|_| differences(&frame, &outcome)));
        blocks.extend(Block::new(Some(&frame), params.focus(evaluation)?, TableKind::Kappa));
        let faulty = rulings.faulty_sentences(evaluation.gold());
        let mend = |&sentence: &usize| {
            let href = frame.page(
                &format!("/judge/{}/1/tree", sentence + 1),
                &frame.shared().with("order", "text").with("mend", true),
            );
            Anchor::new(format!("{}. {}", sentence + 1, excerpt(&sentence_text(evaluation, sentence))), href)
        };
        render(&Results {
            urls: &urls,
            frame: &frame,
            views: views(&frame, None),
            answer,
            outcome,
            has_suspects: params.focus(evaluation)?.table(TableKind::Suspects).is_some(),
            blocks,
            count: rulings.0.len(),
            faulty: faulty.iter().take(MOST_LISTED).map(mend).collect(),
            faulty_count: faulty.len(),
            skipped: skipped(&frame, &rulings),
            may_change,
        })
    })
    .await
}

pub async fn make_gold(site: State, Path(id): Path<String>, params: Params) -> Reply<Redirect> {
    site.app.make_judged_gold(&id, params.typed::<SettingsQuery>()?.options).await?;
    Ok(Redirect::to(&site.urls.page(&id, "", &Params::default())))
}
