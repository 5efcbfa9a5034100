//! What all recipes share: they are TOML, unknown settings are errors, and paths start from the recipe's folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

use parselens_core::corpus::Refusal;

/// `manual` is the page that describes this kind of recipe.
pub fn read_recipe<T: DeserializeOwned>(path: &Path, manual: &str) -> Result<T> {
    let file = path.display().to_string();
    let text = std::fs::read_to_string(path).with_context(|| format!("{file}:1: the recipe cannot be read"))?;
    let refuse = |error: toml::de::Error| {
        let before = error.span().map_or(0, |span| span.start);
        let line = 1 + text.bytes().take(before).filter(|&byte| byte == b'\n').count();
        Refusal::new(&file, line, error.message(), format!("{manual} describes every setting of a recipe."))
    };
    Ok(toml::from_str(&text).map_err(refuse)?)
}

/// Resolves a path of a recipe in the folder `base`. Its first part may be `$NAME`, for an environment variable.
pub fn recipe_path(base: &Path, path: &str) -> Result<PathBuf> {
    let Some(named) = path.strip_prefix('$') else {
        return Ok(base.join(path));
    };
    let (variable, rest) = named.split_once('/').unwrap_or((named, ""));
    let root = std::env::var_os(variable)
        .with_context(|| format!("the recipe needs the environment variable {variable}, for '{path}'"))?;
    Ok(if rest.is_empty() { root.into() } else { Path::new(&root).join(rest) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_is_a_whole_path_or_its_first_part() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let resolve = |path: &str| recipe_path(Path::new("base"), path).unwrap();
        assert_eq!(resolve("$CARGO_MANIFEST_DIR"), root);
        assert_eq!(resolve("$CARGO_MANIFEST_DIR/a/b"), root.join("a/b"));
        assert_eq!(resolve("a$b"), Path::new("base/a$b"));
    }
}
