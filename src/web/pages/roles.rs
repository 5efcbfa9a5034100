//! Roles: which tree gives the best semantic roles, and which of its errors matter.

use askama::Template;
use axum::extract::Path;

use super::blocks::Block;
use super::cautions::{Caution, cautions};
use super::frame::{Anchor, Frame, Select};
use super::models::{Models, trust_select};
use super::{Page, render};
use crate::app::jobs::JobState;
use crate::app::study::JobStatus;
use crate::web::State;
use crate::web::access::Visitor;
use crate::web::params::{MODEL, Params};
use crate::web::urls::Urls;
use parselens_core::corpus::language::is_english;
use parselens_core::corpus::{Choice, grouped};
use parselens_core::eval::roles::study::report::{StudyReport, SystemRoles};
use parselens_core::render::answer::Answer;
use parselens_core::render::spans::{Roles, SpanTable};

#[derive(Clone, Copy)]
struct View {
    name: &'static str,
    title: &'static str,
    tables: &'static [SpanTable],
}

const VIEWS: [View; 5] = [
    View {
        name: "scores",
        title: "Scores",
        tables: &[SpanTable::RoleScores, SpanTable::RolesAgainstLas, SpanTable::RoleDifferences],
    },
    View { name: "errors", title: "Which errors matter", tables: &[SpanTable::ErrorCosts, SpanTable::ErrorClasses] },
    View {
        name: "length",
        title: "Length and distance",
        tables: &[SpanTable::RolesByLength, SpanTable::RolesByDistance],
    },
    View { name: "role", title: "By role", tables: &[SpanTable::RolesByRole, SpanTable::RoleConfusion] },
    View { name: "corrections", title: "Oracle corrections", tables: &[SpanTable::RoleCorrections] },
];

#[derive(Template)]
#[template(path = "roles.html")]
struct RolesPage<'a> {
    urls: &'a Urls,
    frame: &'a Frame,
    report: &'a StudyReport,
    job: JobStatus,
    may_change: bool,
    models: &'a Models,
    answer: Option<Answer>,
    views: Vec<Anchor>,
    selects: Vec<Select>,
    cautions: Vec<Caution>,
    blocks: Vec<Block>,
}

impl RolesPage<'_> {
    fn has_model(&self) -> bool {
        self.frame.comparison().has_model_input()
    }

    /// How far the stage under way has come.
    fn reached(&self) -> usize {
        if self.job.labelled < self.job.sentences { self.job.labelled } else { self.job.analysed }
    }

    fn progress(&self) -> String {
        let stage = if self.job.labelled < self.job.sentences {
            "Labelling the trees"
        } else {
            "The scores are final. Correcting each class of error"
        };
        let counts = format!("{} of {} sentences", grouped(self.reached()), grouped(self.job.sentences));
        match (self.job.state, self.job.seconds_left) {
            (JobState::Queued, _) => "Starting…".to_owned(),
            (JobState::Cancelled, _) => format!("{stage}: cancelled at {counts}."),
            (JobState::Failed, _) => format!("{stage}: failed at {counts}. The server's log says why."),
            (_, Some(seconds @ ..90)) => format!("{stage}: {counts}, about {seconds} s left."),
            (_, Some(seconds)) => format!("{stage}: {counts}, about {} min left.", seconds.div_ceil(60)),
            (_, None) => format!("{stage}: {counts}."),
        }
    }

    fn action(&self, name: &str) -> String {
        // The page has said so, and its button says "anyway".
        let params =
            if self.is_foreign() { self.frame.params.with("any-language", true) } else { self.frame.params.clone() };
        self.frame.page(&format!("/roles/{name}"), &params)
    }

    fn is_foreign(&self) -> bool {
        self.models.in_use().any(|card| card.shipped) && !is_english(self.frame.comparison().gold())
    }

    fn status_url(&self) -> String {
        self.frame.api("/roles/job", &self.frame.params.only(&MODEL))
    }
}

fn selects(roles: Roles<'_>, view: &str, models: Option<&Models>) -> Vec<Select> {
    let reader = models.into_iter().flat_map(|models| [models.select(), trust_select(roles.report.trust)]);
    let suits: fn(&SystemRoles) -> bool = if view == "errors" { |system| !system.errors.is_empty() } else { |_| true };
    let system = roles.chosen(suits).filter(|_| matches!(view, "errors" | "role")).map(|chosen| {
        let names =
            roles.ranked().into_iter().filter(|system| suits(system)).map(|system| (&system.name, &system.name));
        Select::new("system", "In detail", &chosen.name, names)
    });
    reader.chain(system).collect()
}

pub async fn show(site: State, Path(id): Path<String>, visitor: Visitor, params: Params) -> Page {
    let opened = site.open_page(&id, &params).await?;
    let reader = params.model_choice(&opened)?;
    let models = Models::new(&site, &params.only(&MODEL));
    // The demo takes a few seconds, and on a hosted server nobody has the right to start its job.
    if id == crate::app::App::DEMO
        && models.why_unusable().is_none()
        && site.app.role_job_status(&opened, &reader).await?.state == JobState::None
    {
        site.app.start_role_job(&opened, &reader, params.languages()?).await?;
    }
    let opened = site.app.as_labelled(opened, &reader).await?;
    let (job, report) = site.app.study(&opened, &reader).await?;
    let may_change = site.may_change(&id, &visitor).await?;
    // Its links must lead to the same reading, wherever another trust is the default.
    let frame = Frame::new(&site.urls, &opened, &params.with("trust", reader.trust.name()), "/roles");
    site.compute(move || {
        let comparison = frame.comparison();
        let roles = Roles { comparison, report: &report, system: params.get("system"), is_complete: false };
        let chosen = VIEWS.into_iter().find(|view| Some(view.name) == params.get("view")).unwrap_or(VIEWS[0]);
        let anchor = |view: View| {
            Anchor::new(view.title, frame.here(&frame.params.shared_and(&MODEL).with("view", view.name)))
                .current_if(view.name == chosen.name)
        };
        render(&RolesPage {
            urls: &frame.urls,
            frame: &frame,
            report: &report,
            job,
            may_change,
            models: &models,
            answer: roles.answer(),
            views: VIEWS
                .into_iter()
                .filter(|view| view.name != "errors" || comparison.has_scores())
                .map(anchor)
                .collect(),
            selects: selects(roles, chosen.name, if comparison.has_model_input() { Some(&models) } else { None }),
            cautions: cautions(Some(&frame), comparison, &report.warnings),
            blocks: chosen
                .tables
                .iter()
                .filter_map(|&kind| Some(Block::of_spans(&frame, kind, roles.table(kind)?)))
                .collect(),
        })
    })
    .await
}

pub use self::job::{cancel, start};

mod job {
    use axum::response::Redirect;

    use super::{Params, Path, State};
    use crate::web::problem::Reply;

    pub async fn start(site: State, Path(id): Path<String>, params: Params) -> Reply<Redirect> {
        let opened = site.open_page(&id, &params).await?;
        site.app.start_role_job(&opened, &params.model_choice(&opened)?, params.languages()?).await?;
        Ok(Redirect::to(&site.urls.page(&id, "/roles", &params)))
    }

    pub async fn cancel(site: State, Path(id): Path<String>, params: Params) -> Reply<Redirect> {
        let opened = site.open_page(&id, &params).await?;
        site.app.cancel_role_job(&opened, &params.model_choice(&opened)?).await?;
        Ok(Redirect::to(&site.urls.page(&id, "/roles", &params)))
    }
}
