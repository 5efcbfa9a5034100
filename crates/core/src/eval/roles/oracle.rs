//! The oracle corrections of He, Lee, Lewis and Zettlemoyer (2017), which are applied in turn.

use super::judge::Piece;

pub const STEPS: [&str; 7] =
    ["Fix labels", "Move core roles", "Merge spans", "Split spans", "Fix boundaries", "Drop spans", "Add spans"];

// Places in `STEPS`. The last step, which adds spans, needs no name.
const FIX_LABELS: usize = 0;
const MOVE_CORE_ROLES: usize = 1;
const MERGE_SPANS: usize = 2;
const SPLIT_SPANS: usize = 3;
const FIX_BOUNDARIES: usize = 4;
const DROP_SPANS: usize = 5;

fn is_core(role: &str) -> bool {
    let number = role.strip_prefix("ARG").or(role.strip_prefix('A'));
    matches!(number, Some("0" | "1" | "2" | "3" | "4" | "5" | "A"))
}

fn has_span(piece: &Piece, start: usize, end: usize) -> bool {
    piece.is_exact && (piece.start, piece.end) == (start, end)
}

fn overlap(one: &Piece, other: &Piece) -> bool {
    one.start <= other.end && other.start <= one.end
}

/// Whether at most one word stands between them.
fn are_neighbours(pair: &[Piece]) -> bool {
    (pair[0].end + 1..=pair[0].end + 2).contains(&pair[1].start)
}

/// The system's pieces that a change takes out, and gold's that it puts in.
struct Change {
    removed: Vec<Piece>,
    added: Vec<Piece>,
}

/// The first change that a step can make.
fn first_change(step: usize, gold: &[Piece], found: &[Piece]) -> Option<Change> {
    let absent: Vec<&Piece> = gold.iter().filter(|piece| !found.contains(piece)).collect();
    let surplus: Vec<&Piece> = found.iter().filter(|piece| !gold.contains(piece)).collect();
    let wrong = || surplus.iter().copied();
    let missing = || absent.iter().copied();
    let replacing = |fits: &dyn Fn(&Piece, &Piece) -> bool| {
        wrong().find_map(|piece| {
            let expected = missing().find(|expected| fits(piece, expected))?;
            Some(Change { removed: vec![piece.clone()], added: vec![expected.clone()] })
        })
    };
    let is_only = |pieces: &[Piece], role: &str| pieces.iter().filter(|piece| piece.role == role).count() == 1;
    match step {
        FIX_LABELS => replacing(&|piece, expected| has_span(piece, expected.start, expected.end)),
        MOVE_CORE_ROLES => replacing(&|piece, expected| {
            piece.role == expected.role
                && is_core(&piece.role)
                && is_only(gold, &piece.role)
                && is_only(found, &piece.role)
                && !overlap(piece, expected)
        }),
        MERGE_SPANS => found.windows(2).filter(|pair| are_neighbours(pair)).find_map(|pair| {
            let merged = missing().find(|piece| has_span(piece, pair[0].start, pair[1].end))?;
            Some(Change { removed: pair.to_vec(), added: vec![merged.clone()] })
        }),
        SPLIT_SPANS => gold.windows(2).filter(|pair| are_neighbours(pair)).find_map(|pair| {
            let whole = wrong().find(|piece| has_span(piece, pair[0].start, pair[1].end))?;
            Some(Change { removed: vec![whole.clone()], added: pair.to_vec() })
        }),
        FIX_BOUNDARIES => replacing(&|piece, expected| piece.role == expected.role && overlap(piece, expected)),
        DROP_SPANS => Some(Change { removed: vec![wrong().next()?.clone()], added: Vec::new() }),
        _ => Some(Change { removed: Vec::new(), added: vec![missing().next()?.clone()] }),
    }
}

/// Applies one of [`STEPS`] to a predicate's arguments, and returns the extent of each change.
///
/// Every change puts in only gold's pieces or takes out a wrong one, so the step comes to an end.
pub fn correct(step: usize, gold: &[Piece], found: &mut Vec<Piece>) -> Vec<(usize, usize)> {
    let mut changed = Vec::new();
    while let Some(Change { removed, added }) = first_change(step, gold, found) {
        let shown = if added.is_empty() { &removed } else { &added };
        changed.push((shown[0].start, shown[shown.len() - 1].end));
        found.retain(|piece| !removed.contains(piece) && !added.contains(piece));
        found.extend(added);
        found.sort_by_key(|piece| (piece.start, piece.end));
    }
    changed
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(text: &str) -> Vec<Piece> {
        let piece = |text: &str| {
            let parts: Vec<&str> = text.split(':').collect();
            Piece {
                role: parts[0].to_owned(),
                start: parts[1].parse().unwrap(),
                end: parts[2].parse().unwrap(),
                is_exact: true,
            }
        };
        text.split_whitespace().map(piece).collect()
    }

    #[test]
    fn each_error_is_mended_by_its_own_step() {
        for (step, (gold, found)) in [
            ("ARG0:0:1", "ARG1:0:1"),
            ("ARG0:0:1", "ARG0:5:6"),
            ("ARG1:3:8", "ARG1:3:4 ARGM-LOC:6:8"),
            ("ARG1:3:4 ARGM-LOC:5:8", "ARG1:3:8"),
            ("ARG1:3:8", "ARG1:3:5"),
            ("", "ARGM-TMP:2:2"),
            ("ARGM-TMP:2:2", ""),
        ]
        .into_iter()
        .enumerate()
        {
            let gold = pieces(gold);
            let mut found = pieces(found);
            let changes: Vec<usize> =
                (0..STEPS.len()).map(|applied| correct(applied, &gold, &mut found).len()).collect();
            assert_eq!(changes, (0..STEPS.len()).map(|applied| usize::from(applied == step)).collect::<Vec<_>>());
            assert_eq!(found, gold);
        }
    }

    #[test]
    fn spans_two_words_apart_are_not_merged_and_a_modifier_is_not_moved() {
        assert_eq!(correct(MERGE_SPANS, &pieces("ARG1:3:8"), &mut pieces("ARG1:3:4 ARG2:7:8")), []);
        assert_eq!(correct(MOVE_CORE_ROLES, &pieces("ARGM-TMP:0:0"), &mut pieces("ARGM-TMP:5:5")), []);
    }
}
