//! How much of anything an input may have, and the refusals past that.

use crate::corpus::{Refusal, RefusalKind, grouped};

pub const MIB: usize = 1 << 20;

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// One file, once unpacked.
    pub file_bytes: usize,
    /// All files of a comparison, once unpacked.
    pub comparison_bytes: usize,
    /// All files of an upload to a suite, once unpacked.
    pub suite_bytes: usize,
    pub treebanks: usize,
    /// A text that is parsed while its upload waits.
    pub text_bytes: usize,
    pub systems: usize,
    /// Participants in a task.
    pub entries: usize,
    pub sentence_words: usize,
    /// A sentence whose trees are shown.
    pub drawn_words: usize,
    pub role_words: usize,
    pub query_bytes: usize,
    pub query_depth: usize,
    pub regex_bytes: usize,
    pub bracket_depth: usize,
    /// Lines in all the dependency files of a comparison.
    pub lines: usize,
    /// Lines and brackets in all the phrase and role files of a comparison.
    pub span_items: usize,
    /// Sentences in a file.
    pub sentences: usize,
    /// The length of a word, a lemma or a word's features.
    pub word_bytes: usize,
    /// The length of a label, a tag or a role.
    pub label_bytes: usize,
    /// Distinct dependency labels in a comparison. A file of phrases or roles may have five times as many.
    pub labels: usize,
    /// Arguments of one predicate, each of which is set against all of the other side's.
    pub arguments: usize,
    /// The length of a path in an archive.
    pub path_bytes: usize,
    /// Sheets in a workbook.
    pub sheets: usize,
    /// Words, phrases and roles in all the trees of a sentence that is shown.
    pub drawn_marks: usize,
    /// Words and labels in a PNG or PDF figure.
    pub png_marks: usize,
    /// The length of a page's parameters, which its links repeat.
    pub address_bytes: usize,
    /// Regular expressions in a query.
    pub patterns: usize,
    /// Character classes in all the regular expressions of a query.
    pub pattern_classes: usize,
}

/// The refusal of a file in which `what` is past the limit that `option` sets.
pub fn past_limit(file: &str, line: usize, what: String, option: &str) -> Refusal {
    Refusal::new(file, line, what, format!("Check that this is the right file, or raise {option}."))
        .of_kind(RefusalKind::TooLarge)
}

impl Limits {
    pub const DEFAULT: Self = Self {
        file_bytes: 256 * MIB,
        comparison_bytes: 1024 * MIB,
        suite_bytes: 8192 * MIB,
        treebanks: 500,
        text_bytes: 2 * MIB,
        systems: 64,
        entries: 2000,
        sentence_words: 100_000,
        drawn_words: 10_000,
        role_words: 500,
        query_bytes: 4096,
        query_depth: 32,
        regex_bytes: MIB,
        bracket_depth: 1000,
        lines: 30_000_000,
        span_items: 8_000_000,
        sentences: 2_000_000,
        word_bytes: 16_384,
        label_bytes: 256,
        labels: 1000,
        arguments: 100,
        path_bytes: 1024,
        sheets: 100,
        drawn_marks: 100_000,
        png_marks: 6000,
        address_bytes: 8192,
        patterns: 32,
        pattern_classes: 40,
    };

    /// Offsets are 32 bits wide, and decoding can triple a file's size.
    pub const LARGEST_FILE_MIB: usize = 1024;

    /// For files that are trusted, or that were checked when they were stored.
    pub fn widest() -> Self {
        Self {
            file_bytes: Self::LARGEST_FILE_MIB * MIB,
            comparison_bytes: usize::MAX,
            systems: usize::MAX,
            sentence_words: usize::MAX,
            bracket_depth: usize::MAX,
            lines: usize::MAX,
            span_items: usize::MAX,
            sentences: usize::MAX,
            word_bytes: usize::MAX,
            label_bytes: usize::MAX,
            labels: usize::MAX,
            arguments: usize::MAX,
            path_bytes: usize::MAX,
            sheets: usize::MAX,
            ..Self::DEFAULT
        }
    }

    pub fn file_too_large(&self, file: &str) -> Refusal {
        let cause = format!("the file is larger than {} MiB once unpacked", self.file_bytes / MIB);
        Refusal::new(file, 1, cause, "Split the file, or raise --max-file-mib.").of_kind(RefusalKind::TooLarge)
    }

    pub fn comparison_too_large(&self, file: &str) -> Refusal {
        let cause =
            format!("with this file the comparison is larger than {} MiB once unpacked", self.comparison_bytes / MIB);
        Refusal::new(file, 1, cause, "Compare fewer files at a time, or raise --max-comparison-mib.")
            .of_kind(RefusalKind::TooLarge)
    }

    pub fn suite_too_large(&self, file: &str) -> Refusal {
        let cause = format!("with this file the suite is larger than {} MiB once unpacked", self.suite_bytes / MIB);
        Refusal::new(file, 1, cause, "Give fewer treebanks or runs, or raise --max-suite-mib.")
            .of_kind(RefusalKind::TooLarge)
    }

    pub fn sentence_too_long(&self, file: &str, line: usize) -> Refusal {
        let cause = format!("the sentence that begins here has more than {} words", grouped(self.sentence_words));
        let advice = "Put a blank line between sentences, or raise --max-sentence-words.";
        Refusal::new(file, line, cause, advice).of_kind(RefusalKind::TooLarge)
    }

    pub fn check_path(&self, archive: &str, path: &str) -> Result<(), Refusal> {
        if path.len() <= self.path_bytes {
            return Ok(());
        }
        let cause = format!("a path in the archive is longer than {} bytes", grouped(self.path_bytes));
        Err(past_limit(archive, 1, cause, "--max-path-bytes"))
    }

    pub fn too_deep(file: &str, line: usize, deepest: usize) -> Refusal {
        let cause = format!("the tree nests more than {} brackets", grouped(deepest));
        Refusal::new(file, line, cause, "Close the brackets, or raise --max-bracket-depth.")
            .of_kind(RefusalKind::TooLarge)
    }

    pub fn too_many_systems(&self, file: &str) -> Refusal {
        let cause = format!("with this file the comparison has more than {} systems", self.systems);
        Refusal::new(file, 1, cause, "Compare fewer systems at a time, or raise --max-systems.")
            .of_kind(RefusalKind::TooLarge)
    }
}
