//! Starting a playground, and what can be made of one: other words, a file, or a link.

use askama::Template;
use axum::body::Bytes;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect, Response};

use super::playground::open;
use super::playground::with_edits;
use super::{Page, links, render};
use crate::app::activity::{Activity, Purpose};
use crate::app::lesson::{self, Copied};
use crate::app::links::{DEMO_PREFIX, LinkContent, is_pasted_tree};
use crate::app::pristine_demo;
use crate::app::resplitting::{Edited, TextChange};
use crate::pipeline::parse::ParseFrom;
use crate::pipeline::parse::card::{ParserCard, usual_model};
use crate::pipeline::roles::DEFAULT_MODEL;
use crate::web::access::{SetCookie, Visitor};
use crate::web::download::{TEXT, attachment};
use crate::web::params::Params;
use crate::web::problem::{Problem, Reply};
use crate::web::urls::Urls;
use crate::web::{Site, State, in_place};
use parselens_core::corpus::{Treebank, is_well_formed};
use parselens_core::eval::Options;
use parselens_core::eval::view::sentence::sentence_text;
use parselens_core::formats::write;

#[derive(Template)]
#[template(path = "playground-start.html")]
struct Start<'a> {
    urls: &'a Urls,
    /// Each demo sentence's address and text.
    sentences: Vec<(String, String)>,
    parsers: Vec<ParserCard>,
    /// Where to come back to, if the chosen parser needs a download that the visitor can start.
    after_download: Option<String>,
    params: Params,
}

fn after_download(site: &Site, parsers: &[ParserCard], params: &Params) -> Option<String> {
    /// A longer text is not carried in an address.
    const LONGEST_TEXT: usize = 2_000;
    let parser = params.value("parser");
    let text = params.value("text");
    let is_needed = parsers.iter().any(|card| card.name == parser && card.why_unusable.is_some());
    let kept = Params::default().with("parser", parser).with("text", if text.len() > LONGEST_TEXT { "" } else { text });
    (is_needed && !site.options.is_hosted).then(|| format!("{}{kept}", site.urls.path("/playground")))
}

pub async fn choose(site: State, params: Params) -> Page {
    let demo = site.app.compute(|| pristine_demo(Options::default())).await?;
    let link = |at: usize| {
        (site.urls.link(&format!("{DEMO_PREFIX}{}", at + 1), Purpose::Playground), sentence_text(&demo, at))
    };
    let parsers = site.app.parsers();
    render(&Start {
        urls: &site.urls,
        sentences: demo.sentences().map(link).collect(),
        after_download: after_download(&site, &parsers, &params),
        parsers,
        params,
    })
}

async fn typed_lesson(site: &Site, form: &Params) -> Reply<LinkContent> {
    let text = form.value("text").to_owned();
    let limits = site.app.limits;
    Ok(if is_pasted_tree(&text, &limits) {
        site.app.compute(move || LinkContent::of_pasted_tree(&text, &limits)).await?
    } else if form.get("start") == Some("bare") || text.is_empty() {
        LinkContent::of_bare_words(&text)?
    } else {
        site.app
            .parse_lesson(
                &text,
                if form.get("from") == Some("lines") { ParseFrom::Lines } else { ParseFrom::Text },
                form.get("parser"),
                form.languages()?,
            )
            .await?
    })
}

pub async fn create(site: State, visitor: Visitor, body: Bytes) -> Reply<Response> {
    let form = Params::parse(&body);
    match typed_lesson(&site, &form).await {
        Ok(lesson) => {
            let parser =
                lesson.sentences.iter().find(|sentence| sentence.parser_notes.is_some()).and(form.get("parser"));
            let model = parser.map(usual_model).filter(|&name| name != DEFAULT_MODEL);
            let mut params = form.only(&["any-language"]);
            if let Some(name) = model {
                params = params.with("model", name);
            }
            Ok(links::store(&site, &visitor, &lesson, None, &params).await?.into_response())
        }
        Err(problem) => in_place::form(problem, (Params::default(), form), |params| choose(site, params)).await,
    }
}

async fn store_text(
    site: &Site,
    visitor: &Visitor,
    from: &str,
    text: Vec<Edited>,
    at: usize,
    form: &Params,
) -> Reply<(SetCookie, Redirect)> {
    let params = with_edits(form, &text, at);
    let sentences = text.into_iter().map(|edited| edited.copied).collect();
    links::store(site, visitor, &LinkContent { purpose: Purpose::Playground, sentences }, Some(from), &params).await
}

/// Makes a new link in which one sentence has other words or other ends. Every sentence keeps its edits.
pub async fn reword(
    site: State,
    Path(id): Path<String>,
    visitor: Visitor,
    body: Bytes,
) -> Reply<(SetCookie, Redirect)> {
    let form = Params::parse(&body);
    let change = match form.get("change") {
        Some("join") => TextChange::JoinNext,
        Some("split") => TextChange::SplitBefore(form.number::<usize>("before")?.unwrap_or(0).saturating_sub(1)),
        _ => TextChange::Words(form.value("words").to_owned()),
    };
    let playing = open(&site, &id, &form).await?;
    let at = playing.at;
    let text = site.app.change_text(playing.into_text(&form)?, at, &change).await?;
    store_text(&site, &visitor, &id, text, at, &form).await
}

pub async fn download(site: State, Path(id): Path<String>, params: Params) -> Reply<Response> {
    let mut treebank = Treebank::default();
    for Edited { copied, tree } in open(&site, &id, &params).await?.into_text(&params)? {
        copied.write_whole(&tree, &mut treebank);
    }
    Ok(attachment("tree.conllu", TEXT, write::conllu(&treebank, 0..treebank.sentence_count())))
}

/// Makes a new link from the tree as it stands. That tree is the answer, except where it is the error to find or show.
pub async fn share(site: State, Path(id): Path<String>, visitor: Visitor, body: Bytes) -> Reply<Response> {
    let form = Params::parse(&body);
    let playing = open(&site, &id, &form).await?;
    let at = playing.at;
    let mut text = playing.into_text(&form)?;
    let Edited { copied, tree } = &mut text[at];
    let purpose = form.choice("purpose")?.unwrap_or_default();
    let arcs = lesson::arcs(tree);
    let is_labelled = tree.labels.iter().all(|label| label != "_");
    let differs = copied.gold.as_ref().is_some_and(|gold| *gold != arcs);
    match purpose {
        Purpose::Exercise(Activity::FindError) if !differs => {
            return Err(Problem::invalid("first make the error that is to be found, in a tree that has gold"));
        }
        Purpose::Exercise(Activity::FindError) => copied.trees = vec![("parser".to_owned(), arcs)],
        Purpose::Embed if differs || copied.gold.is_none() => {
            let unchanged = copied.trees.iter().find(|(_, given)| *given == arcs);
            copied.trees = vec![(unchanged.map_or("edited", |(name, _)| name).to_owned(), arcs)];
        }
        _ if !is_well_formed(&tree.heads) => {
            return Err(Problem::invalid("first make it a tree: one root, no cycle, and a head for every word"));
        }
        Purpose::Exercise(Activity::Label) if !is_labelled => {
            return Err(Problem::invalid("first give every arc its label"));
        }
        _ => {
            copied.gold = Some(arcs);
            copied.trees = Vec::new();
        }
    }
    if purpose == Purpose::Playground {
        // The parser's doubts were about its own tree.
        copied.parser_notes.iter_mut().for_each(|notes| notes.choices.clear());
        return Ok(store_text(&site, &visitor, &id, text, at, &form).await?.into_response());
    }
    let copied = Copied { parser_notes: None, ..text.swap_remove(at).copied };
    let roles = form.only(&["model", "trust", "frames", "any-language"]).with("roles", is_labelled);
    let shown = if purpose == Purpose::Embed { roles } else { Params::default() };
    let lesson = LinkContent { purpose, sentences: vec![copied] };
    links::store_if_agreed(&site, &visitor, &lesson, links::Origin::Link(&id), &form, &shown).await
}
