//! Groups rows into sentences, checks their ids, and resolves their heads.

use std::ops::Range;

use super::blank_words::{is_blank_word, without_blank_words};
use super::cells::Id;
use super::layout::Layout;
use super::limits::Limits;
use super::numbering::{Block, Counting, Numbering};
use super::plain::PlainRow;
use crate::corpus::{
    Code, EmptyNode, Head, MultiwordToken, OnMismatch, Recent, Refusal, Symbols, Treebank, Warning, Word, counted,
    find_cycles, listed,
};

pub struct Row<'a> {
    pub id: Option<Id>,
    pub written_id: &'a str,
    pub head: Option<i64>,
    /// The sentence column, or nothing.
    pub sentence: &'a str,
    pub word: Word<'a>,
}

impl<'a> Row<'a> {
    /// Holds the place of a word that the file lacks, until the heads have been resolved.
    pub fn lost(id: Option<i64>, sentence: &'a str, line: usize) -> Self {
        Self { id: id.map(Id::Word), written_id: "", head: None, sentence, word: Word { line, ..Word::bare("") } }
    }
}

/// A greater leap in the ids is a fault in one id, and not a run of missing words.
const LONGEST_GAP: i64 = 16;

/// Where one kind of fault was seen.
#[derive(Default)]
struct Faults {
    first_line: usize,
    count: usize,
    sentences: Vec<usize>,
}

impl Faults {
    fn add(&mut self, sentence: usize, line: usize) {
        if self.count == 0 {
            self.first_line = line;
        }
        self.count += 1;
        if self.sentences.last() != Some(&sentence) {
            self.sentences.push(sentence);
        }
    }
}

#[derive(Default)]
struct AllFaults {
    headless: Faults,
    outside: Faults,
    cycles: Faults,
    roots: Faults,
    unmarked: Faults,
}

pub struct Sentences<'a> {
    file: &'a str,
    layout: &'a Layout,
    numbering: Numbering,
    limits: &'a Limits,
    treebank: Treebank,
    /// The block under way: its heads as written, its first id, its comments and its sentence cell.
    heads: Vec<Option<i64>>,
    first_id: Option<i64>,
    comments: String,
    name: String,
    /// What has been seen since the last row.
    next_comments: String,
    after_blank: bool,
    has_blanks: bool,
    faults: AllFaults,
    /// Sentences that have nothing but blank words, and will be left out.
    emptied: usize,
    recent: [Recent; 2],
}

impl<'a> Sentences<'a> {
    pub fn new(file: &'a str, layout: &'a Layout, limits: &'a Limits) -> Self {
        Self {
            file,
            layout,
            numbering: layout.numbering,
            limits,
            treebank: Treebank::default(),
            heads: Vec::new(),
            first_id: None,
            comments: String::new(),
            name: String::new(),
            next_comments: String::new(),
            after_blank: true,
            has_blanks: false,
            faults: AllFaults::default(),
            emptied: 0,
            recent: Default::default(),
        }
    }

    pub fn comment(&mut self, line: &str) {
        self.next_comments.extend([line, "\n"]);
    }

    pub fn blank(&mut self) {
        self.has_blanks |= !self.heads.is_empty();
        self.after_blank = true;
    }

    /// The labels seen so far.
    pub fn labels(&self) -> &Symbols {
        &self.treebank.label_names
    }

    pub fn is_between(&self) -> bool {
        self.after_blank
    }

    fn next_id(&self) -> Option<i64> {
        self.first_id.map(|first| first.saturating_add(self.heads.len() as i64))
    }

    pub fn expect(&mut self, factor: f64) {
        self.treebank.expect(factor);
    }

    /// Adds a row if it plainly goes on with the sentence under way, or begins one after a break. Returns whether it did.
    #[inline]
    pub fn plain_row(&mut self, row: &PlainRow<'_>, line: usize) -> Result<bool, Refusal> {
        let follows = Some(row.id) == self.next_id();
        if self.after_blank && row.id == 1 && !follows {
            self.close()?;
            self.first_id = Some(1);
            self.after_blank = false;
            self.comments.push_str(&self.next_comments);
            self.next_comments.clear();
        } else if self.after_blank
            || !follows
            || !self.next_comments.is_empty()
            || self.heads.len() >= self.limits.sentence_words
        {
            return Ok(false);
        }
        self.treebank.push_cells(row.cells, line, &mut self.recent);
        self.heads.push(Some(row.head));
        Ok(true)
    }

    pub fn row(&mut self, row: &Row<'_>) -> Result<(), Refusal> {
        let id = row.id.map(|id| match id {
            Id::Word(id) | Id::Range(id, _) => id,
            Id::Empty(after) => after.saturating_add(1),
        });
        if self.layout.on_mismatch != OnMismatch::Refuse
            && let Some(id) = id
        {
            self.fill_gap(row, id)?;
        }
        self.place(row, id)?;
        let word = &row.word;
        let start = self.treebank.word_count();
        match row.id {
            Some(Id::Range(first, last)) => {
                let end = usize::try_from(last.saturating_sub(first))
                    .ok()
                    .and_then(|more| start.checked_add(more)?.checked_add(1));
                let overlaps = self.treebank.multiword_tokens.last().is_some_and(|before| before.words.end > start);
                let Some(end) = end.filter(|_| !overlaps) else {
                    return Err(Refusal::new(
                        self.file,
                        word.line,
                        format!("the range {first}-{last} runs backwards or overlaps the one before"),
                        "Mend or remove this line.",
                    ));
                };
                self.treebank.multiword_tokens.push(MultiwordToken {
                    words: start..end,
                    form: word.form.into(),
                    feats: word.feats.into(),
                    misc: word.misc.into(),
                    line: word.line,
                });
            }
            Some(Id::Empty(_)) => {
                let id = row.written_id.replace(',', ".");
                let row =
                    [&id, word.form, word.lemma, word.upos, word.xpos, word.feats, "_", "_", word.deps, word.misc]
                        .join("\t")
                        .into();
                self.treebank.empty_nodes.push(EmptyNode {
                    sentence: self.treebank.sentence_count(),
                    after: self.heads.len(),
                    row,
                });
            }
            _ => {
                self.treebank.push_word(word);
                self.heads.push(row.head);
                if !self.numbering.breaks_at_trees {
                    self.check_length(start + 1 - self.heads.len()..start + 1)?;
                }
                if self.layout.sentence_lengths.get(self.treebank.sentence_count()) == Some(&self.heads.len()) {
                    self.blank();
                }
            }
        }
        Ok(())
    }

    /// Holds the places of the words whose ids were passed over before this row.
    fn fill_gap(&mut self, row: &Row<'_>, id: i64) -> Result<(), Refusal> {
        let is_marked = self.after_blank || (!row.sentence.is_empty() && row.sentence != self.name);
        let expected = match self.next_id() {
            Some(next) if !is_marked || next == id => next,
            _ if self.numbering.restarts_each_sentence() => {
                i64::from(self.numbering.counting != Counting::FromZero || id == 1)
            }
            _ => return Ok(()),
        };
        if id.saturating_sub(expected) <= LONGEST_GAP {
            for lost in expected..id {
                self.row(&Row::lost(Some(lost), row.sentence, row.word.line))?;
            }
        }
        Ok(())
    }

    /// Decides whether a row, whose word would have this id, goes on with the block under way or begins the next.
    fn place(&mut self, row: &Row<'_>, id: Option<i64>) -> Result<(), Refusal> {
        let is_renamed = !row.sentence.is_empty() && row.sentence != self.name;
        let follows = id == self.next_id();
        // Ids that go on counting show a blank line to be a stray one.
        let is_stray_blank = id.is_some() && follows && self.numbering.restarts_each_sentence();
        let is_marked = is_renamed || (self.after_blank && !is_stray_blank);
        if is_marked || !follows {
            let may_start = matches!(id, None | Some(0 | 1)) || (is_marked && !self.numbering.restarts_each_sentence());
            // A word numbered 1 twice, or 0 where sentences start at 1, is a slip and not a new sentence.
            let is_slip = !is_marked
                && self.numbering.restarts_each_sentence()
                && self.first_id.is_some_and(|first| id != Some(first));
            if !may_start || is_slip {
                let expected = if self.after_blank || is_renamed {
                    "a sentence should begin".to_owned()
                } else {
                    format!("word {} should be", self.next_id().unwrap_or(1))
                };
                return Err(Refusal::new(
                    self.file,
                    row.word.line,
                    format!("the id is {} where {expected}", row.written_id),
                    "A line is missing, repeated or out of order. Mend the sentence.",
                ));
            }
            if !is_marked && self.has_blanks {
                self.faults.unmarked.add(self.treebank.sentence_count() - self.emptied + 1, row.word.line);
            }
            self.close()?;
            self.first_id = id;
            if is_renamed {
                row.sentence.clone_into(&mut self.name);
                self.comments.extend(["# sent_id = ", row.sentence, "\n"]);
            }
        }
        if !self.next_comments.is_empty() {
            self.comments.push_str(&self.next_comments);
            self.next_comments.clear();
        }
        self.after_blank = false;
        Ok(())
    }

    fn check_length(&self, words: Range<usize>) -> Result<(), Refusal> {
        if words.len() <= self.limits.sentence_words {
            return Ok(());
        }
        Err(self.limits.sentence_too_long(self.file, self.treebank.line(words.start)))
    }

    fn close(&mut self) -> Result<(), Refusal> {
        let end = self.treebank.word_count();
        if self.layout.on_mismatch != OnMismatch::Refuse {
            self.treebank.multiword_tokens.pop_if(|token| token.words.end > end);
        }
        if let Some(token) = self.treebank.multiword_tokens.last().filter(|token| token.words.end > end) {
            return Err(Refusal::new(
                self.file,
                token.line,
                "this multiword token's range runs past the end of its sentence",
                "Mend the range, or add the missing words.",
            ));
        }
        let start = end - self.heads.len();
        if start == end {
            let sentence = self.treebank.sentence_count();
            while self.treebank.empty_nodes.pop_if(|node| node.sentence == sentence).is_some() {}
            return Ok(());
        }
        let resolved =
            self.numbering.resolve(Block { heads: &self.heads, first_id: self.first_id, words_before: start });
        self.treebank.heads[start..].iter_mut().zip(resolved).for_each(|(head, resolved)| *head = resolved);
        for words in self.numbering.sentences(&mut self.treebank.heads[start..]) {
            let words = start + words.start..start + words.end;
            self.check_length(words.clone())?;
            if self.numbering.breaks_at_trees
                && let Some(token) =
                    self.treebank.multiword_tokens_in(&words).last().filter(|token| token.words.end > words.end)
            {
                return Err(Refusal::new(
                    self.file,
                    token.line,
                    "this multiword token's words belong to different trees",
                    "Mend the range, or mark the sentence breaks.",
                ));
            }
            self.note_faults(&words, start);
            self.treebank.end_sentence(words.end, &self.comments);
            self.comments.clear();
        }
        self.heads.clear();
        Ok(())
    }

    fn note_faults(&mut self, words: &Range<usize>, block_start: usize) {
        let sentence = self.treebank.sentence_count() - self.emptied;
        let heads = &self.treebank.heads[words.clone()];
        let is_kept = |word: &usize| !self.layout.drops_white_space || !is_blank_word(self.treebank.form(*word));
        if !words.clone().any(|word| is_kept(&word)) {
            self.emptied += 1;
            return;
        }
        for word in words.clone().filter(|&word| self.treebank.heads[word] == Head::MISSING).filter(is_kept) {
            let faults = if self.heads[word - block_start].is_some() {
                &mut self.faults.outside
            } else {
                &mut self.faults.headless
            };
            faults.add(sentence, self.treebank.line(word));
        }
        if let Some(&word) = find_cycles(heads).first() {
            self.faults.cycles.add(sentence, self.treebank.line(words.start + word));
        }
        if let Some(second) =
            words.clone().filter(|&word| self.treebank.heads[word] == Head::ROOT).filter(is_kept).nth(1)
        {
            self.faults.roots.add(sentence, self.treebank.line(second));
        }
    }

    /// The warnings point at this file's own sentences.
    pub fn finish(mut self, may_lack_heads: bool, warnings: &mut Vec<Warning>) -> Result<Treebank, Refusal> {
        self.close()?;
        if self.layout.drops_white_space {
            self.treebank = without_blank_words(self.treebank, self.file, warnings);
        }
        let may_lack_heads = may_lack_heads && self.treebank.word_count() > 0;
        if !may_lack_heads && self.treebank.heads.iter().all(|&head| head == Head::MISSING) {
            let cause = if self.treebank.word_count() == 0 { "the file holds no words" } else { "no word has a head" };
            return Err(Refusal::new(self.file, 1, cause, "Give a parsed file, or name its columns with --columns.")
                .about_reading());
        }
        let AllFaults { headless, outside, cycles, roots, unmarked } = self.faults;
        for (code, faults, what) in [
            (Code::MissingSentenceBreak, &unmarked, "no blank line above; the ids show the break".to_owned()),
            (Code::MissingHead, &headless, format!("{} without a head", counted(headless.count, "word"))),
            (Code::HeadOutOfRange, &outside, format!("{} outside the sentence", counted(outside.count, "head"))),
            (Code::Cycle, &cycles, "a cycle".to_owned()),
            (Code::MultipleRoots, &roots, "more than one root".to_owned()),
        ] {
            let numbers = listed(faults.sentences.iter().map(|sentence| sentence + 1));
            let message = match faults.sentences.len() {
                0 => continue,
                1 => format!("sentence {numbers} has {what}"),
                _ => format!("sentences {numbers} have {what}"),
            };
            warnings.push(Warning::new(code, self.file, faults.first_line, message).in_sentences(&faults.sentences));
        }
        Ok(self.treebank)
    }
}
