//! Stanford's typed dependencies: `nsubj(sold-3, baker-2)`, with the head first.

use std::sync::LazyLock;

use regex::Regex;

use super::Transcript;
use crate::corpus::Refusal;
use crate::formats::cells;

static ARC: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*([^\s(]+)\(.+?-([0-9]{1,9})('*), ?(.+)-([0-9]{1,9})('*)\)\s*$").expect("the pattern is valid")
});

const ASK_FOR_BASIC: &str = "Ask for basic dependencies, with a blank line after each sentence: -output.dependencyType \
    basic in CoreNLP, or -outputFormatOptions basicDependencies,includePunctuationDependencies in the Stanford Parser.";

struct Arc<'a> {
    line: usize,
    id: usize,
    form: &'a str,
    head: &'a str,
    label: &'a str,
}

pub fn is_arc(line: &str) -> bool {
    line.trim_end().ends_with(')') && ARC.is_match(line)
}

pub fn transcribe(
    file: &str,
    text: &str,
    is_lenient: bool,
    transcript: &mut Transcript,
) -> Result<&'static str, Refusal> {
    let refuse = |line: usize, cause: String| Refusal::new(file, line, cause, ASK_FOR_BASIC);
    let mut arcs: Vec<Arc<'_>> = Vec::new();
    for (line, text) in (1..).zip(cells::lines(text).chain([""])) {
        if let Some((_, [label, head, head_copy, form, id, copy])) = ARC.captures(text).map(|found| found.extract()) {
            if !head_copy.is_empty() || !copy.is_empty() {
                return Err(refuse(
                    line,
                    "this arc has a copy of a word, so these are graphs and not trees".to_owned(),
                ));
            }
            arcs.push(Arc { line, id: id.parse().unwrap_or(0), form, head, label });
            continue;
        } else if text.starts_with("Dependency Parse (enhanced") {
            return Err(refuse(line, "these are enhanced dependencies, which are graphs and not trees".to_owned()));
        } else if !text.trim().is_empty() && !text.starts_with('#') {
            transcript.skip(line);
        }
        arcs.sort_by_key(|arc| arc.id);
        for (expected, arc) in (1..).zip(arcs.drain(..)) {
            if arc.id < expected && !is_lenient {
                return Err(refuse(arc.line, format!("word {} has a second head, so this is no tree", arc.id)));
            } else if arc.id > expected && !is_lenient {
                return Err(refuse(
                    arc.line,
                    format!("word {expected} of this sentence has no arc; it may be punctuation that was left out"),
                ));
            }
            transcript
                .row(arc.line, [&arc.id.to_string(), arc.form, "_", "_", "_", "_", arc.head, arc.label, "_", "_"]);
        }
        transcript.blank(line);
        if cells::is_attribute(text) {
            transcript.row(line, [text]);
        }
    }
    Ok("Stanford's typed dependencies")
}
