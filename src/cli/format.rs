//! Chooses the format of a result: by `--format`, or else by the extension of `--output`.

use std::path::Path;

use clap::ValueEnum;

use super::Usage;

/// The formats that an extension stands for. Any other extension says nothing.
fn formats_of(extension: &str) -> &'static [&'static str] {
    match extension {
        "json" => &["json"],
        "csv" => &["csv"],
        "md" => &["markdown"],
        "tex" | "tikz" => &["latex", "tikz"],
        "html" | "htm" => &["html"],
        "svg" => &["svg"],
        "png" => &["png"],
        "pdf" => &["pdf"],
        _ => &[],
    }
}

/// The first of a command's formats is its usual one.
pub fn chosen<Format: ValueEnum>(named: Option<Format>, output: Option<&Path>) -> Result<Format, Usage> {
    let extension = output.and_then(Path::extension).unwrap_or_default().to_string_lossy().to_lowercase();
    match (named, formats_of(&extension)) {
        (Some(format), _) => Ok(format),
        (None, []) => Ok(Format::value_variants()[0].clone()),
        (None, names) => names.iter().find_map(|name| Format::from_str(name, false).ok()).ok_or_else(|| {
            Usage(format!("this command writes no .{extension} files; choose another name, or a --format"))
        }),
    }
}
