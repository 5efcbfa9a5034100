//! The oracle corrections of He, Lee, Lewis and Zettlemoyer (2017), which are applied in turn.

use super::judge::Piece;

pub const STEPS: [&str; 7] =
    ["Fix labels", "Move core roles", "Merge spans", "Split spans", "Fix boundaries", "Drop spans", "Add spans"];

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

/// The first change that a step can make: the pieces that go, and gold's that come.
fn change(step: usize, gold: &[Piece], found: &[Piece]) -> Option<(Vec<Piece>, Vec<Piece>)> {
    let absent: Vec<&Piece> = gold.iter().filter(|own| !found.contains(own)).collect();
    let surplus: Vec<&Piece> = found.iter().filter(|own| !gold.contains(own)).collect();
    let wrong = || surplus.iter().copied();
    let missing = || absent.iter().copied();
    let replacing = |fits: &dyn Fn(&Piece, &Piece) -> bool| {
        wrong().find_map(|own| Some((vec![own.clone()], vec![missing().find(|other| fits(own, other))?.clone()])))
    };
    let is_only = |pieces: &[Piece], role: &str| pieces.iter().filter(|own| own.role == role).count() == 1;
    match step {
        0 => replacing(&|own, other| has_span(own, other.start, other.end)),
        1 => replacing(&|own, other| {
            own.role == other.role
                && is_core(&own.role)
                && is_only(gold, &own.role)
                && is_only(found, &own.role)
                && !overlap(own, other)
        }),
        2 => found.windows(2).filter(|pair| are_neighbours(pair)).find_map(|pair| {
            Some((pair.to_vec(), vec![missing().find(|other| has_span(other, pair[0].start, pair[1].end))?.clone()]))
        }),
        3 => gold.windows(2).filter(|pair| are_neighbours(pair)).find_map(|pair| {
            Some((vec![wrong().find(|own| has_span(own, pair[0].start, pair[1].end))?.clone()], pair.to_vec()))
        }),
        4 => replacing(&|own, other| own.role == other.role && overlap(own, other)),
        5 => Some((vec![wrong().next()?.clone()], Vec::new())),
        _ => Some((Vec::new(), vec![missing().next()?.clone()])),
    }
}

/// Applies one of [`STEPS`] to a predicate's arguments, and returns the extent of each change.
///
/// Every change puts in only gold's pieces or takes out a wrong one, so the step comes to an end.
pub fn correct(step: usize, gold: &[Piece], found: &mut Vec<Piece>) -> Vec<(usize, usize)> {
    let mut changed = Vec::new();
    while let Some((going, coming)) = change(step, gold, found) {
        let shown = if coming.is_empty() { &going } else { &coming };
        changed.push((shown[0].start, shown[shown.len() - 1].end));
        found.retain(|own| !going.contains(own) && !coming.contains(own));
        found.extend(coming);
        found.sort_by_key(|own| (own.start, own.end));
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
            let changes: Vec<usize> = (0..STEPS.len()).map(|own| correct(own, &gold, &mut found).len()).collect();
            assert_eq!(changes, (0..STEPS.len()).map(|own| usize::from(own == step)).collect::<Vec<_>>());
            assert_eq!(found, gold);
        }
    }

    #[test]
    fn spans_two_words_apart_are_not_merged_and_a_modifier_is_not_moved() {
        assert_eq!(correct(2, &pieces("ARG1:3:8"), &mut pieces("ARG1:3:4 ARG2:7:8")), []);
        assert_eq!(correct(1, &pieces("ARGM-TMP:0:0"), &mut pieces("ARGM-TMP:5:5")), []);
    }
}
