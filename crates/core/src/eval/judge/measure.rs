//! Every score that systems can be ranked by.

use super::counts::Metric;
use crate::corpus::{Choice, choice};

choice! {
    /// A score to rank systems by. Those after `ls` are the further metrics of UD's scorer.
    #[schema(as = Metric)]
    pub enum Measure {
        /// Head and label.
        Las = "las",
        /// The head.
        Uas = "uas",
        /// The label.
        Ls = "ls",
        /// Tokens with gold's span.
        Tokens = "tokens",
        /// Sentences with gold's span.
        Sentences = "sentences",
        /// Words that align with gold's.
        Words = "words",
        /// Aligned words with the right universal tag.
        Upos = "upos",
        /// Aligned words with the right language-specific tag.
        Xpos = "xpos",
        /// Aligned words with the right universal features.
        Ufeats = "ufeats",
        /// Aligned words with both tags and the features right.
        AllTags = "alltags",
        /// Aligned words with the right lemma.
        Lemmas = "lemmas",
        /// LAS over content words.
        Clas = "clas",
        /// CLAS that also needs the tag, the features and the function words.
        Mlas = "mlas",
        /// CLAS that also needs the lemma.
        Blex = "blex",
        /// Enhanced arcs with the right head and label.
        Elas = "elas",
        /// ELAS without label subtypes.
        Eulas = "eulas",
    }
}

impl From<Metric> for Measure {
    fn from(metric: Metric) -> Self {
        match metric {
            Metric::Las => Self::Las,
            Metric::Uas => Self::Uas,
            Metric::Ls => Self::Ls,
        }
    }
}

impl Measure {
    /// The further metrics of UD's scorer, in the order in which it prints them.
    pub const FURTHER: &'static [Self] = Self::ALL.split_at(Metric::ALL.len()).1;

    /// The metric of the same name, for LAS, UAS and LS.
    pub fn as_metric(self) -> Option<Metric> {
        match self {
            Self::Las => Some(Metric::Las),
            Self::Uas => Some(Metric::Uas),
            Self::Ls => Some(Metric::Ls),
            _ => None,
        }
    }

    /// What analyses of single words go by while systems are ranked by this.
    pub fn for_words(self) -> Metric {
        self.as_metric().unwrap_or(Metric::Las)
    }

    pub fn is_further(self) -> bool {
        self.as_metric().is_none()
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Las => Metric::Las.title(),
            Self::Uas => Metric::Uas.title(),
            Self::Ls => Metric::Ls.title(),
            Self::Tokens => "Tokens",
            Self::Sentences => "Sentences",
            Self::Words => "Words",
            Self::Upos => "UPOS",
            Self::Xpos => "XPOS",
            Self::Ufeats => "UFeats",
            Self::AllTags => "AllTags",
            Self::Lemmas => "Lemmas",
            Self::Clas => "CLAS",
            Self::Mlas => "MLAS",
            Self::Blex => "BLEX",
            Self::Elas => "ELAS",
            Self::Eulas => "EULAS",
        }
    }

    pub fn meaning(self) -> &'static str {
        self.as_metric().map_or(self.help(), Metric::meaning)
    }
}
