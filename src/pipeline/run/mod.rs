//! Runs other parsers on one input, times them as DEPENDABLE does, and keeps their outputs. The service never does this.

mod input;
mod process;
mod spec;
mod usage;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use parselens_core::corpus::{LengthRate, Timing, Treebank};
use parselens_core::eval::align::align;
use parselens_core::formats::{InputFile, Limits, Side, write};

pub use self::input::Input;
use self::input::spelt_out;
pub use self::process::Process;
pub use self::spec::{Programs, Spec, checked_name};
use super::{Error, FileChoices, FileReader};

/// Names what an output was made from, so that a second run can skip it.
const RUN_KEY: &str = "parselens_run";
/// A shorter time is mostly noise.
const LEAST_SECONDS: f64 = 1.0;
const LEAST_SECONDS_FOR_A_LENGTH: f64 = 0.1;

/// One run of a parser.
pub struct Finished {
    pub output: Vec<u8>,
    /// The end of its error output, on lines of their own.
    pub errors: String,
    pub seconds: f64,
    pub peak_mib: Option<f64>,
}

pub trait Runner {
    /// Loads the parser, and parses the text.
    fn run(&self, text: &str) -> Result<Finished>;

    /// Whatever decides its output. `None` if that cannot be known, and then it is never skipped.
    fn identity(&self) -> Option<String>;
}

pub struct Run<'a> {
    pub input: &'a Input,
    pub folder: &'a Path,
    pub repeats: usize,
    pub threads: usize,
    pub limits: &'a Limits,
    /// Told a parser's name, and what it is about to do.
    pub progress: &'a dyn Fn(&str, &str),
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

fn rounded(value: f64, decimals: i32) -> f64 {
    (value * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals)
}

/// Each parser's output needs a file of its own, on a file system that ignores case too.
pub fn check_names<'a>(names: impl Iterator<Item = &'a str>) -> super::Result<()> {
    let mut seen = std::collections::HashSet::new();
    match names.into_iter().find(|name| !seen.insert(name.to_lowercase())) {
        Some(name) => Err(Error::Invalid(format!("two parsers are called '{name}'; name each, as NAME=SPEC"))),
        None => Ok(()),
    }
}

impl Run<'_> {
    pub fn output_path(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.conllu"))
    }

    /// The output's trees, if it has any and they are over the input's text.
    fn read(&self, finished: &Finished) -> Result<Treebank> {
        let file = InputFile::new("its output", finished.output.as_slice());
        let side = Side::System { gold: self.input.gold.as_ref().map(|_| &self.input.sentences) };
        let read = || {
            let treebank = FileReader::new(&FileChoices::default(), self.limits, 0).read(&file, side)?.treebank;
            align(&self.input.sentences, &treebank, &file.name)?;
            Ok(treebank)
        };
        read().map_err(|refusal: parselens_core::corpus::Refusal| {
            anyhow!("line {} of its output cannot be used: {}{}", refusal.line, refusal.cause, finished.errors)
        })
    }

    /// Each length's sentences are parsed once more, on their own. `noise` is how much the time to load varies.
    fn by_length(
        &self,
        name: &str,
        runner: &dyn Runner,
        sentences: &Treebank,
        load: f64,
        noise: f64,
    ) -> Result<Vec<LengthRate>> {
        let mut rates = Vec::new();
        for (bin, length) in Timing::LENGTHS.into_iter().enumerate() {
            let is_in_bin = |&sentence: &usize| Timing::length_bin(sentences.sentence(sentence).len()) == bin;
            let chosen: Vec<usize> = (0..sentences.sentence_count()).filter(is_in_bin).collect();
            if chosen.is_empty() {
                continue;
            }
            (self.progress)(name, &format!("timing the sentences of {length} words"));
            let seconds = runner.run(&spelt_out(sentences, &chosen, self.input.from))?.seconds - load;
            if seconds >= LEAST_SECONDS_FOR_A_LENGTH.max(3.0 * noise) {
                rates.push(LengthRate {
                    length: length.to_owned(),
                    sentences_per_second: rounded(chosen.len() as f64 / seconds, 2),
                });
            }
        }
        Ok(rates)
    }

    fn measure(&self, name: &str, runner: &dyn Runner) -> Result<(Treebank, Timing)> {
        let tiny = self.input.tiny();
        // The first start reads the model from the disk, and later ones find it in memory.
        (self.progress)(name, "starting");
        runner.run(&tiny)?;
        let mut loads = Vec::new();
        let mut wholes = Vec::new();
        let mut peaks = Vec::new();
        let mut parsed = None;
        for repeat in 1..=self.repeats {
            (self.progress)(name, &format!("parsing, run {repeat} of {}", self.repeats));
            loads.push(runner.run(&tiny)?.seconds);
            let finished = runner.run(&self.input.text)?;
            if parsed.is_none() {
                parsed = Some(self.read(&finished)?);
            }
            wholes.push(finished.seconds);
            peaks.extend(finished.peak_mib);
        }
        let parsed = parsed.context("--repeats must be at least 1")?;
        // With gold, every parser's rate is of the same words.
        let counted = if self.input.gold.is_some() { &self.input.sentences } else { &parsed };
        let load = median(loads.clone());
        let seconds = median(wholes) - load;
        let mut timing = Timing {
            words_per_second: None,
            load_seconds: rounded(load, 2),
            peak_mib: (!peaks.is_empty()).then(|| median(peaks).round()),
            threads: self.threads,
            machine: usage::machine(),
            by_length: Vec::new(),
        };
        if seconds >= LEAST_SECONDS {
            timing.words_per_second = Some(rounded(counted.word_count() as f64 / seconds, 1).max(0.1));
            let noise = median(loads.iter().map(|seconds| (seconds - load).abs()).collect());
            timing.by_length = self.by_length(name, runner, counted, load, noise)?;
        }
        Ok((parsed, timing))
    }

    /// Runs and times one parser, unless an earlier run has. The file is written whole or not at all.
    pub fn keep(&self, name: &str, runner: &dyn Runner) -> Result<InputFile> {
        let path = self.output_path(name);
        let basis = (runner.identity(), &self.input.text, self.repeats, usage::machine(), env!("CARGO_PKG_VERSION"));
        let stamp = format!("# {RUN_KEY} = {}\n", &blake3::hash(&serde_json::to_vec(&basis)?).to_hex()[..16]);
        if path.exists() {
            let earlier = InputFile::open(&path, self.limits)?;
            if runner.identity().is_some() && earlier.bytes.starts_with(stamp.as_bytes()) {
                (self.progress)(name, &format!("already in {}; delete that to run it again", path.display()));
                return Ok(earlier);
            }
            let is_ours = earlier.bytes.starts_with(format!("# {RUN_KEY} = ").as_bytes());
            anyhow::ensure!(
                is_ours,
                "{} is there already, and no run wrote it; move it, or choose another name",
                path.display()
            );
        }
        let (parsed, timing) = self.measure(name, runner)?;
        let conllu = write::conllu(&parsed, 0..parsed.sentence_count());
        let lines = conllu.split_inclusive('\n').filter(|line| !line.starts_with("# parselens_"));
        let text: String = [stamp.as_str(), &timing.comment()].into_iter().chain(lines).collect();
        let partial = path.with_extension("partial");
        let written = std::fs::create_dir_all(self.folder).and_then(|()| std::fs::write(&partial, &text));
        written
            .and_then(|()| std::fs::rename(&partial, &path))
            .with_context(|| format!("{} cannot be written", path.display()))?;
        Ok(InputFile::new(&path.display().to_string(), text))
    }
}
