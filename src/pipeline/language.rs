//! Keeps an English model from text in another language, on which it would give confident nonsense.

use parselens_core::corpus::language::{is_english, looks_english};
use parselens_core::corpus::{Code, Refusal, RefusalKind, RoleSentence, Treebank, Warning};

pub const NOT_ENGLISH: &str = "the text does not look like English, which is all that this model learnt";

/// What a user allows a model to read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Languages {
    #[default]
    OnlyItsOwn,
    Any,
}

impl Languages {
    pub fn new(is_any_allowed: bool) -> Self {
        if is_any_allowed { Self::Any } else { Self::OnlyItsOwn }
    }

    /// Refuses a foreign text, or warns of it if that is allowed.
    pub fn check<'a>(
        self,
        model_is_english: bool,
        file: &str,
        words: impl Iterator<Item = &'a str>,
    ) -> Result<Option<Warning>, Refusal> {
        if !model_is_english || looks_english(words) {
            return Ok(None);
        }
        self.meet_foreign(file)
    }

    fn meet_foreign(self, file: &str) -> Result<Option<Warning>, Refusal> {
        if self == Self::Any {
            return Ok(Some(Warning::new(
                Code::NotEnglish,
                file,
                1,
                format!("{NOT_ENGLISH}, so its results mean little"),
            )));
        }
        let advice = "Use a parser for its language, such as UDPipe or Stanza, or train one with `parselens parser train`. To go on all the same, give --any-language.";
        Err(Refusal::new(file, 1, NOT_ENGLISH, advice).of_kind(RefusalKind::OtherLanguage))
    }

    pub fn check_treebank(
        self,
        model_is_english: bool,
        file: &str,
        treebank: &Treebank,
    ) -> Result<Option<Warning>, Refusal> {
        if !model_is_english || is_english(treebank) {
            return Ok(None);
        }
        self.meet_foreign(file)
    }

    pub fn check_corpus(
        self,
        model_is_english: bool,
        file: &str,
        corpus: &[RoleSentence],
    ) -> Result<Option<Warning>, Refusal> {
        self.check(model_is_english, file, corpus.iter().flat_map(|sentence| &sentence.words).map(String::as_str))
    }
}
