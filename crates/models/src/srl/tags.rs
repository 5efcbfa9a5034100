//! BIO tags as numbers: 0 is outside, and role `r` has `2r + 1` to begin a span and `2r + 2` to continue it.

pub const OUTSIDE: usize = 0;

/// A span of words, inclusive, with the index of its role.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TaggedSpan {
    pub role: usize,
    pub start: usize,
    pub end: usize,
}

pub fn count(roles: usize) -> usize {
    2 * roles + 1
}

pub fn begin(role: usize) -> usize {
    2 * role + 1
}

pub fn inside(role: usize) -> usize {
    2 * role + 2
}

pub fn role(tag: usize) -> Option<usize> {
    tag.checked_sub(1).map(|tag| tag / 2)
}

/// Whether `tag` may come after `previous`, which is `None` at the start of a sentence.
pub fn may_follow(previous: Option<usize>, tag: usize) -> bool {
    role(tag).is_none_or(|tag_role| tag == begin(tag_role) || previous.and_then(role) == Some(tag_role))
}

pub fn encode(words: usize, spans: impl IntoIterator<Item = TaggedSpan>) -> Vec<usize> {
    let mut tags = vec![OUTSIDE; words];
    for span in spans {
        tags[span.start..=span.end].fill(inside(span.role));
        tags[span.start] = begin(span.role);
    }
    tags
}

pub fn spans(tags: &[usize]) -> Vec<TaggedSpan> {
    let mut spans: Vec<TaggedSpan> = Vec::new();
    for (word, &tag) in tags.iter().enumerate() {
        match (role(tag), spans.last_mut()) {
            (Some(role), Some(last)) if tag == inside(role) => last.end = word,
            (Some(role), _) => spans.push(TaggedSpan { role, start: word, end: word }),
            (None, _) => {}
        }
    }
    spans
}
