//! Tables of why one system leads another: kinds of error, their patterns, and the words that both split rightly.

use super::{Focus, call, sentence_cells, share_cell};
use crate::corpus::{Choice, Symbol};
use crate::eval::analysis::error_kinds::{LeadRow, Pair, counted_kinds};
use crate::eval::analysis::patterns::{Found, HeadTag, Pattern};
use crate::eval::judge::kinds::ErrorKind;
use crate::eval::query::{NONE, ROOT, quote, quote_system};
use crate::eval::suite::report::rounded;
use crate::eval::{Evaluation, Metric, Share};
use crate::render::reasons::{reason, row_title};
use crate::render::table::{Cell, Column, Link, Table};

/// The columns of the lead, and then of its bounds, in the table of kinds.
pub const LEAD_COLUMN: usize = 1;

fn kind_query(pair: &Pair<'_>, side: usize, kind: ErrorKind) -> String {
    let name = pair.systems[side].name();
    let query = format!("kind({})={}", quote_system(name), kind.name());
    if pair.metric == Metric::Las { query } else { format!("{query} and {}", call("wrong", name, pair.metric)) }
}

fn system_columns(focus: Focus<'_>, pair: &Pair<'_>, group: &str, help: &str) -> [Column; 2] {
    pair.systems
        .map(|judged| focus.system_column(judged.name(), help).within(group))
        .map(|column| Column { system: None, ..column })
}

pub fn kinds(focus: Focus<'_>) -> Option<Table> {
    let pair = Pair::new(focus.evaluation, focus.ahead_and_behind()?, focus.metric);
    let lead = pair.lead();
    let counts = [0, 1].map(|side| counted_kinds(&pair.kinds[side]));
    let mistagged = [0, 1].map(|side| pair.mistagged(side));
    let errors_cell = |side: usize, kind: ErrorKind| {
        let count = counts[side][kind.index()];
        Cell::count(count).finding(kind_query(&pair, side, kind), count, "wrong word", "")
    };
    let tags_cell = |side: usize, kind: ErrorKind| match (kind, mistagged[side], counts[side][kind.index()]) {
        (ErrorKind::Arc(_) | ErrorKind::SentenceBreak, Some((tag, by_kind)), all @ 1..) => {
            let wrong = format!("wrong({},{})", quote_system(pair.systems[side].name()), tag.name());
            let query = format!("{} and ({wrong} or head.{wrong})", kind_query(&pair, side, kind));
            let share = Share::new(by_kind[kind.index()], all);
            Cell::percent(share.percent).finding(query, share.correct, "word", "with a wrong tag")
        }
        _ => Cell::percent(None),
    };
    let row = |row: &LeadRow| {
        let mut cells = vec![Cell::text(row_title(row.kind))];
        cells.extend([rounded(row.points), row.low, row.high].map(|points| Cell::signed(points, 2)));
        match ErrorKind::parse(row.kind) {
            Ok(kind) if counts.iter().all(|counts| counts[kind.index()] == 0) => return None,
            Ok(kind) => {
                let [ahead, behind] = [0, 1].map(|side| kind_query(&pair, side, kind));
                let count = (0..pair.kinds[0].len())
                    .filter(|&word| (pair.kinds[0][word] == Some(kind)) != (pair.kinds[1][word] == Some(kind)))
                    .count();
                let query = format!("({ahead}) and not ({behind}) or ({behind}) and not ({ahead})");
                cells[LEAD_COLUMN] =
                    cells[LEAD_COLUMN].clone().finding(query, count, "word", "on which only one errs so");
                cells.extend([errors_cell(0, kind), errors_cell(1, kind), tags_cell(0, kind), tags_cell(1, kind)]);
            }
            Err(_) => cells.resize(8, Cell::percent(None)),
        }
        cells.push(Cell::text(row.kind));
        Some(cells)
    };
    let bound = |title: &str| Column::figures(title, "From resampling sentences.").within("95% interval");
    let mut columns = vec![
        Column::text("Kind"),
        Column::figures("Points", "The words that the leader saves, as a percentage of gold's."),
        bound("From"),
        bound("To"),
    ];
    columns.extend(system_columns(focus, &pair, "Wrong words", "Its wrong words of this kind."));
    let help = "The percentage of those whose tag, or whose head's tag, is wrong.";
    let has_tags = mistagged.iter().any(Option::is_some);
    columns.extend(system_columns(focus, &pair, "% mistagged", help).map(|column| column.hidden_if(!has_tags)));
    columns.push(Column::text("Name").hidden_if(true));
    let mut note = "Each wrong word has one kind, so the rows add up to the lead.".to_owned();
    if has_tags {
        note += " A wrong tag need not have caused the error.";
    }
    let title = format!("The lead of {} over {} in {}, by kind of error", lead.first, lead.second, pair.metric.title());
    let mut table = Table::new(title, note, columns, lead.rows.iter().filter_map(row).collect());
    table.order(Some(-2));
    table.lead = reason(&lead.first, pair.parts());
    Some(table.about("First", &lead.first).about("Second", &lead.second).about("Metric", pair.metric.title()))
}

pub fn well_split(focus: Focus<'_>) -> Option<Table> {
    let pair = Pair::new(focus.evaluation, focus.ahead_and_behind()?, focus.metric);
    let scores = pair.well_split()?;
    let [one, other] = pair.systems.map(|judged| format!("aligned({})", quote_system(judged.name())));
    let query = format!("{one} and {other} and (root or headless or head.{one} and head.{other})");
    let row = |(name, share): (&str, Share)| {
        vec![
            focus.name_cell(name),
            Cell::count(share.gold).finding(query.clone(), share.gold, "word", ""),
            share_cell(Some(share), || format!("{query} and {}", call("wrong", name, pair.metric))),
        ]
    };
    let rows = pair.systems.iter().map(|judged| judged.name()).zip([scores.first, scores.second]).map(row).collect();
    let metric = pair.metric.title();
    let columns =
        vec![Column::text("System"), Column::figures("Words", ""), Column::figures(metric, pair.metric.meaning())];
    let note = "Over the words that both split as gold does, with their heads. A system that splits badly has fewer words \
        left to get wrong in other ways, so this is fairer than leaving out the rows on tokenisation.";
    Some(Table::new(format!("{metric} apart from tokenisation"), note, columns, rows).with_best_in_columns(2..3))
}

fn word_class(tag: &str) -> String {
    let known = match tag {
        "ADJ" => "an adjective",
        "ADP" => "an adposition",
        "ADV" => "an adverb",
        "AUX" => "an auxiliary",
        "CCONJ" | "SCONJ" => "a conjunction",
        "DET" => "a determiner",
        "INTJ" => "an interjection",
        "NOUN" => "a noun",
        "NUM" => "a numeral",
        "PART" => "a particle",
        "PRON" => "a pronoun",
        "PROPN" => "a name",
        "PUNCT" => "a punctuation mark",
        "SYM" => "a symbol",
        "VERB" => "a verb",
        "_" => "a word",
        _ => return format!("a word tagged {tag}"),
    };
    known.to_owned()
}

/// A pattern in words, and as a test of one system.
fn spelt(evaluation: &Evaluation, pattern: Pattern, system: &str) -> (String, String) {
    let system = quote_system(system);
    let label = |label: Symbol| evaluation.labels.get(label);
    let tag = |head: HeadTag| match head {
        HeadTag::Root => ROOT,
        HeadTag::Word(tag) => evaluation.gold().tag_names.get(tag),
        HeadTag::Missing => NONE,
    };
    match pattern {
        Pattern::Lost { tag } => {
            let tag = evaluation.gold().tag_names.get(tag);
            (format!("{} that it lacks", word_class(tag)), format!("upos={}", quote(tag)))
        }
        Pattern::Blocked { label: gold } => {
            (format!("{}, cut off from its head", label(gold)), format!("label={}", quote(label(gold))))
        }
        Pattern::Mislabelled { expected, found } => (
            format!("{}, labelled {}", label(expected), label(found)),
            format!("label={} and {system}.label={}", quote(label(expected)), quote(label(found))),
        ),
        Pattern::Misattached { label: gold, expected, found } => {
            let place = if matches!(expected, HeadTag::Word(_)) {
                format!(" of {}", word_class(tag(expected)))
            } else {
                String::new()
            };
            let moved = match found {
                HeadTag::Root => "made the root".to_owned(),
                HeadTag::Missing => "left without a head".to_owned(),
                _ if found == expected => "attached to another".to_owned(),
                HeadTag::Word(_) => format!("attached to {}", word_class(tag(found))),
            };
            let heads = format!("head.upos={} and {system}.head.upos={}", quote(tag(expected)), quote(tag(found)));
            (format!("{}{place}, {moved}", label(gold)), format!("label={} and {heads}", quote(label(gold))))
        }
    }
}

pub fn patterns(focus: Focus<'_>) -> Option<Table> {
    let evaluation = focus.evaluation;
    let pair = Pair::new(evaluation, focus.ahead_and_behind()?, focus.metric);
    let row = |Found { kind, pattern, counts, example }: Found| {
        let count_cell = |side: usize| {
            let (_, test) = spelt(evaluation, pattern, pair.systems[side].name());
            Cell::count(counts[side]).finding(
                format!("{} and {test}", kind_query(&pair, side, kind)),
                counts[side],
                "wrong word",
                "",
            )
        };
        let sentence = evaluation.comparison.facts().sentence_of(example) + 1;
        let marks = format!("sentence={sentence} and id={}", evaluation.id(example));
        let word = Cell {
            link: Some(Link::Sentence(sentence, Some(marks.clone()))),
            ..Cell::text(evaluation.gold().form(example))
        };
        let [number, text] = sentence_cells(focus, sentence, Some(marks));
        let (description, _) = spelt(evaluation, pattern, "");
        vec![Cell::text(kind.help()), Cell::text(description), count_cell(0), count_cell(1), word, number, text]
    };
    let mut columns = vec![Column::text("Kind"), Column::text("Pattern")];
    columns.extend(system_columns(focus, &pair, "Wrong words", "Its wrong words with this pattern."));
    columns.extend(
        [Column::text("Word"), Column::figures("No.", "").hidden_if(true), Column::text("Sentence")]
            .map(|column| column.within("Shortest example")),
    );
    let rows = pair.patterns(if focus.is_complete { 20 } else { 3 }).into_iter().map(row).collect();
    Some(Table::new("The commonest patterns of each kind", "Labels and tags are gold's.", columns, rows))
}
