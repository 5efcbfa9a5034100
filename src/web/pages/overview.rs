//! Overview: the answer first, then the scores, the significance tests and the oracles.

use askama::Template;
use axum::extract::Path;

use super::analyses::{self, Content};
use super::blocks::Block;
use super::cautions::{Caution, cautions};
use super::frame::{Anchor, Frame};
use super::{Page, render};
use crate::web::State;
use crate::web::access::Visitor;
use crate::web::params::Params;
use crate::web::urls::Urls;
use parselens_core::corpus::counted;
use parselens_core::eval::disputes::{Disputes, Rulings};
use parselens_core::render::answer::agreement;
use parselens_core::render::answer::{Answer, answer};
use parselens_core::render::judging;
use parselens_core::render::tables::{Focus, TableKind};

#[derive(Template)]
#[template(path = "overview.html")]
struct Overview<'a> {
    urls: &'a Urls,
    frame: &'a Frame,
    answer: Answer,
    scores: Vec<Block>,
    cautions: Vec<Caution>,
    blocks: Vec<Block>,
    tests: Option<Block>,
    report: String,
    /// This page as UD's scorer would have it, where that names another leader.
    official: Option<String>,
    may_change: bool,
    has_key: Option<bool>,
}

/// Without gold, nobody is right or wrong, and there is only agreement.
fn without_gold(frame: &Frame, focus: Focus<'_>, rulings: &Rulings) -> Page {
    let outcome = Disputes::new(focus.evaluation, focus.metric).outcome(rulings);
    let judged = judging::answer(&outcome);
    let comparison = frame.comparison();
    let sentences = frame.tab("/sentences");
    let first = &comparison.systems[0].name;
    let count = counted(comparison.gold().sentence_count(), "sentence");
    let (title, introduction, view) = if comparison.systems.len() == 1 {
        let view = Anchor::new("Step through the trees", frame.tab("/sentences/1"));
        (format!("{first} has {count}."), "There is no gold file, so nothing is scored.".to_owned(), view)
    } else {
        let view = Anchor::new(
            "Where they disagree most",
            frame.page("/sentences", &frame.shared().with("sort", "-disagreement")),
        );
        let answer = agreement(focus.evaluation, focus.metric);
        (
            answer.headline,
            format!("{} {} Trees are drawn against those of {first}.", answer.evidence, answer.scope),
            view,
        )
    };
    let mut content = Content {
        title,
        introduction,
        views: vec![
            view,
            Anchor::new("Search the sentences", sentences),
            Anchor::new("Choose or add gold", frame.tab("/files")),
        ],
        blocks: Block::several(
            Some(frame),
            focus,
            &[
                TableKind::Speed,
                TableKind::Agreement,
                TableKind::TreeAgreement,
                TableKind::Kappa,
                TableKind::SpeedByLength,
            ],
        ),
        cautions: cautions(Some(frame), comparison, focus.evaluation.warnings()),
        empty: "To compare it with another parser's or annotator's file, add that under Files.",
        ..Content::default()
    };
    if outcome.disputed > 0 {
        let text = if judged.is_some() { "Go on judging" } else { "Rank them: judge where they differ" };
        content.next_step = Some(Anchor::new(text, frame.tab("/judge")));
    }
    if let Some(answer) = judged {
        content.title = answer.headline;
        content.introduction = format!("{} {}", answer.evidence, answer.scope);
        content.blocks.insert(0, super::judge_results::differences(frame, &outcome));
    }
    analyses::show(frame, content)
}

pub async fn show(site: State, Path(id): Path<String>, visitor: Visitor, params: Params) -> Page {
    let urls = site.urls.clone();
    let opened = site.open_page(&id, &params).await?;
    let comparison = &opened.evaluation.comparison;
    if comparison.members().iter().all(|member| member.is_gold) {
        return super::parser::page(&site, &Frame::new(&urls, &opened, &params, ""), &visitor).await;
    } else if comparison.systems.is_empty() {
        let is_about_roles = comparison
            .layers
            .iter()
            .any(|layer| !layer.source.is_gold && layer.source.kind == parselens_core::corpus::Kind::Roles);
        return if comparison.has_brackets() && !is_about_roles {
            super::phrases::show(site, Path(id), params).await
        } else {
            super::roles::show(site, Path(id), visitor, params).await
        };
    }
    let may_change = site.may_change(&id, &visitor).await?;
    let rulings = if comparison.has_gold { Rulings::default() } else { site.app.rulings_on(&opened).await? };
    let has_key = super::keys::state(&site, &id, may_change && opened.record.suite.is_none()).await?;
    site.compute(move || {
        let frame = Frame::new(&urls, &opened, &params, "");
        let focus = params.focus(&opened.evaluation)?;
        if !frame.comparison().has_gold {
            return without_gold(&frame, focus, &rulings);
        }
        let block = |kind: TableKind| Block::new(Some(&frame), focus, kind);
        let scores = block(TableKind::Scores)
            .map(|scores| scores.with_extra(Anchor::new("Why is my number different?", frame.tab("/conventions"))));
        let download = Anchor::new("Download the ensemble", frame.api("/ensemble", &Params::default()));
        let combinations = block(TableKind::Combinations)
            .map(|block| if opened.evaluation.ensemble().is_some() { block.with_extra(download) } else { block });
        let aligned = if focus.has_other_words() { block(TableKind::Aligned) } else { None };
        render(&Overview {
            urls: &urls,
            frame: &frame,
            answer: answer(&opened.evaluation, focus.asked),
            scores: block(TableKind::Speed).into_iter().chain(scores).collect(),
            cautions: cautions(Some(&frame), frame.comparison(), opened.evaluation.warnings()),
            blocks: [
                block(TableKind::Mismatches),
                block(TableKind::Ud),
                aligned,
                block(TableKind::Significance),
                combinations,
                block(TableKind::SpeedByLength),
            ]
            .into_iter()
            .flatten()
            .collect(),
            tests: block(TableKind::Mcnemar),
            report: frame.api("/report.html", &frame.shared()),
            official: opened
                .evaluation
                .official_leader(focus.measure)
                .map(|_| frame.here(&params.only(&["metric"]).with("preset", "ud"))),
            may_change,
            has_key,
        })
    })
    .await
}
