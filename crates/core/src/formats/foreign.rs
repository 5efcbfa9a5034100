//! Names the formats that people bring and that are not read, and says what to do with each.

use super::cells;
use crate::corpus::Refusal;

const AS_ROLES: &str =
    "Write the roles as CoNLL-2005 props: the predicate's lemma or '-', then a column of brackets for each predicate.";

fn first_lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).take(50)
}

/// Whether most of the first rows pass a test of their cells.
fn most_rows(text: &str, test: impl Fn(&[&str]) -> bool) -> bool {
    let rows = first_lines(text).filter(|line| !line.starts_with('#'));
    let passes = |line: &&str| test(&line.split_ascii_whitespace().take(16).collect::<Vec<_>>());
    2 * rows.clone().filter(passes).count() > rows.count()
}

fn is_number(cell: &str) -> bool {
    cells::integer(cell).is_some()
}

/// A file that is certainly in a format that is not read, although it may look like a table.
pub fn unread(file: &str, text: &str) -> Option<Refusal> {
    let start = &text[..text.floor_char_boundary(1 << 16)];
    let first = first_lines(start).next()?;
    let is_sign = |cell: &str| matches!(cell, "+" | "-");
    let is_sdp = |cells: &[&str]| match cells {
        [id, _, _, _, top, predicate, rest @ ..] => {
            is_number(id) && is_sign(top) && is_sign(predicate) && !rest.iter().any(|cell| is_number(cell))
        }
        _ => false,
    };
    let is_xml = first.starts_with('<')
        && first.ends_with('>')
        && !first.contains('\t')
        && start.contains("</")
        && !start.lines().take(50).any(|line| line.trim().contains('\t'));
    let (what, advice) = if first.starts_with("#SDP") || most_rows(start, is_sdp) {
        (
            "semantic dependency graphs (SDP), not trees",
            "Score graphs with mtool or the SDP toolkit. Parselens needs one head for each word.",
        )
    } else if first_lines(start).any(|line| line.starts_with("#BOS ")) {
        (
            "phrase trees in the export format of TIGER and NeGra",
            "Convert it to Penn brackets, or use the corpus's CoNLL release.",
        )
    } else if is_xml && start.contains("<terminals>") {
        ("TIGER-XML", "Convert it to Penn brackets, or use the corpus's CoNLL release.")
    } else if is_xml {
        ("XML, which is not read", "Ask the tool for CoNLL-U. In CoreNLP that is -outputFormat conllu.")
    } else if first.starts_with(['{', '[']) && start.contains("\"B-V\"") {
        ("semantic roles as JSON with BIO tags, which is not read", AS_ROLES)
    } else if first.trim_start_matches('[').starts_with("{'") {
        ("Python's own notation, with single quotes, and not JSON", "Write it with json.dump.")
    } else {
        return None;
    };
    Some(Refusal::new(file, 1, format!("the file holds {what}"), advice))
}

/// Whether the first lines are those of prose, and not of a table or a list of words.
fn has_lines_of_prose(text: &str) -> bool {
    const SHORTEST_MEAN: usize = 20;
    let lines: Vec<&str> = first_lines(text).collect();
    let is_long = lines.len() < 4 || lines.iter().map(|line| line.len()).sum::<usize>() >= SHORTEST_MEAN * lines.len();
    is_long && 4 * lines.iter().filter(|line| line.contains('\t')).count() < lines.len()
}

/// Why a text in which no line looks like a row cannot be read as trees.
pub fn no_table(file: &str, text: &str) -> Refusal {
    const CAUSE: &str = "no line looks like a word with the number of its head";
    if has_lines_of_prose(text) {
        let advice = "Parse it first, as `parselens parse FILE` does, or upload it as running text.";
        return Refusal::new(file, 1, format!("the file looks like raw text: {CAUSE}"), advice);
    }
    let advice =
        "Give a table with a row for each word and its head's number: CoNLL-U, another CoNLL format, or a spreadsheet.";
    Refusal::new(file, 1, CAUSE, advice)
}

/// A file that was given as roles, and that holds them in a way that is not read, or holds something else.
pub fn no_roles(file: &str, text: &str) -> Option<Refusal> {
    let has_heads = |column: usize| {
        most_rows(text, |cells| cells.len() > column + 1 && is_number(cells[0]) && is_number(cells[column]))
    };
    let cause = if let Some(refusal) = unread(file, text) {
        return Some(refusal);
    } else if first_lines(text).next()?.starts_with(['{', '[']) && !text.contains('*') {
        "the file is JSON, and roles are read only from tables of brackets"
    } else if has_heads(8) || has_heads(9) {
        "the file is in the layout of CoNLL-2009 or 2008, whose roles mark head words and not spans"
    } else if has_heads(6) {
        "the file holds dependency trees in CoNLL-U, and no roles over spans"
    } else {
        return None;
    };
    Some(Refusal::new(file, 1, cause, AS_ROLES))
}
