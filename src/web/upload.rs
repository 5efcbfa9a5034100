//! Reads a multipart upload, enforcing the limits while it arrives.

use axum::extract::Multipart;
use axum::extract::multipart::{Field, MultipartError};
use axum::http::StatusCode;

use super::problem::Problem;
use super::query::parse_flag;
use super::stored;
use crate::app::{App, Error, NewComparison, NewGold, StoredSettings};
use crate::pipeline::language::Languages;
use crate::pipeline::{FileChoices, Upload};
use parselens_core::corpus::excerpt;
use parselens_core::formats::{Choices, InputFile, Limits, MIB, is_archive};

const LONGEST_TEXT: usize = 4096;
const LONGEST_FILE_NAME: usize = 255;

#[derive(Default)]
pub struct Form {
    pub name: Option<String>,
    pub settings: Option<StoredSettings>,
    pub upload: Upload,
    /// Running text, and the parser for it.
    pub texts: Vec<InputFile>,
    pub parser: Option<String>,
    pub languages: Languages,
    /// The system that is to become gold.
    pub from_system: Option<String>,
}

impl Form {
    /// An upload for a comparison that exists, whose text is settled.
    pub fn further(self) -> Result<Upload, Problem> {
        self.check_chooses_no_gold()?;
        if !self.texts.is_empty() {
            return Err(Problem::invalid(
                "a text starts a new comparison; to parse this one's, add the built-in parser",
            ));
        } else if self.settings.is_some() {
            return Err(Problem::invalid("settings belong to the comparison; change them with PATCH, or under Files"));
        }
        Ok(self.upload)
    }

    fn check_chooses_no_gold(&self) -> Result<(), Problem> {
        match self.from_system {
            Some(_) => Err(Problem::invalid("from-system is only for giving gold to a comparison that has none")),
            None => Ok(()),
        }
    }

    /// Gold for a comparison that has none.
    pub fn gold(self) -> Result<(NewGold, StoredSettings), Problem> {
        let Upload { gold, gold_phrases, gold_roles, systems, choices, .. } = self.upload;
        let has_more = gold_phrases.is_some() || gold_roles.is_some() || !systems.is_empty() || !self.texts.is_empty();
        let gold = match (gold, self.from_system) {
            (Some(file), None) if !has_more => {
                choices.check(&[&file], &[]).map_err(Error::from)?;
                NewGold::File(file, choices)
            }
            (None, Some(name)) if !has_more => NewGold::System(name),
            _ => return Err(Problem::invalid("give either one gold file, or the system that is to be gold")),
        };
        Ok((gold, self.settings.unwrap_or_default()))
    }

    /// The upload with its text parsed.
    pub async fn parsed(self, app: &App) -> Result<NewComparison, Problem> {
        self.check_chooses_no_gold()?;
        let upload = app.parse_texts(self.upload, self.texts, self.parser.as_deref(), self.languages).await?;
        Ok(NewComparison { name: self.name, upload, settings: self.settings.unwrap_or_default() })
    }
}

pub async fn optional_text(field: Field<'_>) -> Result<Option<String>, Problem> {
    let text = text(field).await?;
    Ok(if text.trim().is_empty() { None } else { Some(text) })
}

pub fn broken(error: MultipartError) -> Problem {
    Problem::new(error.status(), format!("the upload broke off or is malformed: {}", error.body_text()))
}

pub async fn text(field: Field<'_>) -> Result<String, Problem> {
    text_within(field, LONGEST_TEXT).await
}

pub async fn text_within(mut field: Field<'_>, longest: usize) -> Result<String, Problem> {
    let mut bytes = Vec::new();
    while let Some(chunk) = field.chunk().await.map_err(broken)? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > longest {
            return Err(Problem::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                format!("a text field may hold {longest} bytes at most"),
            ));
        }
    }
    String::from_utf8(bytes).map_err(|_| Problem::invalid("a text field is not UTF-8"))
}

/// Reads a part that is one of [`Choices::NAMES`].
pub async fn add_choice(choices: &mut FileChoices, name: &'static str, field: Field<'_>) -> Result<(), Problem> {
    let Some(value) = optional_text(field).await? else { return Ok(()) };
    choices.add(name, value.trim()).map_err(|fault| Problem::of_parameter(name, fault))
}

/// `None` for a form's file input or paste box that was left empty.
pub async fn file(
    mut field: Field<'_>,
    part: &str,
    total: &mut usize,
    limits: &Limits,
) -> Result<Option<InputFile>, Problem> {
    let given = field
        .file_name()
        .filter(|name| !name.is_empty())
        .map(|name| name.chars().take(LONGEST_FILE_NAME).collect::<String>());
    let name = given.as_deref().unwrap_or(part);
    let mut bytes = Vec::new();
    while let Some(chunk) = field.chunk().await.map_err(broken)? {
        let was_within = bytes.len() <= limits.file_bytes;
        *total += chunk.len();
        // Doubling would ask for twice the limit, only to refuse the file.
        if bytes.capacity() - bytes.len() < chunk.len() {
            bytes.reserve_exact(chunk.len().max(bytes.len().clamp(MIB / 4, 32 * MIB)));
        }
        bytes.extend_from_slice(&chunk);
        if was_within && bytes.len() > limits.file_bytes && !is_archive(&bytes) {
            return Err(limits.file_too_large(name).into());
        } else if *total > limits.comparison_bytes {
            return Err(limits.comparison_too_large(name).into());
        }
    }
    if given.is_none() && bytes.is_empty() {
        return Ok(None);
    }
    Ok(Some(InputFile::new(name, bytes)))
}

/// An upload whose only part is a training file.
pub async fn training(mut multipart: Multipart, limits: &Limits) -> Result<InputFile, Problem> {
    let field = multipart.next_field().await.map_err(broken)?.filter(|field| field.name() == Some("train"));
    let missing = || Problem::invalid("give the training file as the part train");
    file(field.ok_or_else(missing)?, "train", &mut 0, limits).await?.ok_or_else(missing)
}

pub async fn read(mut multipart: Multipart, limits: &Limits) -> Result<Form, Problem> {
    let mut form = Form::default();
    let mut total = 0;
    let mut parts = 0;
    while let Some(field) = multipart.next_field().await.map_err(broken)? {
        parts += 1;
        if parts > (Choices::NAMES.len() + 2) * (limits.systems + 4) {
            return Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "the upload has too many parts"));
        }
        let part = field.name().unwrap_or_default().to_owned();
        match (part.as_str(), Choices::NAMES.into_iter().find(|name| *name == part)) {
            ("gold" | "gold-phrases" | "gold-roles", _) => {
                let slot = match part.as_str() {
                    "gold" => &mut form.upload.gold,
                    "gold-phrases" => &mut form.upload.gold_phrases,
                    _ => &mut form.upload.gold_roles,
                };
                let Some(gold) = file(field, &part, &mut total, limits).await? else { continue };
                if slot.replace(gold).is_some() {
                    return Err(Problem::invalid(format!("the upload has more than one {part} file")));
                }
            }
            ("system", _) => {
                form.upload.systems.extend(file(field, &part, &mut total, limits).await?);
                if let Some(surplus) = form.upload.systems.get(limits.systems) {
                    return Err(limits.too_many_systems(&surplus.name).into());
                }
            }
            ("text", _) => form.texts.extend(file(field, &part, &mut total, limits).await?),
            ("any-language", _) => {
                let value = optional_text(field).await?.map(|text| parse_flag(&text)).transpose();
                form.languages =
                    Languages::new(value.map_err(|fault| Problem::of_parameter("any-language", fault))? == Some(true));
            }
            ("parser", _) => form.parser = optional_text(field).await?,
            ("settings", _) => form.settings = Some(stored::parse(&text(field).await?)?),
            ("from-system", _) => form.from_system = optional_text(field).await?,
            ("member", _) => {
                if let Some(member) = optional_text(field).await? {
                    form.upload.members.add(&member).map_err(|fault| Problem::of_parameter("member", fault))?;
                }
            }
            ("name", _) => form.name = optional_text(field).await?,
            (_, Some(choice)) => add_choice(&mut form.upload.choices, choice, field).await?,
            _ => {
                return Err(Problem::invalid(format!(
                    "'{}' is not a part of an upload; use gold, gold-phrases, gold-roles, system, member, text, parser, name, settings, {}",
                    excerpt(&part),
                    Choices::NAMES.join(", ")
                )));
            }
        }
    }
    Ok(form)
}
