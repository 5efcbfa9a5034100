//! Gets files from the Hugging Face Hub, into the cache that its other clients use.
//!
//! `hf-hub` makes the requests. Its own cache needs file locks, restarts a cut download and waits for ever on a stalled
//! one, so its stream is written to the cache here.

#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::StreamExt;
use hf_hub::{HFClient, HFRepository, RepoTypeModel};
use sha2::{Digest, Sha256};

const FETCH: &str = "parselens srl models --fetch";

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

#[derive(Debug, Clone)]
pub struct Hub {
    cache: PathBuf,
    /// `hf-hub` follows `HF_ENDPOINT` unless this is set.
    endpoint: Option<String>,
    is_offline: bool,
    /// How long a download may bring nothing before it is given up.
    stall_limit: Duration,
}

/// One file at one commit.
struct Remote<'a> {
    repository: &'a str,
    commit: &'a str,
    name: &'a str,
    bytes: u64,
}

impl Hub {
    pub fn from_environment() -> Self {
        Self::from_variables(|name| std::env::var(name).ok())
    }

    /// Forbids downloads, as `HF_HUB_OFFLINE` does.
    pub fn offline(self) -> Self {
        Self { is_offline: true, ..self }
    }

    /// Finds the cache as the Hub's Python client does. `hf-hub` would take `~` for a folder's name.
    fn from_variables(lookup: impl Fn(&str) -> Option<String>) -> Self {
        let variable = |name: &str| lookup(name).filter(|value| !value.is_empty());
        let folder = |path: String| PathBuf::from(&*shellexpand::tilde(&path));
        let caches = || folder(variable("XDG_CACHE_HOME").unwrap_or_else(|| "~/.cache".to_owned()));
        let home = || variable("HF_HOME").map_or_else(|| caches().join("huggingface"), folder);
        let offline = variable("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
        Self {
            cache: variable("HF_HUB_CACHE").map_or_else(|| home().join("hub"), folder),
            endpoint: variable("HF_ENDPOINT"),
            is_offline: ["1", "true", "yes", "on"].contains(&offline.as_str()),
            stall_limit: Duration::from_secs(60),
        }
    }

    fn snapshot(&self, repository: &str, commit: &str) -> PathBuf {
        self.cache.join(format!("models--{}", repository.replace('/', "--"))).join("snapshots").join(commit)
    }

    pub fn folder(&self, model: &Pinned) -> PathBuf {
        self.snapshot(model.repository, model.revision)
    }

    /// Whether the files are there and of their size. Their contents are checked when they are read.
    pub fn has(&self, model: &Pinned) -> bool {
        let size = |file: &PinnedFile| self.folder(model).join(file.name).metadata().map(|own| own.len());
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
                let remote =
                    Remote { repository: model.repository, commit: model.revision, name: file.name, bytes: file.bytes };
                self.download(&remote, &|bytes| file.matches(bytes), &|bytes| progress(done + bytes))?;
            }
            done += file.bytes;
            progress(done);
        }
        Ok(())
    }

    /// The path of any repository's file at a branch or commit, downloaded unless the cache has it.
    pub fn file(&self, repository: &str, revision: &str, name: &str) -> Result<PathBuf> {
        let remote = self.repository(repository)?;
        let cached = remote.download_file().filename(name).revision(revision).local_files_only(true).send();
        if let Ok(path) = block_on(cached)? {
            return Ok(path);
        }
        ensure!(!self.is_offline, "{name} of {repository} is not in the cache, and HF_HUB_OFFLINE is set");
        let asked = remote.get_file_metadata().filepath(name).revision(revision).send();
        let found = block_on(self.promptly(asked))?.with_context(|| format!("{name} of {repository} was not found"))?;
        let commit = &found.commit_hash;
        let bytes = found.file_size;
        ensure!(commit.bytes().all(|byte| byte.is_ascii_hexdigit()), "the hub named no commit for {repository}");
        let path = self.snapshot(repository, commit).join(name);
        if !path.exists() {
            self.download(&Remote { repository, commit, name, bytes }, &|own| own.len() as u64 == bytes, &|_| {})?;
        }
        if revision != commit {
            // This is how the cache is asked about a branch without the network.
            let reference = self.snapshot(repository, commit).join("../../refs").join(revision);
            std::fs::create_dir_all(reference.parent().unwrap_or(&reference))?;
            std::fs::write(reference, commit)?;
        }
        Ok(path)
    }

    fn repository(&self, repository: &str) -> Result<HFRepository<RepoTypeModel>> {
        let mut client = HFClient::builder().cache_dir(&self.cache);
        if let Some(endpoint) = &self.endpoint {
            client = client.endpoint(endpoint);
        }
        let (owner, name) = hf_hub::split_id(repository);
        Ok(client.build()?.model(owner, name))
    }

    async fn promptly<T>(&self, answer: impl Future<Output = hf_hub::HFResult<T>>) -> Result<T> {
        let stalled = || format!("the hub sent nothing for {} seconds", self.stall_limit.as_secs());
        Ok(tokio::time::timeout(self.stall_limit, answer).await.ok().with_context(stalled)??)
    }

    /// A file gets its name last, so that a part never passes for the whole. A part stays for the next try to go on from.
    fn download(&self, file: &Remote<'_>, is_right: &dyn Fn(&[u8]) -> bool, progress: &dyn Fn(u64)) -> Result<()> {
        let folder = self.snapshot(file.repository, file.commit);
        ensure!(!self.is_offline, "{} is not in {}, and HF_HUB_OFFLINE is set", file.name, folder.display());
        std::fs::create_dir_all(&folder).with_context(|| format!("{} cannot be created", folder.display()))?;
        let partial = folder.join(format!("{}.partial", file.name));
        let path = folder.join(file.name);
        block_on(self.complete(file, &partial, progress))?.with_context(|| {
            format!("{} of {} could not be downloaded; try again to go on", file.name, file.repository)
        })?;
        if !is_right(&std::fs::read(&partial)?) {
            std::fs::remove_file(&partial)?;
            anyhow::bail!("{} of {} does not have the expected checksum", file.name, file.repository);
        }
        std::fs::rename(partial, &path).with_context(|| format!("{} cannot be written", path.display()))
    }

    /// Two programs that do this at once write the same bytes to the same places, so it needs no lock.
    async fn complete(&self, file: &Remote<'_>, partial: &Path, progress: &dyn Fn(u64)) -> Result<()> {
        let mut target = File::options().create(true).write(true).truncate(false).open(partial)?;
        let mut done = target.metadata()?.len();
        if done >= file.bytes {
            return Ok(());
        }
        let remote = self.repository(file.repository)?;
        let asked = remote.download_file_stream().filename(file.name).revision(file.commit).range(done..file.bytes);
        let (length, mut stream) = self.promptly(asked.send()).await?;
        // A mirror may ignore the range, and send the whole.
        if length == Some(file.bytes) {
            done = 0;
        }
        target.seek(SeekFrom::Start(done))?;
        while done < file.bytes {
            let bytes = self.promptly(async { stream.next().await.transpose() }).await?.context("it was cut short")?;
            target.write_all(&bytes)?;
            done += bytes.len() as u64;
            progress(done);
        }
        Ok(target.sync_all()?)
    }
}

fn block_on<T>(work: impl Future<Output = T>) -> Result<T> {
    Ok(tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work))
}
