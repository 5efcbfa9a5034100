//! Describes the multipart forms that `upload` reads part by part as they arrive.

#![expect(dead_code, reason = "these types exist only for the OpenAPI description")]

use utoipa::ToSchema;

/// A treebank in any readable format, perhaps gzipped.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
pub struct File(Vec<u8>);

/// Each of `columns`, `encoding`, `separator`, `counting` and `on-mismatch` is `VALUE` for every file or `FILE=VALUE`, where `FILE` is `gold`,
/// `system` or a file's name. What is not given is detected.
#[derive(ToSchema)]
#[schema(rename_all = "kebab-case")]
pub struct Upload {
    /// It may instead be the member of an archive that has "gold" in its name. Without any gold, the systems are
    /// compared by agreement.
    #[schema(nullable = false)]
    gold: Option<File>,
    /// Penn brackets, or CoNLL-2012.
    #[schema(nullable = false)]
    gold_phrases: Option<File>,
    /// CoNLL-2005 props, or CoNLL-2012.
    #[schema(nullable = false)]
    gold_roles: Option<File>,
    /// Dependency trees, phrase trees or roles, or zip or tar archives of them.
    #[schema(min_items = 1, required = false)]
    system: Vec<File>,
    /// Says what one member of an archive is, whatever its name: `gold=`, `system=` or `skip=`, and then `ARCHIVE/PATH`.
    #[schema(nullable = false)]
    member: Option<Vec<String>>,
    /// Running text in UTF-8. The built-in parser's trees for it become the first system.
    #[schema(nullable = false)]
    text: Option<File>,
    /// The parser for `text`; the server's first unless given.
    #[schema(nullable = false)]
    parser: Option<String>,
    /// Lets an English parser read a `text` that is not English.
    #[serde(rename = "any-language")]
    #[schema(nullable = false)]
    any_language: Option<bool>,
    #[schema(nullable = false, max_length = 100)]
    name: Option<String>,
    /// Such as `id,form,_,head,deprel` or `conll2009`.
    #[schema(nullable = false)]
    columns: Option<Vec<String>>,
    #[schema(nullable = false)]
    encoding: Option<Vec<String>>,
    /// `tab`, `comma`, `semicolon` or `space`.
    #[schema(nullable = false)]
    separator: Option<Vec<String>>,
    /// What heads count from: `from-one`, `from-zero`, `by-id`, `running-from-one` or `running-from-zero`.
    #[schema(nullable = false)]
    counting: Option<Vec<String>>,
    /// What happens to a sentence whose text is not gold's: `refuse`, `wrong` or `align`.
    #[schema(nullable = false)]
    on_mismatch: Option<Vec<String>>,
    /// A query string that the comparison's pages start from, such as `preset=ud`. `official` is that if gold is UD's.
    #[schema(nullable = false)]
    settings: Option<String>,
}

/// The parts mean what they do for a new comparison.
#[derive(ToSchema)]
#[schema(rename_all = "kebab-case")]
pub struct Systems {
    #[schema(min_items = 1)]
    system: Vec<File>,
    #[schema(nullable = false)]
    columns: Option<Vec<String>>,
    #[schema(nullable = false)]
    encoding: Option<Vec<String>>,
    #[schema(nullable = false)]
    separator: Option<Vec<String>>,
    #[schema(nullable = false)]
    counting: Option<Vec<String>>,
    #[schema(nullable = false)]
    on_mismatch: Option<Vec<String>>,
}

/// Give `gold` or `from-system`. The file's `columns`, `encoding`, `separator` and `counting` may be given too.
#[derive(ToSchema)]
#[schema(rename_all = "kebab-case")]
pub struct LateGold {
    #[schema(nullable = false)]
    gold: Option<File>,
    /// The name of a system whose file is to be gold instead.
    #[schema(nullable = false)]
    from_system: Option<String>,
    /// As for a new comparison. They are stored only if it has none.
    #[schema(nullable = false)]
    settings: Option<String>,
}

/// Give `gold` and each `system`, or else everything as `file`. `columns`, `encoding`, `separator`, `counting` and
/// `on-mismatch` may be given as for a comparison.
#[derive(ToSchema)]
#[schema(rename_all = "kebab-case")]
pub struct SuiteUpload {
    /// A zip or tar archive with a file for each treebank, or one gold file.
    #[schema(nullable = false)]
    gold: Option<File>,
    /// An archive for each run. Its file name, less the extensions, names its system, and equal names are runs.
    #[schema(required = false)]
    system: Vec<File>,
    /// A treebank and its group on each line.
    #[schema(nullable = false)]
    groups: Option<File>,
    /// The files of a whole experiment, each named by its path, or archives of them.
    #[schema(required = false)]
    file: Vec<File>,
    /// Which of `file` is what, as the JSON of a `Grid`. It is guessed unless given.
    #[schema(nullable = false)]
    grid: Option<String>,
    /// For that guess, the one of a grid's `folders` that holds gold.
    #[schema(nullable = false)]
    gold_folder: Option<String>,
    #[schema(nullable = false, max_length = 100)]
    name: Option<String>,
    /// As for a comparison.
    #[schema(nullable = false)]
    settings: Option<String>,
    /// With `true`, an output that is refused counts as missing.
    #[schema(nullable = false)]
    keep_going: Option<bool>,
}

/// The parts mean what they do for a new suite.
#[derive(ToSchema)]
#[schema(rename_all = "kebab-case")]
pub struct SuiteSystems {
    /// An archive for each run, or loose files that are named for their treebanks.
    #[schema(required = false, min_items = 1)]
    system: Vec<File>,
    /// In place of those, with `grid`.
    #[schema(required = false)]
    file: Vec<File>,
    #[schema(nullable = false)]
    grid: Option<String>,
    /// The system that they are all runs of, in place of the archives' names.
    #[schema(nullable = false, max_length = 100)]
    name: Option<String>,
    #[schema(nullable = false)]
    keep_going: Option<bool>,
}

/// The file's `columns`, `encoding`, `separator` and `counting` may be given as for a comparison.
#[derive(ToSchema)]
pub struct Submission {
    /// The participant's; not needed with their token. Names that differ only in case or in extra spaces are one.
    #[schema(min_length = 1, max_length = 100, required = false)]
    name: String,
    /// Dependency trees for the task's input, in any readable format.
    system: File,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes a form")]
pub struct Training {
    /// A treebank. Only how often each form occurs in it is kept.
    train: File,
}
