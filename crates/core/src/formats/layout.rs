//! How a file is laid out, and the choices that a user can make about it.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::numbering::{Counting, Numbering};
use crate::corpus::{Choice, OnMismatch, excerpt};

/// What a column holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Field {
    Id,
    Form,
    Lemma,
    Upos,
    Xpos,
    Feats,
    Head,
    Deprel,
    Deps,
    Misc,
    /// A value that changes with each sentence.
    Sentence,
    #[serde(rename = "_")]
    Ignored,
}

impl Field {
    const ALL: [Self; 12] = [
        Self::Id,
        Self::Form,
        Self::Lemma,
        Self::Upos,
        Self::Xpos,
        Self::Feats,
        Self::Head,
        Self::Deprel,
        Self::Deps,
        Self::Misc,
        Self::Sentence,
        Self::Ignored,
    ];
    pub const COUNT: usize = Self::ALL.len();

    /// The field's own name, and then the other names that headers give it.
    fn names(self) -> &'static [&'static str] {
        match self {
            Self::Id => &[
                "id",
                "i",
                "index",
                "tokenid",
                "wordid",
                "tokeni",
                "tokenindex",
                "wordindex",
                "tokid",
                "tid",
                "idx",
                "position",
                "no",
                "n",
                "nr",
            ],
            Self::Form => &["form", "word", "text", "token", "orth", "wordform", "tokentext", "surface"],
            Self::Lemma => &["lemma"],
            Self::Upos => &["upos", "upostag", "cpostag", "cpos", "universalpos"],
            Self::Xpos => &["xpos", "xpostag", "postag", "tag", "pos"],
            Self::Feats => &["feats", "feat", "features", "morph", "morphology"],
            Self::Head => &[
                "head",
                "headid",
                "headi",
                "headidx",
                "headindex",
                "headtokenid",
                "governor",
                "gov",
                "parent",
                "parentid",
            ],
            Self::Deprel => &[
                "deprel",
                "dep",
                "label",
                "relation",
                "rel",
                "dependency",
                "deplabel",
                "deptype",
                "dependencyrelation",
            ],
            Self::Deps => &["deps"],
            Self::Misc => &["misc"],
            Self::Sentence => &[
                "sentence",
                "sentid",
                "sentenceid",
                "sent",
                "sid",
                "sentno",
                "sentenceno",
                "sentnum",
                "sentencenum",
                "sentencenumber",
                "sentidx",
                "sentindex",
                "sentenceindex",
            ],
            Self::Ignored => &["_", "skip"],
        }
    }

    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    /// The field that a header or a user means, whatever the case and punctuation.
    pub fn named(name: &str) -> Option<Self> {
        let plain: String = name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
        let plain = if plain.is_empty() { "_" } else { &plain };
        Self::ALL.into_iter().find(|field| field.names().contains(&plain))
    }
}

/// A layout with a name of its own.
pub struct Standard {
    /// What `--columns` calls it.
    pub key: &'static str,
    pub name: &'static str,
    columns: &'static str,
    /// How many columns its files have.
    pub widths: std::ops::RangeInclusive<usize>,
}

pub const STANDARDS: [Standard; 9] = [
    Standard {
        key: "conllu",
        name: "CoNLL-U",
        columns: "id,form,lemma,upos,xpos,feats,head,deprel,deps,misc",
        widths: 10..=10,
    },
    Standard { key: "conllx", name: "CoNLL-X", columns: "id,form,lemma,upos,xpos,feats,head,deprel", widths: 8..=10 },
    Standard {
        key: "conll2009",
        name: "CoNLL-2009",
        columns: "id,form,lemma,_,xpos,_,feats,_,head,_,deprel",
        widths: 12..=usize::MAX,
    },
    Standard {
        key: "conll2009-predicted",
        name: "CoNLL-2009",
        columns: "id,form,_,lemma,_,xpos,_,feats,_,head,_,deprel",
        widths: 12..=usize::MAX,
    },
    Standard {
        key: "conll2008",
        name: "CoNLL-2008",
        columns: "id,_,_,_,_,form,lemma,xpos,head,deprel",
        widths: 10..=usize::MAX,
    },
    Standard { key: "corenlp", name: "CoreNLP", columns: "id,form,lemma,xpos,_,head,deprel", widths: 7..=7 },
    Standard { key: "clearnlp", name: "ClearNLP", columns: "id,form,lemma,xpos,feats,head,deprel", widths: 8..=8 },
    Standard { key: "nlp4j", name: "NLP4J", columns: "id,form,lemma,xpos,feats,head,deprel", widths: 9..=9 },
    Standard { key: "malt-tab", name: "Malt-TAB", columns: "form,xpos,head,deprel", widths: 3..=4 },
];

impl Standard {
    pub fn fields(&self) -> Vec<Field> {
        self.columns.split(',').filter_map(Field::named).collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Separator {
    Tab,
    Semicolon,
    Comma,
    /// Any run of spaces.
    Space,
}

impl Separator {
    pub const ALL: [Self; 4] = [Self::Tab, Self::Semicolon, Self::Comma, Self::Space];

    pub fn name(self) -> &'static str {
        match self {
            Self::Tab => "tab",
            Self::Semicolon => "semicolon",
            Self::Comma => "comma",
            Self::Space => "space",
        }
    }

    pub fn byte(self) -> u8 {
        match self {
            Self::Tab => b'\t',
            Self::Semicolon => b';',
            Self::Comma => b',',
            Self::Space => b' ',
        }
    }
}

/// How a file writes its trees.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Notation {
    /// A row for each word.
    #[default]
    Table,
    Markdown,
    Json,
    /// Stanford's `nsubj(sold-3, baker-2)`.
    TypedDependencies,
}

/// Everything that was settled about a file when it was first read. It is stored, so fields may only be added.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Layout {
    /// The format's name, for people.
    pub format: String,
    pub encoding: String,
    pub separator: Separator,
    /// Whether cells are quoted as spreadsheets do it.
    pub quoted: bool,
    /// Lines at the top that are not data.
    pub skip: usize,
    /// Whether the last of those lines names the columns.
    pub header: bool,
    pub columns: Vec<Field>,
    /// Whether rows may run on past `columns`.
    pub ragged: bool,
    pub numbering: Numbering,
    pub source: ColumnsFrom,
    /// Unless it is `table`, the other fields describe the table that the file is first turned into.
    #[serde(default)]
    pub notation: Notation,
    /// That of the rules by which it is turned into one.
    #[serde(default)]
    pub edition: u8,
    /// The words in each sentence, where only gold showed where they end.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sentence_lengths: Vec<usize>,
    /// Whether tokens of white space are left out.
    #[serde(default)]
    pub drops_white_space: bool,
    #[serde(default)]
    pub on_mismatch: OnMismatch,
}

impl Layout {
    pub fn is_conllu(&self) -> bool {
        self.format.starts_with("CoNLL-U")
    }
}

/// Where the columns' meanings came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[schema(as = Source)]
pub enum ColumnsFrom {
    User,
    Header,
    Standard,
    /// CoNLL-2009's PHEAD and PDEPREL.
    Predicted,
    Contents,
}

pub fn spell(columns: &[Field]) -> String {
    columns.iter().map(|field| field.name()).collect::<Vec<_>>().join(",")
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", self.format, self.encoding)?;
        if self.notation == Notation::Table {
            write!(f, ", {}-separated", self.separator.name())?;
        }
        if self.source != ColumnsFrom::Standard {
            write!(f, ", columns {}", spell(&self.columns))?;
        } else if self.ragged && self.is_conllu() {
            f.write_str(", without its further columns")?;
        }
        if !self.sentence_lengths.is_empty() {
            f.write_str(", sentences ending where gold's do")?;
        }
        write!(f, "{}", self.numbering)
    }
}

/// What the user says about a file. The rest is detected.
#[derive(Debug, Clone, Default)]
pub struct Choices {
    pub columns: Option<Vec<Field>>,
    pub encoding: Option<String>,
    pub separator: Option<Separator>,
    pub counting: Option<Counting>,
    pub on_mismatch: OnMismatch,
}

impl Choices {
    pub const NAMES: [&str; 5] = ["columns", "encoding", "separator", "counting", "on-mismatch"];

    /// Sets one of [`Self::NAMES`] from its text.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        match name {
            "columns" => self.columns = Some(parse_columns(value)?),
            "encoding" => self.encoding = Some(value.to_owned()),
            "counting" => self.counting = Some(Counting::parse(value)?),
            "on-mismatch" => self.on_mismatch = OnMismatch::parse(value)?,
            _ => {
                let found = Separator::ALL.into_iter().find(|separator| separator.name() == value);
                self.separator = Some(found.ok_or_else(|| {
                    format!("'{}' is not a separator; use tab, semicolon, comma or space", excerpt(value))
                })?);
            }
        }
        Ok(())
    }
}

fn parse_columns(text: &str) -> Result<Vec<Field>, String> {
    if let Some(standard) = STANDARDS.iter().find(|standard| standard.key.eq_ignore_ascii_case(text.trim())) {
        return Ok(standard.fields());
    }
    let unknown = |name: &str| {
        let fields = Field::ALL.map(Field::name).join(", ");
        let formats = STANDARDS.map(|standard| standard.key).join(", ");
        format!("'{}' is not a column; list some of {fields}, or name one of {formats}", excerpt(name))
    };
    let names: Vec<&str> =
        if text.contains(',') { text.split(',').collect() } else { text.split_whitespace().collect() };
    let columns: Vec<Field> =
        names.into_iter().map(|name| Field::named(name).ok_or_else(|| unknown(name))).collect::<Result<_, _>>()?;
    for field in Field::ALL.into_iter().filter(|&field| field != Field::Ignored) {
        match columns.iter().filter(|&&column| column == field).count() {
            0 if matches!(field, Field::Form | Field::Head) => {
                return Err(format!("the columns must include {}", field.name()));
            }
            0 | 1 => {}
            _ => return Err(format!("the columns name {} twice", field.name())),
        }
    }
    Ok(columns)
}

/// The formats of phrase trees and of roles.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SpanFormat {
    Penn,
    Props,
    Conll2012,
    /// Props with words before them.
    Conll2005,
    /// CoNLL-2012's first eight columns, and then the roles.
    PropBank,
}
