//! Reads word vectors in the text layout of GloVe or word2vec: on each line a word, and then its values.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result};

use crate::nn::storage::Table;
use parselens_core::corpus::{Refusal, counted, excerpt};

const ADVICE: &str = "Give a GloVe or word2vec text file: on each line a word and its values, with spaces between.";

/// The words, one to a line, and their vectors. Both begin with a row for unknown words.
pub fn read(path: &Path) -> Result<(String, Table)> {
    let file = path.display().to_string();
    let mut reader = BufReader::new(std::fs::File::open(path).with_context(|| format!("{file}:1: it cannot be read"))?);
    let source: Box<dyn Read> = if reader.fill_buf()?.starts_with(&[0x1f, 0x8b]) {
        Box::new(flate2::bufread::MultiGzDecoder::new(reader))
    } else {
        Box::new(reader)
    };
    Ok(parse(&file, BufReader::new(source))?)
}

/// A line's word and values. A few of GloVe's words have spaces in them, so the values are counted from the end.
fn entry(cells: &[&str], size: usize) -> Result<(String, Vec<f32>), String> {
    let is_number = |cell: &str| cell.parse::<f32>().is_ok_and(f32::is_finite);
    let (word, values) = cells.split_at(cells.len().saturating_sub(size).max(1));
    if size == 0 || values.len() < size || word[1..].last().is_some_and(|cell| is_number(cell)) {
        return Err(format!("this line has {}, where {} should be", counted(cells.len() - 1, "value"), size.max(1)));
    }
    let value = |cell: &&str| {
        let number = cell.parse().ok().filter(|value: &f32| value.is_finite());
        number.ok_or_else(|| format!("'{}' is not a number", excerpt(cell)))
    };
    Ok((word.join(" "), values.iter().map(value).collect::<Result<_, _>>()?))
}

fn parse(file: &str, source: impl BufRead) -> Result<(String, Table), Refusal> {
    let mut words = "\n".to_owned();
    let mut table = None;
    let mut promised = None;
    for (line, text) in (1..).zip(source.lines()) {
        let refuse = |cause: String| Refusal::new(file, line, cause, ADVICE);
        let text = text.map_err(|error| refuse(format!("this line cannot be read as text: {error}")))?;
        let cells: Vec<&str> = text.trim_start_matches('\u{feff}').split_ascii_whitespace().collect();
        match *cells.as_slice() {
            [] => {}
            // word2vec begins with the number of words and of values.
            [count, size] if line == 1 && size.parse::<usize>().is_ok() && count.parse::<usize>().is_ok() => {
                promised = count.parse::<usize>().ok();
            }
            _ => {
                let size = table.as_ref().map_or(cells.len() - 1, |table: &Table| table.columns);
                let (word, values) = entry(&cells, size).map_err(refuse)?;
                table.get_or_insert_with(|| Table::of_rows(&vec![0.0; size], size)).push(&values);
                words.extend([&word, "\n"]);
            }
        }
    }
    let table = table.ok_or_else(|| Refusal::new(file, 1, "the file holds no vectors", ADVICE))?;
    match promised.filter(|&count| count != table.rows() - 1) {
        Some(count) => {
            let cause = format!("this line promises {}, but the file has {}", counted(count, "word"), table.rows() - 1);
            Err(Refusal::new(file, 1, cause, "The file may have been cut short; get it again, or remove this line."))
        }
        None => Ok((words, table)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_layouts_give_the_same_words_and_values() {
        for text in ["the 1 -0.5\n. . . 0 2e0\n7 3 3\n", "3 2\r\nthe 1 -0.5 \r\n. . . 0 2 \r\n7 3 3 \r\n"] {
            let (words, table) = parse("v", text.as_bytes()).unwrap();
            assert_eq!(words, "\nthe\n. . .\n7\n");
            let values: Vec<f32> = (0..4).flat_map(|row| table.row(row)).collect();
            let expected = [0.0, 0.0, 1.0, -0.5, 0.0, 2.0, 3.0, 3.0];
            assert!(values.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.005), "{values:?}");
        }
    }

    #[test]
    fn faults_are_refused_with_their_line() {
        let cases: [(&[u8], usize, &str); 7] = [
            (b"a 1 2\nb 1\n", 2, "has 1 value, where 2"),
            (b"a 1 2\nb 1 2 3\n", 2, "has 3 values, where 2"),
            (b"a 1 2\nb 1 nan\n", 2, "'nan' is not a number"),
            (b"2 2\na \xff\x00\x80?\n", 2, "cannot be read as text"),
            (b"2 2\na 1 2\n", 1, "promises 2 words"),
            (b"a\nb\n", 1, "has 0 values"),
            (b"\n", 1, "no vectors"),
        ];
        for (text, line, cause) in cases {
            let refusal = parse("v", text).err().unwrap();
            assert!(refusal.line == line && refusal.cause.contains(cause), "{refusal}");
        }
    }
}
