//! Who did what to whom, as a table with a row for each argument.

use serde::Serialize;

use super::Batch;
use super::document::Labelling;
use crate::pipeline::Result;
use crate::pipeline::roles::file::explained;
use parselens_core::render::export::csv_rows;

pub const COLUMNS: [&str; 12] = [
    "document",
    "sentence",
    "predicate_id",
    "predicate",
    "lemma",
    "roleset",
    "role",
    "meaning",
    "text",
    "start",
    "end",
    "confidence",
];

/// Its fields are [`COLUMNS`].
#[derive(Serialize)]
pub struct RoleRow {
    document: String,
    /// The `sent_id`.
    sentence: String,
    predicate_id: usize,
    predicate: String,
    lemma: String,
    roleset: Option<String>,
    role: String,
    meaning: Option<String>,
    text: String,
    /// The ids of its first and last words.
    start: usize,
    end: usize,
    confidence: f64,
}

/// From the dependency trees.
pub fn role_rows(batch: &Batch, labelling: Labelling<'_>) -> Result<Vec<RoleRow>> {
    let mut rows = Vec::new();
    for (index, (parsed, labelled)) in batch.sentences.iter().zip(labelling.corpus(batch, false)?).enumerate() {
        for proposition in explained(labelling.model, &labelled) {
            let predicate = &parsed.parse.words[proposition.predicate - 1];
            rows.extend(proposition.arguments.into_iter().map(|argument| RoleRow {
                document: batch.file.clone(),
                sentence: batch.treebank.attribute(index, "sent_id").unwrap_or_default().to_owned(),
                predicate_id: proposition.predicate,
                predicate: predicate.form.clone(),
                lemma: predicate.lemma.clone(),
                roleset: proposition.roleset.clone(),
                role: argument.role,
                meaning: argument.meaning,
                text: parsed.split.spelling(argument.start - 1..argument.end),
                start: argument.start,
                end: argument.end,
                confidence: argument.confidence,
            }));
        }
    }
    Ok(rows)
}

/// Without the header.
pub fn csv(rows: Vec<RoleRow>) -> String {
    csv_rows(rows.into_iter().map(|row| {
        vec![
            row.document,
            row.sentence,
            row.predicate_id.to_string(),
            row.predicate,
            row.lemma,
            row.roleset.unwrap_or_default(),
            row.role,
            row.meaning.unwrap_or_default(),
            row.text,
            row.start.to_string(),
            row.end.to_string(),
            row.confidence.to_string(),
        ]
    }))
}
