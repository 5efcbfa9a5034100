//! The trees on a sentence's page: what a click in them does, the switches above them, and their downloads.

use std::cell::RefCell;

use askama::Template;

use super::blocks::figure_links;
use super::diff::DiffBlock;
use super::frame::{Anchor, Frame, Select};
use super::models::sense_selects;
use crate::web::params::{Params, ROLES, TREES};
use crate::web::problem::Reply;
use crate::web::trees_query::TreesQuery;
use parselens_core::corpus::Choice;
use parselens_core::eval::judge::members::Basis;
use parselens_core::eval::view::roles::{PropositionView, SentenceRoles};
use parselens_core::eval::view::sentence::SentenceView;
use parselens_core::render::diff::{Decorations, Diff, Style, View};

/// The menu that lies over a predicate's mark. It belongs to the form of the panel below.
#[derive(Template)]
#[template(path = "sense.html")]
struct SenseMenu {
    label: String,
    select: Select,
}

/// A system in the menu that shows and hides them.
pub struct SystemChoice {
    pub name: String,
    /// For its colour.
    pub place: Option<usize>,
    pub is_shown: bool,
}

pub struct Drawn {
    pub block: DiffBlock,
    pub is_combined: bool,
    pub views: Vec<Anchor>,
    pub toggles: Vec<Anchor>,
    pub systems: Vec<SystemChoice>,
    pub downloads: Vec<Anchor>,
    /// Downloads on one line, offered when the usual PDF and TikZ are wrapped onto several.
    pub unwrapped: Vec<Anchor>,
}

/// Whether a sentence has nothing to compare but roles, which are then always shown.
pub fn is_only_roles(sentence: &SentenceView) -> bool {
    sentence.trees[0].basis == Basis::Roles
        || (sentence.trees.len() > 1 && sentence.trees[1..].iter().all(|tree| tree.basis == Basis::Roles))
}

/// Words that a search marks stay in sight, unless it marks them all.
pub fn style(params: &Params, sentence: &SentenceView, marked: &[usize]) -> Reply<Style> {
    let kept = if marked.len() < sentence.trees[0].words.len() { marked.to_vec() } else { Vec::new() };
    Ok(Style { kept, ..params.typed::<TreesQuery>()?.style()? })
}

/// What the API needs to draw the same, which is without roles if they could not be had.
fn download_params(frame: &Frame, sentence: &SentenceView, diff: &Diff<'_>, has_roles: bool) -> Params {
    let view = if diff.is_combined() { View::Combined } else { View::Stacked };
    let mut params = frame.params.shared_and(&[&ROLES[..], &TREES].concat()).with("view", view.name());
    let has_ensemble = sentence.trees.iter().any(|tree| frame.comparison().member(&tree.name).is_none());
    for (name, is_on) in [("roles", has_roles), ("ensemble", has_ensemble)] {
        if is_on {
            params = params.with(name, true);
        }
    }
    params.with("fold", diff.is_folded())
}

fn toggles(frame: &Frame, sentence: &SentenceView, diff: &Diff<'_>) -> Vec<Anchor> {
    let params = &frame.params;
    let toggle = |name: &str, text: &str| {
        let is_on = frame.value(name) == "true";
        Anchor::new(text, frame.here(&if is_on { params.without(&[name]) } else { params.with(name, true) }))
            .current_if(is_on)
    };
    let mut toggles = Vec::new();
    if Diff::can_combine(sentence) {
        let folded = params.without(&["unfold"]).with("fold", !diff.is_folded());
        toggles.push(Anchor::new("Fold where all agree", frame.here(&folded)).current_if(diff.is_folded()));
    }
    toggles.push(toggle("differences", "Differences only"));
    if !is_only_roles(sentence) {
        toggles.push(toggle("roles", "Semantic roles"));
    }
    if frame.comparison().systems.len() > 1 {
        toggles.push(toggle("ensemble", "Ensemble"));
    }
    toggles
}

fn block(
    frame: &Frame,
    sentence: &SentenceView,
    diff: &Diff<'_>,
    marked: &[usize],
    roles: Option<&SentenceRoles>,
) -> DiffBlock {
    // With the model's roles shown, a click on a word adds it to the predicates or takes it out.
    let toggle = |id: usize| {
        let mut ids: Vec<usize> =
            roles.into_iter().flat_map(|roles| &roles.predicates).map(|predicate| predicate.id).collect();
        if ids.contains(&id) {
            ids.retain(|&other| other != id);
        } else {
            ids.push(id);
        }
        let ids = ids.iter().map(usize::to_string).collect::<Vec<_>>().join(",");
        frame.here(&frame.params.with("predicates", if ids.is_empty() { "none" } else { &ids }))
    };
    let unfold = |id: usize| {
        let id = id.to_string();
        let ids: Vec<&str> = frame.params.list("unfold").chain([id.as_str()]).collect();
        frame.here(&frame.params.with("unfold", ids.join(",")))
    };
    let by_model = roles.filter(|roles| roles.model.is_some());
    let mut readings: Vec<&SentenceRoles> = by_model.into_iter().flat_map(SentenceRoles::readings).collect();
    readings.dedup_by_key(|reading| reading.inventory);
    let menus = RefCell::new(readings.into_iter().flat_map(sense_selects).collect::<Vec<_>>());
    // Each is given out once, since two models may share a predicate.
    let control = |proposition: &PropositionView| {
        let name = if proposition.is_frame { "frames" } else { "rolesets" };
        let start = format!("{}:", proposition.gold_predicate);
        let place = menus.borrow().iter().position(|(_, select)| {
            select.name == name && select.options.iter().any(|(value, _)| value.starts_with(&start))
        })?;
        let (label, select) = menus.borrow_mut().swap_remove(place);
        SenseMenu { label, select }.render().ok()
    };
    let decorations = Decorations {
        marked,
        word_href: by_model.map(|_| &toggle as &dyn Fn(usize) -> String),
        fold_href: Some(&unfold),
        predicate_control: Some(&control),
        is_editable: false,
    };
    DiffBlock::new(frame.comparison(), sentence, roles, diff, &decorations)
}

impl Drawn {
    pub fn new(frame: &Frame, sentence: &SentenceView, marked: &[usize], roles: Option<&SentenceRoles>) -> Reply<Self> {
        let params = &frame.params;
        let asked = frame.params.typed::<TreesQuery>()?;
        let diff = Diff::styled(sentence, roles, &style(params, sentence, marked)?);
        let same = download_params(frame, sentence, &diff, roles.is_some());
        let download = |name: &str, value: &str| frame.api(&format!("{}/drawing", frame.path), &same.with(name, value));
        let mut block = block(frame, sentence, &diff, marked, roles);
        for row in &mut block.rows {
            row.download = Some(download("tree", &row.name));
        }
        for line in block.combined.iter_mut().flat_map(|combined| &mut combined.lines) {
            line.href = Some(frame.here(&params.without(&["view", "unfold"]).with("show", &line.name)));
        }
        let view = |(view, text): (View, &str)| {
            let is_current = diff.is_combined() == (view == View::Combined);
            Anchor::new(text, frame.here(&params.with("view", view.name()))).current_if(is_current)
        };
        let views = [(View::Combined, "Combined"), (View::Stacked, "Stacked")];
        let others = frame.comparison().members()[1..].iter().filter(|member| !member.is_gold);
        Ok(Self {
            block,
            is_combined: diff.is_combined(),
            views: if Diff::can_combine(sentence) { views.map(view).into() } else { Vec::new() },
            toggles: toggles(frame, sentence, &diff),
            systems: others
                .map(|member| SystemChoice {
                    name: member.name.clone(),
                    place: frame.comparison().place(&member.name),
                    is_shown: asked.shows(&member.name),
                })
                .collect(),
            downloads: figure_links(|format| download("format", format)),
            unwrapped: [("PDF", "pdf"), ("TikZ", "tikz")]
                .into_iter()
                .filter(|_| diff.is_too_wide_for_paper())
                .map(|(text, format)| Anchor::new(text, download("format", format) + "&wrap=false"))
                .collect(),
        })
    }

    pub fn shown(&self) -> usize {
        self.systems.iter().filter(|system| system.is_shown).count()
    }
}
