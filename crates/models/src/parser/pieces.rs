//! Joins the trees of a sentence that was too long to read at once, and so was parsed in pieces.

use parselens_core::corpus::{Attachment, Parse, Phrase};

/// One parse of them all. The first piece's root becomes the head of the others', as `dep`, with no confidence.
pub fn join(pieces: impl IntoIterator<Item = Parse>) -> Parse {
    let mut pieces = pieces.into_iter();
    let mut whole = pieces.next().unwrap_or_default();
    let root = 1 + whole.words.iter().position(|word| word.attachment.head == 0).unwrap_or(0);
    for piece in pieces {
        let offset = whole.words.len();
        let shifted = |attachment: Attachment| match attachment.head {
            0 => Attachment { head: root, label: "dep".to_owned(), probability: 0.0 },
            head => Attachment { head: head + offset, ..attachment },
        };
        for mut word in piece.words {
            word.attachment = shifted(word.attachment);
            word.second = word.second.filter(|second| second.head != 0).map(shifted);
            whole.words.push(word);
        }
        if let (Some(tree), Some(piece_tree)) = (&mut whole.phrases, piece.phrases) {
            let before = tree.phrases.len();
            tree.phrases.extend(piece_tree.phrases.into_iter().map(|phrase| Phrase {
                start: phrase.start + offset,
                end: phrase.end + offset,
                parent: phrase.parent.map(|parent| parent + before),
                label: phrase.label,
            }));
        }
        whole.pieces += 1;
    }
    whole
}
