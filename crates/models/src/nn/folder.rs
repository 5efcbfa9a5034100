//! A model's files, compiled into the binary or in a folder on disk, with the manifest that names their format.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub const MANIFEST_FILE: &str = "model.json";

/// A model in the binary. Each file is named, so that a checkpoint left in its folder is never compiled in.
#[derive(Debug)]
pub struct Shipped {
    pub name: &'static str,
    pub files: &'static [(&'static str, &'static [u8])],
}

#[derive(Clone)]
pub enum Folder {
    Shipped(&'static Shipped),
    Disk(PathBuf),
}

impl Folder {
    /// One of `shipped` by its name, or else a folder. `./compact` names a folder despite the shipped model.
    pub fn find(name: &str, shipped: &'static [Shipped]) -> Result<Self> {
        Self::named_or_at(name, name.as_ref(), shipped)
    }

    pub fn named_or_at(name: &str, path: &Path, shipped: &'static [Shipped]) -> Result<Self> {
        match shipped.iter().find(|model| model.name == name) {
            Some(model) => Ok(Self::Shipped(model)),
            None => Self::on_disk(path, shipped),
        }
    }

    pub fn on_disk(path: &Path, shipped: &[Shipped]) -> Result<Self> {
        let names = shipped.iter().map(|model| model.name).collect::<Vec<_>>().join(", ");
        ensure!(path.is_dir(), "'{}' is neither a shipped model ({names}) nor a folder", path.display());
        Ok(Self::Disk(path.to_owned()))
    }

    /// Changes with the model, since the manifest has the other files' checksums.
    pub fn fingerprint(&self) -> Result<String> {
        Ok(blake3::hash(&self.read(MANIFEST_FILE)?).to_string())
    }

    pub fn read(&self, file: &str) -> Result<Cow<'static, [u8]>> {
        match self {
            Self::Shipped(model) => match model.files.iter().find(|(name, _)| *name == file) {
                Some((_, bytes)) => Ok(Cow::Borrowed(bytes)),
                None => bail!("{file} is missing"),
            },
            Self::Disk(path) => {
                std::fs::read(path.join(file)).map(Cow::Owned).with_context(|| format!("{file} cannot be read"))
            }
        }
    }

    /// The manifest, if it is of this format and of no version after `newest`. `kind` says what such a model is.
    pub fn manifest<T: DeserializeOwned>(&self, format: &str, newest: u32, kind: &str) -> Result<T> {
        let json: serde_json::Value = serde_json::from_slice(&self.read(MANIFEST_FILE)?)
            .with_context(|| format!("{MANIFEST_FILE} is not JSON"))?;
        match json["version"].as_u64() {
            Some(version) if json["format"] == format => ensure!(
                version <= u64::from(newest),
                "it has format version {version}, and this program reads up to {newest}; upgrade Parselens"
            ),
            _ => bail!("{MANIFEST_FILE} is not that of a Parselens {kind}"),
        }
        serde_json::from_value(json).with_context(|| format!("{MANIFEST_FILE} is damaged"))
    }
}

impl fmt::Display for Folder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shipped(model) => f.write_str(model.name),
            Self::Disk(path) => path.display().fmt(f),
        }
    }
}

/// The BLAKE3 hash of each file beside the manifest.
#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Checksums(BTreeMap<String, String>);

impl Checksums {
    pub fn of(folder: &Folder) -> Result<Self> {
        let mut manifest: serde_json::Map<_, _> = serde_json::from_slice(&folder.read(MANIFEST_FILE)?)?;
        Ok(serde_json::from_value(manifest.remove("checksums").unwrap_or_default())?)
    }

    pub fn lists(&self, file: &str) -> bool {
        self.0.contains_key(file)
    }

    pub fn check(&self, file: &str, bytes: &[u8]) -> Result<()> {
        let is_intact = self.0.get(file) == Some(&blake3::hash(bytes).to_string());
        ensure!(is_intact, "{file} is damaged: it does not have the checksum in {MANIFEST_FILE}");
        Ok(())
    }

    pub fn read(&self, folder: &Folder, file: &str) -> Result<Cow<'static, [u8]>> {
        let bytes = folder.read(file)?;
        self.check(file, &bytes)?;
        Ok(bytes)
    }

    /// Writes a file of a new model, and notes its checksum.
    pub fn write(&mut self, folder: &Path, file: &str, bytes: &[u8]) -> Result<()> {
        self.0.insert(file.to_owned(), blake3::hash(bytes).to_string());
        std::fs::create_dir_all(folder)?;
        Ok(std::fs::write(folder.join(file), bytes)?)
    }
}

pub fn write_manifest(folder: &Path, manifest: &impl Serialize) -> Result<()> {
    Ok(std::fs::write(folder.join(MANIFEST_FILE), serde_json::to_string_pretty(manifest)? + "\n")?)
}
