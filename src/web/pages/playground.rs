//! The playground: edit a tree, and watch its scores and roles change.

use askama::Template;
use axum::body::Bytes;
use axum::extract::Path;
use axum::response::{Redirect, Response};

use super::diff::terms;
use super::editor::{Editor, edited, judged};
use super::frame::Select;
use super::models::{Models, sense_selects, trust_select};
use super::{Page, links, render};
use crate::app::links::{DEMO_PREFIX, Lesson};
use crate::app::{Error, pristine_demo};
use crate::corpus::{DependencyTree, Treebank, excerpt, is_well_formed};
use crate::eval::lesson::{self, Copied, Purpose};
use crate::eval::role_view::{ArgumentView, PredicateView, PropositionView, SentenceRoles};
use crate::eval::view::{SentenceView, sentence_text};
use crate::eval::{Choice, Metric, Settings};
use crate::formats::write;
use crate::render::glossary::{self, Entry};
use crate::render::passage::STAGES;
use crate::web::access::{SetCookie, Visitor};
use crate::web::api::{Reply, TEXT, attachment};
use crate::web::params::Params;
use crate::web::problem::{Details, Problem};
use crate::web::urls::Urls;
use crate::web::{Site, State};

#[derive(Template)]
#[template(path = "playground-start.html")]
struct Start<'a> {
    urls: &'a Urls,
    /// Each demo sentence's address and text.
    sentences: Vec<(String, String)>,
}

pub async fn choose(site: State) -> Page {
    let demo = site.app.compute(|| pristine_demo(Settings::default())).await?;
    let link = |at: usize| {
        (site.urls.link(&format!("{DEMO_PREFIX}{}", at + 1), Purpose::Playground), sentence_text(&demo, at))
    };
    render(&Start { urls: &site.urls, sentences: demo.sentences().map(link).collect() })
}

pub async fn create(site: State, visitor: Visitor, body: Bytes) -> Reply<(SetCookie, Redirect)> {
    let limits = site.app.limits;
    let lesson =
        site.app.compute(move || Lesson::typed(Params::parse(&body).get("text").unwrap_or_default(), &limits)).await?;
    links::store(&site, &visitor, &lesson).await
}

/// The link's sentence as the parameters leave it, and when the link expires.
async fn open(site: &Site, id: &str, params: &Params) -> Reply<(Copied, DependencyTree, Option<jiff::Timestamp>)> {
    let (lesson, expiry) = site.app.link(id).await?;
    // An exercise's link must not open here, where its answer would show.
    let copied = lesson
        .sentences
        .into_iter()
        .next()
        .filter(|_| lesson.purpose == Purpose::Playground)
        .ok_or(Error::NotFound("link"))?;
    let tree = edited(&copied, Purpose::Playground, params)?;
    Ok((copied, tree, expiry))
}

/// A score with its arithmetic.
struct Sum {
    metric: Metric,
    term: Option<&'static Entry>,
    percent: String,
    working: String,
}

fn sums(view: &SentenceView) -> Vec<Sum> {
    let sum = |&metric: &Metric| {
        let score = view.trees.last()?.scores?[metric]?;
        let what = ["heads with their labels", "heads", "labels"][metric as usize];
        let (percent, working) =
            (format!("{:.2}", score.percent?), format!("{} of {} {what}", score.correct, score.gold));
        Some(Sum { metric, term: glossary::metric(metric.title()), percent, working })
    };
    Metric::ALL.iter().filter_map(sum).collect()
}

/// One of SpanGCN's stages, drawn and listed. It is empty for a model that reads no phrases.
#[derive(Default)]
struct Stage {
    svg: String,
    /// Each message's sender, receiver and gate.
    messages: Vec<([String; 2], String)>,
}

#[cfg(feature = "srl")]
async fn stage(
    site: &Site,
    copied: &Copied,
    tree: &DependencyTree,
    predicate: &PredicateView,
    stage: usize,
    params: &Params,
) -> Reply<Stage> {
    use crate::render::passage::{draw, ends};
    let words = copied.forms();
    let Some(passage) = site.app.passage(words.clone(), tree.clone(), predicate, &params.role_options()?).await? else {
        return Ok(Stage::default());
    };
    let messages = passage
        .stages
        .get(stage)
        .into_iter()
        .flatten()
        .map(|own| (ends(&passage, &words, stage, own), format!("{:.2}", own.gate)));
    Ok(Stage { svg: draw(&passage, &words, predicate.id - 1, stage).inline("passage"), messages: messages.collect() })
}

#[cfg(not(feature = "srl"))]
async fn stage(_: &Site, _: &Copied, _: &DependencyTree, _: &PredicateView, _: usize, _: &Params) -> Reply<Stage> {
    Ok(Stage::default())
}

#[derive(Template)]
#[template(path = "playground.html")]
struct Playground<'a> {
    urls: &'a Urls,
    id: &'a str,
    address: String,
    params: &'a Params,
    words: Vec<String>,
    editor: Editor,
    sums: Vec<Sum>,
    roles: Option<&'a SentenceRoles>,
    models: Models,
    problem: Option<Details>,
    predicate: Option<usize>,
    /// Counted from 0, with its drawing once it is asked for.
    stage: Option<(usize, Stage)>,
    terms: Vec<&'static Entry>,
    expiry: Option<String>,
}

impl Playground<'_> {
    const STAGES: [(&'static str, &'static str); 3] = STAGES;

    fn is_at(&self, stage: usize) -> bool {
        self.stage.as_ref().is_some_and(|(own, _)| *own == stage)
    }

    /// The propositions that have or have lost an argument.
    fn propositions(&self) -> impl Iterator<Item = &PropositionView> {
        let all = self.roles.and_then(|roles| roles.trees.last()).into_iter().flat_map(|tree| &tree.propositions);
        all.filter(|own| !own.arguments.is_empty() || !own.missing.is_empty())
    }

    fn text(&self, argument: &ArgumentView) -> String {
        self.words[argument.start - 1..argument.end].join(" ")
    }

    fn caption(argument: &ArgumentView) -> String {
        match argument.core {
            Some(_) => format!("{}, {}", argument.role, argument.gloss()),
            None => argument.meaning.clone().unwrap_or_else(|| argument.role.clone()),
        }
    }

    fn model_selects(&self) -> [Select; 2] {
        [self.models.select(), trust_select(self.params.trust().ok().flatten().unwrap_or_default())]
    }

    /// A roleset changes no role, so only frames are offered.
    fn frame_selects(&self) -> Vec<(String, Select)> {
        self.roles.filter(|roles| roles.has_frames()).map(sense_selects).unwrap_or_default()
    }

    fn predicate_select(&self) -> Select {
        let predicates = self.roles.into_iter().flat_map(|roles| &roles.predicates);
        let options = predicates.map(|own| (own.id.to_string(), excerpt(&own.form)));
        Select::new("predicate", "For the predicate", &self.predicate.unwrap_or_default().to_string(), options)
    }
}

pub async fn show(site: State, Path(id): Path<String>, params: Params) -> Page {
    let (copied, tree, expiry) = open(&site, &id, &params).await?;
    let gold = copied.gold.as_ref().map(lesson::tree);
    let (evaluation, view) = judged(&copied, Purpose::Playground, gold.as_ref(), &tree, Settings::default())?;
    let (roles, problem) = match site.roles(&id, &evaluation, &view, &params.without(&["beside"])).await {
        Ok(roles) => (Some(roles), None),
        Err(problem) => (None, cfg!(feature = "srl").then_some(*problem.0)),
    };
    let predicates = || roles.iter().flat_map(|roles| &roles.predicates);
    let wanted = params.number::<usize>("predicate")?;
    let is_root = |own: &&PredicateView| tree.heads[own.id - 1] == crate::corpus::Head::ROOT;
    let predicate =
        predicates().find(|own| Some(own.id) == wanted).or(predicates().find(is_root)).or(predicates().next());
    let stage = match (predicate, params.number::<usize>("stage")?) {
        (Some(own), Some(number @ 1..=3)) => {
            Some((number - 1, stage(&site, &copied, &tree, own, number - 1, &params).await?))
        }
        _ => None,
    };
    render(&Playground {
        urls: &site.urls,
        id: &id,
        address: site.urls.link(&id, Purpose::Playground),
        params: &params,
        words: copied.forms(),
        editor: Editor::new(&copied, Purpose::Playground, &tree, &view, roles.as_ref()),
        sums: sums(&view),
        terms: terms(&view, roles.as_ref()),
        roles: roles.as_ref(),
        models: Models::new(&site, &params.only(&["model"])),
        problem,
        predicate: predicate.map(|own| own.id),
        stage,
        expiry: expiry.map(super::date),
    })
}

pub async fn download(site: State, Path(id): Path<String>, params: Params) -> Reply<Response> {
    let ((copied, tree, _), mut treebank) = (open(&site, &id, &params).await?, Treebank::default());
    copied.write(&tree, &mut treebank);
    Ok(attachment("tree.conllu", TEXT, write::conllu(&treebank, [0])))
}

/// Makes a new link from the tree as it stands. That tree is the answer, except where it is the error to find or show.
pub async fn share(site: State, Path(id): Path<String>, visitor: Visitor, body: Bytes) -> Reply<(SetCookie, Redirect)> {
    let form = Params::parse(&body);
    let ((mut copied, tree, _), purpose) =
        (open(&site, &id, &form).await?, form.choice("purpose")?.unwrap_or_default());
    let (arcs, is_labelled) = (lesson::arcs(&tree), tree.labels.iter().all(|label| label != "_"));
    let differs = copied.gold.as_ref().is_some_and(|gold| *gold != arcs);
    match purpose {
        Purpose::FindError if !differs => {
            return Err(Problem::invalid("first make the error that is to be found, in a tree that has gold"));
        }
        Purpose::FindError | Purpose::Embed if differs => copied.trees = vec![("parser".to_owned(), arcs)],
        _ if !is_well_formed(&tree.heads) => {
            return Err(Problem::invalid("first make it a tree: one root, no cycle, and a head for every word"));
        }
        Purpose::Label if !is_labelled => return Err(Problem::invalid("first give every arc its label")),
        _ => (copied.gold, copied.trees) = (Some(arcs), Vec::new()),
    }
    links::store(&site, &visitor, &Lesson { purpose, sentences: vec![copied] }).await
}
