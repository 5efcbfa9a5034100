//! A language model's replies in JSON, which hold CoNLL-U among other words.

use serde_json::Value;

use super::Transcript;
use super::markdown::{self, Line};
use crate::formats::cells;
use crate::formats::layout::{Field, STANDARDS};

/// A key with one of these in it holds what the model was given, or its thoughts, and never its answer.
const NOT_REPLIES: [&str; 14] = [
    "prompt",
    "input",
    "question",
    "instruction",
    "example",
    "gold",
    "reference",
    "target",
    "expected",
    "truth",
    "label",
    "request",
    "reasoning",
    "thinking",
];

/// A row of CoNLL-U, with tabs or spaces. A numbered note is none.
fn row(line: &str) -> Option<Vec<String>> {
    let line = line.trim();
    let cells: Vec<&str> =
        if line.contains('\t') { line.split('\t').collect() } else { line.split_whitespace().collect() };
    let has_head = cells.get(6).is_some_and(|head| *head == "_" || cells::integer(head).is_some());
    let is_row = cells::id(cells.first()?).is_some() && (line.contains('\t') || has_head);
    is_row.then(|| cells.into_iter().map(str::to_owned).collect())
}

/// A reply's rows, with an empty one after each block. A Markdown table's are put in CoNLL-U's order.
fn rows(reply: &str) -> Vec<Vec<String>> {
    let conllu = STANDARDS[0].fields();
    let mut places = Vec::new();
    let mut rows = Vec::new();
    for (_, line) in markdown::lines(reply) {
        match line {
            Line::Header(names) => {
                let place = |field: &Field| names.iter().position(|name| Field::named(name) == Some(*field));
                places = conllu.iter().map(place).collect();
            }
            Line::Row(cells) if places[Field::Head as usize].is_some() => {
                rows.push(
                    places
                        .iter()
                        .map(|&place| place.and_then(|at| cells.get(at)).map_or("_", String::as_str).to_owned())
                        .collect(),
                );
            }
            Line::Other(line) if !line.starts_with('#') => rows.push(row(line).unwrap_or_default()),
            _ => {}
        }
    }
    rows
}

fn collect<'a>(value: &'a Value, key: &'a str, found: &mut Vec<(&'a str, &'a str)>) {
    match value {
        Value::String(text) if found.len() < 2 => {
            // A model may draft a parse while it thinks aloud.
            let text = text.rsplit("</think>").next().unwrap_or(text);
            let is_new = found.iter().all(|(_, earlier)| *earlier != text);
            if is_new && rows(text).iter().any(|row| !row.is_empty()) {
                found.push((key, text));
            }
        }
        // Of a conversation, only the last turn is the answer. Those before it may be examples.
        Value::Array(turns) if turns.iter().any(|turn| turn.get("role").is_some()) => {
            if let Some(last) = turns.last().filter(|turn| turn["role"] != "user" && turn["role"] != "system") {
                collect(last, key, found);
            }
        }
        Value::Array(items) => items.iter().for_each(|item| collect(item, key, found)),
        Value::Object(fields) => {
            for (key, value) in fields {
                if !NOT_REPLIES.iter().any(|other| key.to_lowercase().contains(other)) {
                    collect(value, key, found);
                }
            }
        }
        _ => {}
    }
}

/// Writes the trees in a record's reply, and says whether it has any. Two replies are an error, which names their keys.
pub fn transcribe(record: &Value, line: usize, transcript: &mut Transcript) -> Result<bool, [String; 2]> {
    let mut found = Vec::new();
    collect(record, "", &mut found);
    let reply = match *found {
        [] => return Ok(false),
        [(_, reply)] => reply,
        [(one, _), (other, _), ..] => return Err([one, other].map(str::to_owned)),
    };
    let given = ["sent_id", "custom_id", "id"].into_iter().find_map(|key| record.get(key));
    let given = given.map(|id| format!("# sent_id = {}", id.as_str().map_or(id.to_string(), str::to_owned)));
    if let Some(comment) = given.as_deref().or(reply.lines().find(|line| line.starts_with("# sent_id"))) {
        transcript.row(line, [comment]);
    }
    for row in rows(reply).into_iter().skip_while(Vec::is_empty) {
        if row.is_empty() { transcript.blank(line) } else { transcript.row(line, row) }
    }
    transcript.blank(line);
    Ok(true)
}
