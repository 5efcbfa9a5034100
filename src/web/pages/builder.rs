//! The form that builds a search, for those who do not know its language.

use std::collections::BTreeSet;

use super::frame::Select;
use crate::web::params::Params;
use parselens_core::corpus::Choice;
use parselens_core::eval::query::{quote, quote_system, typed};
use parselens_core::eval::{Evaluation, Judged, Metric};

pub const FIELDS: [&str; 14] = [
    "b-within",
    "b-form",
    "b-tag",
    "b-label",
    "b-head",
    "b-head-tag",
    "b-system",
    "b-says",
    "b-verdict",
    "b-right",
    "b-low",
    "b-below",
    "b-high",
    "b-from",
];
const MOST_VALUES: usize = 200;
/// No system's name has a slash, so these two values stand for none of them.
const ANY: &str = "/any";
const EVERY: &str = "/all";

/// Finds a word as the search box does.
fn in_any_case(field: &str, word: &str) -> String {
    format!("{field}~{}", quote(&format!("(?i){}", regex::escape(word))))
}

/// The query that the fields describe.
pub fn build(evaluation: &Evaluation, params: &Params, metric: Metric) -> String {
    let equals = |field: &str, name: &str| params.get(name).map(|value| format!("{field}={}", quote(value.trim())));
    let subject = |name: &str| name.strip_prefix('/').map_or_else(|| quote_system(name), str::to_owned);
    let system = params.get("b-system").unwrap_or(ANY);
    let verdict = |name: &str| {
        params.get("b-verdict").map(|verdict| match verdict.split_once('-') {
            Some((function, metric)) => format!("{function}({},{metric})", subject(name)),
            None => format!("{verdict}({})", subject(name)),
        })
    };
    // The system that says it is the one that is judged.
    let says = params.get("b-says").map(|label| {
        let test = |name: &str| {
            let label = format!("{}.label={}", quote_system(name), quote(label));
            [label].into_iter().chain(verdict(name)).collect::<Vec<_>>().join(" and ")
        };
        let each = || evaluation.having(metric).map(|judged| test(judged.name())).collect::<Vec<_>>();
        match system {
            ANY => format!("({})", each().join(" or ")),
            EVERY => each().join(" and "),
            name => test(name),
        }
    });
    let says = says.or_else(|| verdict(system));
    let right = params.get("b-right").map(|name| format!("right({})", subject(name)));
    let count = evaluation.having(metric).count();
    let metric = metric.name();
    let below = params.get("b-below").unwrap_or("70");
    let from = params.get("b-from").unwrap_or("100");
    let low = params.get("b-low").or(params.get("b-below").and(Some(ANY))).map(|name| match name {
        ANY => format!("reaching({metric},{below})<{count}"),
        EVERY => format!("reaching({metric},{below})=0"),
        name => format!("{}.{metric}<{below}", quote_system(name)),
    });
    let high = params.get("b-high").or(params.get("b-from").and(Some(ANY))).map(|name| match name {
        ANY => format!("reaching({metric},{from})>0"),
        EVERY => format!("reaching({metric},{from})={count}"),
        name => format!("{}.{metric}>={from}", quote_system(name)),
    });
    let word = |field: &str, name: &str| params.get(name).map(|value| in_any_case(field, value.trim()));
    // A token such as "didn't" may be several words.
    let token = params.get("b-form").filter(|form| form.trim().contains(['\'', '’']));
    let form = token.map(|token| quote(token.trim())).or_else(|| word("form", "b-form"));
    let head = word("head.form", "b-head");
    let gold = [form, equals("tag", "b-tag"), equals("label", "b-label"), head, equals("head.tag", "b-head-tag")];
    let within = params.get("b-within").map(|query| typed::as_part(evaluation, &typed::read(evaluation, query).query));
    [within].into_iter().chain(gold).chain([says, right, low, high]).flatten().collect::<Vec<_>>().join(" and ")
}

pub struct Builder {
    pub tag: Select,
    pub label: Select,
    pub head_tag: Select,
    /// What a system says of the word.
    pub verdicts: [Select; 4],
    /// Who scores low on the sentence, and who high.
    pub low: Select,
    pub high: Select,
    pub is_in_use: bool,
    /// The search that was typed, which the form narrows.
    pub within: String,
}

impl Builder {
    pub fn new(evaluation: &Evaluation, params: &Params, metric: Metric) -> Self {
        let is_built = params.value("q") == build(evaluation, params, metric);
        let values = |name: &'static str, label: &'static str, values: &BTreeSet<&str>| {
            let values = values.iter().filter(|value| **value != "_").take(MOST_VALUES).map(|&value| (value, value));
            Select::new(name, label, params.value(name), [("", "anything")].into_iter().chain(values))
        };
        let systems = |name: &'static str, label: &'static str, firsts: &[(&str, &str)]| {
            let names = evaluation.systems.iter().map(Judged::name).map(|name| (name, name));
            Select::new(name, label, params.value(name), firsts.iter().copied().chain(names))
        };
        let labels = evaluation.labels.iter().collect();
        let tags = evaluation.gold().tag_names.iter().filter(|tag| !tag.contains('=')).collect();
        let open = [("", "(leave open)"), (ANY, "any system"), (EVERY, "every system")];
        let verdicts =
            [("", "right or wrong"), ("wrong", "wrong"), ("wrong-uas", "wrong about the head"), ("right", "right")];
        Self {
            tag: values("b-tag", "Its tag is", &tags),
            label: values("b-label", "Its label is", &labels),
            head_tag: values("b-head-tag", "Its head's tag is", &tags),
            verdicts: [
                systems("b-system", "The system", &[("", "any system"), (EVERY, "every system")]),
                values("b-says", "says", &labels),
                Select::new("b-verdict", "and is", params.value("b-verdict"), verdicts),
                systems("b-right", "while this one is right", &open[..2]),
            ],
            low: systems("b-low", "On the sentence, this system", &open),
            high: systems("b-high", "and this system", &open),
            within: params.value(if is_built { "b-within" } else { "q" }).to_owned(),
            is_in_use: FIELDS.iter().any(|name| params.get(name).is_some()),
        }
    }
}
