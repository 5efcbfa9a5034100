//! What the service keeps, and who may touch it. It owns the store, the caches and the queues.

pub mod access;
pub mod activity;
mod aids;
mod cache;
mod catalogue;
mod comparisons;
mod demo;
mod edits;
mod error_tags;
mod files;
mod gate;
mod gold;
pub mod jobs;
mod judging;
pub mod lesson;
pub mod links;
pub mod parsing;
pub mod resplitting;
mod rewording;
mod roles;
mod settings;
pub mod settings_query;
mod shown;
pub mod study;
pub mod suites;
pub mod tasks;
mod upkeep;
mod workers;

use std::sync::Arc;

use self::cache::Loaded;
use self::catalogue::Catalogue;
pub use self::comparisons::{Created, NewComparison, Opened};
pub use self::demo::{demo_upload, pristine_demo};
pub use self::edits::{Edit, SystemEdit};
pub use self::gate::{Client, Gate};
pub use self::gold::NewGold;
pub use self::settings::{ParsedSettings, StoredSettings};
use self::workers::Workers;
use crate::pipeline;
use crate::pipeline::models::Loadable;
use crate::pipeline::parse::card::ParserCard;
use crate::pipeline::roles::card::ModelCard;
use crate::store::{self, Store};
pub use crate::store::{DATABASE_FILE, EntryRecord, ErrorTag, FileRecord, Record, TryRecord, backup, check_version};
use parselens_core::corpus::Refusal;
use parselens_core::eval::query::QueryError;
use parselens_core::formats::Limits;
use parselens_models::nn::encoder::recent;
use parselens_models::nn::folder::Folder;
use parselens_models::nn::{Device, Host};
use parselens_models::parser::Parser;
use parselens_models::srl::Model;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Several(pipeline::Refusals),
    #[error(transparent)]
    Query(#[from] QueryError),
    /// A request that cannot be met as it stands, and why.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    TooLarge(String),
    /// What a task's rules do not allow, and why.
    #[error("{0}")]
    Forbidden(String),
    /// What a change would give away, for its maker to agree to first.
    #[error("{0}")]
    Unconfirmed(String),
    /// What was not found.
    #[error("there is no such {0}")]
    NotFound(&'static str),
    #[error("the comparison was changed by someone else at the same time; try again")]
    Conflict,
    #[error("the server is busy; try again in a moment")]
    Busy,
    #[error("this took longer than the {} seconds that the server allows, and was stopped", .0.as_secs())]
    TooSlow(std::time::Duration),
    /// A stored file's name.
    #[error("the stored copy of {0} is damaged")]
    Damaged(String),
    #[error("the server's disk is full; nothing was stored")]
    DiskFull,
    #[error("the server's storage quota is used up; nothing was stored")]
    OverQuota,
    #[error("{0:#}")]
    Internal(Arc<anyhow::Error>),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn internal(error: impl Into<anyhow::Error>) -> Self {
        Self::Internal(Arc::new(error.into()))
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        use std::io::ErrorKind::{QuotaExceeded, StorageFull};
        if matches!(error.kind(), StorageFull | QuotaExceeded) { Self::DiskFull } else { Self::internal(error) }
    }
}

impl From<store::Error> for Error {
    fn from(error: store::Error) -> Self {
        match error {
            store::Error::Busy => Self::Busy,
            store::Error::DiskFull => Self::DiskFull,
            store::Error::OverQuota => Self::OverQuota,
            store::Error::Other(error) => Self::internal(error),
        }
    }
}

impl From<pipeline::Error> for Error {
    fn from(error: pipeline::Error) -> Self {
        match error {
            pipeline::Error::Refused(refusal) => Self::Refused(refusal),
            pipeline::Error::Several(refusals) => Self::Several(refusals),
            pipeline::Error::Query(error) => Self::Query(error),
            pipeline::Error::Invalid(why) => Self::Invalid(why),
            pipeline::Error::TooLarge(why) => Self::TooLarge(why),
            pipeline::Error::Internal(error) => {
                error.downcast::<std::io::Error>().map_or_else(Self::internal, Self::from)
            }
        }
    }
}

pub struct App {
    pub limits: Limits,
    /// Days after which comparisons and links are deleted.
    pub expire_days: Option<u32>,
    /// Large uploads wait in it, since the system's temporary folder may be in memory.
    data_dir: std::path::PathBuf,
    store: Store,
    workers: Workers,
    /// The part of the caches' budget that is for `comparisons`.
    comparison_bytes: usize,
    /// By id and [`Record::version`].
    comparisons: moka::future::Cache<(String, u64), Arc<Loaded>>,
    /// What marking needs of each task.
    tasks: tasks::Materials,
    host: Host,
    parsers: Catalogue<Parser>,
    role_models: Catalogue<Model>,
    parse_queue: parsing::Queue,
    role_queue: roles::Queue,
    role_results: jobs::RoleResults,
    /// Wakes the runners of jobs.
    jobs_changed: tokio::sync::watch::Sender<()>,
    stopping: tokio::sync::watch::Sender<bool>,
}

pub struct Config {
    pub data_dir: std::path::PathBuf,
    pub limits: Limits,
    /// Roughly how much memory the caches may hold.
    pub cache_bytes: usize,
    pub quota_bytes: Option<u64>,
    pub expire_days: Option<u32>,
    pub host: Host,
    /// Model folders to offer beside the shipped models.
    pub models: Vec<std::path::PathBuf>,
    /// Folders or shipped names, to offer before the other shipped parsers.
    pub parsers: Vec<String>,
}

impl Config {
    pub const DEFAULT_CACHE_MIB: usize = 1024;

    pub fn new(data_dir: &std::path::Path) -> Self {
        Self {
            data_dir: data_dir.to_owned(),
            limits: Limits::DEFAULT,
            cache_bytes: Self::DEFAULT_CACHE_MIB << 20,
            quota_bytes: None,
            expire_days: None,
            host: Host::from_environment(Device::CPU),
            models: Vec::new(),
            parsers: Vec::new(),
        }
    }

    fn parser_folders(&self) -> anyhow::Result<Vec<Folder>> {
        let given = self.parsers.iter().map(|name| Parser::find(name));
        given.chain(Parser::shipped().iter().map(|shipped| Ok(Folder::Shipped(shipped)))).collect()
    }

    fn model_folders(&self) -> anyhow::Result<Vec<Folder>> {
        let mut folders: Vec<Folder> = Model::shipped().iter().map(Folder::Shipped).collect();
        for path in &self.models {
            let place = path.display();
            anyhow::ensure!(
                path.is_dir(),
                "{place}:1: this is not a model's folder; the shipped models are always served"
            );
            folders.push(Folder::Disk(path.clone()));
        }
        Ok(folders)
    }
}

impl App {
    /// Nothing runs in the background until [`Self::keep_up`] is polled.
    pub async fn start(config: Config) -> anyhow::Result<Self> {
        let for_roles = config.cache_bytes / 4;
        recent::limit(for_roles / 8 * 3);
        // A task keeps only gold, which is quick to read again.
        let for_tasks = config.cache_bytes / 32;
        let comparison_bytes = config.cache_bytes - for_roles - for_tasks;
        Ok(Self {
            limits: config.limits,
            expire_days: config.expire_days,
            data_dir: config.data_dir.clone(),
            store: Store::open(&config.data_dir, config.quota_bytes).await?,
            workers: Workers::new()?,
            comparison_bytes,
            tasks: tasks::Materials::new(for_tasks),
            comparisons: cache::within(comparison_bytes, |_, loaded| Loaded::heap_size(Arc::as_ref(loaded))),
            parsers: Catalogue::new(&config.host, config.parser_folders()?)?,
            role_models: Catalogue::new(&config.host, config.model_folders()?)?,
            parse_queue: parsing::Queue::new()?,
            role_queue: roles::Queue::start(for_roles / 8)?,
            role_results: jobs::RoleResults::new(for_roles / 2)?,
            host: config.host,
            jobs_changed: tokio::sync::watch::Sender::new(()),
            stopping: tokio::sync::watch::Sender::new(false),
        })
    }

    /// The default is first.
    pub fn parsers(&self) -> Vec<ParserCard> {
        self.parsers.cards()
    }

    pub fn models(&self) -> Vec<ModelCard> {
        self.role_models.cards()
    }

    /// Runs work that is too heavy for the async threads, or says at once that there is no room for it.
    pub async fn compute<T: Send + 'static>(&self, work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        self.workers.run(work).await
    }
}
