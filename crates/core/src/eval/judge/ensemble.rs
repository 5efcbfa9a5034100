//! A real ensemble: the systems vote on arcs, and the tree with the most votes wins. It never sees gold.

use std::borrow::Cow;
use std::collections::HashMap;

use rayon::prelude::*;

use crate::corpus::spanning::{Arc, heaviest_tree};
use crate::corpus::{Head, OnMismatch, Refusal, Treebank, Word, is_well_formed, spelling};
use crate::eval::align::{Alignment, Target, align, salvage};
use crate::eval::judge::system::Source;

/// One vote outweighs every tie-break in a sentence's arc.
const VOTE: i64 = 1 << 20;

/// An arc that a voter proposes for a word, or the one that wins.
#[derive(Clone, Copy)]
struct Ballot<'a> {
    /// The head's id, with 0 for the root.
    head: usize,
    label: &'a str,
}

struct Voter<'a> {
    treebank: Cow<'a, Treebank>,
    alignment: Alignment,
}

impl<'a> Voter<'a> {
    /// `is_lenient` where any system may have changed the text, since that one may be the base.
    fn new(base: &Treebank, source: &'a Source, is_lenient: bool) -> Result<Self, Refusal> {
        match align(base, &source.treebank, &source.file) {
            Ok((alignment, _)) => Ok(Self { treebank: Cow::Borrowed(&source.treebank), alignment }),
            Err(_) if is_lenient => {
                let salvaged = salvage(base, &source.treebank, &source.file, OnMismatch::Align)?;
                Ok(Self { treebank: Cow::Owned(salvaged.treebank), alignment: salvaged.alignment })
            }
            Err(refusal) => Err(refusal),
        }
    }

    /// Its arc for a word of the base's sentence `words`.
    fn ballot(&self, word: usize, words: &std::ops::Range<usize>) -> Option<Ballot<'_>> {
        let system_word = self.alignment.system_word(word)?;
        let head = match self.alignment.target(system_word) {
            Target::Root => 0,
            Target::Word(head) if words.contains(&(head as usize)) && head as usize != word => {
                head as usize - words.start + 1
            }
            Target::Word(_) | Target::Missing => return None,
        };
        Some(Ballot { head, label: self.treebank.label(system_word) })
    }
}

/// Where each token ends in the text, and whether a sentence ends there too.
fn boundaries(treebank: &Treebank) -> Vec<(usize, bool)> {
    let mut boundaries = Vec::new();
    let mut end = 0;
    for sentence in 0..treebank.sentence_count() {
        for (_, form) in treebank.tokens(sentence) {
            end += spelling::canonical(form).len();
            boundaries.push((end, false));
        }
        boundaries.push((end, true));
    }
    boundaries
}

/// The system whose words the vote is over: of those with the most text, the one that divides it most as the others do.
fn base<'a>(systems: &[&'a Source]) -> Option<&'a Treebank> {
    let first = &systems.first()?.treebank;
    if systems.iter().all(|other| other.treebank.has_words_of(first)) {
        return Some(first);
    }
    let all: Vec<_> = systems.par_iter().map(|source| boundaries(&source.treebank)).collect();
    let mut votes: HashMap<(usize, bool), i64> = HashMap::new();
    all.iter().flatten().for_each(|&boundary| *votes.entry(boundary).or_default() += 1);
    let support =
        |ends: &[(usize, bool)]| ends.iter().map(|boundary| 2 * votes[boundary] - systems.len() as i64).sum::<i64>();
    systems
        .iter()
        .zip(&all)
        .max_by_key(|(_, ends)| (ends.last(), support(ends), *ends))
        .map(|(source, _)| &source.treebank)
}

/// The systems' vote. A tie goes to the system that agrees most with the others over the whole file.
pub fn vote(systems: &[&Source]) -> Result<Treebank, Refusal> {
    let Some(base) = base(systems) else { return Ok(Treebank::default()) };
    let is_lenient = systems.iter().any(|source| source.on_mismatch != OnMismatch::Refuse);
    let voters = systems.par_iter().map(|source| Voter::new(base, source, is_lenient));
    let voters = by_agreement(base, voters.collect::<Result<_, Refusal>>()?);

    let trees: Vec<Vec<Ballot<'_>>> =
        (0..base.sentence_count()).into_par_iter().map(|sentence| decide(&voters, &base.sentence(sentence))).collect();
    let mut voted = Treebank::default();
    for (sentence, tree) in trees.into_iter().enumerate() {
        for (word, Ballot { head, label }) in base.sentence(sentence).zip(tree) {
            voted.push_word(&Word { head: Head::from_id(head), label, deps: "_", ..base.word(word) });
        }
        voted.end_sentence(
            voted.word_count(),
            &base
                .comments(sentence)
                .filter(|line| !is_about_its_maker(line))
                .flat_map(|line| [line, "\n"])
                .collect::<String>(),
        );
    }
    voted.multiword_tokens.clone_from(&base.multiword_tokens);
    Ok(voted)
}

/// The voters, starting with the one whose heads the others share most often.
fn by_agreement<'a>(base: &Treebank, voters: Vec<Voter<'a>>) -> Vec<Voter<'a>> {
    const SAMPLE: usize = 20_000;
    let mut shared = vec![0; voters.len()];
    for word in (0..base.word_count()).step_by(base.word_count().div_ceil(SAMPLE).max(1)) {
        let heads: Vec<Target> = voters.iter().map(|voter| voter.alignment.chosen_head(word)).collect();
        for (count, head) in shared.iter_mut().zip(&heads).filter(|(_, head)| **head != Target::Missing) {
            *count += heads.iter().filter(|other| *other == head).count();
        }
    }
    let mut ranked: Vec<_> = shared.into_iter().zip(voters).collect();
    ranked.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
    ranked.into_iter().map(|(_, voter)| voter).collect()
}

/// Each word's head id and label.
fn decide<'a>(voters: &'a [Voter<'_>], words: &std::ops::Range<usize>) -> Vec<Ballot<'a>> {
    let cast: Vec<_> =
        words.clone().flat_map(|word| voters.iter().map(move |voter| voter.ballot(word, words))).collect();
    let mut arcs: Vec<Arc> = Vec::new();
    let mut favourites: Vec<Head> = Vec::new();
    for (id, ballots) in (1..).zip(cast.chunks(voters.len())) {
        let first_arc = arcs.len();
        for (rank, ballot) in ballots.iter().enumerate() {
            let Some(Ballot { head, .. }) = *ballot else { continue };
            let weight = VOTE + (voters.len() - rank) as i64;
            match arcs[first_arc..].iter_mut().find(|arc| arc.head == head) {
                Some(arc) => arc.weight += weight,
                None => arcs.push(Arc { head, word: id, weight }),
            }
        }
        favourites.push(
            arcs[first_arc..].iter().min_by_key(|arc| -arc.weight).map_or(Head::MISSING, |arc| Head::from_id(arc.head)),
        );
    }
    // Where each word's favourite head makes a tree, no tree is heavier.
    let heads = if is_well_formed(&favourites) {
        favourites.iter().filter_map(|head| head.id()).collect()
    } else {
        heaviest_tree(words.len(), &arcs)
    };
    let has_labels = voters.iter().any(|voter| voter.treebank.has_labels());
    let label = |(word, head): (usize, usize)| {
        // A root's label never goes to another word, nor another's to the root.
        let ballots = || {
            let cast = cast[(word - words.start) * voters.len()..][..voters.len()].iter().flatten().copied();
            cast.filter(move |ballot| ballot.label != "_" && (ballot.head == 0) == (head == 0))
        };
        // The votes for a label together with the chosen head, and then with any head.
        let support = |label: &str| {
            let mut with_head = 0;
            let mut all = 0;
            for ballot in ballots().filter(|ballot| ballot.label == label) {
                with_head += i32::from(ballot.head == head);
                all += 1;
            }
            (with_head, all)
        };
        let unopposed = ballots().next().filter(|first| ballots().all(|other| other.label == first.label));
        let chosen = unopposed.or_else(|| ballots().min_by_key(|ballot| std::cmp::Reverse(support(ballot.label))));
        let fallback = if !has_labels {
            "_"
        } else if head == 0 {
            "root"
        } else {
            "dep"
        };
        Ballot { head, label: chosen.map_or(fallback, |ballot| ballot.label) }
    };
    words.clone().zip(heads).map(label).collect()
}

/// What a file says of the parser that wrote it is not true of a vote.
fn is_about_its_maker(comment: &str) -> bool {
    ["parselens_", "parser_"].iter().any(|prefix| comment.trim_start_matches(['#', ' ']).starts_with(prefix))
}
