//! The whole report as one file, with its stylesheet inside and links only to its own parts.

use askama::Template;

use super::blocks::Block;
use super::cautions::{Caution, cautions};
use parselens_core::corpus::Choice;
use parselens_core::eval::analysis::facet::Facet;
use parselens_core::render::answer::{Answer, answer};
use parselens_core::render::tables::{Focus, TableKind};

#[derive(Template)]
#[template(path = "report.html")]
pub struct ReportPage<'a> {
    pub name: &'a str,
    pub answer: Answer,
    pub signature: String,
    pub cautions: Vec<Caution>,
    pub blocks: Vec<Block>,
}

impl ReportPage<'_> {
    const STYLE: &'static str = include_str!("../../../static/style.css");
}

pub fn report_page(name: &str, focus: Focus<'_>) -> anyhow::Result<String> {
    let evaluation = focus.evaluation;
    let kinds = TableKind::ALL.iter().filter(|&&kind| kind != TableKind::Oracles);
    let wanted: Vec<(TableKind, Focus<'_>)> = kinds
        .flat_map(|&kind| focus.variations(kind, Facet::USUAL).into_iter().map(move |focus| (kind, focus)))
        .collect();
    let page = ReportPage {
        name,
        answer: answer(evaluation, focus.asked),
        signature: evaluation.signature(),
        cautions: cautions(None, &evaluation.comparison, evaluation.warnings()),
        blocks: wanted.into_iter().filter_map(|(kind, focus)| Block::new(None, focus, kind)).collect(),
    };
    Ok(page.render()?)
}
