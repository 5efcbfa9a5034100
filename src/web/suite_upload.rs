//! Reads a suite's multipart upload. Its files go to disk as they arrive.

use axum::extract::Multipart;
use axum::extract::multipart::Field;
use axum::http::StatusCode;

use super::problem::{Problem, Reply};
use super::query::parse_flag;
use super::stored;
use super::upload::{add_choice, broken, optional_text, text, text_within};
use crate::app::suites::{Given, SuiteUpload};
use crate::app::{App, Error};
use parselens_core::corpus::excerpt;
use parselens_core::formats::listing::MOST_ENTRIES;
use parselens_core::formats::{Choices, Limits, MIB};

const LONGEST_PATH: usize = 1024;
const LONGEST_GRID: usize = 16 * MIB;
/// Parts that are no files.
const MOST_FIELDS: usize = 200;

/// `None` for a form's file input that was left empty.
async fn file(
    mut field: Field<'_>,
    part: &str,
    upload: &SuiteUpload,
    total: &mut usize,
    limits: &Limits,
) -> Reply<Option<Given>> {
    let given = field
        .file_name()
        .filter(|name| !name.is_empty())
        .map(|name| name.chars().take(LONGEST_PATH).collect::<String>());
    let mut bytes = upload.spool.append(&[]).map_err(Error::from)?;
    while let Some(chunk) = field.chunk().await.map_err(broken)? {
        *total += chunk.len();
        if *total > limits.suite_bytes {
            return Err(limits.suite_too_large(given.as_deref().unwrap_or(part)).into());
        }
        bytes.extend(&chunk).map_err(Error::from)?;
    }
    if given.is_none() && bytes.size() == 0 {
        return Ok(None);
    }
    Ok(Some((given.unwrap_or(part.to_owned()), bytes)))
}

pub async fn read(mut multipart: Multipart, app: &App) -> Reply<SuiteUpload> {
    let mut upload = app.suite_upload()?;
    let limits = &app.limits;
    let mut total = 0;
    let mut files = 0;
    let mut fields = 0;
    while let Some(field) = multipart.next_field().await.map_err(broken)? {
        let part = field.name().unwrap_or_default().to_owned();
        if part == "file" || part == "system" {
            files += 1;
        } else {
            fields += 1;
        }
        if files > MOST_ENTRIES || fields > MOST_FIELDS {
            return Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "the upload has too many parts"));
        }
        match part.as_str() {
            "gold" | "groups" | "system" | "file" => {
                match (part.as_str(), file(field, &part, &upload, &mut total, limits).await?) {
                    (_, None) => {}
                    ("system", Some(given)) => upload.systems.push(given),
                    ("file", Some(given)) => upload.files.push(given),
                    ("gold", given) if upload.gold.is_none() => upload.gold = given,
                    ("groups", given) if upload.groups.is_none() => upload.groups = given,
                    _ => return Err(Problem::invalid(format!("the upload has more than one {part} file"))),
                }
            }
            "grid" => {
                let text = text_within(field, LONGEST_GRID).await?;
                let grid = (!text.is_empty()).then(|| serde_json::from_str(&text)).transpose();
                upload.grid = grid.map_err(|fault| Problem::of_parameter("grid", fault))?;
            }
            "gold-folder" => upload.gold_folder = optional_text(field).await?,
            "name" => upload.name = optional_text(field).await?,
            "settings" => (upload.settings, upload.missing) = stored::parse_for_suite(&text(field).await?)?,
            "keep-going" => {
                upload.keeps_going = parse_flag(optional_text(field).await?.as_deref().unwrap_or("false").trim())
                    .map_err(|fault| Problem::of_parameter("keep-going", fault))?;
            }
            _ => {
                let Some(choice) = Choices::NAMES.into_iter().find(|name| *name == part) else {
                    return Err(Problem::invalid(format!(
                        "'{}' is not a part of a suite's upload; use gold, system, groups, file, grid, gold-folder, name, settings, keep-going, {}",
                        excerpt(&part),
                        Choices::NAMES.join(", ")
                    )));
                };
                add_choice(&mut upload.choices, choice, field).await?;
            }
        }
    }
    Ok(upload)
}
