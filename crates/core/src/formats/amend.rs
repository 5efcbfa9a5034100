//! Changes some cells of a file of trees, and no other byte.

use std::collections::HashMap;

use encoding_rs::Encoding;

use super::blank_words::is_blank_word;
use super::numbering::Numbering;
use super::{Field, Layout, Notation, Separator};
use crate::corpus::{Amendment, Treebank, Word, base_label};

/// Each line with its ending, as the readers count lines.
fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.chunk_by(|&byte, &next| byte != b'\n' && (byte != b'\r' || next == b'\n'))
}

/// Enhanced arcs, with the twin of a word's basic arc following that. A case marker, as in `obl:in`, stays where the new
/// label takes the same kind.
fn with_twin_moved(word: &Word<'_>, amendment: &Amendment) -> Option<String> {
    let old = format!("{}:{}", word.head.id()?, word.label);
    let mut arcs: Vec<String> = word.deps.split('|').map(str::to_owned).collect();
    let is_twin =
        |arc: &&mut String| arc.strip_prefix(&old).is_some_and(|rest| rest.is_empty() || rest.starts_with(':'));
    let twin = arcs.iter_mut().find(is_twin)?;
    let labels = [word.label, &amendment.label].map(base_label);
    let are_akin = [["obl", "nmod"], ["acl", "advcl"]].iter().any(|kin| labels.iter().all(|label| kin.contains(label)));
    let marker = if labels[0] == labels[1] || are_akin { &twin[old.len()..] } else { "" };
    *twin = format!("{}:{}{marker}", amendment.head, amendment.label);
    let order = |arc: &String| {
        let (head, label) = arc.split_once(':').unwrap_or((arc, ""));
        (head.split('.').map(|part| part.parse::<usize>().ok()).collect::<Vec<_>>(), label.to_owned())
    };
    arcs.sort_by_cached_key(order);
    arcs.dedup();
    Some(arcs.join("|"))
}

fn amended_line(
    line: &[u8],
    layout: &Layout,
    encoding: &'static Encoding,
    word: &Word<'_>,
    amendment: &Amendment,
) -> Option<Vec<u8>> {
    let row = line.trim_ascii_end();
    let mut cells: Vec<Vec<u8>> = row.split(|&byte| byte == b'\t').map(<[u8]>::to_vec).collect();
    let old_head = word.head.id().map_or("_".to_owned(), |id| id.to_string());
    let new_head = amendment.head.to_string();
    let is_moved = old_head != new_head || word.label != amendment.label;
    let deps = with_twin_moved(word, amendment).filter(|_| is_moved);
    for (field, old, new) in [
        (Field::Head, old_head.as_str(), Some(&new_head)),
        (Field::Deprel, word.label, Some(&amendment.label)),
        (Field::Upos, word.upos, amendment.upos.as_ref()),
        (Field::Lemma, word.lemma, amendment.lemma.as_ref()),
        (Field::Feats, word.feats, amendment.feats.as_ref()),
        (Field::Deps, word.deps, deps.as_ref()),
    ] {
        let Some(new) = new.filter(|new| *new != old) else { continue };
        let cell = cells.get_mut(layout.columns.iter().position(|&column| column == field)?)?;
        let (encoded, _, is_lossy) = encoding.encode(new);
        if is_lossy || **cell != *encoding.encode(old).0 {
            return None;
        }
        *cell = encoded.into_owned();
    }
    Some([&cells.join(&b'\t'), &line[row.len()..]].concat())
}

/// `bytes` were read by `layout` as `treebank`, whose words `changes` index. `None` unless they are a table with tabs
/// and heads from 1, in an encoding and with columns that can hold the changes.
pub fn amend(bytes: &[u8], layout: &Layout, treebank: &Treebank, changes: &[(usize, &Amendment)]) -> Option<Vec<u8>> {
    let encoding = Encoding::for_label(layout.encoding.as_bytes()).filter(|encoding| encoding.is_ascii_compatible())?;
    let is_plain = layout.notation == Notation::Table && layout.separator == Separator::Tab && !layout.quoted;
    let form = layout.columns.iter().position(|&column| column == Field::Form)?;
    // Such a word was left out of `treebank`, so its ids are not the file's.
    let has_blank_word = |line: &[u8]| {
        let cell = line
            .split(|&byte| byte == b'\t')
            .nth(form)
            .filter(|_| !line.trim_ascii().is_empty() && !line.starts_with(b"#"));
        cell.is_some_and(|cell| {
            is_blank_word(&encoding.decode_without_bom_handling(cell).0) || cell.trim_ascii().is_empty()
        })
    };
    if !is_plain || layout.numbering != Numbering::CONLL || lines(bytes).any(has_blank_word) {
        return None;
    }
    let by_line: HashMap<usize, _> =
        changes.iter().map(|&(word, amendment)| (treebank.line(word), (word, amendment))).collect();
    let mut amended = Vec::with_capacity(bytes.len());
    for (number, line) in (1..).zip(lines(bytes)) {
        match by_line.get(&number) {
            Some(&(word, amendment)) => {
                amended.extend(amended_line(line, layout, encoding, &treebank.word(word), amendment)?)
            }
            None => amended.extend(line),
        }
    }
    Some(amended)
}
