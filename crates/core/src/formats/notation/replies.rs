//! A language model's replies in JSON, which hold a parse among other words.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::value::RawValue;

use super::markdown::{self, Line};
use super::values::{self, Object};
use super::{Rules, Transcript, json, typed};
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

/// No reply lies deeper in its record.
const DEEPEST: usize = 16;

/// A row of CoNLL-U, with tabs or spaces. A numbered note is none.
fn row(line: &str) -> Option<Vec<String>> {
    let line = line.trim();
    let cells: Vec<&str> = if line.contains('\t') {
        line.split('\t').take(cells::MOST_CELLS).collect()
    } else {
        line.split_whitespace().take(cells::MOST_CELLS).collect()
    };
    let has_head = cells.get(6).is_some_and(|head| *head == "_" || cells::integer(head).is_some());
    let is_row = cells::id(cells.first()?).is_some() && (line.contains('\t') || has_head);
    is_row.then(|| cells.into_iter().map(str::to_owned).collect())
}

enum Part {
    Row(Vec<String>),
    Blank,
    Prose,
}

/// A Markdown table's rows are put in CoNLL-U's order.
fn parts(reply: &str) -> impl Iterator<Item = Part> {
    let conllu = STANDARDS[0].fields();
    let mut places = Vec::new();
    markdown::lines(reply).filter_map(move |(_, line)| match line {
        Line::Header(names) => {
            let place = |field: &Field| names.iter().position(|name| Field::named(name) == Some(*field));
            places = conllu.iter().map(place).collect();
            None
        }
        Line::Row(cells) if places[Field::Head as usize].is_some() => {
            let cell =
                |place: &Option<usize>| place.and_then(|at| cells.get(at)).map_or("_", String::as_str).to_owned();
            Some(Part::Row(places.iter().map(cell).collect()))
        }
        Line::Other(line) if line.trim().is_empty() => Some(Part::Blank),
        Line::Other(line) if !line.starts_with('#') => Some(row(line).map_or(Part::Prose, Part::Row)),
        _ => None,
    })
}

/// One table of a reply.
#[derive(Default)]
struct Block {
    words: DefaultHasher,
    width: usize,
    /// How many lines of prose stand above it.
    prose: usize,
}

/// For each table, whether it is a step towards a later one: that has the same words, and more columns or a new heading.
fn steps(reply: &str) -> Vec<bool> {
    let mut is_step = Vec::new();
    let mut latest: HashMap<u64, (usize, Block)> = HashMap::new();
    let mut open: Option<Block> = None;
    let mut prose = 0;
    for part in parts(reply).chain([Part::Blank]) {
        if let Part::Row(cells) = &part {
            let block = open.get_or_insert_with(|| Block { prose, ..Block::default() });
            cells.get(1).hash(&mut block.words);
            block.width = block.width.max(cells.len());
            continue;
        }
        prose += usize::from(matches!(part, Part::Prose));
        let Some(block) = open.take() else { continue };
        let words = block.words.finish();
        if let Some((index, earlier)) = latest.get(&words) {
            is_step[*index] =
                block.width > earlier.width || (block.width == earlier.width && block.prose > earlier.prose);
        }
        latest.insert(words, (is_step.len(), block));
        is_step.push(false);
    }
    is_step
}

/// The parse in a reply, if it has one.
fn parse_in(reply: &str, rules: Rules) -> Option<Transcript> {
    let mut parse = Transcript::for_text(reply, rules);
    let is_step = if rules.edition > 0 { steps(reply) } else { Vec::new() };
    let mut block = 0;
    let mut is_open = false;
    for part in parts(reply) {
        let was_open = std::mem::replace(&mut is_open, matches!(part, Part::Row(_)));
        match part {
            Part::Row(_) if is_step.get(block) == Some(&true) => {}
            Part::Row(cells) => parse.row(1, cells),
            Part::Blank | Part::Prose => {
                block += usize::from(was_open);
                parse.blank(1);
            }
        }
    }
    if parse.text.is_empty() && rules.edition > 0 {
        let rules = Rules { is_lenient: true, ..rules };
        if json::start(reply).is_some() {
            json::transcribe("", reply, rules, |_, _, _, _| Ok(false), &mut parse).ok()?;
        } else if reply.lines().any(typed::is_arc) {
            typed::transcribe("", reply, true, &mut parse).ok()?;
        }
    }
    (!parse.text.is_empty()).then_some(parse)
}

struct Reply {
    key: String,
    text: String,
    parse: Transcript,
}

fn collect(value: &RawValue, key: &str, depth: usize, rules: Rules, found: &mut Vec<Reply>) {
    if depth > DEEPEST || found.len() > 1 {
        return;
    }
    let is_structured = rules.edition > 0 && json::is_list_of_words(value);
    let role = |turn: &RawValue| Some(values::string(Object::of(turn)?.raw("role")?).unwrap_or_default());
    if let Some(text) = values::string(value).or_else(|| is_structured.then(|| value.get().to_owned())) {
        // A model may draft a parse while it thinks aloud.
        let text = text.rsplit("</think>").next().unwrap_or_default();
        if found.iter().all(|earlier| earlier.text != text)
            && let Some(parse) = parse_in(text, rules)
        {
            found.push(Reply { key: key.to_owned(), text: text.to_owned(), parse });
        }
    } else if let Some(record) = Object::of(value) {
        for (key, value) in record.0 {
            if !NOT_REPLIES.iter().any(|other| key.to_lowercase().contains(other)) {
                collect(value, &key, depth + 1, rules, found);
            }
        }
    } else if values::items(value).any(|turn| role(turn).is_some()) {
        // Of a conversation, only the last turn is the answer. Those before it may be examples.
        let last = values::items(value).last();
        if let Some(last) = last.filter(|&turn| !matches!(role(turn).as_deref(), Some("user" | "system"))) {
            collect(last, key, depth + 1, rules, found);
        }
    } else {
        values::items(value).for_each(|item| collect(item, key, depth + 1, rules, found));
    }
}

/// A [`json::Fallback`] that looks for a reply.
pub fn transcribe(
    record: &RawValue,
    line: usize,
    rules: Rules,
    transcript: &mut Transcript,
) -> Result<bool, [String; 2]> {
    let mut found = Vec::new();
    collect(record, "", 0, rules, &mut found);
    let reply = match found.as_slice() {
        [] => return Ok(false),
        [reply] => reply,
        [one, other, ..] => return Err([one.key.clone(), other.key.clone()]),
    };
    let fields = Object::of(record);
    let given = ["sent_id", "custom_id", "id"].into_iter().find_map(|key| fields.as_ref()?.raw(key));
    let given = given.map(|id| format!("# sent_id = {}", values::string(id).unwrap_or_else(|| id.get().to_owned())));
    if let Some(comment) = given.as_deref().or(reply.text.lines().find(|line| line.starts_with("# sent_id"))) {
        transcript.row(line, [comment]);
    }
    reply.parse.text.split_terminator('\n').for_each(|row| transcript.row(line, row.split('\t')));
    transcript.is_full |= reply.parse.is_full;
    transcript.blank(line);
    Ok(true)
}
