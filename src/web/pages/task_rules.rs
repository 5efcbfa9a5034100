//! The form for a task's rules.

use askama::Template;
use axum::body::Bytes;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect, Response};

use super::frame::{Frame, Select};
use super::{Page, question, render, settings_bar};
use crate::app::Error;
use crate::app::activity::{Activity, AnswerKind};
use crate::app::tasks::{Feedback, InputKind, Leaderboard, Request, RuleChanges, Rules, starting_settings};
use crate::web::access::Visitor;
use crate::web::params::Params;
use crate::web::problem::{Problem, Reply};
use crate::web::query::SettingsQuery;
use crate::web::urls::Urls;
use crate::web::{Site, State, in_place, stored};
use parselens_core::corpus::{Choice, counted};
use parselens_core::eval::{Measure, Options};
use parselens_core::render::settings::described;

#[derive(Template)]
#[template(path = "task-rules.html")]
pub struct RulesForm {
    /// Whether gold is a UD treebank. Stored rules name their preset, and so need not know.
    is_ud: bool,
    /// What each field holds.
    values: Params,
    /// Whether marks have been given, so that what decides them is shown and not offered.
    is_fixed: bool,
    was_refused: bool,
}

impl askama::filters::HtmlSafe for RulesForm {}

impl RulesForm {
    /// It has what was typed, if `params` come from a refused form.
    pub fn of(rules: &Rules, params: &Params, is_fixed: bool) -> Self {
        let deadline = rules.deadline().map(|time| time.strftime("%Y-%m-%dT%H:%M").to_string());
        let values = Params::parse(rules.query().as_bytes())
            .with("title", rules.title.as_deref().unwrap_or_default())
            .with("instructions", rules.instructions.as_deref().unwrap_or_default())
            .with("deadline", deadline.unwrap_or_default())
            .with("tries", rules.tries.map(|tries| tries.to_string()).unwrap_or_default())
            .with("roster", rules.roster.join("\n"))
            .with("seen", serde_json::to_string(rules).unwrap_or_default())
            .with("answer", rules.answer.name())
            .with("input", rules.input.name())
            .with("feedback", rules.feedback.name())
            .with("leaderboard", rules.leaderboard.name());
        Self {
            is_ud: false,
            values: params.refused_form().filter(|typed| typed.get("feedback").is_some()).cloned().unwrap_or(values),
            is_fixed,
            was_refused: params.problem().is_some(),
        }
    }

    fn select<C: Choice>(&self, name: &'static str, label: &'static str, texts: &[&str]) -> Select {
        Select::new(
            name,
            label,
            self.values.value(name),
            C::ALL.iter().map(|choice| choice.name()).zip(texts.iter().copied()),
        )
    }

    fn answer_selects(&self) -> [Select; 2] {
        let answers = [
            "By uploading a file",
            "In the editor: attach the words",
            "In the editor: label the arcs",
            "In the editor: find a parser's errors",
        ];
        [
            self.select::<AnswerKind>("answer", "How it is answered", &answers),
            self.select::<InputKind>("input", "What they are given", &["The words and sentences", "Raw text"]),
        ]
    }

    fn feedback_selects(&self) -> [Select; 2] {
        [
            self.select::<Feedback>(
                "feedback",
                "After handing in, they are told",
                &[
                    "That it was accepted",
                    "Their score on 30% of the sentences",
                    "Practice: their score",
                    "Practice: their score and the right trees",
                ],
            ),
            self.leaderboard_select(),
        ]
    }

    /// A new task's may be left to follow how it is answered.
    fn leaderboard_select(&self) -> Select {
        let chosen = self.values.value("leaderboard");
        let usual = chosen.is_empty().then_some(("", "Shown for files, hidden for the editor"));
        let names = Leaderboard::ALL.iter().map(|choice| choice.name());
        let choices = names.zip(["Shown, with names", "Shown, without names", "Hidden"]);
        Select::new("leaderboard", "The leaderboard", chosen, usual.into_iter().chain(choices))
    }

    /// The settings that the menus show.
    fn options(&self) -> Options {
        let is_in_a_menu = |name: &str| !["map", "only"].contains(&name) && !self.values.value(name).is_empty();
        self.values.keeping(is_in_a_menu).typed::<SettingsQuery>().unwrap_or_default().options
    }

    fn scoring(&self) -> String {
        described(&self.options())
    }

    fn settings(&self) -> Vec<Select> {
        let mut selects = settings_bar::selects(&self.options(), self.is_ud, &self.values, "");
        let metrics = Measure::ALL.iter().map(|measure| (measure.name(), measure.title()));
        let metrics = [("", "LAS, or UAS for attaching")].into_iter().chain(metrics);
        selects[0] = Select::new("metric", "Metric", self.values.value("metric"), metrics).helped(selects[0].help);
        selects
    }
}

/// The rules that the form gives, with their settings read. A form whose marks are fixed has no `answer`.
pub fn read(site: &Site, visitor: &Visitor, form: &Params) -> Reply<Request> {
    let text = |name: &str| Some(form.get(name).map(str::to_owned));
    // Without a script, the browser sends a time with no zone, which the form says is UTC.
    let deadline =
        form.get("deadline").map(|time| if time.ends_with('Z') { time.to_owned() } else { format!("{time}Z") });
    let answer = form.choice::<AnswerKind>("answer")?;
    let usual =
        answer.map(|answer| if answer == AnswerKind::Editor(Activity::Attach) { Measure::Uas } else { Measure::Las });
    let changes = RuleChanges {
        title: text("title"),
        instructions: text("instructions"),
        deadline: Some(deadline),
        tries: Some(form.number("tries")?),
        roster: Some(Some(
            form.value("roster").lines().map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect(),
        )),
        answer,
        // The form hides this for a task in the editor.
        input: if answer.is_some_and(|kind| kind != AnswerKind::File) {
            Some(InputKind::Words)
        } else {
            form.choice("input")?
        },
        metric: form.choice("metric")?.or(usual),
        feedback: form.choice("feedback")?,
        leaderboard: form.choice("leaderboard")?,
        ..RuleChanges::default()
    };
    Ok(Request {
        changes,
        settings: answer.map(|_| stored::parse(&form.shared_and(&[]).to_string())).transpose()?,
        seen: form.read("seen", |json| serde_json::from_str(json).map_err(|_| "load the page again".to_owned()))?,
        giver: question::giver(site, visitor, form),
    })
}

#[derive(Template)]
#[template(path = "task-new.html")]
struct NewTask<'a> {
    urls: &'a Urls,
    frame: &'a Frame,
    size: String,
    form: RulesForm,
}

pub async fn new(site: State, Path(id): Path<String>, params: Params) -> Page {
    let frame = Frame::new(&site.urls, &site.open_page(&id, &params).await?, &params, "/tasks");
    let gold = frame.comparison().gold();
    let answer = params.choice("answer")?.unwrap_or_default();
    let settings = params.shared_and(&[]);
    let query = starting_settings(settings.to_string().trim_start_matches('?'), answer);
    let mut form = RulesForm::of(&Rules { settings: query, ..Rules::usual(answer) }, &params, false);
    form.is_ud = frame.comparison().is_ud();
    if params.problem().is_none() {
        form.values = form.values.with("metric", settings.value("metric")).with("leaderboard", "");
    }
    let size = format!("{} and {}", counted(gold.sentence_count(), "sentence"), counted(gold.word_count(), "word"));
    render(&NewTask { urls: &site.urls, frame: &frame, size, form })
}

pub async fn create(
    site: State,
    Path(id): Path<String>,
    visitor: Visitor,
    params: Params,
    body: Bytes,
) -> Reply<Response> {
    let form = Params::parse(&body);
    let problem: Problem = match read(&site, &visitor, &form) {
        Ok(request) => match site.app.create_task(&id, request).await {
            Ok((task, _)) => {
                let results = site.urls.page(&id, &format!("/tasks/{}", task.record.id), &Params::default());
                return Ok(Redirect::to(&results).into_response());
            }
            Err(asked @ Error::Unconfirmed(_)) => return question::ask(&site, asked, &form),
            Err(error) => error.into(),
        },
        Err(problem) => problem,
    };
    in_place::form(problem, (params, form), |params| new(site, Path(id), params)).await
}
