//! Downloads pinned files from the Hugging Face Hub, into the cache that its other clients use.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use ureq::tls::{RootCerts, TlsConfig};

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

#[derive(Debug, Clone)]
pub struct Hub {
    cache: PathBuf,
    endpoint: String,
    is_offline: bool,
}

impl Pinned {
    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).sum()
    }

    pub fn megabytes(&self) -> u64 {
        (self.bytes() + 500_000) / 1_000_000
    }

    /// What to tell a user who lacks it.
    pub fn absence(&self) -> String {
        let (name, size) = (self.repository, self.megabytes());
        format!("its encoder, {name}, has not been downloaded; the command \"{FETCH}\" gets it ({size} MB)")
    }
}

impl PinnedFile {
    fn matches(&self, hasher: Sha256) -> bool {
        hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect::<String>() == self.sha256
    }
}

impl Hub {
    /// Follows `HF_HUB_CACHE`, `HF_HOME`, `XDG_CACHE_HOME`, `HF_ENDPOINT` and `HF_HUB_OFFLINE`.
    pub fn from_environment() -> Self {
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        let folder = |name: &str| variable(name).map(PathBuf::from);
        let caches = || folder("XDG_CACHE_HOME").unwrap_or_else(|| dirs::home_dir().unwrap_or_default().join(".cache"));
        let home = || folder("HF_HOME").unwrap_or_else(|| caches().join("huggingface"));
        Self {
            cache: folder("HF_HUB_CACHE").unwrap_or_else(|| home().join("hub")),
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned()),
            is_offline: variable("HF_HUB_OFFLINE")
                .is_some_and(|value| ["1", "true", "yes", "on"].contains(&value.to_lowercase().as_str())),
        }
    }

    pub fn folder(&self, model: &Pinned) -> PathBuf {
        let repository = format!("models--{}", model.repository.replace('/', "--"));
        self.cache.join(repository).join("snapshots").join(model.revision)
    }

    /// Whether the files are there and of their size. Their contents are checked when they are read.
    pub fn has(&self, model: &Pinned) -> bool {
        model
            .files
            .iter()
            .all(|file| self.folder(model).join(file.name).metadata().is_ok_and(|own| own.len() == file.bytes))
    }

    pub fn read(&self, model: &Pinned, file: &PinnedFile) -> Result<Vec<u8>> {
        ensure!(self.has(model), model.absence());
        let path = self.folder(model).join(file.name);
        let bytes = std::fs::read(&path).with_context(|| format!("{} cannot be read", path.display()))?;
        ensure!(
            file.matches(Sha256::new_with_prefix(&bytes)),
            "{} is damaged; \"{FETCH}\" replaces it",
            path.display()
        );
        Ok(bytes)
    }

    /// Downloads the files that are missing or damaged. `progress` is told of each further run of bytes that is in place.
    pub fn fetch(&self, model: &Pinned, progress: &dyn Fn(u64)) -> Result<()> {
        let folder = self.folder(model);
        for file in model.files {
            let path = folder.join(file.name);
            if std::fs::read(&path).is_ok_and(|bytes| file.matches(Sha256::new_with_prefix(bytes))) {
                progress(file.bytes);
                continue;
            }
            ensure!(!self.is_offline, "{} is not in {}, and HF_HUB_OFFLINE is set", file.name, folder.display());
            let address = [self.endpoint.trim_end_matches('/'), model.repository, "resolve", model.revision, file.name];
            let address = address.join("/");
            std::fs::create_dir_all(&folder).with_context(|| format!("{} cannot be created", folder.display()))?;
            // A file gets its name last, so that a part never passes for the whole.
            let partial = folder.join(format!("{}.partial", file.name));
            let mut target = File::options().create(true).write(true).truncate(false).open(&partial)?;
            ensure!(target.try_lock().is_ok(), "another program is downloading {}", path.display());
            let result = download(&address, file, &mut target, progress).and_then(|()| replace(&partial, &path));
            if result.is_err() {
                let _ = std::fs::remove_file(&partial);
            }
            result.with_context(|| format!("{address} could not be downloaded"))?;
        }
        Ok(())
    }
}

fn replace(partial: &Path, path: &Path) -> Result<()> {
    std::fs::rename(partial, path).with_context(|| format!("{} cannot be written", path.display()))
}

fn download(address: &str, file: &PinnedFile, target: &mut File, progress: &dyn Fn(u64)) -> Result<()> {
    #[expect(deprecated, reason = "it lacks post-quantum ciphers, but these files are public and have checksums")]
    let ciphers = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(ciphers));
    let settings = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .timeout_connect(Some(Duration::from_secs(20)))
        .user_agent(concat!("parselens/", env!("CARGO_PKG_VERSION")));
    let response = settings.build().new_agent().get(address).call()?;
    let mut body = response.into_body().into_reader().take(file.bytes + 1);
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 16]);
    target.set_len(0)?;
    loop {
        match body.read(&mut buffer)? {
            0 => break,
            count => {
                hasher.update(&buffer[..count]);
                target.write_all(&buffer[..count])?;
                progress(count as u64);
            }
        }
    }
    ensure!(file.matches(hasher), "what arrived does not have the expected checksum");
    Ok(target.sync_all()?)
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::io::{BufRead, BufReader};
    use std::net::TcpListener;

    use super::*;

    const FILE: PinnedFile = PinnedFile {
        name: "weights",
        bytes: 3,
        sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
    };
    const MODEL: Pinned = Pinned { repository: "maker/model", revision: "r1", files: &[FILE] };

    /// A hub that answers one request for the pinned file with each body in turn.
    fn serving(bodies: &'static [&str], cache: &Path) -> Hub {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}/", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for (body, stream) in bodies.iter().zip(listener.incoming()) {
                let mut stream = stream.unwrap();
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
                assert_eq!(head[0], "GET /maker/model/resolve/r1/weights HTTP/1.1");
                write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\n{body}").unwrap();
            }
        });
        Hub { cache: cache.to_owned(), endpoint, is_offline: false }
    }

    #[test]
    fn only_a_whole_and_right_file_reaches_the_cache() {
        let cache = tempfile::tempdir().unwrap();
        let hub = serving(&["ab", "abd", "abc"], cache.path());
        for _ in 0..2 {
            assert!(hub.fetch(&MODEL, &|_| {}).unwrap_err().to_string().contains("could not be downloaded"));
            assert_eq!(hub.folder(&MODEL).read_dir().unwrap().count(), 0);
        }
        assert!(hub.read(&MODEL, &FILE).unwrap_err().to_string().contains("has not been downloaded"));
        // The second of these asks the server for nothing.
        for _ in 0..2 {
            let arrived = Cell::new(0);
            hub.fetch(&MODEL, &|bytes| arrived.set(arrived.get() + bytes)).unwrap();
            assert_eq!(arrived.get(), 3);
        }
        assert_eq!(std::fs::read(cache.path().join("models--maker--model/snapshots/r1/weights")).unwrap(), b"abc");
    }

    #[test]
    fn a_damaged_file_is_refused_and_then_replaced() {
        let cache = tempfile::tempdir().unwrap();
        let hub = serving(&["abc"], cache.path());
        std::fs::create_dir_all(hub.folder(&MODEL)).unwrap();
        std::fs::write(hub.folder(&MODEL).join("weights"), "abd").unwrap();
        assert!(hub.read(&MODEL, &FILE).unwrap_err().to_string().contains("is damaged"));
        let offline = Hub { is_offline: true, ..hub.clone() };
        assert!(offline.fetch(&MODEL, &|_| {}).unwrap_err().to_string().contains("HF_HUB_OFFLINE"));
        hub.fetch(&MODEL, &|_| {}).unwrap();
        assert_eq!(hub.read(&MODEL, &FILE).unwrap(), b"abc");
    }
}
