//! What a judge is offered for one word.

use indexmap::IndexSet;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Disputes, Order, scrambled};
use crate::corpus::{Amendment, Symbol, Treebank, Word};
use crate::eval::align::{Alignment, Target};
use crate::eval::judge::checks::rival;
use crate::eval::judge::labels::fold_root;
use crate::eval::stats::kappa::{Kappa, kappa};
use crate::eval::{Judged, Metric};

/// So many have a key each. Beyond that, only the files' own combinations are offered.
const MOST_CHOICES: usize = 9;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Dispute {
    /// Both counted from 1.
    pub sentence: usize,
    pub word: usize,
    /// Shuffled. They have a tag, a lemma or features only under `order=text`, where the files differ in those.
    pub choices: Vec<Amendment>,
}

#[derive(Clone, Copy)]
enum Column {
    Upos,
    Lemma,
    Feats,
}

impl Column {
    const ALL: [Self; 3] = [Self::Upos, Self::Lemma, Self::Feats];

    fn of<'a>(self, word: &Word<'a>) -> &'a str {
        match self {
            Self::Upos => word.upos,
            Self::Lemma => word.lemma,
            Self::Feats => word.feats,
        }
    }

    fn set(self, mut amendment: Amendment, value: &str) -> Amendment {
        let slot = match self {
            Self::Upos => &mut amendment.upos,
            Self::Lemma => &mut amendment.lemma,
            Self::Feats => &mut amendment.feats,
        };
        *slot = Some(value.to_owned());
        amendment
    }
}

/// One file, which is gold if it has no alignment.
struct Party<'a> {
    treebank: &'a Treebank,
    alignment: Option<&'a Alignment>,
    /// By [`Column`]. A file that leaves a column blank throughout has no opinion on it.
    fills: [bool; 3],
}

impl<'a> Party<'a> {
    fn new(treebank: &'a Treebank, alignment: Option<&'a Alignment>) -> Self {
        let is_filled = |symbols: &[Symbol]| symbols.iter().any(|&symbol| symbol != Symbol::BLANK);
        let has_lemmas = (0..treebank.word_count()).any(|word| treebank.lemmas.get(word) != "_");
        Self { treebank, alignment, fills: [is_filled(&treebank.upos), has_lemmas, is_filled(&treebank.feats)] }
    }

    fn word(&self, word: usize) -> Word<'a> {
        self.treebank.word(self.alignment.and_then(|alignment| alignment.system_word(word)).unwrap_or(word))
    }

    fn value(&self, word: usize, column: Column) -> Option<&'a str> {
        self.fills[column as usize].then(|| column.of(&self.word(word)))
    }
}

impl<'a> Disputes<'a> {
    fn parties(&self) -> Vec<Party<'a>> {
        let gold = self.evaluation.comparison.has_gold.then(|| Party::new(self.evaluation.gold(), None));
        gold.into_iter()
            .chain(
                self.systems.iter().map(|judged| Party::new(judged.system.treebank(), Some(&judged.system.alignment))),
            )
            .collect()
    }

    fn arc_of(&self, party: &Party<'a>, word: usize) -> (Target, &'a str) {
        let head = party
            .alignment
            .map_or(self.evaluation.comparison.facts().heads[word], |alignment| alignment.chosen_head(word));
        (head, fold_root(party.word(word).label))
    }

    pub(super) fn head_id(&self, head: Target) -> Option<usize> {
        match head {
            Target::Root => Some(0),
            Target::Word(head) => Some(self.evaluation.id(head as usize)),
            Target::Missing => None,
        }
    }

    pub(super) fn differing_words(&self) -> Vec<usize> {
        let parties = self.parties();
        let differs_in = |word: usize, column: Column| {
            let mut values = parties.iter().filter_map(|party| party.value(word, column));
            values.next().is_some_and(|first| values.any(|value| value != first))
        };
        let differs = |&word: &usize| {
            parties.windows(2).any(|pair| self.arc_of(&pair[0], word) != self.arc_of(&pair[1], word))
                || Column::ALL.into_iter().any(|column| differs_in(word, column))
        };
        self.comparable.iter().copied().filter(differs).collect()
    }

    /// Every combination of what the files say, so that one's head can go with another's tag.
    fn whole_choices(&self, word: usize) -> Vec<Amendment> {
        let parties = self.parties();
        let arc = |party: &Party<'a>| {
            let (head, label) = self.arc_of(party, word);
            Some(Amendment::arc(self.head_id(head)?, label))
        };
        let mut combined: IndexSet<Amendment> = parties.iter().filter_map(arc).collect();
        let mut own: Vec<Option<Amendment>> = parties.iter().map(arc).collect();
        for column in Column::ALL {
            let values: IndexSet<&str> = parties.iter().filter_map(|party| party.value(word, column)).collect();
            if values.len() < 2 {
                continue;
            }
            let with_each =
                |choice: &Amendment| values.iter().map(|value| column.set(choice.clone(), value)).collect::<Vec<_>>();
            combined = combined.iter().take(MOST_CHOICES + 1).flat_map(with_each).collect();
            for (choice, party) in own.iter_mut().zip(&parties) {
                *choice =
                    choice.take().map(|choice| column.set(choice, party.value(word, column).unwrap_or(values[0])));
            }
        }
        if combined.len() > MOST_CHOICES {
            combined = own.into_iter().flatten().collect();
        }
        combined.into_iter().collect()
    }

    /// One for each arc that the settings tell apart, with the whole label of the first system that gives it.
    fn arc_choices(&self, word: usize, is_wanted: impl Fn(&Judged) -> bool) -> Vec<Amendment> {
        let mut seen = IndexSet::new();
        let choice = |judged: &&Judged| {
            let system_word = judged.system.alignment.system_word(word)?;
            let head = self.head_id(judged.system.alignment.target(system_word))?;
            let label = self.evaluation.settings.map.apply(judged.system.treebank().word(system_word).label);
            (is_wanted(judged) && seen.insert(judged.arc(word, self.metric)))
                .then(|| Amendment::arc(head, fold_root(label)))
        };
        self.systems.iter().filter_map(choice).collect()
    }

    pub fn dispute(&self, word: usize, order: Order) -> Dispute {
        let gold = self.evaluation.gold().word(word);
        let mut choices = match order {
            _ if self.comparable.binary_search(&word).is_err() => Vec::new(),
            Order::Sample => self.arc_choices(word, |_| true),
            Order::Text => self.whole_choices(word),
            Order::Suspect => {
                let metric = self.evaluation.usable(Metric::Las);
                let proposed = rival(self.evaluation, word, metric).map(|(arc, _)| arc);
                let mut choices = self.arc_choices(word, |judged| judged.arc(word, metric) == proposed);
                choices.extend(gold.head.id().map(|head| Amendment::arc(head, gold.label)));
                choices
            }
        };
        let id = self.evaluation.id(word);
        choices.retain(|choice| choice.head != id);
        choices.sort_by_cached_key(|choice| {
            let texts = [Some(&choice.label), choice.upos.as_ref(), choice.lemma.as_ref(), choice.feats.as_ref()];
            let start = scrambled(scrambled(word as u64) ^ choice.head as u64);
            texts
                .into_iter()
                .flatten()
                .flat_map(|text| text.bytes())
                .fold(start, |key, byte| scrambled(key ^ u64::from(byte)))
        });
        Dispute { sentence: self.evaluation.comparison.facts().sentence_of(word) + 1, word: id, choices }
    }

    /// For labels as the settings compare them, and for universal tags, among the systems.
    pub fn kappas(&self) -> Vec<(&'static str, Kappa)> {
        let label =
            |judged: &Judged, word: usize| judged.label(word).map_or("_", |label| self.evaluation.labels.get(label));
        let labelled = self.systems.iter().filter(|judged| judged.has_labels);
        let labels: Vec<Vec<&str>> =
            labelled.map(|judged| self.comparable.iter().map(|&word| label(judged, word)).collect()).collect();
        let tagged =
            self.parties().into_iter().filter(|party| party.alignment.is_some() && party.fills[Column::Upos as usize]);
        let tags: Vec<Vec<&str>> =
            tagged.map(|party| self.comparable.iter().map(|&word| party.word(word).upos).collect()).collect();
        [("label", labels), ("upos", tags)]
            .into_iter()
            .filter_map(|(name, ratings)| Some((name, kappa(&ratings)?)))
            .collect()
    }
}
