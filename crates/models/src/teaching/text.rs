//! A recipe's plain text, in the portions that a teacher reads and that are kept.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::nn::train::{Teaching, recipe_path};
use parselens_core::corpus::Paragraph;
use parselens_core::corpus::language::looks_english;
use parselens_core::formats::text::TextReader;

/// A role model finds the vectors of so many words still in memory, after a parser with the same encoder.
const PORTION_WORDS: usize = 8_000;

/// Some paragraphs from all over one file.
#[derive(Default)]
pub struct Portion {
    pub paragraphs: Vec<Paragraph>,
    pub words: usize,
}

fn is_table(paragraph: &Paragraph) -> bool {
    paragraph.text.lines().any(|line| line.starts_with("1\t") && line.split('\t').count() == 10)
}

fn paragraphs_of(path: &Path, must_be_english: bool) -> Result<Vec<Paragraph>> {
    let name = path.display().to_string();
    let file = File::open(path).with_context(|| format!("{name}:1: the file cannot be read"))?;
    let mut reader = TextReader::new(&name, Box::new(BufReader::new(file)), None, false)?;
    let mut paragraphs = Vec::new();
    loop {
        let stretch = reader.read()?;
        if stretch.paragraphs.is_empty() {
            break;
        }
        paragraphs.extend(stretch.paragraphs);
    }
    ensure!(!paragraphs.is_empty(), "{name}:1: there is no text in it");
    if let Some(paragraph) = paragraphs.iter().find(|paragraph| is_table(paragraph)) {
        bail!("{name}:{}: this is a treebank, and teaching needs plain text", paragraph.line);
    }
    let words = paragraphs.iter().flat_map(|paragraph| paragraph.text.split_whitespace());
    ensure!(
        !must_be_english || looks_english(words.map(|word| word.trim_matches(|mark: char| !mark.is_alphanumeric()))),
        "{name}:1: the text does not look like English, which is all that the teacher learnt"
    );
    Ok(paragraphs)
}

/// The paragraphs are put in the order of their hashes, so that the first few portions are a fair sample.
fn portions_of(mut paragraphs: Vec<Paragraph>) -> Vec<Portion> {
    paragraphs.sort_by_cached_key(|paragraph| *blake3::hash(paragraph.text.as_bytes()).as_bytes());
    paragraphs.dedup_by(|one, other| one.text == other.text);
    let mut portions = Vec::<Portion>::new();
    for paragraph in paragraphs {
        let words = paragraph.text.split_whitespace().count();
        match portions.last_mut() {
            Some(portion) if portion.words < PORTION_WORDS => {
                portion.words += words;
                portion.paragraphs.push(paragraph);
            }
            _ => portions.push(Portion { paragraphs: vec![paragraph], words }),
        }
    }
    portions
}

/// The portions of all files, mixed evenly. A portion does not depend on the other files, or on the sample's size.
pub fn portions(teaching: &Teaching, base: &Path, must_be_english: bool) -> Result<Vec<Portion>> {
    let mut placed = Vec::new();
    for file in &teaching.text {
        let portions = portions_of(paragraphs_of(&recipe_path(base, file)?, must_be_english)?);
        let count = portions.len() as f64;
        placed.extend(portions.into_iter().enumerate().map(|(index, portion)| ((index as f64 + 0.5) / count, portion)));
    }
    placed.sort_by(|(one, _), (other, _)| one.total_cmp(other));
    let mut sample = Vec::new();
    let mut words = 0;
    for (_, portion) in placed {
        if teaching.words.is_none_or(|wanted| words < wanted) {
            words += portion.words;
            sample.push(portion);
        }
    }
    Ok(sample)
}
