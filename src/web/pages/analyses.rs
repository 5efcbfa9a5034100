//! The tabs that are a few choices above some tables.

use askama::Template;
use axum::extract::Path;

use super::blocks::Block;
use super::cautions::Caution;
use super::frame::{Anchor, Frame, Select};
use super::{Page, render};
use crate::web::State;
use crate::web::open::require_scores;
use crate::web::params::Params;
use crate::web::urls::Urls;
use parselens_core::corpus::{Choice, counted};
use parselens_core::eval::analysis::facet::Facet;
use parselens_core::eval::analysis::head_to_head::head_to_head as compare;
use parselens_core::eval::analysis::ranking::Method;
use parselens_core::eval::stats::mcnemar::ALPHA;
use parselens_core::eval::{Judged, Measure};
use parselens_core::render::table::p_text;
use parselens_core::render::tables::{Figures, Focus, TableKind};

#[derive(Default)]
pub struct Content {
    pub title: String,
    pub introduction: String,
    /// Links that each choose a view.
    pub views: Vec<Anchor>,
    pub selects: Vec<Select>,
    pub next_step: Option<Anchor>,
    pub blocks: Vec<Block>,
    pub cautions: Vec<Caution>,
    /// What to say when there are no blocks.
    pub empty: &'static str,
}

#[derive(Template)]
#[template(path = "analysis.html")]
struct Analysis<'a> {
    urls: &'a Urls,
    frame: &'a Frame,
    content: Content,
}

impl Analysis<'_> {
    /// What the form of choices passes on as it is.
    fn kept(&self) -> Params {
        let is_chosen = self.content.selects.iter().any(|select| select.name == "by");
        self.frame.params.shared_and(if is_chosen { &[] } else { &["by"] })
    }
}

pub fn show(frame: &Frame, content: Content) -> Page {
    render(&Analysis { urls: &frame.urls, frame, content })
}

/// A tab that needs scores.
pub async fn page(
    site: State,
    id: &str,
    params: Params,
    path: &'static str,
    content: impl FnOnce(&Frame, Focus<'_>) -> Content + Send + 'static,
) -> Page {
    let urls = site.urls.clone();
    site.work(id, params, move |opened, params| {
        require_scores(opened)?;
        let frame = Frame::new(&urls, opened, params, path);
        let mut content = content(&frame, params.focus(&opened.evaluation)?);
        // The conventions ignore the settings, and tags outlast them.
        if opened.evaluation.word_count() == 0 && path != "/conventions" && params.get("queue") != Some("tags") {
            content = Content { title: content.title, views: content.views, empty: NO_WORDS, ..Content::default() };
        }
        show(&frame, content)
    })
    .await
}

const NO_WORDS: &str = "Nothing was scored: the settings leave out every word.";
const NEEDS_TWO: &str = "This needs two systems with the chosen metric. Add another under Files.";

fn system_select(focus: Focus<'_>, name: &'static str, label: &'static str, chosen: &Judged) -> Select {
    Select::new(
        name,
        label,
        chosen.name(),
        focus.evaluation.systems.iter().map(|judged| (judged.name(), judged.name())),
    )
}

pub async fn uncertainty(site: State, Path(id): Path<String>, params: Params) -> Page {
    page(site, &id, params, "/uncertainty", |frame, focus| Content {
        title: "How sure are these scores?".to_owned(),
        introduction: "Another test set of this size would give other scores. The paired bootstrap estimates how different, by drawing sentences \
            at random from this one. It is stricter than McNemar's test, which treats words as independent although one bad attachment drags its neighbours with it."
            .to_owned(),
        blocks: Block::several(Some(frame), focus, &[TableKind::Intervals, TableKind::Differences]),
        empty: NO_WORDS,
        ..Content::default()
    })
    .await
}

fn pair_selects(focus: Focus<'_>) -> [Select; 2] {
    [system_select(focus, "second", "System", focus.second), system_select(focus, "first", "Against", focus.first)]
}

pub async fn kinds(site: State, Path(id): Path<String>, params: Params) -> Page {
    page(site, &id, params, "/kinds", |frame, focus| Content {
        title: focus
            .ahead_and_behind()
            .map_or("Why does one lead?".to_owned(), |[ahead, _]| format!("Why does {} lead?", ahead.name())),
        selects: pair_selects(focus).into(),
        blocks: Block::several(
            Some(frame),
            focus,
            &[TableKind::ErrorKinds, TableKind::WellSplit, TableKind::ErrorPatterns],
        ),
        empty: "This needs two different systems, of which one makes an error.",
        ..Content::default()
    })
    .await
}

pub async fn breakdowns(site: State, Path(id): Path<String>, params: Params) -> Page {
    let is_tagging = params.flag("tagging")?;
    page(site, &id, params, "/breakdowns", move |frame, focus| {
        let view = |&facet: &Facet| {
            Anchor::new(
                facet.title(),
                frame.here(&frame.params.shared_and(&["figures", "first", "second"]).with("by", facet)),
            )
            .current_if(!is_tagging && facet == focus.facet)
        };
        let tagging =
            Anchor::new("Tag accuracy", frame.here(&frame.shared().with("tagging", true))).current_if(is_tagging);
        let has_sides = !is_tagging && matches!(focus.facet, Facet::Label | Facet::Distance | Facet::Root);
        let figures = [(Figures::F1, "F1"), (Figures::Sides, "Precision and recall"), (Figures::All, "All three")];
        let figures =
            Select::new("figures", "Show", focus.figures.name(), figures.map(|(choice, text)| (choice.name(), text)));
        let mut selects = Vec::from_iter(has_sides.then_some(figures));
        let offered = Facet::offered_by(focus.evaluation.gold());
        if !offered.is_empty() {
            let described = |facet: &Facet| match facet {
                Facet::Feature(key) => format!("The feature {key}"),
                Facet::Misc(key) => format!("The MISC item {key}"),
                _ => format!("The comment {}", facet.title()),
            };
            let present = if offered.contains(&focus.facet) { String::new() } else { focus.facet.to_string() };
            let options = offered.iter().map(|facet| (facet.to_string(), described(facet)));
            selects.push(Select::new(
                "by",
                "Or group by",
                &focus.facet.to_string(),
                [(present, "Choose…".to_owned())].into_iter().chain(options),
            ));
        }
        if !is_tagging && focus.evaluation.systems.len() > 2 {
            selects.extend(pair_selects(focus));
        }
        let further_breakdowns = Anchor::new("Your own…", format!("{}#breakdowns", frame.tab("/files")));
        let frequency = frame.comparison().aids.frequencies.as_ref().map(|_| &Facet::Frequency);
        Content {
            title: "Where do they fail?".to_owned(),
            selects,
            views: Facet::USUAL
                .iter()
                .chain([&Facet::Construction])
                .chain(frequency)
                .map(view)
                .chain([tagging, further_breakdowns])
                .collect(),
            blocks: Block::several(
                Some(frame),
                focus,
                &[if is_tagging { TableKind::Tags } else { TableKind::Breakdown }],
            ),
            empty: NO_WORDS,
            ..Content::default()
        }
    })
    .await
}

pub async fn head_to_head(site: State, Path(id): Path<String>, params: Params) -> Page {
    page(site, &id, params, "/head-to-head", |frame, focus| {
        let title = if focus.has_baseline { "Did the change help?" } else { "Where do these two differ?" }.to_owned();
        if focus.evaluation.systems.len() < 2 {
            return Content { title, empty: NEEDS_TWO, ..Content::default() };
        }
        let result = compare(focus.evaluation, [focus.first, focus.second], focus.metric, 0);
        let fixed = counted(result.total.fixed, "word");
        let broken = counted(result.total.broken, "word");
        let measure = Measure::from(result.metric);
        let tested = focus.evaluation.test_pair(focus.first, focus.second, measure);
        let (method, p) = tested.unwrap_or((Method::McnemarBySentence, 1.0));
        let is_gain = focus.second.total.f1(result.metric) > focus.first.total.f1(result.metric);
        let first = &result.first;
        let second = &result.second;
        let metric = result.metric.title();
        let finding = if focus.has_baseline {
            let verdict = if is_gain { "a significant gain" } else { "a significant loss" };
            let verdict = if p < ALPHA { verdict } else { "no significant change" };
            format!("Against {first}, {second} fixes {fixed} and breaks {broken} under {metric}: {verdict}")
        } else {
            let better = if p >= ALPHA { "Neither" } else if is_gain { second } else { first };
            format!(
                "Under {metric}, only {second} is right on {fixed}, and only {first} on {broken}. {better} is significantly better"
            )
        };
        let first_label = if focus.has_baseline { "Baseline" } else { "One system" };
        let second_label = if focus.has_baseline { "New system" } else { "The other" };
        let readings = [("", "Two rivals"), ("true", "A baseline and a change")];
        Content {
            title,
            introduction: format!(
                "{finding} ({} for this pair alone, without the overview's correction for many pairs).",
                method.state(&p_text(p))
            ),
            selects: vec![
                system_select(focus, "first", first_label, focus.first),
                system_select(focus, "second", second_label, focus.second),
                Select::new("baseline", "They are", frame.value("baseline"), readings),
            ],
            blocks: Block::several(Some(frame), focus, &[TableKind::HeadToHead, TableKind::Gains, TableKind::Losses]),
            empty: "These two have exactly the same words right. Choose another pair.",
            ..Content::default()
        }
    })
    .await
}

pub async fn confusion(site: State, Path(id): Path<String>, params: Params) -> Page {
    page(site, &id, params, "/confusion", |frame, focus| Content {
        title: "What is mistaken for what?".to_owned(),
        selects: vec![system_select(focus, "system", "System", focus.system)],
        blocks: Block::several(Some(frame), focus, &[TableKind::LabelConfusion, TableKind::HeadConfusion]),
        empty: "This system makes no errors under these settings.",
        ..Content::default()
    })
    .await
}

pub async fn agreement(site: State, Path(id): Path<String>, params: Params) -> Page {
    page(site, &id, params, "/agreement", |frame, focus| Content {
        title: "Do they make the same mistakes?".to_owned(),
        introduction: "Systems that are good and agree little have the most to gain from an ensemble.".to_owned(),
        blocks: Block::several(
            Some(frame),
            focus,
            &[TableKind::Agreement, TableKind::TreeAgreement, TableKind::Kappa, TableKind::Standouts],
        ),
        empty: NEEDS_TWO,
        ..Content::default()
    })
    .await
}

pub async fn conventions(site: State, Path(id): Path<String>, params: Params) -> Page {
    page(site, &id, params, "/conventions", |frame, focus| Content {
        title: "Why is my number different?".to_owned(),
        introduction: "Scorers disagree on three things: whether punctuation counts, whether a label's subtype counts, and whether ROOT equals root. \
            Choose one under “Count as” above to get one scorer's numbers on every page."
            .to_owned(),
        blocks: Block::several(Some(frame), focus, &[TableKind::Conventions, TableKind::Moves]),
        ..Content::default()
    })
    .await
}
