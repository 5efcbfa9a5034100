//! The option that lets an English model read other languages.

use crate::pipeline::language::Languages;

#[derive(Clone, Copy, clap::Args)]
pub struct LanguageArguments {
    /// Let an English model read text that is not English
    #[arg(long)]
    any_language: bool,
}

impl LanguageArguments {
    pub fn allowed(self) -> Languages {
        Languages::new(self.any_language)
    }
}
