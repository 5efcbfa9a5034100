//! What every other module talks about: words, sentences, trees, phrases, propositions and diagnostics.

mod amendment;
mod choice;
mod columns;
mod diagnostic;
mod interrupt;
mod kind;
pub mod language;
mod mismatch;
mod parse;
mod passage;
mod phrases;
mod roles;
pub mod spanning;
pub mod spelling;
mod timing;
mod tree;
mod treebank;
pub mod universal;
mod wording;

pub use crate::choice;
pub use amendment::Amendment;
pub use choice::Choice;
pub use columns::{Recent, Start, Strings, Symbol, Symbols};
pub use diagnostic::{Code, NamedSetting, Refusal, RefusalKind, Warning};
pub use interrupt::Interrupt;
pub use kind::Kind;
pub use mismatch::OnMismatch;
pub use parse::{Attachment, Paragraph, Parse, ParsedSentence, ParsedWord, SplitSentence, Token};
pub use passage::{Message, Passage};
pub use phrases::{Phrase, PhraseTree};
pub use roles::{Argument, DevScore, Inventory, Proposition, RoleSentence, Sense, Trust};
pub use timing::{LengthRate, Timing};
pub use tree::{DependencyTree, Head, depths, find_cycles, is_well_formed, nonprojective_arcs};
pub use treebank::{EmptyNode, MultiwordToken, Treebank, Word, base_label};
pub use wording::{counted, excerpt, grouped, listed, shortened};
