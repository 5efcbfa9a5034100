//! Real trees in random layouts come back the same or are refused, and never come back as other trees.

use parselens_core::corpus::Treebank;
use parselens_core::formats::{Choices, InputFile, Limits, Side, read_treebank};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{data, file, project};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Column {
    Id,
    Sentence,
    Form,
    Lemma,
    Upos,
    Xpos,
    Head,
    HeadWord,
    Label,
    Blank,
}

impl Column {
    fn heading(self) -> &'static str {
        match self {
            Self::Id => "id",
            Self::Sentence => "sent_id",
            Self::Form => "word",
            Self::Lemma => "lemma",
            Self::Upos => "upos",
            Self::Xpos => "xpos",
            Self::Head => "head",
            Self::HeadWord => "head_text",
            Self::Label => "deprel",
            Self::Blank => "misc",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Root {
    Zero,
    Itself,
    MinusOne,
    Blank,
}

#[derive(Debug, Clone, Copy)]
struct Numbering {
    first: usize,
    /// Whether the count runs on through the file.
    runs_on: bool,
}

#[derive(Debug)]
struct Style {
    columns: Vec<Column>,
    ids: Numbering,
    heads: Numbering,
    root: Root,
    separator: &'static str,
    has_header: bool,
    has_blank_lines: bool,
}

impl Style {
    fn random(random: &mut impl Rng) -> Self {
        use Column::*;
        let mut columns = vec![Form, Head, Label];
        let optional =
            [(Id, 0.6), (Sentence, 0.25), (Lemma, 0.4), (Upos, 0.5), (Xpos, 0.4), (HeadWord, 0.15), (Blank, 0.2)];
        columns
            .extend(optional.into_iter().filter(|&(_, chance)| random.random_bool(chance)).map(|(column, _)| column));
        columns.shuffle(random);
        let mut numbering = || Numbering { first: random.random_range(0..2), runs_on: random.random_bool(0.3) };
        let heads = numbering();
        let other = numbering();
        let roots = [Root::Zero, Root::Itself, Root::MinusOne, Root::Blank];
        let separator = *["\t", ",", ";", " ", "|"].choose(random).unwrap();
        // Where words count from 0, that cannot also mark the root. Between spaces, a cell cannot be empty.
        let root = *roots[usize::from(heads.first == 0)..].choose(random).unwrap();
        Self {
            ids: if random.random_bool(0.8) { heads } else { other },
            has_header: separator == "|" || random.random_bool(0.5),
            has_blank_lines: random.random_bool(0.7),
            columns,
            heads,
            root,
            separator,
        }
    }

    fn line(&self, cells: impl Iterator<Item = String>) -> String {
        let escaped = |cell: String| match self.separator {
            "|" => cell.chars().flat_map(|c| "\\|*_`".contains(c).then_some('\\').into_iter().chain([c])).collect(),
            "," | ";" if cell.contains([',', ';', '"']) => format!("\"{}\"", cell.replace('"', "\"\"")),
            _ => cell,
        };
        let cells: Vec<String> = cells.map(escaped).collect();
        if self.separator == "|" { format!("| {} |\n", cells.join(" | ")) } else { cells.join(self.separator) + "\n" }
    }

    fn write(&self, trees: &Treebank) -> String {
        let mut text = String::new();
        if self.has_header {
            text += &self.line(self.columns.iter().map(|&column| column.heading().to_owned()));
        }
        if self.separator == "|" {
            text += &("|---".repeat(self.columns.len()) + "|\n");
        }
        for (sentence, words) in trees.sentences().enumerate() {
            let number = |word: usize, Numbering { first, runs_on }: Numbering| {
                word + first - if runs_on { 0 } else { words.start }
            };
            for index in words.clone() {
                let word = trees.word(index);
                let head = trees.head_word(index, &words);
                text += &self.line(self.columns.iter().map(|column| match (column, head, self.root) {
                    (Column::Id, ..) => number(index, self.ids).to_string(),
                    (Column::Sentence, ..) => (sentence + 1).to_string(),
                    (Column::Form, ..) => word.form.to_owned(),
                    (Column::Lemma, ..) => word.lemma.to_owned(),
                    (Column::Upos, ..) => word.upos.to_owned(),
                    (Column::Xpos, ..) => word.xpos.to_owned(),
                    (Column::Label, ..) => word.label.to_owned(),
                    (Column::HeadWord, ..) => trees.form(head.unwrap_or(index)).to_owned(),
                    (Column::Head, Some(head), _) => number(head, self.heads).to_string(),
                    (Column::Head, None, Root::Zero) => "0".to_owned(),
                    (Column::Head, None, Root::Itself) => number(index, self.heads).to_string(),
                    (Column::Head, None, Root::MinusOne) => "-1".to_owned(),
                    (Column::Head | Column::Blank, ..) => "_".to_owned(),
                }));
            }
            if self.has_blank_lines {
                text.push('\n');
            }
        }
        text
    }
}

fn read(file: &InputFile, side: Side<'_>) -> Result<Treebank, String> {
    read_treebank(file, &Choices::default(), side, &Limits::DEFAULT)
        .map(|read| read.treebank)
        .map_err(|refusal| refusal.cause)
}

#[derive(Default)]
struct Tally {
    tried: u32,
    refused: u32,
}

impl Tally {
    fn percent_refused(&self) -> f64 {
        100.0 * f64::from(self.refused) / f64::from(self.tried)
    }
}

/// `parsed` has `gold`'s words, and trees that are partly wrong. Only files of three sentences or more count as long.
fn percent_of_long_files_refused(gold: &Treebank, parsed: &Treebank, trials: u64) -> f64 {
    let mut short = Tally::default();
    let mut long = Tally::default();
    let mut misread = Vec::new();
    for seed in 0..trials {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let length = *[1, 1, 2, 2, 3, 3, 4, 5, 8, 20].choose(random).unwrap();
        let first = random.random_range(0..=gold.sentence_count() - length);
        let [gold, parsed] = [gold, parsed].map(|treebank| treebank.select(first..first + length));
        let style = Style::random(random);
        let text = style.write(&parsed);
        let tally = if length >= 3 { &mut long } else { &mut short };
        tally.tried += 1;
        let trees = |treebank: &Treebank| {
            (0..treebank.sentence_count()).map(|sentence| treebank.tree(sentence)).collect::<Vec<_>>()
        };
        let start = &text[..text.floor_char_boundary(500)];
        match read(&InputFile::new("system", text.as_str()), Side::System { gold: Some(&gold) }) {
            Ok(found) if found.has_words_of(&parsed) && trees(&found) == trees(&parsed) => {}
            Ok(_) => misread.push(format!("seed {seed}, {style:?}\n{start}")),
            Err(cause) => {
                println!("seed {seed}, {length} sentences, refused: {cause}; {style:?}\n{start}");
                tally.refused += 1;
            }
        }
    }
    assert!(misread.is_empty(), "{} misread, such as {}", misread.len(), misread[..misread.len().min(6)].join("\n"));
    let tried = [short.tried, long.tried];
    let shares = [short.percent_refused(), long.percent_refused()];
    println!("refused, of {tried:?} short and long files: {shares:?}%");
    long.percent_refused()
}

#[test]
fn the_demo_comes_back_or_is_refused() {
    let [gold, parsed] =
        ["gold", "udpipe-swap"].map(|name| read(&file(&project(&format!("demo/{name}.conllu"))), Side::Gold).unwrap());
    assert!(percent_of_long_files_refused(&gold, &parsed, 1500) < 2.0);
}

#[test]
#[ignore = "needs the real treebanks in PARSELENS_TEST_DATA"]
fn ewt_comes_back_or_is_refused() {
    let gold = read(&file(&data("ewt/dev.conllu.gz")), Side::Gold).unwrap();
    assert!(percent_of_long_files_refused(&gold, &gold, 40_000) < 2.0);
}
