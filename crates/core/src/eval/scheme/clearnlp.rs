//! The steps from ClearNLP's scheme, which spaCy's English models follow, to UD's second version.

use super::lists::{
    ADDRESSING, BE, CURRENCIES, EMOTICONS, FIXED, MADE_BY_STEPS, MONTHS, NAME_ADJECTIVES, NAME_NOUNS, NOMINAL_TAGS,
    PRO_ADVERBS, SAYING, SHARED, SPLIT_WORDS, TITLES,
};
use super::punctuation::{paired_marks, punctuation};
use super::sentence::Sentence;

pub struct Step {
    #[cfg_attr(not(test), expect(dead_code, reason = "the tests find each step's examples by it"))]
    pub name: &'static str,
    pub run: fn(&mut Sentence<'_>),
}

macro_rules! steps {
    ($($step:ident),*) => { &[$(Step { name: stringify!($step), run: $step }),*] };
}

pub const STEPS: &[Step] = steps![
    small_clauses,
    run_on_clauses,
    numbers,
    copulas,
    extraposition,
    prepositions,
    coordination,
    fixed_expressions,
    split_words,
    names,
    punctuation,
    paired_marks,
    rename
];

/// In "let me know" and "made it easy", the lower subject is the upper verb's object.
fn small_clauses(sentence: &mut Sentence<'_>) {
    let subjects = sentence.first_child(&["nsubj", "nsubjpass"]);
    let markers = sentence.first_child(&["mark", "expl"]);
    let auxiliaries = sentence.first_child(&["aux", "auxpass"]);
    for word in sentence.words() {
        let Some(head) = sentence.head_by(word, &["ccomp"]) else { continue };
        let Some(subject) = subjects[word].filter(|&subject| subject > head && markers[word].is_none()) else {
            continue;
        };
        let is_small = match auxiliaries[word] {
            Some(auxiliary) => sentence.form(auxiliary) == "to",
            None => {
                matches!(sentence.xpos[word], "VB" | "VBG" | "VBN")
                    || matches!(sentence.upos[word], "ADJ" | "NOUN" | "PROPN")
            }
        };
        if is_small {
            sentence.attach(subject, head, "dobj");
            sentence.labels[word] = "xcomp";
        }
    }
}

/// ClearNLP makes the first of two run-on clauses a `ccomp` of the second. In UD the first is the root.
fn run_on_clauses(sentence: &mut Sentence<'_>) {
    for (word, clause) in sentence.first_child(&["ccomp"]).into_iter().enumerate() {
        if let Some(clause) = clause
            && clause < word
            && sentence.heads[word].is_none()
            && !sentence.is_among(word, SAYING)
        {
            sentence.heads[clause] = None;
            sentence.labels[clause] = "root";
            sentence.attach(word, clause, "parataxis");
        }
    }
}

/// The sign heads "$ 5", the day heads "May 5", and "Room 5" is flat.
fn numbers(sentence: &mut Sentence<'_>) {
    let mut signs = sentence.for_each_word();
    for word in sentence.words() {
        if let Some(head) = sentence.head_by(word, &["nmod", "quantmod"])
            && sentence.is_among(word, CURRENCIES)
            && sentence.upos[head] == "NUM"
        {
            signs[head] = Some(word);
        }
    }
    sentence.promote(&signs, "nummod");
    let mut days = sentence.for_each_word();
    for word in sentence.words() {
        let Some(head) = sentence.head_by(word, &["nummod"]) else { continue };
        let is_of_a_month = sentence.is_among(head, MONTHS);
        if is_of_a_month && word.abs_diff(head) == 1 && sentence.form(word).len() <= 2 {
            days[head] = Some(word);
        } else if head < word && !sentence.is_among(head, CURRENCIES) {
            sentence.labels[word] = if word == head + 1 && !is_of_a_month { "flat" } else { "nmod:unmarked" };
        }
    }
    sentence.promote(&days, "nmod:unmarked");
}

/// The predicate heads its clause, and "be" is its `cop`. In "there is", "be" stays the head.
fn copulas(sentence: &mut Sentence<'_>) {
    let is_be = |&word: &usize| {
        (sentence.lemmas[word] == "be" || sentence.is_among(word, BE))
            && !matches!(sentence.labels[word], "aux" | "auxpass")
    };
    let verbs: Vec<usize> = sentence.words().filter(is_be).collect();
    if verbs.is_empty() {
        return;
    }
    let expletives = sentence.first_child(&["expl"]);
    let predicates = sentence.first_child(&["acomp", "attr"]);
    let phrases = sentence.first_child_after(&["prep"]);
    let clauses = sentence.first_child_after(&["ccomp", "xcomp"]);
    let adverbs = sentence.first_child_after(&["advmod"]);
    let mut pro_adverbs = sentence.for_each_word();
    for word in sentence.words() {
        if let Some(head) = sentence.head_by(word, &["advmod"])
            && sentence.is_among(word, PRO_ADVERBS)
        {
            pro_adverbs[head] = Some(word);
        }
    }
    let mut heirs = sentence.for_each_word();
    for verb in verbs {
        if expletives[verb].is_none() {
            heirs[verb] = predicates[verb].or(pro_adverbs[verb]).or(phrases[verb]).or(clauses[verb]).or(adverbs[verb]);
        } else if let Some(predicate) = predicates[verb] {
            sentence.labels[predicate] = "nsubj";
        }
    }
    sentence.promote(&heirs, "cop");
}

/// In "it is hard to say", "it" is an expletive and the clause is the subject.
fn extraposition(sentence: &mut Sentence<'_>) {
    let copulas = sentence.first_child(&["cop"]);
    let clauses = sentence.first_child_after(&["ccomp", "xcomp"]);
    for word in sentence.words() {
        if let Some(head) = sentence.head_by(word, &["nsubj"])
            && sentence.form(word) == "it"
            && copulas[head].is_some()
            && let Some(clause) = clauses[head]
        {
            sentence.labels[word] = "expl";
            sentence.labels[clause] = "csubj";
        }
    }
}

/// A preposition's object heads the phrase, and the preposition is its `case`.
fn prepositions(sentence: &mut Sentence<'_>) {
    let mut heirs = sentence.first_child(&["pobj"]);
    let complements = sentence.first_child(&["pcomp"]);
    let inner = sentence.first_child(&["prep"]);
    for word in sentence.words() {
        match (heirs[word], complements[word]) {
            // The "of" in "because of".
            (Some(_), Some(complement)) => sentence.labels[complement] = "case",
            (None, None) if sentence.labels[word] == "prep" => heirs[word] = inner[word],
            (object, complement) => heirs[word] = object.or(complement),
        }
        if sentence.labels[word] == "dative" && heirs[word].is_some() {
            sentence.labels[word] = "prep";
        }
        // "At least", "at all".
        if sentence.head_by(word, &["advmod"]) == Some(word + 1) && sentence.form(word) == "at" {
            sentence.labels[word] = "case";
        }
    }
    sentence.promote(&heirs, "case");
}

/// Every conjunct hangs from the first, and a conjunction from the conjunct after it.
fn coordination(sentence: &mut Sentence<'_>) {
    for word in sentence.bottom_up().into_iter().rev() {
        if let Some(head) = sentence.head_by(word, &["conj", "cc"])
            && sentence.labels[head] == "conj"
            && head < word
        {
            sentence.heads[word] = sentence.heads[head];
        }
    }
    let mut next_conjuncts = sentence.for_each_word();
    for word in sentence.words().rev() {
        if let Some(head) = sentence.head_by(word, &["conj"]) {
            next_conjuncts[head] = Some(word);
        } else if let Some(head) = sentence.head_by(word, &["cc"])
            && head < word
            && next_conjuncts[head].is_some()
        {
            sentence.heads[word] = next_conjuncts[head];
        }
    }
}

/// The first word heads "because of" and its like.
fn fixed_expressions(sentence: &mut Sentence<'_>) {
    sentence.join(sentence.find_phrases(FIXED), "fixed");
}

/// The first part heads a word that was typed as two.
fn split_words(sentence: &mut Sentence<'_>) {
    sentence.join(sentence.find_phrases(SPLIT_WORDS), "goeswith");
}

/// A personal name is flat. A name with a determiner, a plural or a common word keeps its structure.
fn names(sentence: &mut Sentence<'_>) {
    let determiners = sentence.first_child(&["det"]);
    let mut spans = Vec::new();
    let mut start = 0;
    for word in sentence.words() {
        let is_modifier = sentence.head_by(word, &["compound"]).is_some_and(|head| head > word);
        if sentence.upos[word] == "PROPN" && is_modifier && sentence.is_among(word, TITLES) {
            sentence.labels[word] = "nmod:desc";
        } else if sentence.upos[word] == "PROPN" {
            if is_modifier && sentence.upos[word + 1] == "PROPN" {
                continue;
            }
            let is_common =
                |part: usize| sentence.is_among(part, NAME_NOUNS) || sentence.is_among(part, NAME_ADJECTIVES);
            let is_thing = determiners[word].is_some()
                || sentence.xpos[word] == "NNPS"
                || matches!(sentence.labels[word], "compound" | "nmod");
            if start < word && !is_thing && !(start..=word).any(is_common) {
                spans.push(start..word + 1);
            }
        }
        start = word + 1;
    }
    sentence.join(spans, "flat");
}

/// UD's name for a label that needs no more than that.
pub fn renamed(label: &str) -> &str {
    match label {
        "acomp" | "attr" | "oprd" => "xcomp",
        "agent" => "obl:agent",
        "auxpass" => "aux:pass",
        "csubjpass" => "csubj:pass",
        "dative" => "iobj",
        "dobj" => "obj",
        "intj" => "discourse",
        "meta" => "parataxis",
        "neg" | "quantmod" => "advmod",
        "nsubjpass" => "nsubj:pass",
        "pcomp" => "advcl",
        "pobj" => "obl",
        "poss" => "nmod:poss",
        "preconj" => "cc:preconj",
        "predet" => "det:predet",
        "prt" => "compound:prt",
        "relcl" => "acl:relcl",
        "prep" => "case",
        "npadvmod" => "obl:unmarked",
        _ if SHARED.contains(&label) || MADE_BY_STEPS.contains(&label) => label,
        _ => "dep",
    }
}

/// Gives every word a UD label. Some depend on whether the word, or its head, is a nominal or a clause.
fn rename(sentence: &mut Sentence<'_>) {
    let copulas = sentence.first_child(&["cop"]);
    let cases = sentence.first_child(&["case"]);
    let clauses = sentence.first_child_after(&["ccomp", "xcomp"]);
    for word in sentence.words() {
        let Some(head) = sentence.heads[word] else { continue };
        let is_verb = |word: usize| matches!(sentence.upos[word], "VERB" | "AUX");
        let is_before_copula = copulas[head].is_some_and(|copula| word < copula);
        let by_place = |in_nominal: &'static str, in_clause: &'static str| {
            if NOMINAL_TAGS.contains(&sentence.upos[head]) && !is_before_copula { in_nominal } else { in_clause }
        };
        sentence.labels[word] = match sentence.labels[word] {
            "prep" if is_verb(word) || copulas[word].is_some() => by_place("acl", "advcl"),
            "prep" => by_place("nmod", "obl"),
            "advmod" if cases[word].is_some() => by_place("nmod", "obl"),
            "npadvmod" => by_place("nmod:unmarked", "obl:unmarked"),
            "case" if is_verb(head) || is_before_copula => "mark",
            "aux" if sentence.form(word) == "to" => "mark",
            "dobj" if clauses[head].is_some() && sentence.is_among(head, ADDRESSING) => "iobj",
            "nmod" if word < head && matches!(sentence.upos[word], "NOUN" | "PROPN") => "compound",
            "compound" if sentence.is_among(word, NAME_ADJECTIVES) => "amod",
            "punct" if sentence.is_among(word, EMOTICONS) => "discourse",
            label => renamed(label),
        };
    }
}
