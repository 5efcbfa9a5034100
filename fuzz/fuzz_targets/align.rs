//! Any two ways to cut a text into sentences, tokens and words are aligned or refused, and then scored consistently.

#![no_main]

use std::sync::Arc;

use parselens_core::corpus::{Head, MultiwordToken, Treebank, Word};
use parselens_core::eval::view::sentence::sentence_view;
use parselens_core::eval::{
    Analysed, Comparison, Metric, Options, Preset, QueryLimits, Report, Section, Source, System,
};

const PIECES: [&str; 8] = ["a", "b", "A", "é", "e\u{301}", " ", "\"", "-LRB-"];

/// Each step has a piece of text, and for each side a byte of flags and a head.
fn treebank(steps: &[[u8; 5]], side: usize) -> Treebank {
    let mut treebank = Treebank::default();
    let mut form = String::new();
    let mut start = 0;
    for (index, step) in steps.iter().enumerate() {
        let flags = step[1 + 2 * side];
        let head = usize::from(step[2 + 2 * side]);
        let is_last = index + 1 == steps.len();
        let is_dropped = flags & 0xf0 == 0xf0 && !is_last;
        form += if is_dropped { "" } else { PIECES[usize::from(step[0]) % PIECES.len()] };
        if form.is_empty() || (flags & 1 == 0 && !is_last) {
            continue;
        }
        let first = treebank.word_count();
        let parts =
            if flags & 4 == 0 { vec![form.as_str()] } else { vec![PIECES[head % 3], &form, PIECES[head / 3 % 3]] };
        for form in parts {
            let label = ["obj", "case"][head % 2];
            let head = Head::from_id(head % 7);
            treebank.push_word(&Word {
                form,
                lemma: "_",
                upos: "_",
                xpos: "_",
                feats: "_",
                head,
                label,
                deps: "2:obj|0:root",
                misc: "_",
                line: index + 1,
            });
        }
        let end = treebank.word_count();
        let token = MultiwordToken {
            words: first..end,
            form: std::mem::take(&mut form).into(),
            misc: "_".into(),
            line: index + 1,
        };
        treebank.multiword_tokens.extend((end > first + 1).then_some(token));
        if flags & 2 != 0 || is_last {
            treebank.heads[start..]
                .iter_mut()
                .filter(|head| head.id() > Some(end - start))
                .for_each(|head| *head = Head::MISSING);
            treebank.end_sentence(end, "");
            start = end;
        }
    }
    treebank
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (steps, _) = bytes.as_chunks::<5>();
    if steps.is_empty() {
        return;
    }
    let source = |side: usize| Source { treebank: treebank(steps, side), ..Source::default() };
    let gold = source(0);
    let Ok(systems) = [("one", 1), ("other", 0)]
        .into_iter()
        .map(|(name, side)| System::new(name, source(side), &gold.treebank))
        .collect()
    else {
        return;
    };
    let settings = Options { preset: Some(Preset::Ud), ..Options::default() }.resolve();
    let limits = QueryLimits::default();
    let evaluation = Analysed::new(Arc::new(Comparison::new(gold, true, systems, Vec::new())), settings, limits)
        .expect("there is no query");
    Report::new(&evaluation, &[Section::Ensemble, Section::Confusion], Metric::Las.into());
    let total = evaluation.systems[0].total;
    assert!(total.correct(Metric::Uas) <= total.gold.min(total.predicted) as usize);

    // Every system word shows in exactly one sentence, in gold's order.
    let mut shown = 0;
    for sentence in (0..).map_while(|index| sentence_view(&evaluation, index, true)) {
        let words = &sentence.trees[1].words;
        assert!(
            words.is_sorted_by_key(|word| word.anchor)
                && words.iter().all(|word| word.anchor <= sentence.trees[0].words.len())
        );
        shown += words.len();
    }
    assert_eq!(shown, evaluation.systems[0].system.treebank().word_count());
});
