//! What the owner of a task chooses.

use indexmap::IndexMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::names::{checked_roster, merged_roster};
use crate::app::activity::{Activity, AnswerKind};
use crate::app::edits::present;
use crate::app::settings_query::SettingsQuery;
use crate::app::{Error, Result};
use crate::pipeline::names;
use crate::store::EntryRecord;
use parselens_core::corpus::{Choice, choice, excerpt};
use parselens_core::eval::{Measure, Options};

const LONGEST_INSTRUCTIONS: usize = 10_000;

choice! {
    /// What is given out.
    pub enum InputKind {
        /// Gold's words and sentence breaks.
        Words = "words",
        /// Only its running text.
        Text = "text",
    }
}

choice! {
    /// What a participant is told while the task is open.
    pub enum Feedback {
        /// That the try was accepted.
        None = "none",
        /// The score on 30% of the sentences. The mark is the score on the others.
        Part = "part",
        /// The score. It is for practice, since many scores give gold away.
        Totals = "totals",
        /// The score, and gold's trees beside their own. It is for practice.
        Diff = "diff",
    }
}

choice! {
    pub enum Leaderboard {
        Names = "names",
        Anonymous = "anonymous",
        Hidden = "hidden",
    }
}

choice! {
    pub enum TaskState {
        Open = "open",
        Closed = "closed",
        /// Closed, with gold shown to anyone who has the task's link.
        Revealed = "revealed",
    }
}

/// They are stored as JSON, so they may only gain fields.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Rules {
    pub title: Option<String>,
    pub instructions: Option<String>,
    /// In seconds since 1970.
    pub deadline: Option<i64>,
    pub tries: Option<u32>,
    pub answer: AnswerKind,
    pub input: InputKind,
    /// A query string, without the metric.
    pub settings: String,
    pub metric: Measure,
    pub feedback: Feedback,
    pub leaderboard: Leaderboard,
    pub state: TaskState,
    /// Tasks that were stored without it tell kept marks only once they are revealed.
    #[serde(default)]
    pub tells_at_close: bool,
    /// If there are any names, only these people can hand in.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub roster: Vec<String>,
    /// An exercise takes no name and no try, and checks any sentence on request.
    #[serde(skip)]
    pub is_exercise: bool,
}

/// What is left out takes its default in a new task, and otherwise stays as it is. `null` clears the first five.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RuleChanges {
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<String>, max_length = 100)]
    pub title: Option<Option<String>>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<String>, max_length = 10000)]
    pub instructions: Option<Option<String>>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<String>, format = DateTime)]
    pub deadline: Option<Option<String>>,
    /// For each participant.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<u32>, minimum = 1)]
    pub tries: Option<Option<u32>>,
    /// Names. Each then gets a private link from the owner, and nobody else can hand in.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<Vec<String>>)]
    pub roster: Option<Option<Vec<String>>>,
    pub answer: Option<AnswerKind>,
    pub input: Option<InputKind>,
    /// A query string such as `preset=ud`. A new task starts from the comparison's stored settings.
    pub settings: Option<String>,
    /// Unless given, that of `settings`, or else `las`; but `uas` for `attach`.
    pub metric: Option<Measure>,
    pub feedback: Option<Feedback>,
    /// Unless given, `names` for a file and `hidden` for the editor.
    pub leaderboard: Option<Leaderboard>,
    pub state: Option<TaskState>,
}

/// A query string without some names, and with each other name once.
fn without(query: &str, names: &[&str]) -> String {
    let pairs = form_urlencoded::parse(query.as_bytes()).filter(|(name, _)| !names.contains(&&**name));
    let pairs: IndexMap<_, _> = pairs.map(|(name, value)| (name, value.trim().to_owned())).collect();
    form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}

fn deadline(text: &str) -> Result<i64> {
    let advice = |_| format!("deadline: '{}' is not a time such as 2027-03-01T18:00:00+01:00", excerpt(text));
    Ok(text.parse::<Timestamp>().map_err(advice).map_err(Error::Invalid)?.as_second())
}

fn filled(text: Option<String>) -> Option<String> {
    text.map(|text| text.trim().replace("\r\n", "\n")).filter(|text| !text.is_empty())
}

impl RuleChanges {
    /// Without what a form only repeats of the rules that it was drawn from, so that an older tab undoes nothing.
    pub(super) fn beyond(self, seen: &Rules, present: &Rules) -> Result<Self> {
        let minute = |text: &Option<String>| text.as_deref().map(|text| deadline(text).ok().map(|second| second / 60));
        let counts_alike = match &self.settings {
            Some(settings) => {
                Rules { settings: without(settings, &["metric"]), ..seen.clone() }.options()? == seen.options()?
            }
            None => true,
        };
        Ok(Self {
            title: self.title.filter(|title| filled(title.clone()) != seen.title),
            instructions: self.instructions.filter(|text| filled(text.clone()) != seen.instructions),
            deadline: self.deadline.filter(|text| minute(text) != seen.deadline.map(|second| Some(second / 60))),
            tries: self.tries.filter(|&tries| tries != seen.tries),
            roster: self
                .roster
                .map(|names| Some(merged_roster(&seen.roster, names.unwrap_or_default(), &present.roster))),
            answer: self.answer.filter(|&answer| answer != seen.answer),
            input: self.input.filter(|&input| input != seen.input),
            settings: self.settings.filter(|_| !counts_alike),
            metric: self.metric.filter(|&metric| metric != seen.metric),
            feedback: self.feedback.filter(|&feedback| feedback != seen.feedback),
            leaderboard: self.leaderboard.filter(|&leaderboard| leaderboard != seen.leaderboard),
            state: self.state,
        })
    }
}

impl Rules {
    /// What a new task has unless it is told otherwise. A class's marks are not for each other.
    pub fn usual(answer: AnswerKind) -> Self {
        let leaderboard = if answer == AnswerKind::File { Leaderboard::Names } else { Leaderboard::Hidden };
        Self { answer, leaderboard, tells_at_close: true, ..Self::default() }
    }

    pub(super) fn of_exercise(activity: Activity) -> Self {
        Self {
            settings: Activity::SETTINGS.to_owned(),
            metric: activity.measure(),
            feedback: Feedback::Diff,
            is_exercise: true,
            ..Self::usual(AnswerKind::Editor(activity))
        }
    }

    /// `changes.settings` must be a query string of settings.
    pub(super) fn changed(&self, changes: RuleChanges) -> Result<Self> {
        let pairs = form_urlencoded::parse(changes.settings.as_deref().unwrap_or_default().as_bytes());
        let in_settings =
            pairs.filter(|(name, _)| name == "metric").last().and_then(|(_, name)| Measure::parse(&name).ok());
        let implied =
            if changes.answer == Some(AnswerKind::Editor(Activity::Attach)) { Some(Measure::Uas) } else { in_settings };
        let rules = Self {
            title: match changes.title {
                Some(title) => filled(title).map(|title| names::checked("task's title", &title)).transpose()?,
                None => self.title.clone(),
            },
            instructions: changes.instructions.map_or_else(|| self.instructions.clone(), filled),
            deadline: match changes.deadline {
                Some(text) => text.as_deref().map(deadline).transpose()?,
                None => self.deadline,
            },
            tries: changes.tries.unwrap_or(self.tries),
            answer: changes.answer.unwrap_or(self.answer),
            input: changes.input.unwrap_or(self.input),
            settings: without(changes.settings.as_ref().unwrap_or(&self.settings), &["metric"]),
            metric: changes.metric.or(implied).unwrap_or(self.metric),
            feedback: changes.feedback.unwrap_or(self.feedback),
            leaderboard: changes.leaderboard.unwrap_or(self.leaderboard),
            state: changes.state.unwrap_or(self.state),
            tells_at_close: self.tells_at_close,
            roster: match changes.roster {
                Some(names) => checked_roster(&names.unwrap_or_default())?,
                None => self.roster.clone(),
            },
            is_exercise: false,
        };
        // The form gives whole minutes.
        let [minute, minute_before] =
            [rules.deadline, self.deadline].map(|deadline| deadline.map(|second| second / 60));
        if minute != minute_before && rules.is_past_deadline(Timestamp::now()) {
            return Err(Error::Invalid("that deadline has passed already; to end the task now, close it".to_owned()));
        }
        if let Some(why) = rules.fault() {
            return Err(Error::Invalid(why));
        }
        Ok(rules)
    }

    fn fault(&self) -> Option<String> {
        let is_in_editor = self.answer != AnswerKind::File;
        let why = if self.tries == Some(0) {
            "a task needs at least 1 try; leave it out for no limit".to_owned()
        } else if self.instructions.as_ref().is_some_and(|text| text.chars().count() > LONGEST_INSTRUCTIONS) {
            format!("the instructions may have {LONGEST_INSTRUCTIONS} characters at most")
        } else if is_in_editor && self.input == InputKind::Text {
            "the editor shows gold's words, so only a task that is answered by a file can give out raw text".to_owned()
        } else if self.answer == AnswerKind::Editor(Activity::Attach) && self.metric != Measure::Uas {
            "attaching the words gives no labels, so it can be scored only by UAS".to_owned()
        } else if is_in_editor && self.metric.is_further() {
            "a task that is answered in the editor is scored by LAS, UAS or LS".to_owned()
        } else if self.answer == AnswerKind::Editor(Activity::Label) && self.metric == Measure::Uas {
            "a labelling task gives away the heads, so it cannot be scored by UAS".to_owned()
        } else {
            return None;
        };
        Some(why)
    }

    /// The settings with the metric, as a query string.
    pub fn query(&self) -> String {
        format!("{}&metric={}", self.settings, self.metric.name()).trim_start_matches('&').to_owned()
    }

    pub fn options(&self) -> Result<Options> {
        Ok(serde_urlencoded::from_str::<SettingsQuery>(&self.query()).map_err(Error::internal)?.options)
    }

    /// Whether both give an entry the same mark.
    pub(super) fn marks_like(&self, other: &Self) -> Result<bool> {
        let basis = |rules: &Self| {
            Ok::<_, Error>((
                rules.answer,
                rules.input,
                rules.metric,
                rules.feedback == Feedback::Part,
                rules.options()?,
            ))
        };
        Ok(basis(self)? == basis(other)?)
    }

    /// Without the roster, and the two settings that can name gold's labels and words.
    pub(super) fn public(&self) -> Self {
        Self { settings: without(&self.settings, &["only", "map"]), roster: Vec::new(), ..self.clone() }
    }

    pub fn deadline(&self) -> Option<Timestamp> {
        Timestamp::from_second(self.deadline?).ok()
    }

    pub fn is_past_deadline(&self, now: Timestamp) -> bool {
        self.deadline().is_some_and(|deadline| now > deadline)
    }

    /// Why nothing can be handed in at a time.
    pub fn why_closed(&self, now: Timestamp) -> Option<&'static str> {
        if self.state != TaskState::Open {
            Some("this task is closed")
        } else {
            self.is_past_deadline(now).then_some("the deadline has passed")
        }
    }

    /// Whether its marks are meant to be trusted. Any other task is for practice.
    pub fn is_marked(&self) -> bool {
        matches!(self.feedback, Feedback::None | Feedback::Part)
    }

    pub fn tells_mark(&self) -> bool {
        !self.is_marked()
            || self.state == TaskState::Revealed
            || (self.state == TaskState::Closed && self.tells_at_close)
    }

    /// Whether its marks still rest on gold that nobody has seen.
    pub(super) fn keeps_secret(&self) -> bool {
        self.is_marked() && self.state == TaskState::Open
    }

    /// Whether it gives out something of gold that another task with some of its sentences keeps back.
    pub(super) fn gives_away(&self, other: &Self, is_same_gold: bool) -> bool {
        let starts_from_gold = matches!(self.answer.activity(), Some(Activity::Label | Activity::FindError));
        let tells_the_same_part = is_same_gold && other.feedback == Feedback::Part;
        self.tells_mark()
            || (self.feedback == Feedback::Part && !tells_the_same_part)
            || (starts_from_gold && self.answer != other.answer)
    }

    /// The score of an entry that participants may know now.
    pub(super) fn told(&self, entry: &EntryRecord) -> Option<f64> {
        if self.tells_mark() { Some(entry.score) } else { entry.part_score }
    }
}
