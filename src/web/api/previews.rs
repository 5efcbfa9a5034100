//! `/previews`: how files would be read, without storing them.

use axum::Json;
use axum::extract::Multipart;
use serde::Serialize;
use utoipa::ToSchema;

use super::bodies;
use crate::pipeline::parse::is_text_file;
use crate::web::problem::{Details, Problem, Reply};
use crate::web::{State, upload};
use parselens_core::corpus::Kind;
use parselens_core::formats::{self, InputFile, Layout, Settled, Side};

#[derive(Serialize, ToSchema)]
pub struct Preview {
    /// A member of an archive is named `ARCHIVE/PATH`.
    file: String,
    kind: Kind,
    /// The first few words' cells.
    rows: Vec<Vec<String>>,
    layout: Option<Layout>,
    /// The layout in words.
    reading: Option<String>,
    /// Whether it looks like running text, which the built-in parser would parse.
    is_text: bool,
    /// Why there is no layout.
    problem: Option<Details>,
}

#[derive(Serialize, ToSchema)]
pub struct Previews {
    items: Vec<Preview>,
}

/// See how files would be read
///
/// It takes the form of an upload, stores nothing, and needs only the start of each file.
#[utoipa::path(post, path = "/api/v1/previews", operation_id = "preview_files",
    request_body(content = bodies::Upload, content_type = "multipart/form-data"),
    responses((status = 200, description = "One for each file, gold first", body = Previews)))]
pub async fn create(site: State, multipart: Multipart) -> Reply<Json<Previews>> {
    let limits = site.app.limits;
    let upload::Form { mut upload, texts, .. } = upload::read(multipart, &limits).await?;
    upload.systems.splice(0..0, texts);
    let look = move || {
        let gold = [upload.gold, upload.gold_phrases, upload.gold_roles].into_iter().flatten();
        let mut gold = gold.map(|file| formats::single(file, &limits)).collect::<Result<Vec<_>, _>>()?;
        let mut systems = formats::expand(upload.systems, &limits)?.files;
        gold.extend(upload.members.take_gold(&mut systems)?);
        let read_gold = |file: &InputFile| {
            formats::read_treebank(file, &upload.choices.for_file(&file.name, true), Side::Gold, &limits).ok()
        };
        let trees = gold.first().filter(|_| !systems.is_empty()).and_then(read_gold);
        let preview = |file: &InputFile, is_gold: bool| {
            let side =
                if is_gold { Side::Gold } else { Side::System { gold: trees.as_ref().map(|read| &read.treebank) } };
            let formats::Preview { kind, rows, settled } =
                formats::preview(file, &upload.choices.for_file(&file.name, is_gold), side, &limits).unwrap_or_else(
                    |refusal| formats::Preview { kind: Kind::Dependencies, rows: Vec::new(), settled: Err(refusal) },
                );
            let (reading, layout, problem) = match settled {
                Ok(Settled::Trees(layout)) => (Some(layout.to_string()), Some(layout), None),
                Ok(Settled::Spans(layout)) => (Some(layout.to_string()), None, None),
                Err(refusal) => (None, None, Some(*Problem::from(refusal).0)),
            };
            let is_text = is_text_file(file, &limits);
            Preview { file: file.name.clone(), kind, rows, layout, reading, is_text, problem }
        };
        Ok(gold.iter().map(|file| preview(file, true)).chain(systems.iter().map(|file| preview(file, false))).collect())
    };
    Ok(Json(Previews { items: site.app.compute(look).await? }))
}
