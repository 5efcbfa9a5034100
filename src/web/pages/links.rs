//! Making a link, handing it out, and the embedded tree.

use askama::Template;
use axum::body::Bytes;
use axum::extract::Path;
use axum::http::header::CONTENT_SECURITY_POLICY;
use axum::response::{IntoResponse, Redirect, Response};

use super::{Page, question, render};
use crate::app::Error;
use crate::app::activity::Purpose;
use crate::app::lesson;
use crate::app::links::LinkContent;
use crate::web::access::{SetCookie, Visitor};
use crate::web::api::links::{LinkRequest, copy};
use crate::web::params::{Params, ROLES};
use crate::web::problem::Reply;
use crate::web::urls::{Urls, segment};
use crate::web::{Site, State, guard};
use parselens_core::corpus::counted;
use parselens_core::eval::Options;
use parselens_core::eval::view::sentence::sentence_view;
use parselens_core::render::Drawing;
use parselens_core::render::diff::{Diff, Style};

/// Stores a lesson, and goes with `params` to the playground or to the page that hands the link out.
pub async fn store(
    site: &Site,
    visitor: &Visitor,
    lesson: &LinkContent,
    comparison: Option<&str>,
    params: &Params,
) -> Reply<(SetCookie, Redirect)> {
    let (browser, cookie) = site.identify(visitor)?;
    let id = site.app.add_link(lesson, browser.as_deref(), comparison).await?.id;
    let next = if lesson.purpose == Purpose::Playground {
        site.urls.link(&id, lesson.purpose)
    } else {
        site.urls.path(&format!("/links/{id}"))
    };
    Ok((cookie, Redirect::to(&format!("{next}{params}"))))
}

/// The same for a link that is made to be handed out, and so may give a task's gold away. `form` asked for it.
pub async fn store_if_agreed(
    site: &Site,
    visitor: &Visitor,
    lesson: &LinkContent,
    origin: Origin<'_>,
    form: &Params,
    params: &Params,
) -> Reply<Response> {
    let (comparison, id) = match origin {
        Origin::Comparison(id) => (Some(id), id),
        Origin::Link(id) => (None, id),
    };
    let giveaway = match site.app.giveaway_of_link(lesson, comparison, &question::giver(site, visitor, form)).await {
        Ok(giveaway) => giveaway,
        Err(error) => return question::ask(site, error, form),
    };
    let stored = store(site, visitor, lesson, Some(id), params).await?;
    site.app.note_giveaway(&giveaway).await?;
    Ok(stored.into_response())
}

/// The id of what a link is copied from.
pub enum Origin<'a> {
    Comparison(&'a str),
    Link(&'a str),
}

/// The parameters that give an embedded tree its roles.
fn role_params(params: &Params) -> Params {
    if params.get("roles") == Some("true") {
        params.only(&[&["roles"], &ROLES[..]].concat())
    } else {
        Params::default()
    }
}

pub async fn create(
    site: State,
    Path(id): Path<String>,
    visitor: Visitor,
    params: Params,
    body: Bytes,
) -> Reply<Response> {
    let form = Params::parse(&body);
    let request = LinkRequest {
        purpose: form.choice("purpose")?.unwrap_or_default(),
        sentence: form.number("sentence")?,
        system: form.get("system").map(str::to_owned),
    };
    let opened = site.open_page(&id, &params).await?;
    let lesson = copy(&site, params.filter(&opened)?, opened, request).await?;
    let shown = if lesson.purpose == Purpose::Embed { role_params(&params) } else { Params::default() };
    store_if_agreed(&site, &visitor, &lesson, Origin::Comparison(&id), &form, &shown).await
}

/// What the code for an embedded tree needs.
struct Embedding {
    height: usize,
    has_roles: bool,
    /// This page's address with the roles turned on or off.
    toggled: String,
}

#[derive(Template)]
#[template(path = "link.html")]
struct Handout<'a> {
    urls: &'a Urls,
    purpose: Purpose,
    size: String,
    /// The link's path, and its whole address.
    path: String,
    address: String,
    embedding: Option<Embedding>,
    delete: Option<String>,
    is_hosted: bool,
    expiry: Option<String>,
}

pub async fn show(site: State, Path(id): Path<String>, visitor: Visitor, params: Params) -> Page {
    /// For the frame's border, and a scroll bar where the page is narrower than the tree.
    const MARGIN: usize = 20;
    let (lesson, expiry) = site.app.link(&id).await?;
    let params = role_params(&params);
    let path = format!("{}{params}", site.urls.link(&id, lesson.purpose));
    let mut embedding = None;
    if lesson.purpose == Purpose::Embed {
        let height = figure(&site, &id, &lesson, &params).await?.height.ceil() as usize;
        let has_roles = params.flag("roles")?;
        let toggled = site.urls.path(&format!("/links/{}{}", segment(&id), if has_roles { "" } else { "?roles=true" }));
        embedding = Some(Embedding { height: height + MARGIN, has_roles, toggled });
    }
    render(&Handout {
        embedding,
        urls: &site.urls,
        purpose: lesson.purpose,
        size: counted(lesson.sentences.len(), "sentence"),
        address: format!("{}{path}", visitor.origin),
        path,
        delete: site
            .may_change(&id, &visitor)
            .await?
            .then(|| site.urls.path(&format!("/links/{}/delete", segment(&id)))),
        is_hosted: site.options.is_hosted,
        expiry: expiry.map(super::date),
    })
}

pub async fn delete(site: State, Path(id): Path<String>) -> Reply<Redirect> {
    site.app.delete_link(&id).await?;
    Ok(Redirect::to(&site.urls.path("/")))
}

#[derive(Template)]
#[template(path = "embed.html")]
struct Embed<'a> {
    urls: &'a Urls,
    figure: Drawing,
}

/// One drawing with its names and legend, so that its height is known.
async fn figure(site: &Site, id: &str, lesson: &LinkContent, params: &Params) -> Reply<Drawing> {
    if lesson.purpose != Purpose::Embed {
        return Err(Error::NotFound("link").into());
    }
    let copied = lesson.sentences.first().ok_or(Error::NotFound("link"))?;
    let trees: Vec<_> = copied.trees.iter().map(|(name, arcs)| (name.as_str(), lesson::tree(arcs))).collect();
    let trees: Vec<_> = trees.iter().map(|(name, tree)| (*name, tree)).collect();
    let evaluation = copied.judge(copied.gold.as_ref().map(lesson::tree).as_ref(), &trees, Options::default());
    let evaluation = evaluation.ok_or(Error::NotFound("tree"))?;
    let view = sentence_view(&evaluation, 0, false).ok_or(Error::NotFound("tree"))?;
    let roles =
        if params.flag("roles")? { Some(site.roles(id, &evaluation, &view, &params.typed()?).await?) } else { None };
    Ok(Diff::styled(&view, roles.as_ref(), &Style { folds: Some(false), ..Style::default() }).whole())
}

pub async fn embed(site: State, Path(id): Path<String>, params: Params) -> Reply<Response> {
    let (lesson, _) = site.app.link(&id).await?;
    let figure = figure(&site, &id, &lesson, &params).await?;
    let page = render(&Embed { urls: &site.urls, figure })?;
    Ok(([(CONTENT_SECURITY_POLICY, guard::EMBED_POLICY)], [("cross-origin-resource-policy", "cross-origin")], page)
        .into_response())
}
