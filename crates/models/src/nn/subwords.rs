//! Cuts words into a pretrained encoder's subwords.

use anyhow::{Context, Error, Result, bail};
use tokenizers::Tokenizer;

use parselens_core::corpus::spelling;

/// The rest of a longer word is not read, which bounds a sentence's cost by its number of words.
const WORD_CHARACTERS: usize = 64;

pub struct Subwords {
    tokenizer: Tokenizer,
    /// The marks around a sequence.
    pub opening: u32,
    pub closing: u32,
    /// What stands for a hidden subword.
    pub mask: u32,
    unknown: u32,
}

impl Subwords {
    /// From a `tokenizer.json`.
    pub fn new(json: &[u8]) -> Result<Self> {
        let mut tokenizer = Tokenizer::from_bytes(json).map_err(Error::msg)?;
        tokenizer.with_padding(None).with_truncation(None).map_err(Error::msg)?;
        // A word such as `<mask>` is text.
        tokenizer.set_encode_special_tokens(true);
        let &[opening, closing] = tokenizer.encode_fast("", true).map_err(Error::msg)?.get_ids() else {
            bail!("the tokenizer does not put one mark on each side of a sequence");
        };
        let special = |names: [&str; 2]| names.into_iter().find_map(|name| tokenizer.token_to_id(name));
        let unknown = special(["[UNK]", "<unk>"]).context("the tokenizer has no subword for unknown text")?;
        let mask = special(["[MASK]", "<mask>"]).unwrap_or(unknown);
        Ok(Self { tokenizer, opening, closing, mask, unknown })
    }

    /// One more than the highest subword.
    pub fn count(&self) -> usize {
        self.tokenizer.get_vocab_size(true)
    }

    /// At least one subword. The word is read as if a space came before it.
    pub fn of(&self, word: &str) -> Result<Vec<u32>> {
        let plain = spelling::unescape(word).replace("``", "\"").replace("''", "\"");
        let text: String = " ".chars().chain(plain.chars().take(WORD_CHARACTERS)).collect();
        let encoding = self.tokenizer.encode_fast(text, false).map_err(Error::msg)?;
        Ok(if encoding.is_empty() { vec![self.unknown] } else { encoding.get_ids().to_vec() })
    }
}
