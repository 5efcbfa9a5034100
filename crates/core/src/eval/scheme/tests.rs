use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};

use super::*;
use crate::corpus::Word;
use crate::corpus::is_well_formed;

/// From `form/XPOS/UPOS/head/label` for each word.
fn treebank(sentence: &str) -> Treebank {
    let mut treebank = Treebank::default();
    for word in sentence.split(' ') {
        let [form, xpos, upos, head, label] = word.split('/').collect::<Vec<_>>()[..] else { panic!("{word}") };
        treebank.push_word(&Word { xpos, upos, label, head: Head::from_id(head.parse().unwrap()), ..Word::bare(form) });
    }
    treebank.end_sentence(treebank.word_count(), "");
    treebank
}

fn arcs(treebank: &Treebank) -> String {
    let arc = |word: usize| format!("{}/{}", treebank.heads[word].id().unwrap(), treebank.label(word));
    (0..treebank.word_count()).map(arc).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_step_has_an_example_that_comes_out_right_and_needs_it() {
    let examples: Vec<Vec<&str>> =
        include_str!("examples.txt").split("\n\n").skip(1).map(|example| example.lines().collect()).collect();
    for example in &examples {
        assert_eq!(arcs(&to_ud(&treebank(example[1]))), example[2], "{}", example[1]);
    }
    for step in clearnlp::STEPS {
        let needs_it = |example: &&Vec<&str>| {
            let given = treebank(example[1]);
            let mut sentence =
                Sentence::new(&given, given.sentence(0), given.heads.iter().map(|head| head.word()).collect());
            clearnlp::STEPS.iter().filter(|other| other.name != step.name).for_each(|other| (other.run)(&mut sentence));
            let whole = to_ud(&given);
            sentence.words().any(|word| {
                sentence.heads[word] != whole.heads[word].word() || sentence.labels[word] != whole.label(word)
            })
        };
        assert!(
            examples.iter().filter(|example| example[0] == step.name).any(|example| needs_it(&example)),
            "{}",
            step.name
        );
    }
}

#[test]
fn any_tree_gives_a_ud_tree_of_the_same_words_which_is_not_converted_again() {
    let labels = [SHARED, SHARED_WITH_UD_1, NEVER_UD, &["ROOT", "odd"]].concat();
    let forms = [
        "is", "it", "to", "as", "well", "because", "of", "$", "May", "5", "(", ")", "\"", "Dr.", "Ada", "your", "self",
        "at", "here",
    ];
    let tags = ["NNP/PROPN", "VB/VERB", "CD/NUM", "NN/NOUN", "_/_"];
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    for _ in 0..5_000 {
        let mut order: Vec<usize> = (1..=random.random_range(1..14)).collect();
        order.shuffle(&mut random);
        let mut words = vec![String::new(); order.len()];
        for (place, &id) in order.iter().enumerate() {
            let head = order[..place].choose(&mut random).unwrap_or(&0);
            let [form, tag, label] = [&forms[..], &tags, &labels].map(|choices| *choices.choose(&mut random).unwrap());
            words[id - 1] = format!("{form}/{tag}/{head}/{label}");
        }
        let given = treebank(&words.join(" "));
        let converted = to_ud(&given);
        assert!(is_well_formed(&converted.heads) && converted.has_words_of(&given), "{words:?}");
        assert!((0..words.len()).all(|word| universal::is_relation(converted.label(word))), "{words:?}");
        assert!(!Scheme::Clearnlp.converts(&converted, true) && !Scheme::Auto.converts(&converted, true), "{words:?}");
    }
}

#[test]
fn a_cycle_keeps_its_heads() {
    assert_eq!(arcs(&to_ud(&treebank("in/IN/ADP/2/prep it/PRP/PRON/1/pobj"))), "2/case 1/obl");
}
