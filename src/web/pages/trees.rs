//! One sentence: its trees on one grid, their roles, and the tags on its errors.

use askama::Template;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};

use super::cautions::{Caution, cautions};
use super::diff::terms;
use super::drawing::{Drawn, is_only_roles};
use super::frame::{Frame, Select};
use super::models::{Models, trust_select};
use super::render;
use super::role_panel::{RolePanel, with_typed_frame};
use super::stepping::Stepping;
use crate::app::{ErrorTag, Opened};
use crate::web::access::Visitor;
use crate::web::params::{Params, ROLES};
use crate::web::problem::{Details, Problem, Reply};
use crate::web::urls::Urls;
use crate::web::{Site, State};
use parselens_core::corpus::Choice;
use parselens_core::eval::view::roles::SentenceRoles;
use parselens_core::eval::view::sentence::SentenceView;
use parselens_core::render::glossary::Definition;

/// Offered for a first tag. They follow the error types of the DEPENDABLE paper.
const CATEGORIES: [&str; 7] =
    ["gold error", "prepositional phrase", "coordination", "punctuation", "wrong root", "fragment", "ambiguous"];

#[derive(Template)]
#[template(path = "trees.html")]
struct Trees<'a> {
    urls: &'a Urls,
    frame: &'a Frame,
    sentence: &'a SentenceView,
    stepping: Stepping,
    drawn: Drawn,
    terms: Vec<&'static Definition>,
    may_change: bool,
    cautions: Vec<Caution>,
    roles: Option<&'a SentenceRoles>,
    models: Models,
    problem: Option<Details>,
    tags: Vec<ErrorTag>,
    categories: Vec<String>,
}

impl Trees<'_> {
    /// What the other trees are drawn against.
    fn first(&self) -> &str {
        &self.sentence.trees[0].name
    }

    fn presentation(&self) -> String {
        self.frame.page(&format!("{}/present", self.frame.path), &self.frame.params)
    }

    /// The trees that a lesson can start from.
    fn start_select(&self) -> Select {
        let parsers = self.sentence.trees[1..].iter().filter(|tree| tree.has_words_of(&self.sentence.trees[0]));
        let names = parsers
            .filter(|tree| self.frame.opened.evaluation.system(&tree.name).is_some())
            .map(|tree| (tree.name.as_str(), tree.name.as_str()));
        Select::new("system", "With the tree of", "", [("", "(the usual)")].into_iter().chain(names))
    }

    fn has_other_words(&self) -> bool {
        self.sentence.trees.iter().flat_map(|tree| &tree.words).any(|word| word.gold.is_none())
    }

    fn has_other_breaks(&self) -> bool {
        self.sentence
            .trees
            .iter()
            .any(|tree| tree.runs_on || tree.words.iter().any(|word| word.starts_sentence != (word.id == 1)))
    }

    /// An embedded tree gets the roles that are shown here.
    fn link_action(&self) -> String {
        self.frame.page("/links", &self.frame.params.shared_and(&[&ROLES[..], &["roles"]].concat()))
    }

    /// The choice of model shows even when that model cannot run, so that another can be chosen.
    fn model_selects(&self) -> Option<[Select; 3]> {
        let is_wanted = self.roles.is_some() || self.problem.is_some();
        let trust = self.frame.params.choice("trust").ok().flatten().unwrap_or_default();
        (is_wanted && self.frame.comparison().has_model_input())
            .then(|| [self.models.select(), self.models.beside_select(), trust_select(trust)])
    }

    fn panel(&self) -> Option<RolePanel<'_>> {
        let roles = self.roles.filter(|roles| roles.model.is_some())?;
        Some(RolePanel { frame: self.frame, sentence: self.sentence, roles, models: &self.models })
    }

    /// What outlives a change of model. A list of spans stays that of the model which made it.
    fn other_params(&self) -> Params {
        let mut params = self.frame.params.without(&["model", "beside", "trust"]);
        if let Ok(list) = self.frame.params.for_spans().model_choice(&self.frame.opened)
            && params.get("spans").is_some()
        {
            params = params.with("spans-model", list.model).with("spans-trust", list.trust.name());
        }
        if self.problem.is_some() { params.without(&["predicates", "rolesets", "frames"]) } else { params }
    }

    fn system_select(&self) -> Select {
        let names = self.drawn.systems.iter().map(|system| (system.name.as_str(), system.name.as_str()));
        let chosen = self.frame.params.refused("by").unwrap_or(self.frame.value("show"));
        Select::new("by", "System", chosen, [("", "Any")].into_iter().chain(names))
    }

    fn notes(&self) -> indexmap::IndexSet<&String> {
        self.roles.into_iter().flat_map(SentenceRoles::readings).flat_map(|reading| &reading.notes).collect()
    }

    fn word_select(&self) -> Select {
        let gold = &self.sentence.trees[0].words;
        let first_error = || {
            self.sentence
                .trees
                .iter()
                .flat_map(|tree| &tree.words)
                .find(|word| !word.is_right())
                .map(|word| word.anchor)
        };
        let marked = &self.stepping.marked;
        let likeliest = || marked.first().copied().filter(|_| marked.len() < gold.len()).or_else(first_error);
        let chosen = self.tags.iter().max_by_key(|tag| tag.id).map_or_else(likeliest, |latest| latest.word);
        let words = gold
            .iter()
            .map(|word| (word.id.to_string(), format!("{} {}", word.id, parselens_core::corpus::excerpt(&word.form))));
        Select::new(
            "word",
            "Word",
            &chosen.map_or(String::new(), |id| id.to_string()),
            [(String::new(), "The whole sentence".to_owned())].into_iter().chain(words),
        )
    }

    fn tagged_word(&self, tag: &ErrorTag) -> &str {
        tag.word.map_or("whole sentence", |id| &self.sentence.trees[0].words[id - 1].form)
    }

    fn tag_action(&self, tag: Option<i64>) -> String {
        self.frame.page(&tag.map_or("/tags".to_owned(), |id| format!("/tags/{id}/delete")), &self.frame.params)
    }
}

/// The roles with their causes, if they are to be shown. The trees are worth showing even when their roles cannot be.
pub async fn shown_roles(
    site: &Site,
    opened: &Opened,
    sentence: &SentenceView,
    params: &Params,
) -> Reply<(Option<SentenceRoles>, Option<Problem>)> {
    if !params.flag("roles")? && !is_only_roles(sentence) {
        return Ok((None, None));
    }
    let roles =
        site.roles(&opened.record.id, &opened.evaluation, sentence, &params.with("causes", true).typed()?).await;
    match roles {
        Ok(roles) => Ok((Some(roles), None)),
        Err(problem) => Ok((None, Some(problem))),
    }
}

pub async fn show(
    site: State,
    Path((id, number)): Path<(String, String)>,
    visitor: Visitor,
    params: Params,
) -> Reply<Response> {
    let (opened, sentence) = site.sentence_page(&id, number, &params).await?;
    let mut frame = Frame::new(&site.urls, &opened, &params, &format!("/sentences/{}", sentence.number));
    let models = Models::new(&site, &params);
    let mut status = StatusCode::OK;
    if let Some(framed) = with_typed_frame(&params, &models) {
        match shown_roles(&site, &opened, &sentence, &framed).await? {
            (_, None) => return Ok(Redirect::to(&frame.here(&framed)).into_response()),
            (_, Some(problem)) => {
                status = problem.status();
                frame.params = params.without(&["target", "frame"]).refusing(problem, params.clone());
            }
        }
    }
    let (roles, problem) = shown_roles(&site, &opened, &sentence, &params).await?;
    let mut tags = site.app.error_tags(&id).await?;
    let may_change = site.may_change(&id, &visitor).await?;
    site.compute(move || {
        let stepping = Stepping::new(&frame, sentence.number, &tags, "")?;
        let all = frame.comparison().warnings();
        let warnings: Vec<_> = all
            .filter(|warning| warning.sentences.contains(&sentence.number) && warning.code.is_about_a_tree())
            .cloned()
            .collect();
        let used = ErrorTag::tally(&tags).into_iter().map(|(category, _)| category);
        let categories: indexmap::IndexSet<String> = used.chain(CATEGORIES).map(str::to_owned).collect();
        tags.retain(|tag| tag.sentence == sentence.number);
        let status = problem.as_ref().map_or(status, Problem::status);
        let page = render(&Trees {
            urls: &frame.urls,
            frame: &frame,
            sentence: &sentence,
            drawn: Drawn::new(&frame, &sentence, &stepping.marked, roles.as_ref())?,
            terms: terms(&sentence, roles.as_ref()),
            stepping,
            may_change,
            cautions: cautions(None, frame.comparison(), &warnings),
            roles: roles.as_ref(),
            models,
            problem: problem.map(|problem| *problem.0),
            tags,
            categories: categories.into_iter().collect(),
        })?;
        Ok((status, page).into_response())
    })
    .await
}
