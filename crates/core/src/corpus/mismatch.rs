//! What to do with a system's sentence whose text is not gold's.

use super::{Choice, choice};

choice! {
    /// What happens to a sentence whose text is not gold's.
    pub enum OnMismatch {
        /// The file is refused.
        Refuse = "refuse",
        /// All of the gold sentence's words count as predicted and wrong.
        Wrong = "wrong",
        /// Its words are paired with gold's, by position if there are as many, or else by their forms.
        Align = "align",
    }
}

impl OnMismatch {
    /// For a signature: the systems' one policy, or each system's if they differ. `None` if they all refuse.
    pub fn spell(systems: &[(&str, Self)]) -> Option<String> {
        let (_, first) = *systems.first()?;
        if systems.iter().any(|&(_, policy)| policy != first) {
            Some(systems.iter().map(|(name, policy)| format!("{name}={}", policy.name())).collect::<Vec<_>>().join(","))
        } else if first == Self::Refuse {
            None
        } else {
            Some(first.name().to_owned())
        }
    }
}

/// Added to the advice of a refusal that another policy would avoid.
pub const MISMATCH_ADVICE: &str =
    "To score damaged output all the same, such as a language model's, use --on-mismatch wrong or align.";
