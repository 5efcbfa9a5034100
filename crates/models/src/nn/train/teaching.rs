//! The part of a recipe that names a teacher and plain text, and how that text is spread over a run.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Teaching {
    /// A model of the recipe's kind: shipped, or a folder.
    pub teacher: String,
    /// For a role model, the parser whose trees the teacher reads.
    pub parser: Option<String>,
    /// Files of running text.
    pub text: Vec<String>,
    /// Takes a sample of about so many words, as spaces part them.
    pub words: Option<usize>,
    /// How often the run reads the text.
    #[serde(default = "once")]
    pub passes: f64,
    /// The last epochs, which have no text.
    #[serde(default = "one")]
    pub gold_epochs: usize,
}

fn once() -> f64 {
    1.0
}

fn one() -> usize {
    1
}

impl Teaching {
    /// `epochs` are those of the whole run.
    pub fn check(&self, epochs: usize) -> Result<()> {
        ensure!(!self.text.is_empty(), "teaching.text must name a file");
        ensure!(self.words != Some(0), "teaching.words must be at least 1");
        ensure!(self.passes > 0.0 && self.passes <= 1000.0, "teaching.passes must be above 0 and at most 1,000");
        ensure!(self.gold_epochs < epochs, "teaching.gold_epochs must be fewer than training.epochs");
        Ok(())
    }

    /// Which of the text's `count` sentences an epoch has, counting epochs from 1. Each goes on where the last stopped.
    pub fn sentences_in(&self, epoch: usize, epochs: usize, count: usize) -> impl Iterator<Item = usize> + use<> {
        let taught = epochs - self.gold_epochs;
        let read_after = |done: usize| (self.passes * (count * done.min(taught)) as f64 / taught as f64) as usize;
        (read_after(epoch - 1)..read_after(epoch)).map(move |place| place % count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_text_is_read_as_often_as_asked_and_the_run_ends_on_gold() {
        let teaching: Teaching = toml::from_str("teacher = 'large'\ntext = ['a']\npasses = 1.5").unwrap();
        let epochs = [1, 2, 3, 4].map(|epoch| Vec::from_iter(teaching.sentences_in(epoch, 4, 4)));
        assert_eq!(epochs, [vec![0, 1], vec![2, 3], vec![0, 1], vec![]]);
        assert_eq!(teaching.sentences_in(1, 4, 0).count(), 0);
        assert!(teaching.check(1).is_err());
    }
}
