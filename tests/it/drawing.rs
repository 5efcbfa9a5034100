//! The tree diff, judged by the SVG that it writes.

use parselens::pipeline::source;
use parselens_core::eval::view::sentence::sentence_view;
use parselens_core::eval::{Comparison, Evaluation, System};
use parselens_core::formats::{self, InputFile, Layout, Limits, Settled, Side};
use parselens_core::render::diff::{Diff, Style, View};

use crate::support::random::{self, for_seeds, retokenised, treebank, with_errors};
use crate::support::{conllu, evaluate};

fn drawn(files: &[InputFile], differences_only: bool) -> (Vec<String>, String) {
    let sentence = sentence_view(&evaluate(files), 0, false).unwrap();
    let diff = Diff::new(&sentence, None, differences_only);
    (diff.stacked().iter().map(|row| row.title()).collect(), diff.whole().document())
}

#[derive(Debug, Clone, Copy)]
struct Rectangle {
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
}

impl Rectangle {
    fn is_clear_of(&self, other: &Self) -> bool {
        self.right <= other.left || other.right <= self.left || self.bottom <= other.top || other.bottom <= self.top
    }
}

/// For each row, the boxes of the groups with a class.
fn boxes(svg: &str, class: &str) -> Vec<Vec<Rectangle>> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let of_row = |row: roxmltree::Node<'_, '_>| {
        let groups = row
            .children()
            .filter(|node| node.attribute("class").is_some_and(|classes| classes.split(' ').next() == Some(class)));
        let edges = |rect: roxmltree::Node<'_, '_>| {
            let number = |name: &str| rect.attribute(name).unwrap().parse::<f64>().unwrap();
            let left = number("x");
            let top = number("y");
            Rectangle { left, right: left + number("width"), top, bottom: top + number("height") }
        };
        groups.map(|group| edges(group.children().find(|node| node.has_tag_name("rect")).unwrap())).collect()
    };
    let is_row = |node: &roxmltree::Node<'_, '_>| node.children().any(|child| child.has_attribute("data-word"));
    document.descendants().filter(is_row).map(of_row).collect()
}

#[test]
fn no_two_labels_or_words_overlap() {
    for_seeds(40, |random| {
        let gold = treebank(5, random);
        let systems = [with_errors(&gold, 0.5, random), retokenised(&gold, random), retokenised(&gold, random)];
        let evaluation = evaluate(
            &[&gold].into_iter().chain(&systems).map(|sentences| random::conllu("file", sentences)).collect::<Vec<_>>(),
        );
        for sentence in (0..).map_while(|index| sentence_view(&evaluation, index, false)) {
            let drawn = |view: View, folds: bool| {
                Diff::styled(&sentence, None, &Style { view: Some(view), folds: Some(folds), ..Style::default() })
                    .whole()
                    .document()
            };
            assert_eq!(boxes(&drawn(View::Stacked, false), "label")[0].len(), sentence.trees[0].words.len());
            let figures =
                [(View::Stacked, false), (View::Stacked, true), (View::Combined, false), (View::Combined, true)];
            let rows = figures.map(|(view, folds)| drawn(view, folds)).into_iter().flat_map(|svg| {
                let [labels, words, folds] = ["label", "word", "fold"].map(|class| boxes(&svg, class));
                (0..labels.len()).map(move |row| (svg.clone(), [&labels[row][..], &words[row], &folds[row]].concat()))
            });
            for (svg, row) in rows {
                for (index, rectangle) in row.iter().enumerate() {
                    assert!(rectangle.left >= 0.0 && rectangle.top >= 0.0, "{rectangle:?} is cut off");
                    assert!(
                        row[..index].iter().all(|earlier| rectangle.is_clear_of(earlier)),
                        "{rectangle:?} overlaps in {svg}"
                    );
                }
            }
        }
    });
}

#[test]
fn equal_trees_share_a_row_and_all_rows_one_grid() {
    let right = "We/2/nsubj saw/0/root it/2/obj";
    let wrong = "We/2/obj saw/0/root it/1/nmod";
    let files = [conllu("gold", right), conllu("a", wrong), conllu("b", right), conllu("c", wrong)];
    let (titles, svg) = drawn(&files, false);
    assert_eq!(titles, ["gold; same as gold: b", "a, c"]);
    let lefts: Vec<Vec<f64>> =
        boxes(&svg, "word").iter().map(|row| row.iter().map(|edges| edges.left).collect()).collect();
    assert_eq!(lefts[0], lefts[1]);
    let count = |svg: &str| {
        ["right", "wrong-head", "expected", "wrong-label"]
            .map(|kind| svg.matches(&format!("class=\"arc {kind}\"")).count())
    };
    assert_eq!((count(&svg), count(&drawn(&files, true).1)), ([1, 1, 1, 1], [0, 1, 1, 1]));
}

#[test]
fn the_combined_view_has_each_wrong_arc_once_and_folds_the_rest() {
    let gold = "She/2/nsubj saw/0/root very/4/advmod bright/5/amod comets/2/obj with/7/case lenses/2/obl";
    let nmod = gold.replace("lenses/2/obl", "lenses/5/nmod");
    let iobj = gold.replace("/obj", "/iobj");
    let files = [("gold", gold), ("a", &nmod), ("b", &nmod), ("c", &iobj)].map(|(name, tree)| conllu(name, tree));
    let sentence = sentence_view(&evaluate(&files), 0, false).unwrap();
    let drawn = |folds: bool| {
        Diff::styled(&sentence, None, &Style { folds: Some(folds), ..Style::default() }).whole().document()
    };
    let svg = drawn(false);
    for (mark, count) in [
        (r#"class="arc wrong-head" data-word="7" data-by="1 2""#, 1),
        (r#"class="arc wrong-label" data-word="5" data-by="3""#, 1),
        (r#"class="arc gold disputed""#, 2),
        (r#"class="arc "#, 9),
        (r#"class="remark""#, 3),
    ] {
        assert_eq!(svg.matches(mark).count(), count, "{mark}");
    }
    let folded = drawn(true);
    assert!(folded.contains("2 words, folded: very bright") && folded.contains("2 words, folded: She saw"));
    assert_eq!(folded.matches(r#"class="remark""#).count(), 3);
    assert!(!Diff::styled(&sentence.keeping(|name| name != "c"), None, &Style::default()).is_combined());
}

#[test]
fn a_merged_word_spans_the_columns_of_its_parts_and_a_new_break_is_marked() {
    let (_, svg) = drawn(
        &[
            conllu("gold", "sea/3/dep -/1/punct green/0/root boat/3/dep"),
            conllu("system", "sea-green/0/root | boat/0/root"),
        ],
        false,
    );
    let words = boxes(&svg, "word");
    assert!(words[1][0].left == words[0][0].left && (words[1][0].right - words[0][2].right).abs() < 0.2);
    assert!(svg.contains("class=\"resplit\"") && svg.contains("begins a new sentence here"));
}

#[test]
fn right_to_left_text_starts_on_the_right() {
    let file = conllu("gold", "قرأ/0/root الكتاب/1/obj 3/2/nummod");
    let words = boxes(&drawn(&[file.clone(), file], false).1, "word");
    assert!(words[0].is_sorted_by(|word, next| word.left > next.left));
}

#[test]
fn a_chain_and_a_flat_tree_of_ten_thousand_words_are_drawn() {
    let tree = |name: &str, head: fn(usize) -> usize| {
        conllu(name, &(0..10_000).map(|word| format!("w/{}/dep", head(word))).collect::<Vec<_>>().join(" "))
    };
    let (titles, svg) = drawn(&[tree("gold", |word| word), tree("flat", |word| word.min(1))], false);
    assert_eq!((titles.len(), svg.matches("class=\"arc wrong-head\"").count()), (2, 9_998));
}

/// A word of spaces has no span, and the aligner's fuzzer found that it could stray out of a sentence that had moved.
/// Only a file that an earlier release stored still has such words.
#[test]
fn a_blank_word_stays_in_its_reordered_sentence() {
    let as_stored = |file: InputFile| {
        let read = formats::read_treebank(&file, &Default::default(), Side::Gold, &Limits::DEFAULT).unwrap();
        let settled = Settled::Trees(Layout { drops_white_space: false, ..read.layout });
        source(&file.name, formats::read_settled(&file, settled).unwrap().into_trees(&file.name).unwrap())
    };
    let gold = as_stored(conllu("gold", "a/0/root | b/0/root | c/0/root"));
    let system = as_stored(conllu("system", "b/0/root | c/0/root | a/0/root \u{a0}/1/dep"));
    let systems = vec![System::new("system", system, &gold.treebank).unwrap()];
    let comparison = Comparison::new(gold, true, systems, Vec::new());
    let evaluation = Evaluation::new(comparison.into(), Default::default(), Default::default());
    let forms = [0, 1, 2].map(|index| sentence_view(&evaluation, index, false).unwrap().trees[1].forms().concat());
    assert_eq!(forms, ["a\u{a0}", "b", "c"]);
}

#[test]
fn a_stacked_pdf_of_many_long_trees_takes_several_pages() {
    let folder = tempfile::TempDir::new().unwrap();
    let mut paths = Vec::new();
    for step in 1..10_usize {
        let word = |id: usize| format!("word{id}/{}/dep", id.saturating_sub(step).max(usize::from(id > 1)));
        let file = crate::support::conllu("trees", &(1..=50).map(word).collect::<Vec<_>>().join(" "));
        paths.push(folder.path().join(format!("system{step}.conllu")));
        std::fs::write(&paths[step - 1], file.bytes).unwrap();
    }
    let output = folder.path().join("trees.pdf");
    let mut arguments = vec!["diff", "--sentence", "1", "--view", "stacked", "--output", crate::support::text(&output)];
    arguments.extend(paths.iter().map(|path| crate::support::text(path)));
    let drawn = crate::support::run(&arguments);
    assert_eq!(drawn.status, 0, "{}", drawn.err);
    assert!(String::from_utf8_lossy(&std::fs::read(output).unwrap()).matches("/MediaBox").count() > 3);
}
