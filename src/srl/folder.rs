//! Where a model's files are: compiled into the binary, or in a folder on disk.

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// Each file is named, so that a checkpoint left in the folder never ends up in the binary.
macro_rules! shipped {
    ($($model:literal: [$($file:literal),*]),*) => {
        &[$($(($model, $file, include_bytes!(concat!("../../models/", $model, "/", $file)).as_slice())),*),*]
    };
}

/// A file that a model lacks is the default model's. The model's checksum for it still has to match.
static SHIPPED: &[(&str, &str, &[u8])] = shipped!(
    "compact": ["model.json", "weights.safetensors", "lexicon.json.gz", "vectors.safetensors", "pieces.txt"],
    "roberta": ["model.json", "weights.safetensors"],
    "framenet": ["model.json", "weights.safetensors", "lexicon.json.gz"]
);

#[derive(Debug, Clone)]
pub enum Folder {
    Shipped(String),
    Disk(PathBuf),
}

pub const DEFAULT_MODEL: &str = "compact";
pub const MANIFEST_FILE: &str = "model.json";

impl Folder {
    pub fn shipped_names() -> Vec<&'static str> {
        SHIPPED.iter().filter(|(_, file, _)| *file == MANIFEST_FILE).map(|&(model, ..)| model).collect()
    }

    pub fn shipped(name: &str) -> Option<Self> {
        Self::shipped_names().contains(&name).then(|| Self::Shipped(name.to_owned()))
    }

    pub fn on_disk(path: &Path) -> Result<Self> {
        let names = Self::shipped_names().join(", ");
        ensure!(path.is_dir(), "'{}' is neither a shipped model ({names}) nor a folder", path.display());
        Ok(Self::Disk(path.to_owned()))
    }

    /// A shipped model's name, or else a path. `./compact` names a folder despite the shipped model.
    pub fn find(name: &str) -> Result<Self> {
        Self::shipped(name).map_or_else(|| Self::on_disk(name.as_ref()), Ok)
    }

    /// Changes with the model, since the manifest has the other files' checksums.
    pub fn fingerprint(&self) -> Result<String> {
        Ok(blake3::hash(&self.read(MANIFEST_FILE)?).to_string())
    }

    pub fn read(&self, file: &str) -> Result<Cow<'static, [u8]>> {
        match self {
            Self::Shipped(name) => [name, DEFAULT_MODEL]
                .into_iter()
                .find_map(|model| SHIPPED.iter().find(|own| (own.0, own.1) == (model, file)))
                .map(|own| Cow::Borrowed(own.2))
                .with_context(|| format!("{file} is missing")),
            Self::Disk(path) => {
                std::fs::read(path.join(file)).map(Cow::Owned).with_context(|| format!("{file} cannot be read"))
            }
        }
    }
}

impl fmt::Display for Folder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shipped(name) => f.write_str(name),
            Self::Disk(path) => path.display().fmt(f),
        }
    }
}
