//! Facts about gold's words and sentences that filters, breakdowns and searches share.

use crate::corpus::{Symbol, Symbols, Treebank, depths, nonprojective_arcs};
use crate::eval::align::Target;

#[derive(Debug, Default)]
pub struct Facts {
    /// For each word.
    pub sentences: Vec<u32>,
    pub heads: Vec<Target>,
    pub depths: Vec<u32>,
    pub siblings: Vec<u32>,
    pub nonprojective: Vec<bool>,
    /// For each sentence.
    pub genres: Vec<Symbol>,
    pub documents: Vec<Symbol>,
    /// The values of `genres` and `documents`.
    pub names: Symbols,
}

impl Facts {
    pub fn new(gold: &Treebank) -> Self {
        let mut facts = Self::default();
        let mut genre = None;
        let mut document = None;
        for (sentence, words) in gold.sentences().enumerate() {
            let heads = &gold.heads[words.clone()];
            let mut children = vec![0u32; heads.len() + 1];
            for id in heads.iter().filter_map(|head| head.id()) {
                children[id] += 1;
            }
            facts.sentences.resize(words.end, sentence as u32);
            facts.heads.extend(heads.iter().map(|&head| Target::of(head, |position| words.start + position)));
            facts.depths.extend(depths(heads).into_iter().map(|depth| depth as u32));
            facts.siblings.extend(heads.iter().map(|head| head.id().map_or(0, |id| children[id] - 1)));
            facts.nonprojective.extend(nonprojective_arcs(heads));

            // A genre or document that a comment names holds until the next one is named.
            let find = |keys: &[&str]| keys.iter().find_map(|key| gold.attribute(sentence, key));
            let new_document = find(&["newdoc id", "newdoc_id", "doc_id", "document"]);
            let mut named = |name: Option<&str>| name.map(|name| facts.names.intern(name));
            genre = named(find(&["genre", "meta::genre"])).or(genre.filter(|_| new_document.is_none()));
            document = named(new_document).or(document);
            let id = find(&["sent_id"]).unwrap_or_default();
            let letters = id.split(|c: char| !c.is_alphabetic()).next().filter(|prefix| prefix.len() < id.len());
            let start = id.rsplit_once(['-', '_']).map(|(start, _)| start);
            facts.genres.push(genre.unwrap_or_else(|| facts.names.intern(letters.unwrap_or_default())));
            facts.documents.push(document.unwrap_or_else(|| facts.names.intern(start.unwrap_or_default())));
        }
        facts
    }

    pub fn sentence_of(&self, word: usize) -> usize {
        self.sentences[word] as usize
    }
}
