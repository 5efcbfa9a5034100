//! The playground: edit a tree, and watch its scores and roles change.

use askama::Template;
use axum::extract::Path;
use axum::response::Html;

use super::diff::terms;
use super::doubts::{DoubtList, doubts};
use super::editor::{Editor, edited, judged, with_tree};
use super::frame::{Anchor, Select};
use super::models::{Models, sense_selects, trust_select};
use super::passage::{Stage, stage};
use super::{Page, render};
use crate::app::Error;
use crate::app::activity::Purpose;
use crate::app::lesson::{self, Copied};
use crate::app::links::{DEMO_PREFIX, LinkContent};
use crate::app::resplitting::Edited;
use crate::pipeline::parse::card::ParserCard;
use crate::web::params::Params;
use crate::web::problem::{Details, Reply};
use crate::web::urls::Urls;
use crate::web::{Site, State};
use parselens_core::corpus::language::looks_english;
use parselens_core::corpus::{Choice, DependencyTree, Head, PhraseTree, excerpt, is_well_formed};
use parselens_core::eval::view::roles::{ArgumentView, PredicateView, PropositionView, SentenceRoles, TreeRoles};
use parselens_core::eval::view::sentence::SentenceView;
use parselens_core::eval::{Metric, Options};
use parselens_core::render::glossary::{self, Definition};
use parselens_core::render::passage::STAGES;
use parselens_core::render::phrase_tree;

/// A link, at the sentence that the parameters name.
pub struct Playing {
    pub sentences: Vec<Copied>,
    /// Its place among them.
    pub at: usize,
    /// As the parameters leave it.
    pub tree: DependencyTree,
    pub expiry: Option<jiff::Timestamp>,
}

/// The parameter that holds another sentence's edits, as a query string of their own.
fn edits_name(index: usize) -> String {
    format!("tree-{}", index + 1)
}

impl Playing {
    /// Every sentence's tree, as the parameters leave it.
    pub fn all_trees(&self, params: &Params) -> Reply<Vec<DependencyTree>> {
        let tree = |(index, copied): (usize, &Copied)| {
            if index == self.at {
                return Ok(self.tree.clone());
            }
            edited(copied, None, &Params::parse(params.value(&edits_name(index)).as_bytes()))
        };
        self.sentences.iter().enumerate().map(tree).collect()
    }

    /// Every sentence with its tree.
    pub fn into_text(self, params: &Params) -> Reply<Vec<Edited>> {
        let trees = self.all_trees(params)?;
        Ok(self.sentences.into_iter().zip(trees).map(|(copied, tree)| Edited { copied, tree }).collect())
    }

    /// The parameters for another sentence, which keep the edits to all.
    fn turned_to(&self, index: usize, params: &Params) -> Params {
        let edits = with_tree(&Params::default(), &self.sentences[self.at].start(None), &self.tree);
        let all =
            params.keeping(|name| name.starts_with("tree-") || ["model", "trust", "any-language"].contains(&name));
        let all = all.with(&edits_name(self.at), edits.to_string().trim_start_matches('?'));
        let there = all.without(&[&edits_name(index)]).with("sentence", index + 1);
        Params::parse(
            format!("{}&{}", there.to_string().trim_start_matches('?'), all.value(&edits_name(index))).as_bytes(),
        )
    }
}

/// The parameters that open a text at one sentence, with the edits to all.
pub fn with_edits(params: &Params, text: &[Edited], at: usize) -> Params {
    let mut params = params.only(&["model", "trust", "any-language"]);
    if at > 0 {
        params = params.with("sentence", at + 1);
    }
    for (index, Edited { copied, tree }) in text.iter().enumerate() {
        let start = copied.start(None);
        if index == at {
            params = with_tree(&params, &start, tree);
        } else if *tree != start {
            let edits = with_tree(&Params::default(), &start, tree).to_string();
            params = params.with(&edits_name(index), edits.trim_start_matches('?'));
        }
    }
    params
}

pub async fn open(site: &Site, id: &str, params: &Params) -> Reply<Playing> {
    let (LinkContent { purpose, sentences }, expiry) = site.app.link(id).await?;
    // An exercise's link must not open here, where its answer would show.
    if purpose != Purpose::Playground {
        return Err(Error::NotFound("link").into());
    }
    let number = params.number::<usize>("sentence")?.unwrap_or(1);
    let at = number.checked_sub(1).ok_or(Error::NotFound("sentence"))?;
    let tree = edited(sentences.get(at).ok_or(Error::NotFound("sentence"))?, None, params)?;
    Ok(Playing { sentences, at, tree, expiry })
}

/// What to do next, which stands by the tree.
#[derive(Template)]
#[template(path = "next-step.html")]
struct NextStep<'a> {
    address: &'a str,
    is_tree: bool,
    has_gold: bool,
    lacks_labels: bool,
    /// The link's sentences.
    count: usize,
}

/// A score with its arithmetic.
struct WorkedScore {
    metric: Metric,
    term: Option<&'static Definition>,
    percent: String,
    working: String,
}

fn sums(view: &SentenceView) -> Vec<WorkedScore> {
    let sum = |&metric: &Metric| {
        let score = view.trees.last()?.scores?[metric]?;
        let what = match metric {
            Metric::Las => "heads with their labels",
            Metric::Uas => "heads",
            Metric::Ls => "labels",
        };
        let percent = format!("{:.2}", score.percent?);
        let working = format!("{} of {} {what}", score.correct, score.gold);
        Some(WorkedScore { metric, term: glossary::metric(metric.title()), percent, working })
    };
    Metric::ALL.iter().filter_map(sum).collect()
}

#[derive(Template)]
#[template(path = "playground.html")]
struct Playground<'a> {
    urls: &'a Urls,
    id: &'a str,
    address: String,
    params: &'a Params,
    words: Vec<String>,
    text: String,
    /// The link's sentences, if it has several.
    sentences: Vec<Anchor>,
    /// The name of the parser that gave the starting tree, and its card if the server still has it.
    parser: Option<(String, Option<ParserCard>)>,
    is_foreign: bool,
    /// Whether a parser can read it again, and whether a sentence follows it.
    is_parsed: bool,
    has_next: bool,
    phrase_tree: Option<String>,
    /// The roles on that phrase tree, set against those on the dependency tree.
    phrase_roles: Option<TreeRoles>,
    editor: Editor,
    lacks_labels: bool,
    sums: Vec<WorkedScore>,
    roles: Option<&'a SentenceRoles>,
    models: Models,
    problem: Option<Details>,
    predicate: Option<usize>,
    /// Counted from 0, with its drawing once it is asked for.
    stage: Option<(usize, Stage)>,
    terms: Vec<&'static Definition>,
    expiry: Option<String>,
}

impl Playground<'_> {
    const STAGES: [(&'static str, &'static str); 3] = STAGES;

    /// What the form passes on as it is.
    fn kept(&self) -> Params {
        self.params.keeping(|name| name == "sentence" || name == "any-language" || name.starts_with("tree-"))
    }

    fn is_at(&self, stage: usize) -> bool {
        self.stage.as_ref().is_some_and(|(shown, _)| *shown == stage)
    }

    /// The propositions that have or have lost an argument, each with the same predicate's on the phrase tree.
    fn propositions(&self) -> Vec<(&PropositionView, Option<&PropositionView>)> {
        let all = self.roles.and_then(|roles| roles.trees.last()).into_iter().flat_map(|tree| &tree.propositions);
        let beside = |proposition: &PropositionView| {
            self.phrase_roles.as_ref()?.propositions.iter().find(|other| other.predicate == proposition.predicate)
        };
        let has_any =
            |proposition: &PropositionView| !proposition.arguments.is_empty() || !proposition.missing.is_empty();
        all.map(|proposition| (proposition, beside(proposition)))
            .filter(|&(proposition, other)| has_any(proposition) || other.is_some_and(has_any))
            .collect()
    }

    fn words_of(&self, argument: &ArgumentView) -> String {
        self.words[argument.start - 1..argument.end].join(" ")
    }

    fn caption(argument: &ArgumentView) -> String {
        match argument.core {
            Some(_) => format!("{}, {}", argument.role, argument.gloss()),
            None => argument.meaning.clone().unwrap_or_else(|| argument.role.clone()),
        }
    }

    fn model_selects(&self) -> [Select; 2] {
        [self.models.select(), trust_select(self.params.choice("trust").ok().flatten().unwrap_or_default())]
    }

    fn here(&self) -> String {
        format!("{}{}", self.address, self.params)
    }

    /// A roleset changes no role, so only frames are offered.
    fn frame_selects(&self) -> Vec<(String, Select)> {
        self.roles.filter(|roles| roles.has_frames()).map(sense_selects).unwrap_or_default()
    }

    fn split_select(&self) -> Select {
        let words = self.words.iter().enumerate().skip(1);
        let options = words.map(|(index, form)| ((index + 1).to_string(), format!("{} {}", index + 1, excerpt(form))));
        Select::new("before", "A new sentence begins with", "", options)
    }

    fn predicate_select(&self) -> Select {
        let predicates = self.roles.into_iter().flat_map(|roles| &roles.predicates);
        let options = predicates.map(|predicate| (predicate.id.to_string(), excerpt(&predicate.form)));
        Select::new("predicate", "For the predicate", &self.predicate.unwrap_or_default().to_string(), options)
    }
}

/// A narrow tree may shrink to fit a phone, and a wide one scrolls.
fn inline_phrase_tree(tree: &PhraseTree, words: &[(&str, &str)]) -> String {
    const NARROW: f64 = 520.0;
    let drawing = phrase_tree::draw(tree, words);
    drawing.inline(if drawing.width <= NARROW { "phrases narrow" } else { "phrases" })
}

pub async fn show(site: State, Path(id): Path<String>, params: Params) -> Page {
    let playing = open(&site, &id, &params).await?;
    let Playing { sentences, at, tree, expiry } = &playing;
    let copied = &sentences[*at];
    let address = site.urls.link(&id, Purpose::Playground);
    let gold = copied.gold.as_ref().map(lesson::tree);
    let (evaluation, mut view) = judged(copied, None, gold.as_ref(), tree, Options::default())?;
    let phrases = copied.parser_notes.as_ref().and_then(|notes| notes.phrases.as_ref());
    view.trees.extend(phrases.map(|tree| view.trees[0].with_phrases("phrases", tree)));
    let (mut roles, problem) = match site.roles(&id, &evaluation, &view, &params.without(&["beside"]).typed()?).await {
        Ok(roles) => (Some(roles), None),
        Err(problem) => (None, Some(*problem.0)),
    };
    let mut phrase_roles = None;
    if phrases.is_some() {
        view.trees.pop();
        phrase_roles = roles.as_mut().and_then(|roles| roles.trees.pop());
        // The roles that the phrase tree lacks are already shown beside it, on the dependency tree.
        for proposition in phrase_roles.iter_mut().flat_map(|tree| &mut tree.propositions) {
            proposition.missing.clear();
        }
    }
    let predicates = || roles.iter().flat_map(|roles| &roles.predicates);
    let wanted = params.number::<usize>("predicate")?;
    let is_root = |predicate: &&PredicateView| tree.heads[predicate.id - 1] == Head::ROOT;
    let predicate = predicates()
        .find(|predicate| Some(predicate.id) == wanted)
        .or(predicates().find(is_root))
        .or(predicates().next());
    let stage = match (predicate, params.number::<usize>("stage")?) {
        (Some(predicate), Some(number @ 1..=3)) => {
            Some((number - 1, stage(&site, copied, tree, predicate, number - 1, &params).await?))
        }
        _ => None,
    };
    let doubts = doubts(copied, tree, &params);
    let marks: Vec<(usize, String)> = doubts
        .iter()
        .filter(|doubt| doubt.is_doubtful)
        .map(|doubt| (doubt.word, doubt.present.percent.clone()))
        .collect();
    let mut editor = Editor::new(copied, None, tree, &view, roles.as_ref(), &marks);
    let lacks_labels = tree.heads.iter().zip(&tree.labels).any(|(head, label)| *head != Head::MISSING && label == "_");
    let is_tree = is_well_formed(&tree.heads);
    let has_gold = gold.is_some();
    let Html(next_step) =
        render(&NextStep { address: &address, is_tree, has_gold, lacks_labels, count: sentences.len() })?;
    let Html(doubt_list) = render(&DoubtList { address: &address, doubts: &doubts })?;
    editor.under = next_step + doubt_list.as_str();
    let tagged: Vec<(&str, &str)> = copied
        .words
        .iter()
        .map(|word| (word.form.as_str(), if word.xpos == "_" { &*word.upos } else { &*word.xpos }))
        .collect();
    let parser_name = copied.parser_notes.as_ref().and(copied.trees.first()).map(|(name, _)| name);
    let card = site.app.parsers().into_iter().find(|card| Some(&card.name) == parser_name);
    let anchor = |(index, sentence): (usize, &Copied)| {
        let href = format!("{address}{}", playing.turned_to(index, &params));
        Anchor::new(format!("{}. {}", index + 1, excerpt(&sentence.text())), href).current_if(index == *at)
    };
    render(&Playground {
        text: copied.text(),
        is_parsed: copied.parser().is_some(),
        has_next: at + 1 < sentences.len(),
        sentences: if sentences.len() > 1 { sentences.iter().enumerate().map(anchor).collect() } else { Vec::new() },
        is_foreign: card.as_ref().is_some_and(|card| card.english)
            && !looks_english(sentences.iter().flat_map(|sentence| &sentence.words).map(|word| word.form.as_str())),
        parser: parser_name.map(|name| (name.clone(), card)),
        phrase_tree: phrases.map(|tree| inline_phrase_tree(tree, &tagged)),
        phrase_roles,
        lacks_labels,
        urls: &site.urls,
        id: &id,
        address: address.clone(),
        params: &params,
        words: copied.forms(),
        editor,
        sums: sums(&view),
        terms: terms(&view, roles.as_ref()),
        roles: roles.as_ref(),
        models: Models::new(&site, &params.only(&["model"])),
        problem,
        predicate: predicate.map(|predicate| predicate.id),
        stage,
        expiry: expiry.map(super::date),
    })
}
