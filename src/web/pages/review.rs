//! Review: hard sentences, suspect gold, and the errors that the user has tagged.

use axum::body::Bytes;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect, Response};

use super::Page;
use super::analyses::{Content, page};
use super::blocks::Block;
use super::frame::Anchor;
use crate::app::{Error, ErrorTag};
use crate::web::access::Visitor;
use crate::web::params::Params;
use crate::web::problem::{Problem, Reply};
use crate::web::{State, in_place};
use parselens_core::render::tables::TableKind;

pub async fn show(site: State, Path(id): Path<String>, params: Params) -> Page {
    let tags = site.app.error_tags(&id).await?;
    page(site, &id, params, "/review", move |frame, focus| {
        let [hard, suspect] = focus.review_queries();
        let queue = frame.params.get("queue").unwrap_or("suspects");
        let tagged = format!("Tagged errors ({})", tags.len());
        let view = |(name, text): (&str, &str)| {
            Anchor::new(text, frame.here(&frame.shared().with("queue", name))).current_if(queue == name)
        };
        let listing = |kind: TableKind, query: &str| {
            Block::new(Some(frame), focus, kind)
                .map(|block| block.with_extra(Anchor::new("Step through all of them", frame.search(query))))
        };
        let chosen: Vec<ErrorTag> = tags
            .iter()
            .filter(|tag| frame.params.get("category").is_none_or(|category| tag.is_in(category)))
            .cloned()
            .collect();
        let (blocks, empty) = match queue {
            "tags" if tags.is_empty() => {
                (Vec::new(), "Nothing is tagged yet. Open a sentence, and tag its errors under the trees.")
            }
            "tags" => (
                vec![
                    Block::of(Some(frame), "error-tally", ErrorTag::tally_table(&tags)),
                    Block::of(Some(frame), "error-tags", ErrorTag::table(&chosen, focus.evaluation)),
                ],
                "",
            ),
            "hard" => (
                Vec::from_iter(listing(TableKind::Hard, &hard)),
                "There is no sentence in which several systems get fewer than half the heads right.",
            ),
            _ => (
                Vec::from_iter(
                    listing(TableKind::Suspects, &suspect)
                        .map(|block| block.with_extra(Anchor::new("Settle them one by one", frame.tab("/judge")))),
                ),
                "There is no arc on which at least two systems, and most of them, agree against gold.",
            ),
        };
        Content {
            title: "What should I look at by eye?".to_owned(),
            introduction:
                "Open a sentence to tag its errors with a category and a note. Tags are stored with the comparison."
                    .to_owned(),
            views: [("suspects", "Suspect gold"), ("hard", "Hard sentences"), ("tags", &tagged)].map(view).into(),
            blocks,
            empty,
            ..Content::default()
        }
    })
    .await
}

/// Back to the sentence, as the form's own address describes the view.
fn back(site: &State, id: &str, sentence: usize, params: &Params) -> Redirect {
    Redirect::to(&format!("{}#tags", site.urls.page(id, &format!("/sentences/{sentence}"), params)))
}

fn sentence(form: &Params) -> Reply<usize> {
    form.number("sentence")?.ok_or_else(|| Problem::invalid("the form names no sentence"))
}

pub async fn add_tag(
    site: State,
    Path(id): Path<String>,
    visitor: Visitor,
    params: Params,
    body: Bytes,
) -> Reply<Response> {
    let form = Params::parse(&body);
    let category = form.value("category").to_owned();
    let note = form.value("note").to_owned();
    let sentence = sentence(&form)?;
    let system = form.get("by").map(str::to_owned);
    let tag = ErrorTag { id: 0, sentence, word: form.number("word")?, category, note, system };
    match site.app.add_error_tag(&id, tag, false).await {
        Ok(_) => Ok(back(&site, &id, sentence, &params).into_response()),
        Err(error) => {
            let show = |params| super::trees::show(site, Path((id, sentence.to_string())), visitor, params);
            in_place::form(error.into(), (params, form), show).await
        }
    }
}

pub async fn remove_tag(
    site: State,
    Path((id, tag)): Path<(String, String)>,
    params: Params,
    body: Bytes,
) -> Reply<Redirect> {
    let sentence = sentence(&Params::parse(&body))?;
    site.app.remove_error_tag(&id, tag.parse().or(Err(Error::NotFound("tag")))?).await?;
    Ok(back(&site, &id, sentence, &params))
}
