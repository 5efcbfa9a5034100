//! An owner's tasks and links, as the home page and a comparison list them.

use crate::app::activity::Purpose;
use crate::app::links::LinkContent;
use crate::app::tasks::Task;
use crate::web::Site;
use crate::web::params::Params;
use crate::web::problem::Reply;
use parselens_core::corpus::{counted, excerpt};

pub struct Listed {
    pub name: String,
    pub href: String,
    pub detail: String,
    pub date: String,
}

impl Listed {
    pub fn new(name: impl Into<String>, href: String, detail: String, created_at: i64) -> Self {
        Self {
            name: name.into(),
            href,
            detail,
            date: super::date(jiff::Timestamp::from_second(created_at).unwrap_or_default()),
        }
    }
}

/// Those of one comparison, those of one browser, or all.
pub async fn tasks(
    site: &Site,
    comparison: Option<&str>,
    browser: Option<&str>,
    page: [usize; 2],
) -> Reply<Vec<Listed>> {
    let listed = |task: Task| {
        let record = &task.record;
        let closed = task.rules.why_closed(jiff::Timestamp::now());
        let href = site.urls.page(&record.comparison, &format!("/tasks/{}", record.id), &Params::default());
        let detail = format!("{} handed in; {}", record.entries, if closed.is_some() { "closed" } else { "open" });
        Listed::new(task.title(), href, detail, record.created_at)
    };
    Ok(site.app.list_tasks(comparison, browser, page).await?.into_iter().map(listed).collect())
}

pub async fn links(
    site: &Site,
    comparison: Option<&str>,
    browser: Option<&str>,
    page: [usize; 2],
) -> Reply<Vec<Listed>> {
    let listed = |(id, created_at, LinkContent { purpose, sentences }): (String, i64, LinkContent)| {
        let opening = excerpt(&sentences.first().map(|copied| copied.text()).unwrap_or_default());
        let size = if purpose == Purpose::Embed {
            String::new()
        } else {
            format!("{}: ", counted(sentences.len(), "sentence"))
        };
        let is_playground = purpose == Purpose::Playground && comparison.is_none();
        let href = if is_playground { site.urls.link(&id, purpose) } else { site.urls.path(&format!("/links/{id}")) };
        Listed::new(purpose.title(), href, format!("{size}{opening}"), created_at)
    };
    Ok(site.app.links(comparison, browser, page).await?.into_iter().map(listed).collect())
}
