//! How quickly a parser wrote a file, as a comment on its first sentence.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Treebank;

const KEY: &str = "parselens_timing";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Timing {
    /// Loading aside. `null` where parsing took under a second, which is too short to measure.
    pub words_per_second: Option<f64>,
    pub load_seconds: f64,
    /// `null` where it could not be measured.
    pub peak_mib: Option<f64>,
    pub threads: usize,
    /// Timings are ranked together only if they have the same.
    pub machine: String,
    /// Without the lengths that took too short a time to measure.
    #[serde(default)]
    pub by_length: Vec<LengthRate>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LengthRate {
    /// One of `1-10`, `11-20`, `21-30`, `31-40`, `41-50` and `51+`, in words.
    pub length: String,
    pub sentences_per_second: f64,
}

impl Timing {
    pub const LENGTHS: [&str; 6] = ["1-10", "11-20", "21-30", "31-40", "41-50", "51+"];

    /// A sentence's place among [`Self::LENGTHS`].
    pub fn length_bin(words: usize) -> usize {
        (words.saturating_sub(1) / 10).min(Self::LENGTHS.len() - 1)
    }

    /// A comment that is damaged, or whose figures cannot be true, is only a comment.
    pub fn of(treebank: &Treebank) -> Option<Self> {
        if treebank.sentence_count() == 0 {
            return None;
        }
        let timing: Self = serde_json::from_str(treebank.attribute(0, KEY)?).ok()?;
        let rates =
            timing.words_per_second.into_iter().chain(timing.by_length.iter().map(|rate| rate.sentences_per_second));
        let mut sizes = timing.peak_mib.into_iter().chain([timing.load_seconds]);
        let is_possible =
            rates.into_iter().all(|rate| (0.01..=1e9).contains(&rate)) && sizes.all(|size| (0.0..=1e9).contains(&size));
        is_possible.then_some(timing)
    }

    pub fn comment(&self) -> String {
        format!("# {KEY} = {}\n", serde_json::json!(self))
    }

    pub fn at_length(&self, length: &str) -> Option<f64> {
        self.by_length.iter().find(|rate| rate.length == length).map(|rate| rate.sentences_per_second)
    }
}
