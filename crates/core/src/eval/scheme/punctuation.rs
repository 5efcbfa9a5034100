//! Where UD hangs punctuation.

use super::sentence::Sentence;

/// A mark has no children. It hangs from the phrase before it if that phrase's head is yet to come, or it is the
/// root's; otherwise from the phrase after it.
pub fn punctuation(sentence: &mut Sentence<'_>) {
    let order = sentence.bottom_up();
    let is_mark: Vec<bool> = sentence.labels.iter().map(|&label| label == "punct").collect();
    for &word in order.iter().rev() {
        if let Some(head) = sentence.heads[word]
            && is_mark[head]
        {
            sentence.heads[word] = sentence.heads[head];
        }
    }
    let mut firsts: Vec<usize> = sentence.words().collect();
    let mut lasts = firsts.clone();
    // The largest phrase that has each word at that edge.
    let mut starting_at = sentence.for_each_word();
    let mut ending_at = sentence.for_each_word();
    for word in order.into_iter().filter(|&word| !is_mark[word]) {
        starting_at[firsts[word]] = Some(word);
        ending_at[lasts[word]] = Some(word);
        if let Some(head) = sentence.heads[word] {
            firsts[head] = firsts[head].min(firsts[word]);
            lasts[head] = lasts[head].max(lasts[word]);
        }
    }
    let mut after = None;
    for word in sentence.words().rev() {
        if !is_mark[word] {
            after = starting_at[word];
        } else if after.is_some() {
            sentence.heads[word] = after;
        }
    }
    let mut before = None;
    for word in sentence.words() {
        if !is_mark[word] {
            before = ending_at[word];
        } else if before.is_some_and(|phrase| sentence.heads[phrase].is_none_or(|head| head > word)) {
            sentence.heads[word] = before;
        }
    }
}

fn closer_of(form: &str) -> Option<&'static str> {
    Some(match form {
        "(" => ")",
        "[" => "]",
        "{" => "}",
        "<" => ">",
        "“" => "”",
        "‘" => "’",
        "\"" => "\"",
        "'" => "'",
        "``" => "''",
        _ => return None,
    })
}

/// A bracket or a quotation mark that has not been closed yet.
struct Open {
    mark: usize,
    /// The word since then that is nearest the root.
    highest: Option<usize>,
}

/// Brackets and quotation marks hang from the head of what they enclose.
pub fn paired_marks(sentence: &mut Sentence<'_>) {
    let mut depths = vec![0; sentence.heads.len()];
    for word in sentence.bottom_up().into_iter().rev() {
        depths[word] = sentence.heads[word].map_or(0, |head| depths[head] + 1);
    }
    let mut stack: Vec<Open> = Vec::new();
    for word in sentence.words() {
        let mut enclosed = None;
        if sentence.labels[word] != "punct" {
            enclosed = Some(word);
        } else if let Some(open) = stack.pop_if(|open| closer_of(sentence.form(open.mark)) == Some(sentence.form(word)))
        {
            enclosed = open.highest;
            if enclosed.is_some() {
                sentence.heads[open.mark] = enclosed;
                sentence.heads[word] = enclosed;
            }
        } else if closer_of(sentence.form(word)).is_some() {
            stack.push(Open { mark: word, highest: None });
        }
        if let Some(open) = stack.last_mut()
            && let Some(enclosed) = enclosed
            && open.highest.is_none_or(|highest| depths[enclosed] < depths[highest])
        {
            open.highest = Some(enclosed);
        }
    }
}
