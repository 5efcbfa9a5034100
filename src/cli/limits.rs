//! The limits as options. Only `parselens help limits` lists them.

use clap::builder::RangedU64ValueParser;

use parselens_core::formats::{Limits, MIB};

fn up_to(most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most as u64)
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitArguments {
    /// The size of one file, once unpacked
    #[arg(long, env = "PARSELENS_MAX_FILE_MIB", value_name = "MIB", default_value_t = Limits::DEFAULT.file_bytes / MIB, value_parser = up_to(Limits::LARGEST_FILE_MIB), hide = true)]
    max_file_mib: usize,
    /// The size of all the files of a comparison, once unpacked
    #[arg(long, env = "PARSELENS_MAX_COMPARISON_MIB", value_name = "MIB", default_value_t = Limits::DEFAULT.comparison_bytes / MIB, value_parser = up_to(usize::MAX / MIB / 2), hide = true)]
    max_comparison_mib: usize,
    /// The size of all the files of a suite, once unpacked
    #[arg(long, env = "PARSELENS_MAX_SUITE_MIB", value_name = "MIB", default_value_t = Limits::DEFAULT.suite_bytes / MIB, value_parser = up_to(usize::MAX / MIB / 4), hide = true)]
    max_suite_mib: usize,
    /// Treebanks in a suite
    #[arg(long, env = "PARSELENS_MAX_TREEBANKS", value_name = "N", default_value_t = Limits::DEFAULT.treebanks, value_parser = up_to(10_000), hide = true)]
    max_treebanks: usize,
    /// The size of a text that is uploaded to be parsed, once unpacked
    #[arg(long, env = "PARSELENS_MAX_TEXT_MIB", value_name = "MIB", default_value_t = Limits::DEFAULT.text_bytes / MIB, value_parser = up_to(64), hide = true)]
    max_text_mib: usize,
    /// Systems in a comparison, or runs in a suite
    #[arg(long, env = "PARSELENS_MAX_SYSTEMS", value_name = "N", default_value_t = Limits::DEFAULT.systems, value_parser = up_to(1000), hide = true)]
    max_systems: usize,
    /// Participants in a task
    #[arg(long, env = "PARSELENS_MAX_ENTRIES", value_name = "N", default_value_t = Limits::DEFAULT.entries, value_parser = up_to(100_000), hide = true)]
    max_entries: usize,
    /// Words in a sentence
    #[arg(long, env = "PARSELENS_MAX_SENTENCE_WORDS", value_name = "N", default_value_t = Limits::DEFAULT.sentence_words, value_parser = up_to(1_000_000), hide = true)]
    max_sentence_words: usize,
    /// Words in a sentence whose trees are shown
    #[arg(long, env = "PARSELENS_MAX_DRAWN_WORDS", value_name = "N", default_value_t = Limits::DEFAULT.drawn_words, value_parser = up_to(1_000_000), hide = true)]
    max_drawn_words: usize,
    /// Words in a sentence whose roles are labelled
    #[arg(long, env = "PARSELENS_MAX_ROLE_WORDS", value_name = "N", default_value_t = Limits::DEFAULT.role_words, value_parser = up_to(10_000), hide = true)]
    max_role_words: usize,
    /// The length of a query
    #[arg(long, env = "PARSELENS_MAX_QUERY_BYTES", value_name = "N", default_value_t = Limits::DEFAULT.query_bytes, value_parser = up_to(MIB), hide = true)]
    max_query_bytes: usize,
    /// Levels of nesting in a query
    #[arg(long, env = "PARSELENS_MAX_QUERY_DEPTH", value_name = "N", default_value_t = Limits::DEFAULT.query_depth, value_parser = up_to(200), hide = true)]
    max_query_depth: usize,
    /// The size of a compiled regular expression
    #[arg(long, env = "PARSELENS_MAX_REGEX_BYTES", value_name = "N", default_value_t = Limits::DEFAULT.regex_bytes, value_parser = up_to(1024 * MIB), hide = true)]
    max_regex_bytes: usize,
    /// Levels of brackets in a phrase tree
    #[arg(long, env = "PARSELENS_MAX_BRACKET_DEPTH", value_name = "N", default_value_t = Limits::DEFAULT.bracket_depth, value_parser = up_to(1_000_000), hide = true)]
    max_bracket_depth: usize,
    /// Lines in all the dependency files of a comparison [default: 30000000, or more in step with --max-comparison-mib]
    #[arg(long, env = "PARSELENS_MAX_LINES", value_name = "N", value_parser = up_to(u32::MAX as usize), hide = true)]
    max_lines: Option<usize>,
    /// Lines and brackets in all the phrase and role files of a comparison [default: 8000000, or more in step with --max-comparison-mib]
    #[arg(long, env = "PARSELENS_MAX_SPAN_ITEMS", value_name = "N", value_parser = up_to(u32::MAX as usize), hide = true)]
    max_span_items: Option<usize>,
    /// Sentences in a file
    #[arg(long, env = "PARSELENS_MAX_SENTENCES", value_name = "N", default_value_t = Limits::DEFAULT.sentences, value_parser = up_to(u32::MAX as usize), hide = true)]
    max_sentences: usize,
    /// The length of a word, a lemma or a word's features
    #[arg(long, env = "PARSELENS_MAX_WORD_BYTES", value_name = "N", default_value_t = Limits::DEFAULT.word_bytes, value_parser = up_to(u32::MAX as usize), hide = true)]
    max_word_bytes: usize,
    /// The length of a label, a tag or a role
    #[arg(long, env = "PARSELENS_MAX_LABEL_BYTES", value_name = "N", default_value_t = Limits::DEFAULT.label_bytes, value_parser = up_to(u32::MAX as usize), hide = true)]
    max_label_bytes: usize,
    /// Distinct dependency labels in a comparison. A file of phrases or roles may have five times as many
    #[arg(long, env = "PARSELENS_MAX_LABELS", value_name = "N", default_value_t = Limits::DEFAULT.labels, value_parser = up_to(u32::MAX as usize), hide = true)]
    max_labels: usize,
    /// Arguments of one predicate
    #[arg(long, env = "PARSELENS_MAX_ARGUMENTS", value_name = "N", default_value_t = Limits::DEFAULT.arguments, value_parser = up_to(u32::MAX as usize), hide = true)]
    max_arguments: usize,
    /// The length of a path in an archive
    #[arg(long, env = "PARSELENS_MAX_PATH_BYTES", value_name = "N", default_value_t = Limits::DEFAULT.path_bytes, value_parser = up_to(u32::MAX as usize), hide = true)]
    max_path_bytes: usize,
    /// Sheets in a workbook
    #[arg(long, env = "PARSELENS_MAX_SHEETS", value_name = "N", default_value_t = Limits::DEFAULT.sheets, value_parser = up_to(u32::MAX as usize), hide = true)]
    max_sheets: usize,
    /// Words, phrases and roles in all the trees of a sentence that is shown
    #[arg(long, env = "PARSELENS_MAX_DRAWN_MARKS", value_name = "N", default_value_t = Limits::DEFAULT.drawn_marks, value_parser = up_to(u32::MAX as usize), hide = true)]
    max_drawn_marks: usize,
    /// Words and labels in a PNG or PDF figure
    #[arg(long, env = "PARSELENS_MAX_PNG_MARKS", value_name = "N", default_value_t = Limits::DEFAULT.png_marks, value_parser = up_to(u32::MAX as usize), hide = true)]
    max_png_marks: usize,
    /// The length of a page's parameters, which its links repeat
    #[arg(long, env = "PARSELENS_MAX_ADDRESS_BYTES", value_name = "N", default_value_t = Limits::DEFAULT.address_bytes, value_parser = up_to(u32::MAX as usize), hide = true)]
    max_address_bytes: usize,
    /// Regular expressions in a query
    #[arg(long, env = "PARSELENS_MAX_PATTERNS", value_name = "N", default_value_t = Limits::DEFAULT.patterns, value_parser = up_to(u32::MAX as usize), hide = true)]
    max_patterns: usize,
    /// Character classes in all the regular expressions of a query
    #[arg(long, env = "PARSELENS_MAX_PATTERN_CLASSES", value_name = "N", default_value_t = Limits::DEFAULT.pattern_classes, value_parser = up_to(u32::MAX as usize), hide = true)]
    max_pattern_classes: usize,
}

impl LimitArguments {
    pub fn limits(&self) -> Limits {
        // Whoever allows larger comparisons expects them to be accepted.
        let factor = (self.max_comparison_mib * MIB).div_ceil(Limits::DEFAULT.comparison_bytes);
        let in_step = |usual: usize| usual.saturating_mul(factor);
        Limits {
            file_bytes: self.max_file_mib * MIB,
            comparison_bytes: self.max_comparison_mib * MIB,
            suite_bytes: self.max_suite_mib * MIB,
            treebanks: self.max_treebanks,
            text_bytes: self.max_text_mib * MIB,
            systems: self.max_systems,
            entries: self.max_entries,
            sentence_words: self.max_sentence_words,
            drawn_words: self.max_drawn_words,
            role_words: self.max_role_words,
            query_bytes: self.max_query_bytes,
            query_depth: self.max_query_depth,
            regex_bytes: self.max_regex_bytes,
            bracket_depth: self.max_bracket_depth,
            lines: self.max_lines.unwrap_or(in_step(Limits::DEFAULT.lines)),
            span_items: self.max_span_items.unwrap_or(in_step(Limits::DEFAULT.span_items)),
            sentences: self.max_sentences,
            word_bytes: self.max_word_bytes,
            label_bytes: self.max_label_bytes,
            labels: self.max_labels,
            arguments: self.max_arguments,
            path_bytes: self.max_path_bytes,
            sheets: self.max_sheets,
            drawn_marks: self.max_drawn_marks,
            png_marks: self.max_png_marks,
            address_bytes: self.max_address_bytes,
            patterns: self.max_patterns,
            pattern_classes: self.max_pattern_classes,
        }
    }
}
