//! A sentence's rows as a page shows them, wherever they appear: each drawing with its names, scores and explanations.

use askama::Template;
use indexmap::IndexMap;

use parselens_core::corpus::counted;
use parselens_core::eval::judge::members::Basis;
use parselens_core::eval::view::roles::{SentenceRoles, TreeRoles};
use parselens_core::eval::view::sentence::{SentenceView, TreeView};
use parselens_core::eval::{Comparison, Metric};
use parselens_core::render::diff::{Combined, Decorations, Diff, Line, Row};
use parselens_core::render::explain::{Explanation, changed_roles, other_words};
use parselens_core::render::glossary::{self, Definition};

/// A system's name and its place for the colours.
type Name = (String, Option<usize>);

pub struct TreeRow {
    pub name: String,
    names: Vec<Name>,
    is_first: bool,
    summary: String,
    svg: String,
    reasons: Vec<Reason>,
    pub download: Option<String>,
}

/// An explanation, with the systems that it holds for where a row does not name them.
struct Reason {
    explanation: Explanation,
    names: Vec<Name>,
    /// Their places among the sentence's trees, with spaces between.
    trees: String,
}

/// A system's line in the combined view.
pub struct LineRow {
    pub name: String,
    place: Option<usize>,
    index: usize,
    /// Its right words, and all its scores in words.
    tally: String,
    summary: String,
    svg: String,
    pub href: Option<String>,
}

pub struct CombinedRows {
    first: String,
    trees: String,
    pub lines: Vec<LineRow>,
    roles: Option<String>,
    reasons: Vec<Reason>,
}

#[derive(Template)]
#[template(path = "diff.html")]
pub struct DiffBlock {
    pub combined: Option<CombinedRows>,
    pub rows: Vec<TreeRow>,
    is_right_to_left: bool,
    /// FrameNet's licence asks for credit wherever its frames are shown.
    has_frames: bool,
    /// Whether the rows' names are headings of the page.
    pub has_headings: bool,
}

impl askama::filters::HtmlSafe for DiffBlock {}

fn roles_summary(row: &Row<'_>, roles: &SentenceRoles) -> Option<String> {
    let verdict = |all: &SentenceRoles, tree_roles: &TreeRoles| match (
        tree_roles.name == all.reference,
        tree_roles.differences(),
    ) {
        _ if all.apart.contains(&tree_roles.name) => format!("not {}'s roles, so not compared", all.inventory.name()),
        (true, _) if row.tree.basis == Basis::Roles => "the roles that the others are set against".to_owned(),
        (true, _) => "roles as the model reads this tree, not gold roles".to_owned(),
        (false, 0) => format!("the same roles as {}", all.reference),
        (false, count) => counted(count, "role difference"),
    };
    let tree_roles = row.roles?;
    let Some((other, (names, second))) = roles.beside.as_deref().zip(row.beside) else {
        return Some(verdict(roles, tree_roles));
    };
    let mut parts = match [verdict(roles, tree_roles), verdict(other, second)] {
        _ if roles.readings().all(|all| tree_roles.name == all.reference) => {
            vec!["roles as each model reads this tree, not gold roles".to_owned()]
        }
        verdicts => names.iter().zip(verdicts).map(|(name, verdict)| format!("{name}: {verdict}")).collect(),
    };
    if roles.inventory == other.inventory {
        parts.push(match tree_roles.disagreements(second) {
            0 => "the models agree".to_owned(),
            count => format!("{} from only one model", counted(count, "role")),
        });
    }
    Some(parts.join(" · "))
}

fn summary(tree: &TreeView, comparison: &Comparison, roles: Option<String>) -> String {
    if tree.skipped {
        return "lacks this sentence".to_owned();
    } else if tree.words.is_empty() {
        return "has no word that begins in this sentence".to_owned();
    } else if tree.has_arcs() && tree.words.iter().all(|word| !word.scored) {
        return ["not scored under these settings".to_owned()].into_iter().chain(roles).collect::<Vec<_>>().join(" · ");
    }
    let scores =
        tree.scores.iter().flat_map(|scores| [Metric::Las, Metric::Uas].map(|metric| Some((metric, scores[metric]?))));
    let scores = scores.flatten().map(|(metric, score)| match (comparison.has_gold, metric) {
        (true, _) => format!("{} {} of {}", metric.title(), score.correct, score.gold),
        (false, Metric::Las) => format!("agrees on {} of {} arcs", score.correct, score.gold),
        (false, _) => format!("on {} heads", score.correct),
    });
    let is_reference =
        comparison.phrase_reference().is_some_and(|reference| comparison.member(&tree.name) == Some(reference));
    let brackets = tree.phrases.as_ref().filter(|_| !is_reference).map(|phrases| {
        let wrong = phrases.iter().filter(|phrase| !phrase.is_right).count();
        let missed = phrases.iter().filter(|phrase| phrase.is_missing).count();
        format!("{}, {missed} missed", counted(wrong, "wrong bracket"))
    });
    scores.chain(brackets).chain(roles).collect::<Vec<_>>().join(" · ")
}

fn explanations(gold: &TreeView, tree: &TreeView, roles: Option<&TreeRoles>) -> impl Iterator<Item = Explanation> {
    other_words(gold, tree).into_iter().chain(roles.map(|roles| changed_roles(gold, tree, roles)).unwrap_or_default())
}

impl CombinedRows {
    fn new(
        comparison: &Comparison,
        sentence: &SentenceView,
        roles: Option<&SentenceRoles>,
        lines: &[Line<'_>],
        parts: Combined,
    ) -> Self {
        let gold = &sentence.trees[0];
        let mut shared = IndexMap::<Explanation, Vec<&Line<'_>>>::new();
        let mut rows = Vec::new();
        for (line, drawing) in lines.iter().zip(parts.lines) {
            let tree_roles = roles.and_then(|roles| roles.trees.get(line.index));
            for explanation in explanations(gold, line.tree, tree_roles) {
                shared.entry(explanation).or_default().push(line);
            }
            let score = line.tree.scores.and_then(|scores| scores.las.or(scores.uas)).filter(|score| score.gold > 0);
            rows.push(LineRow {
                name: line.tree.name.clone(),
                place: line.tree.place,
                index: line.index,
                tally: score.map_or("n/a".to_owned(), |score| format!("{}/{}", score.correct, score.gold)),
                summary: summary(
                    line.tree,
                    comparison,
                    tree_roles.map(|roles| counted(roles.differences(), "role difference")),
                ),
                svg: drawing.inline("tree"),
                href: None,
            });
        }
        let reason = |(explanation, lines): (Explanation, Vec<&Line<'_>>)| Reason {
            explanation,
            names: lines.iter().map(|line| (line.tree.name.clone(), line.tree.place)).collect(),
            trees: lines.iter().map(|line| line.index.to_string()).collect::<Vec<_>>().join(" "),
        };
        shared.sort_by(|_, one, _, other| other.len().cmp(&one.len()));
        Self {
            first: gold.name.clone(),
            trees: parts.trees.inline("tree"),
            lines: rows,
            roles: parts.roles.map(|drawing| drawing.inline("tree")),
            reasons: shared.into_iter().map(reason).collect(),
        }
    }
}

impl DiffBlock {
    pub fn new(
        comparison: &Comparison,
        sentence: &SentenceView,
        roles: Option<&SentenceRoles>,
        diff: &Diff<'_>,
        decorations: &Decorations<'_>,
    ) -> Self {
        let rows = diff.stacked().iter().zip(diff.drawings(decorations)).map(|(row, svg)| TreeRow {
            name: row.tree.name.clone(),
            names: row.names.iter().map(|&name| (name.to_owned(), comparison.place(name))).collect(),
            is_first: row.is_gold,
            summary: summary(row.tree, comparison, roles.and_then(|roles| roles_summary(row, roles))),
            svg: if row.tree.words.is_empty() || (row.tree.skipped && !row.is_gold) {
                String::new()
            } else {
                svg.inline("tree")
            },
            reasons: explanations(&sentence.trees[0], row.tree, row.roles)
                .map(|explanation| Reason { explanation, names: Vec::new(), trees: String::new() })
                .collect(),
            download: None,
        });
        let has_frames = roles.is_some_and(SentenceRoles::has_frames);
        let combined =
            diff.combined(decorations).map(|parts| CombinedRows::new(comparison, sentence, roles, &diff.lines, parts));
        Self {
            combined,
            rows: rows.collect(),
            has_frames,
            is_right_to_left: diff.is_right_to_left(),
            has_headings: true,
        }
    }

    pub fn plain(comparison: &Comparison, sentence: &SentenceView, roles: Option<&SentenceRoles>) -> Self {
        Self {
            has_headings: false,
            ..Self::new(comparison, sentence, roles, &Diff::new(sentence, roles, false), &Decorations::default())
        }
    }
}

/// The glossary's entries for the relations and roles in a sentence's trees.
pub fn terms(sentence: &SentenceView, roles: Option<&SentenceRoles>) -> Vec<&'static Definition> {
    let relations =
        sentence.trees.iter().flat_map(|tree| &tree.words).filter_map(|word| glossary::relation(&word.label));
    let propositions = roles
        .into_iter()
        .flat_map(SentenceRoles::readings)
        .flat_map(|roles| &roles.trees)
        .flat_map(|tree| &tree.propositions);
    let roles = propositions
        .flat_map(|proposition| &proposition.arguments)
        .filter_map(|argument| glossary::role(&argument.role));
    let entries: std::collections::BTreeMap<&str, &Definition> =
        relations.chain(roles).map(|entry| (entry.anchor.as_str(), entry)).collect();
    entries.into_values().collect()
}
