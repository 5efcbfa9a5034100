//! Any two ways to cut a text into sentences, tokens and words are aligned or refused, and then scored consistently.

#![no_main]

use std::sync::Arc;

use parselens_core::corpus::{Head, MultiwordToken, Treebank, Word};
use parselens_core::eval::view::sentence::sentence_view;
use parselens_core::eval::{
    Analysed, Comparison, Metric, Options, Preset, PresetChoice, QueryLimits, Report, Section, Source, System,
};

const PIECES: [&str; 8] = ["a", "b", "A", "é", "e\u{301}", " ", "\"", "-LRB-"];

/// A piece of text, with what one side does after it.
struct Step {
    piece: u8,
    flags: u8,
    head: u8,
}

fn treebank(steps: &[Step]) -> Treebank {
    let mut treebank = Treebank::default();
    let mut form = String::new();
    let mut start = 0;
    for (index, step) in steps.iter().enumerate() {
        let flags = step.flags;
        let head = usize::from(step.head);
        let is_last = index + 1 == steps.len();
        let is_dropped = flags & 0xf0 == 0xf0 && !is_last;
        form += if is_dropped { "" } else { PIECES[usize::from(step.piece) % PIECES.len()] };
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
            feats: "_".into(),
            words: first..end,
            form: std::mem::take(&mut form).into(),
            misc: "_".into(),
            line: index + 1,
        };
        if end > first + 1 {
            treebank.multiword_tokens.push(token);
        }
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
    let (chunks, _) = bytes.as_chunks::<5>();
    if chunks.is_empty() {
        return;
    }
    let mut gold_steps = Vec::new();
    let mut system_steps = Vec::new();
    for &[piece, gold_flags, gold_head, system_flags, system_head] in chunks {
        gold_steps.push(Step { piece, flags: gold_flags, head: gold_head });
        system_steps.push(Step { piece, flags: system_flags, head: system_head });
    }
    let source = |steps: &[Step]| Source { treebank: treebank(steps), ..Source::default() };
    let gold = source(gold_steps.as_slice());
    let Ok(systems) = [("one", &system_steps), ("other", &gold_steps)]
        .into_iter()
        .map(|(name, steps)| System::new(name, source(steps.as_slice()), &gold.treebank))
        .collect()
    else {
        return;
    };
    let options = Options::under(PresetChoice::Scorer(Preset::Ud));
    let limits = QueryLimits::default();
    let evaluation = Analysed::new(Arc::new(Comparison::new(gold, true, systems, Vec::new())), options, limits)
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
