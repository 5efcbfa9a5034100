//! `parselens serve`

use std::io::IsTerminal;
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::builder::FalseyValueParser;
use clap::value_parser;
use ipnet::IpNet;

use super::Usage;
use super::limits::LimitArguments;
use crate::app::{App, Config};
use crate::app::{NewComparison, ParsedSettings, StoredSettings};
use crate::cli::settings::named;
use crate::pipeline::Upload;
use crate::web::{self, Options, Site};
use clap::{Args as _, FromArgMatches as _};
use parselens_core::formats::Limits;
use parselens_core::formats::MIB;
use parselens_models::nn::{DeviceChoice, Host};

/// A hosted server takes uploads from strangers, so it has a quota unless told otherwise.
const HOSTED_QUOTA_MIB: u64 = 10 * 1024;

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    /// One JSON object on each line
    Json,
}

#[derive(clap::Args)]
pub struct DataDir {
    /// Where the database is kept [default: parselens in the user's data folder]
    #[arg(long, env = "PARSELENS_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
}

impl DataDir {
    pub fn path(&self) -> Result<PathBuf> {
        let usual = || Some(dirs::data_dir()?.join("parselens"));
        self.data_dir.clone().or_else(usual).context("this user has no data folder; give --data-dir")
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Hosting")]
struct Hosting {
    /// The path that a reverse proxy serves the site under, and passes on, such as /parselens
    #[arg(long, env = "PARSELENS_BASE_PATH", value_name = "PATH", value_parser = base_path)]
    base_path: Option<String>,
    /// Addresses or networks of proxies whose X-Forwarded-For names the client, with commas between
    #[arg(long, env = "PARSELENS_TRUSTED_PROXY", value_name = "ADDRESS", value_delimiter = ',', value_parser = network)]
    trusted_proxy: Vec<IpNet>,
    /// The most requests that one client may make each second; 0 for no limit [default: 50 when hosted]
    #[arg(long, env = "PARSELENS_REQUESTS_PER_SECOND", value_name = "N", value_parser = value_parser!(u32).range(..=1_000_000))]
    requests_per_second: Option<u32>,
    /// The most uploads and previews that one client may send each minute; 0 for no limit [default: 120 when hosted]
    #[arg(long, env = "PARSELENS_UPLOADS_PER_MINUTE", value_name = "N", value_parser = value_parser!(u32).range(..=1_000_000))]
    uploads_per_minute: Option<u32>,
    /// The most tries that one client may hand in to tasks each minute; 0 for no limit [default: 1200 when hosted]
    #[arg(long, env = "PARSELENS_HAND_INS_PER_MINUTE", value_name = "N", value_parser = value_parser!(u32).range(..=1_000_000))]
    hand_ins_per_minute: Option<u32>,
    /// Uploads that are read at one time [default: 4]
    #[arg(long, env = "PARSELENS_CONCURRENT_UPLOADS", value_name = "N", value_parser = value_parser!(u16).range(1..))]
    concurrent_uploads: Option<u16>,
    /// Drop a client that sends or reads nothing for this long [default: 30]
    #[arg(long, env = "PARSELENS_TIMEOUT_SECONDS", value_name = "N", value_parser = value_parser!(u16).range(1..))]
    timeout_seconds: Option<u16>,
    /// Stop a request's work after this long, or ten times as long for reading files; 0 for no limit [default: 60 when hosted]
    #[arg(long, env = "PARSELENS_WORK_SECONDS", value_name = "N")]
    work_seconds: Option<u16>,
    /// The most that the database may hold; 0 for no limit [default: 10240 when hosted]
    #[arg(long, env = "PARSELENS_QUOTA_MIB", value_name = "MIB")]
    quota_mib: Option<u64>,
    /// Delete comparisons and links this long after they were made, those already stored included
    #[arg(long, env = "PARSELENS_EXPIRE_DAYS", value_name = "DAYS", value_parser = value_parser!(u32).range(1..=36_500))]
    expire_days: Option<u32>,
    #[arg(long, env = "PARSELENS_LOG_FORMAT", default_value = "text")]
    log_format: LogFormat,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The address to listen on
    #[arg(long, env = "PARSELENS_ADDR", default_value = "127.0.0.1:8080", value_parser = address)]
    addr: SocketAddr,
    #[command(flatten)]
    data_dir: DataDir,
    /// Run for many users: hide the list of comparisons, and let only a comparison's uploader change it [default on an address that is not loopback]
    #[arg(long, env = "PARSELENS_HOSTED", value_parser = FalseyValueParser::new())]
    hosted: bool,
    /// Run for one user, with no access checks, even on an address that is not loopback (for a container)
    #[arg(long, env = "PARSELENS_PERSONAL", value_parser = FalseyValueParser::new())]
    personal: bool,
    /// Further names that browsers may reach the service by, with commas between
    #[arg(long, env = "PARSELENS_ALLOW_HOST", value_name = "HOST", value_delimiter = ',')]
    allow_host: Vec<String>,
    /// Where the parser and the role labeller run
    #[arg(long, env = "PARSELENS_DEVICE", default_value = "auto", value_parser = named::<DeviceChoice>())]
    device: DeviceChoice,
    /// Folders that `srl train` wrote, with commas between, to offer under their names beside the shipped models
    #[arg(long, env = "PARSELENS_MODEL", value_name = "DIR", value_delimiter = ',')]
    model: Vec<PathBuf>,
    /// Folders that `parser train` wrote, or shipped parsers, with commas between. The first becomes the default parser
    #[arg(long, env = "PARSELENS_PARSER", value_name = "NAME|DIR", value_delimiter = ',')]
    parser: Vec<String>,
    /// Roughly how much memory the caches may hold
    #[arg(long, env = "PARSELENS_CACHE_MIB", value_name = "MIB", default_value_t = Config::DEFAULT_CACHE_MIB)]
    cache_mib: usize,
    #[command(flatten)]
    hosting: Hosting,
    #[command(flatten)]
    limits: LimitArguments,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    text.replace("localhost:", "127.0.0.1:").parse().or(Err("expected an address and a port, such as 127.0.0.1:8080"))
}

fn network(text: &str) -> Result<IpNet, &'static str> {
    let text = text.trim();
    text.parse()
        .or_else(|_| text.parse::<IpAddr>().map(IpNet::from))
        .or(Err("expected an address, or a network such as 10.0.0.0/8"))
}

fn base_path(text: &str) -> Result<String, &'static str> {
    let parts: Vec<&str> = text.split('/').filter(|part| !part.is_empty()).collect();
    let is_plain =
        |part: &&str| !part.starts_with('.') && part.chars().all(|c| c.is_ascii_alphanumeric() || "-._~".contains(c));
    if !parts.iter().all(is_plain) {
        return Err("expected a path of letters, digits and - . _ ~, such as /parselens");
    }
    Ok(parts.iter().map(|part| format!("/{part}")).collect())
}

impl Arguments {
    fn is_hosted(&self) -> bool {
        self.hosted || (!self.personal && !self.addr.ip().is_loopback())
    }

    fn options(&self, address: SocketAddr, connections: usize) -> Options {
        let usual = Options::new(self.is_hosted());
        let hosting = &self.hosting;
        let listening_host = (!usual.is_hosted && !address.ip().is_unspecified()).then(|| address.to_string());
        Options {
            prefix: hosting.base_path.clone().unwrap_or_default(),
            hosts: self.allow_host.iter().cloned().chain(listening_host).collect(),
            trusted_proxies: hosting.trusted_proxy.clone(),
            requests_per_second: hosting.requests_per_second.unwrap_or(usual.requests_per_second),
            uploads_per_minute: hosting.uploads_per_minute.unwrap_or(usual.uploads_per_minute),
            hand_ins_per_minute: hosting.hand_ins_per_minute.unwrap_or(usual.hand_ins_per_minute),
            concurrent_uploads: hosting.concurrent_uploads.map_or(usual.concurrent_uploads, usize::from),
            timeout: hosting.timeout_seconds.map_or(usual.timeout, |seconds| Duration::from_secs(seconds.into())),
            work_deadline: match hosting.work_seconds {
                None => usual.work_deadline,
                Some(0) => None,
                Some(seconds) => Some(Duration::from_secs(seconds.into())),
            },
            connections,
            ..usual
        }
    }

    fn config(&self) -> Result<Config> {
        let quota = self.hosting.quota_mib.or(self.is_hosted().then_some(HOSTED_QUOTA_MIB)).filter(|&quota| quota > 0);
        Ok(Config {
            data_dir: self.data_dir.path()?,
            limits: self.limits.limits(),
            cache_bytes: self.cache_mib.max(1).saturating_mul(MIB),
            quota_bytes: quota.map(|quota| quota.saturating_mul(MIB as u64)),
            expire_days: self.hosting.expire_days,
            host: Host::open(self.device)?,
            models: self.model.clone(),
            parsers: self.parser.clone(),
        })
    }

    fn start_log(&self) {
        let usual = if self.is_hosted() { "warn,parselens=info,requests=info" } else { "warn,parselens=info" };
        let filter = tracing_subscriber::EnvFilter::try_from_env("PARSELENS_LOG").unwrap_or_else(|_| usual.into());
        let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr).with_target(false);
        // A log on a full disk must not take the service down with it.
        let log = log.log_internal_errors(false);
        match self.hosting.log_format {
            LogFormat::Text => log.with_ansi(std::io::stderr().is_terminal()).init(),
            LogFormat::Json => log.json().flatten_event(true).with_span_list(false).init(),
        }
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    if arguments.hosted && arguments.personal {
        return Err(Usage(
            "--hosted and --personal exclude each other; check PARSELENS_HOSTED and PARSELENS_PERSONAL too".to_owned(),
        )
        .into());
    }
    // SAFETY: the first threads start with the runtime.
    unsafe { crate::memory::return_promptly() };
    arguments.start_log();
    let runtime = tokio::runtime::Runtime::new()?;
    let served = runtime.block_on(serve(arguments));
    // What is still being computed has nobody left to receive it.
    runtime.shutdown_background();
    served
}

/// Raises the limit on open files, which is 256 on macOS, and leaves enough of them for the database and uploads.
fn most_connections() -> Result<usize> {
    const WANTED: u64 = 4096;
    const KEPT: u64 = 128;
    let files = rlimit::increase_nofile_limit(WANTED + KEPT).context("the limit on open files cannot be read")?;
    Ok(files.saturating_sub(KEPT).clamp(8, WANTED) as usize)
}

async fn serve(arguments: &Arguments) -> Result<()> {
    let config = arguments.config()?;
    tracing::info!("Roles are labelled on the device {}", config.host.device.name());
    let listener = tokio::net::TcpListener::bind(arguments.addr)
        .await
        .with_context(|| format!("cannot listen on {}; choose another address with --addr", arguments.addr))?;
    let address = listener.local_addr()?;
    let folder = config.data_dir.clone();
    let options = arguments.options(address, most_connections()?);
    let stop = stop_signal()?;
    let host =
        if address.ip().is_unspecified() { format!("localhost:{}", address.port()) } else { address.to_string() };
    let mode = if options.is_hosted { "hosted" } else { "personal" };
    let url = format!("http://{host}{}/", options.prefix);
    let site = Site::start(App::start(config).await?, options);
    tracing::info!("Comparisons are kept in {}, in {mode} mode", folder.display());
    tracing::info!("Parselens is ready at {url}");
    web::serve(listener, site, stop).await;
    tracing::info!("Parselens has stopped");
    Ok(())
}

/// Listens from now on, so that a signal that comes as soon as the server is ready still stops it gently.
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    Ok(async move {
        #[cfg(unix)]
        tokio::select! { _ = terminate.recv() => {}, _ = tokio::signal::ctrl_c() => {} };
        #[cfg(not(unix))]
        let _ = tokio::signal::ctrl_c().await;
    })
}

/// Stores a comparison in the usual data folder, opens its page, and serves until it is stopped.
pub fn show(upload: Upload, settings: &str, limits: Limits) -> Result<()> {
    let usual = Arguments::from_arg_matches(
        &Arguments::augment_args(clap::Command::new("serve")).try_get_matches_from(["serve"])?,
    )?;
    let runtime = tokio::runtime::Runtime::new()?;
    let served = runtime.block_on(async {
        // Any free port will do, since a server may be running on the usual one.
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
        let app = App::start(Config { limits, ..usual.config()? }).await?;
        let settings = StoredSettings::Given(Box::new(ParsedSettings::of_stored(settings)?));
        let id = app.create(NewComparison { name: None, upload, settings }, None).await?.record.id;
        let url = format!("http://{}/c/{id}", listener.local_addr()?);
        let stop = stop_signal()?;
        super::tell(&format!(
            "The comparison is stored, and is at {url} until you press Ctrl-C. `parselens serve` lists it too."
        ));
        if open::that_detached(&url).is_err() {
            super::tell("No browser could be started; open that address yourself.");
        }
        web::serve(listener, Site::start(app, Options::new(false)), stop).await;
        Ok(())
    });
    runtime.shutdown_background();
    served
}
