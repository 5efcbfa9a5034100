//! Words whose full stop may be their own.

use super::is_listed;

/// These stand before a name, or before what they introduce.
const LEADING: &str = "Mr Mrs Ms Mx Messrs Mme Mlle Dr Drs Prof Profs Rev Revd Fr Msgr Hon Rt Assoc Asst Pres Gov Sen Sens Rep Reps \
    Amb Atty Supt Insp Det Gen Brig Col Maj Capt Cmdr Cdr Lt Lieut Sgt Cpl Pvt Pfc Adm Mt v vs cf Cf viz";
/// These are other words too, unless a number follows.
const NUMBERED: &str = "no nos fig figs art vol vols ch chap sec para op ed eds p pp pg ref refs tab ext tel est ca c \
    mar mon sat sun wed eq eqs app stat supp";
const OTHERS: &str = "etc al jr sr esq inc corp co ltd bros dept univ assn st ste ft ave blvd rd approx govt ibid eg ie \
    jan feb apr jun jul aug sep sept oct nov dec tue tues thu thur thurs fri calif fla cir spp attn esp lb lbs oz yrs";
/// After a full stop that may be an abbreviation's, these show that a new sentence has begun.
const OPENERS: &str = "The A An This That These Those There It Its He She We They I You His Her Our Their My In On At As \
    If When While After But And However Yet So For Some Many Most What How Why Although Since Thus Do Does Did Is Are Can";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// It belongs to the word, and the sentence goes on.
    Inside,
    /// It belongs to the word, and the sentence may end there too.
    Shared,
    /// It is a word of its own.
    Apart,
    Unknown,
}

pub fn is_opener(word: &str) -> bool {
    is_listed(OPENERS, word)
}

/// As "U.S" and "Ph.D" are.
fn is_dotted(word: &str) -> bool {
    let is_short = |part: &str| (1..=2).contains(&part.len()) && part.chars().all(char::is_alphabetic);
    word.contains('.') && word.split('.').all(is_short)
}

/// What the full stop between `word` and `next` is. `next` is empty at the end of a paragraph.
pub fn stop_after(word: &str, next: &str) -> Stop {
    let lowered = word.to_lowercase();
    let goes_on = next.starts_with(|first: char| first.is_lowercase() || ",;:".contains(first));
    let is_numbered = next.chars().take(2).any(|character| character.is_ascii_digit());
    let is_initial = word.chars().count() == 1 && word != lowered && word != "I";
    let is_known = is_initial || is_dotted(word) || is_listed(OTHERS, &lowered);
    let is_leading = is_listed(LEADING, word) || is_listed("e.g i.e p.s", &lowered);
    if next.is_empty() {
        if is_known || is_leading { Stop::Unknown } else { Stop::Apart }
    } else if is_leading && !(is_opener(next) && word != lowered)
        || is_numbered && is_listed(NUMBERED, &lowered)
        || is_known && (goes_on || is_numbered)
        || is_initial && !is_opener(next)
    {
        Stop::Inside
    } else if is_initial {
        Stop::Apart
    } else if is_known && lowered != "etc" {
        Stop::Shared
    } else if goes_on || is_known {
        Stop::Unknown
    } else {
        Stop::Apart
    }
}
