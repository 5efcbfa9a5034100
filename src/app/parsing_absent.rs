//! What stands in for `parsing` in a build without models.

use super::links::Lesson;
use super::{App, Error, Result};
use parselens_core::formats::InputFile;
use crate::pipeline::parse::card::ParserCard;

impl App {
    pub fn parsers(&self) -> Vec<ParserCard> {
        Vec::new()
    }

    pub async fn parse_lesson(&self, text: &str, _: Option<&str>) -> Result<Lesson> {
        Lesson::of_bare_words(text)
    }

    pub(super) async fn parse_upload(&self, _: InputFile, _: Option<&str>) -> Result<InputFile> {
        Err(Error::Invalid("this build has no parser, so it cannot read running text".to_owned()))
    }
}
