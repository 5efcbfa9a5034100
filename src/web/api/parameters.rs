//! Describes the query parameters and form parts that several routes share. `Params` and `upload` read them.

#![expect(dead_code, reason = "these types exist only for the OpenAPI description")]

use utoipa::{IntoParams, ToSchema};

use crate::eval::analysis::breakdown::Facet;
use crate::eval::picks::Pick;
use crate::eval::search::Sort;
use crate::eval::{Labels, Metric, Preset, RootCase, Trees, Words};

#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
pub struct Id {
    /// The comparison's id.
    id: String,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
pub struct Number {
    /// The gold sentence, counted from 1.
    #[param(minimum = 1)]
    n: usize,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query, rename_all = "kebab-case")]
pub struct Settings {
    /// Gives that scorer's counts. The other settings override it.
    #[param(inline)]
    preset: Option<Preset>,
    #[param(inline)]
    labels: Option<Labels>,
    #[param(inline)]
    words: Option<Words>,
    #[param(inline)]
    trees: Option<Trees>,
    #[param(inline)]
    root_case: Option<RootCase>,
    /// Renames the systems' labels: `FROM=TO` pairs or `clearnlp-ud`, with commas between.
    map: Option<String>,
    /// A query; only the words that match it count.
    only: Option<String>,
    /// The metric to rank, filter and break down by. It changes no score.
    #[param(inline)]
    metric: Option<Metric>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query, rename_all = "kebab-case")]
pub struct Paging {
    #[param(minimum = 1)]
    page: Option<usize>,
    /// 50 unless given.
    #[param(minimum = 1, maximum = 1000)]
    per_page: Option<usize>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query, rename_all = "kebab-case")]
pub struct Filter {
    /// A search, such as `label=obl and stanford.label=nmod`.
    q: Option<String>,
    /// The system whose score is filtered and sorted by. Without one, it is the systems' mean.
    system: Option<String>,
    min_score: Option<f64>,
    max_score: Option<f64>,
    /// In scored words.
    min_length: Option<usize>,
    max_length: Option<usize>,
    #[param(inline)]
    sort: Option<Sort>,
    /// Keeps the sentences with these roles or brackets of the system `of`, and marks their words.
    #[param(inline)]
    spans: Option<Pick>,
    of: Option<String>,
    /// Narrows `spans` to one bin: `role:ARG0`, `length:11-20`, `distance:0` or `label:NP`.
    at: Option<String>,
    /// The role, correction, class of error or other system that `spans` speaks of.
    r#as: Option<String>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Reader {
    /// One of the server's models; `compact` unless given.
    model: Option<String>,
    /// Unless given, `doubt` against gold roles and `follow` otherwise.
    #[param(pattern = "^(follow|doubt)$")]
    trust: Option<String>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Focus {
    /// What a breakdown is by.
    #[param(inline)]
    by: Option<Facet>,
    /// The system whose confusions are shown; the leader unless given.
    system: Option<String>,
    /// The systems that are set head to head; the runner-up and the leader unless given.
    first: Option<String>,
    second: Option<String>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Roles {
    /// One of the server's models; `compact` unless given.
    model: Option<String>,
    /// A second model, to read the same trees.
    beside: Option<String>,
    /// `follow` shows what each tree says, and `doubt` gives the best roles from a parser's tree.
    #[param(pattern = "^(follow|doubt)$")]
    trust: Option<String>,
    /// Gold word ids with commas between, or `none`, in place of the predicates that would be found.
    predicates: Option<String>,
    /// Rolesets for some predicates, as in `3:see.01,7:buy.05`.
    rolesets: Option<String>,
    /// For a FrameNet model, the frames of some words, as in `3:Commerce_buy`. They become targets unless `predicates` is given.
    frames: Option<String>,
}

/// A treebank in any readable format, perhaps gzipped.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
pub struct File(Vec<u8>);

/// Each of `columns`, `encoding` and `separator` is `VALUE` for every file or `FILE=VALUE`, where `FILE` is `gold`,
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
    #[schema(min_items = 1)]
    system: Vec<File>,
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
}

/// The parts mean what they do for a new comparison.
#[derive(ToSchema)]
pub struct Systems {
    #[schema(min_items = 1)]
    system: Vec<File>,
    #[schema(nullable = false)]
    columns: Option<Vec<String>>,
    #[schema(nullable = false)]
    encoding: Option<Vec<String>>,
    #[schema(nullable = false)]
    separator: Option<Vec<String>>,
}
