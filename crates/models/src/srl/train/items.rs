//! What there is to learn from each sentence, and the order in which an epoch visits it.

use std::cmp::Reverse;

use rand::Rng;
use rand::seq::SliceRandom;

use super::lessons::{Item, Lessons};

impl Lessons {
    pub fn items(&self, sentence: usize, finds_predicates: bool) -> impl Iterator<Item = Item> + use<> {
        let roles = (0..self.sentence(sentence).propositions.len()).map(Some);
        let finding = if finds_predicates { Some(None) } else { None };
        roles.chain(finding).map(move |proposition| Item { sentence, proposition })
    }

    /// An epoch's items, in random batches that are each sorted longest first.
    ///
    /// Sequences are packed without padding, so lengths need only be roughly alike. Sorting within small pools does that,
    /// and seldom puts two predicates of one sentence in a batch.
    pub fn batches(&self, epoch: usize, finds_predicates: bool, random: &mut impl Rng) -> Vec<Vec<Item>> {
        const POOL: usize = 8;
        let training = &self.recipe.training;
        let of_corpus = self.train.sentences.len();
        let mut sentences = Vec::from_iter(0..of_corpus);
        if let Some(teaching) = &self.recipe.teaching {
            let taught = teaching.sentences_in(epoch, training.epochs, self.text.sentences.len());
            sentences.extend(taught.map(|sentence| of_corpus + sentence));
        }
        let mut items: Vec<Item> =
            sentences.into_iter().flat_map(|sentence| self.items(sentence, finds_predicates)).collect();
        items.shuffle(random);
        for pool in items.chunks_mut(training.batch.saturating_mul(POOL)) {
            pool.sort_by_key(|item| Reverse(self.sentence(item.sentence).words.len()));
        }
        let mut batches: Vec<Vec<Item>> = items.chunks(training.batch).map(<[Item]>::to_vec).collect();
        batches.shuffle(random);
        batches
    }
}
