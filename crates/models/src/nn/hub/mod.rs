//! Gets files from the Hugging Face Hub, into the cache that its other clients use.

#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use sha2::{Digest, Sha256};
use ureq::config::RedirectAuthHeaders;
use ureq::http::StatusCode;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, RequestBuilder};

const FETCH: &str = "parselens srl models --fetch";
const REDIRECTS: u32 = 10;

pub struct Pinned {
    pub repository: &'static str,
    pub revision: &'static str,
    pub files: &'static [PinnedFile],
}

pub struct PinnedFile {
    pub name: &'static str,
    pub bytes: u64,
    pub sha256: &'static str,
}

impl Pinned {
    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).sum()
    }

    pub fn megabytes(&self) -> u64 {
        (self.bytes() + 500_000) / 1_000_000
    }

    /// What to tell a user who has not downloaded it.
    pub fn absence(&self) -> String {
        let name = self.repository;
        let size = self.megabytes();
        format!("its encoder, {name}, has not been downloaded; the command \"{FETCH}\" gets it ({size} MB)")
    }
}

impl PinnedFile {
    fn matches(&self, bytes: &[u8]) -> bool {
        Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect::<String>() == self.sha256
    }
}

#[derive(Clone)]
pub struct Hub {
    cache: PathBuf,
    endpoint: String,
    /// For private and gated repositories.
    token: Option<String>,
    is_offline: bool,
    /// How long a download may bring nothing before it is given up.
    stall_limit: Duration,
}

/// One file at one commit.
struct Remote<'a> {
    repository: &'a str,
    commit: &'a str,
    name: &'a str,
}

impl Hub {
    pub fn from_environment() -> Self {
        Self::from_variables(|name| std::env::var(name).ok())
    }

    /// Forbids downloads, as `HF_HUB_OFFLINE` does.
    pub fn offline(self) -> Self {
        Self { is_offline: true, ..self }
    }

    /// Finds the cache as the Hub's Python client does.
    fn from_variables(lookup: impl Fn(&str) -> Option<String>) -> Self {
        let variable = |name: &str| lookup(name).filter(|value| !value.is_empty());
        let folder = |path: String| PathBuf::from(&*shellexpand::tilde(&path));
        let caches = || folder(variable("XDG_CACHE_HOME").unwrap_or_else(|| "~/.cache".to_owned()));
        let home = || variable("HF_HOME").map_or_else(|| caches().join("huggingface"), folder);
        let offline = variable("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
        Self {
            cache: variable("HF_HUB_CACHE").map_or_else(|| home().join("hub"), folder),
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned()),
            token: variable("HF_TOKEN").or_else(|| std::fs::read_to_string(home().join("token")).ok()),
            is_offline: ["1", "true", "yes", "on"].contains(&offline.as_str()),
            stall_limit: Duration::from_secs(60),
        }
    }

    fn repository(&self, repository: &str) -> PathBuf {
        self.cache.join(format!("models--{}", repository.replace('/', "--")))
    }

    fn snapshot(&self, repository: &str, commit: &str) -> PathBuf {
        self.repository(repository).join("snapshots").join(commit)
    }

    pub fn folder(&self, model: &Pinned) -> PathBuf {
        self.snapshot(model.repository, model.revision)
    }

    /// Whether the files are there and of their size. Their contents are checked when they are read.
    pub fn has(&self, model: &Pinned) -> bool {
        let size = |file: &PinnedFile| self.folder(model).join(file.name).metadata().map(|metadata| metadata.len());
        model.files.iter().all(|file| size(file).is_ok_and(|size| size == file.bytes))
    }

    pub fn read(&self, model: &Pinned, file: &PinnedFile) -> Result<Vec<u8>> {
        ensure!(self.has(model), model.absence());
        let path = self.folder(model).join(file.name);
        let bytes = std::fs::read(&path).with_context(|| format!("{} cannot be read", path.display()))?;
        ensure!(file.matches(&bytes), "{} is damaged; \"{FETCH}\" replaces it", path.display());
        Ok(bytes)
    }

    /// Downloads the files that are missing or damaged. `progress` is told how many of all the bytes are in place.
    pub fn fetch(&self, model: &Pinned, progress: &dyn Fn(u64)) -> Result<()> {
        let mut done = 0;
        for file in model.files {
            let path = self.folder(model).join(file.name);
            if !std::fs::read(&path).is_ok_and(|bytes| file.matches(&bytes)) {
                let remote = Remote { repository: model.repository, commit: model.revision, name: file.name };
                self.download(&remote, &|bytes| file.matches(bytes), &|bytes| progress(done + bytes))?;
            }
            done += file.bytes;
            progress(done);
        }
        Ok(())
    }

    /// The path of any repository's file at a branch or commit, downloaded unless the cache has it.
    pub fn file(&self, repository: &str, revision: &str, name: &str) -> Result<PathBuf> {
        // This is how the cache knows a branch's commit without the network.
        let reference = self.repository(repository).join("refs").join(revision);
        let known = std::fs::read_to_string(&reference).unwrap_or_else(|_| revision.to_owned());
        let cached = self.snapshot(repository, known.trim()).join(name);
        if cached.is_file() {
            return Ok(cached);
        }
        ensure!(!self.is_offline, "{name} of {repository} is not in the cache, and HF_HUB_OFFLINE is set");
        let commit =
            self.commit(repository, revision, name).with_context(|| format!("{name} of {repository} was not found"))?;
        let path = self.snapshot(repository, &commit).join(name);
        if !path.is_file() {
            self.download(&Remote { repository, commit: &commit, name }, &|_| true, &|_| {})?;
        }
        if revision != commit {
            std::fs::create_dir_all(reference.parent().unwrap_or(&reference))?;
            std::fs::write(reference, commit)?;
        }
        Ok(path)
    }

    #[expect(
        deprecated,
        reason = "it lacks only post-quantum key exchange, and the other provider takes minutes to build"
    )]
    fn agent(&self, redirects: u32) -> Agent {
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .max_redirects(redirects)
            .redirect_auth_headers(RedirectAuthHeaders::SameHost)
            .timeout_connect(Some(self.stall_limit))
            .timeout_per_read(Some(self.stall_limit));
        config.build().into()
    }

    fn address(&self, path: &str) -> String {
        format!("{}{path}", self.endpoint.trim_end_matches('/'))
    }

    fn authorised<Body>(&self, request: RequestBuilder<Body>) -> RequestBuilder<Body> {
        match &self.token {
            Some(token) => request.header("Authorization", format!("Bearer {}", token.trim())),
            None => request,
        }
    }

    fn explained(&self, error: ureq::Error) -> anyhow::Error {
        match error {
            ureq::Error::Timeout(_) => anyhow!("the hub sent nothing for {} seconds", self.stall_limit.as_secs()),
            other => other.into(),
        }
    }

    /// The hub sends a large file's requests on to another host, which names no commit. So only the redirects that stay
    /// on the hub are followed, such as that of a renamed repository.
    fn commit(&self, repository: &str, revision: &str, name: &str) -> Result<String> {
        let agent = self.agent(0);
        let mut path = format!("/{repository}/resolve/{}/{name}", revision.replace('/', "%2F"));
        for _ in 0..REDIRECTS {
            let reply =
                self.authorised(agent.head(self.address(&path))).call().map_err(|error| self.explained(error))?;
            let header = |name: &str| reply.headers().get(name).and_then(|value| value.to_str().ok());
            match (header("X-Repo-Commit"), header("Location")) {
                (Some(commit), _) if is_commit(commit) => return Ok(commit.to_owned()),
                (None, Some(location)) if location.starts_with('/') => path = location.to_owned(),
                _ => break,
            }
        }
        bail!("the hub named no commit")
    }

    /// A file gets its name last, so that a part never passes for the whole. A part stays for the next try to go on from.
    fn download(&self, file: &Remote<'_>, is_right: &dyn Fn(&[u8]) -> bool, progress: &dyn Fn(u64)) -> Result<()> {
        let folder = self.snapshot(file.repository, file.commit);
        ensure!(!self.is_offline, "{} is not in {}, and HF_HUB_OFFLINE is set", file.name, folder.display());
        std::fs::create_dir_all(&folder).with_context(|| format!("{} cannot be created", folder.display()))?;
        let partial = folder.join(format!("{}.partial", file.name));
        self.complete(file, &partial, progress).with_context(|| {
            format!("{} of {} could not be downloaded; try again to go on", file.name, file.repository)
        })?;
        if !is_right(&std::fs::read(&partial)?) {
            std::fs::remove_file(&partial)?;
            bail!("{} of {} does not have the expected checksum", file.name, file.repository);
        }
        let path = folder.join(file.name);
        std::fs::rename(partial, &path).with_context(|| format!("{} cannot be written", path.display()))
    }

    /// Two programs that do this at once write the same bytes to the same places, so it needs no lock.
    fn complete(&self, file: &Remote<'_>, partial: &Path, progress: &dyn Fn(u64)) -> Result<()> {
        let mut target = File::options().create(true).write(true).truncate(false).open(partial)?;
        let mut done = target.metadata()?.len();
        let address = self.address(&format!("/{}/resolve/{}/{}", file.repository, file.commit, file.name));
        let request = self.authorised(self.agent(REDIRECTS).get(address)).header("Range", format!("bytes={done}-"));
        let reply = match request.call() {
            Err(ureq::Error::StatusCode(status)) if status == StatusCode::RANGE_NOT_SATISFIABLE => return Ok(()),
            reply => reply.map_err(|error| self.explained(error))?,
        };
        // A mirror may ignore the range, and send the whole.
        if reply.status() != StatusCode::PARTIAL_CONTENT {
            done = 0;
        }
        target.seek(SeekFrom::Start(done))?;
        let mut body = reply.into_body().into_reader();
        let mut buffer = vec![0; 1 << 16];
        loop {
            let count = body.read(&mut buffer).map_err(|error| self.explained(error.into()))?;
            if count == 0 {
                return Ok(target.sync_all()?);
            }
            target.write_all(&buffer[..count])?;
            done += count as u64;
            progress(done);
        }
    }
}

/// A commit becomes the name of a folder.
fn is_commit(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
