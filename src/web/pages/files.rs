//! Files: how each was read, and the forms that rename, add, remove and delete.

use askama::Template;
use axum::body::Bytes;
use axum::extract::{Multipart, Path};
use axum::response::{IntoResponse, Redirect, Response};

use super::frame::Frame;
use super::listing::{self, Listed};
use super::{Page, keys, render, settings_bar};
use crate::app::{Edit, Record, SystemEdit};
use crate::pipeline::aids;
use crate::web::access::{SetCookie, Visitor};
use crate::web::params::Params;
use crate::web::problem::{Problem, Reply};
use crate::web::urls::{Urls, segment};
use crate::web::{State, in_place, stored, upload};
use parselens_core::corpus::{Kind, counted};

const MOST_LISTED: usize = 200;

/// What a file of trees or spans holds, and how it was read.
struct Contents<'a> {
    name: &'a str,
    reading: &'a str,
    sentences: usize,
    words: usize,
}

struct File<'a> {
    name: &'a str,
    /// What its field for a new name holds.
    typed: &'a str,
    /// The system's place, for its colour; gold has none.
    place: Option<usize>,
    file_name: &'a str,
    reading: &'a str,
    size: String,
    /// Only a parser has one.
    speed: Option<String>,
    is_removable: bool,
    is_entry: bool,
    download: String,
    action: String,
    removal: String,
}

#[derive(Template)]
#[template(path = "files.html")]
struct Files<'a> {
    urls: &'a Urls,
    frame: &'a Frame,
    files: Vec<File<'a>>,
    /// Where the upload script sends more systems.
    api: String,
    limits: parselens_core::formats::Limits,
    may_change: bool,
    has_key: Option<bool>,
    tasks: Vec<Listed>,
    links: Vec<Listed>,
}

impl Files<'_> {
    fn constructions(&self) -> String {
        let stored = self.frame.comparison().aids.constructions_in_use();
        let lines = || stored.iter().map(|(name, query)| format!("{name} = {query}\n")).collect();
        self.frame.params.refused("constructions").map_or_else(lines, str::to_owned)
    }
}

pub async fn show(site: State, Path(id): Path<String>, visitor: Visitor, params: Params) -> Page {
    let frame = Frame::new(&site.urls, &site.open_page(&id, &params).await?, &params, "/files");
    let comparison = frame.comparison();
    let trees = comparison.sources().map(|(name, source)| Contents {
        name,
        reading: &source.reading,
        sentences: source.treebank.sentence_count(),
        words: source.treebank.word_count(),
    });
    let spans = comparison.layers.iter().map(|layer| &layer.source).map(|source| Contents {
        name: source.name.as_str(),
        reading: &source.reading,
        sentences: source.sentences.len(),
        words: source.sentences.iter().map(|sentence| sentence.words.len()).sum(),
    });
    let files = trees.chain(spans).filter_map(|Contents { name, reading, sentences, words }| {
        let stored = frame.opened.record.files.iter().find(|file| file.name == name)?;
        let speed = stored.words_per_second.map_or(String::new(), |speed| speed.to_string());
        Some(File {
            name,
            typed: params.refused(&format!("name:{name}")).unwrap_or(name),
            place: comparison.place(name),
            file_name: &stored.file_name,
            reading,
            size: format!("{}, {}", counted(sentences, "sentence"), counted(words, "word")),
            speed: (stored.kind == Kind::Dependencies).then_some(speed),
            is_removable: frame.opened.record.check_removable(stored, comparison).is_ok(),
            is_entry: stored.entry.is_some(),
            download: frame.api(&format!("/files/{}", segment(name)), &Params::default()),
            action: frame.tab(&format!("/systems/{}", segment(name))),
            removal: frame.tab(&format!("/systems/{}/delete", segment(name))),
        })
    });
    let files = files.collect();
    let may_change = frame.suite().is_none() && site.may_change(&id, &visitor).await?;
    let page = [0, if may_change { MOST_LISTED } else { 0 }];
    render(&Files {
        has_key: keys::state(&site, &id, may_change).await?,
        tasks: listing::tasks(&site, Some(&id), None, page).await?,
        links: listing::links(&site, Some(&id), None, page).await?,
        urls: &site.urls,
        frame: &frame,
        files,
        may_change,
        api: frame.api("/systems", &Params::default()),
        limits: site.app.limits,
    })
}

/// To the files, under the settings that the form was sent with.
fn back(site: &State, id: &str, params: &Params) -> Redirect {
    Redirect::to(&site.urls.page(id, "/files", &params.shared_and(&[])))
}

fn name(form: &Params) -> Option<String> {
    Some(form.get("name").unwrap_or_default().to_owned())
}

/// Lets this browser change a comparison that was made elsewhere.
pub async fn unlock(
    site: State,
    Path(id): Path<String>,
    visitor: Visitor,
    params: Params,
    body: Bytes,
) -> Reply<(SetCookie, Redirect)> {
    let (browser, cookie) = site.identify(&visitor)?;
    let form = Params::parse(&body);
    if let Some(browser) = browser
        && !site.app.unlock(&id, form.get("token").unwrap_or_default().trim(), &browser).await?
    {
        return Err(Problem::new(axum::http::StatusCode::FORBIDDEN, "that is not this comparison's edit token"));
    }
    Ok((cookie, back(&site, &id, &params)))
}

/// Goes back to the files. After a refusal, that page shows the problem and what was typed.
async fn back_or_refuse(
    site: State,
    id: String,
    visitor: Visitor,
    params: Params,
    typed: Params,
    done: Reply<Record>,
) -> Reply<Response> {
    match done {
        Ok(_) => Ok(back(&site, &id, &params).into_response()),
        Err(problem) => in_place::form(problem, (params, typed), |params| show(site, Path(id), visitor, params)).await,
    }
}

pub async fn rename(
    site: State,
    Path(id): Path<String>,
    visitor: Visitor,
    params: Params,
    body: Bytes,
) -> Reply<Response> {
    let form = Params::parse(&body);
    let done = site.app.edit(&id, Edit { name: name(&form), ..Edit::default() }).await;
    back_or_refuse(site, id, visitor, params, form, done.map_err(Problem::from)).await
}

pub async fn set_training(
    site: State,
    Path(id): Path<String>,
    params: Params,
    multipart: Multipart,
) -> Reply<Redirect> {
    site.app.set_training(&id, Some(upload::training(multipart, &site.app.limits).await?)).await?;
    Ok(Redirect::to(&site.urls.page(&id, "/breakdowns", &params.shared_and(&[]).with("by", "frequency"))))
}

pub async fn remove_training(site: State, Path(id): Path<String>, params: Params) -> Reply<Redirect> {
    site.app.set_training(&id, None).await?;
    Ok(back(&site, &id, &params))
}

pub async fn set_constructions(
    site: State,
    Path(id): Path<String>,
    visitor: Visitor,
    params: Params,
    body: Bytes,
) -> Reply<Response> {
    let form = Params::parse(&body);
    let done = async {
        let constructions =
            aids::constructions(form.value("constructions").lines()).map_err(crate::app::Error::from)?;
        Ok(site.app.edit(&id, Edit { constructions: Some(constructions), ..Edit::default() }).await?)
    };
    match done.await {
        Ok(_) => {
            Ok(Redirect::to(&site.urls.page(&id, "/breakdowns", &params.shared_and(&[]).with("by", "construction")))
                .into_response())
        }
        refused => back_or_refuse(site, id, visitor, params, form, refused).await,
    }
}

pub async fn add_gold(site: State, Path(id): Path<String>, multipart: Multipart) -> Reply<Redirect> {
    let (gold, settings) = upload::read(multipart, &site.app.limits).await?.gold()?;
    site.app.add_gold(&id, gold, settings).await?;
    Ok(Redirect::to(&site.urls.page(&id, "", &Params::default())))
}

/// Stores the settings of the form's address, and goes to the overview.
pub async fn keep_settings(site: State, Path(id): Path<String>, params: Params) -> Reply<Redirect> {
    let settings = stored::parse(&params.shared_and(&[]).to_string())?;
    site.app.edit(&id, Edit { settings: Some(settings), ..Edit::default() }).await?;
    Ok(Redirect::to(&site.urls.page(&id, "", &Params::default())))
}

pub async fn delete(site: State, Path(id): Path<String>) -> Reply<Redirect> {
    site.app.delete(&id).await?;
    Ok(Redirect::to(&site.urls.path("/")))
}

pub async fn add_systems(site: State, Path(id): Path<String>, params: Params, multipart: Multipart) -> Reply<Redirect> {
    site.app.add_systems(&id, upload::read(multipart, &site.app.limits).await?.further()?).await?;
    Ok(back(&site, &id, &params))
}

pub async fn edit_system(
    site: State,
    Path((id, system)): Path<(String, String)>,
    visitor: Visitor,
    params: Params,
    body: Bytes,
) -> Reply<Response> {
    let form = Params::parse(&body);
    let done = async {
        let edit = SystemEdit { name: name(&form), words_per_second: Some(form.number("speed")?) };
        Ok(site.app.edit_system(&id, &system, edit).await?)
    };
    let done = done.await;
    let typed = Params::default().with(&format!("name:{system}"), form.value("name"));
    back_or_refuse(site, id, visitor, params, typed, done).await
}

pub async fn remove_system(site: State, Path((id, system)): Path<(String, String)>, params: Params) -> Reply<Redirect> {
    site.app.remove_system(&id, &system).await?;
    Ok(back(&site, &id, &params))
}
