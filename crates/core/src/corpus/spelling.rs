//! When two spellings are the same word, and which words are punctuation.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

const BRACKET_ESCAPES: [(&str, &str); 6] =
    [("-LRB-", "("), ("-RRB-", ")"), ("-LSB-", "["), ("-RSB-", "]"), ("-LCB-", "{"), ("-RCB-", "}")];

/// Undoes the Penn Treebank's escapes for brackets, slashes and asterisks.
pub fn unescape(form: &str) -> Cow<'_, str> {
    let mut form = Cow::Borrowed(form);
    if form.contains("B-") || form.contains("b-") {
        for (escape, bracket) in BRACKET_ESCAPES {
            form = Cow::Owned(form.replace(escape, bracket).replace(&escape.to_lowercase(), bracket));
        }
    }
    if form.contains('\\') {
        form = Cow::Owned(form.replace("\\/", "/").replace("\\*", "*"));
    }
    form
}

/// A form without its spaces (Unicode category Zs), as UD's scorer compares it.
pub fn without_spaces(form: &str) -> Cow<'_, str> {
    // Every such space is white space, which is much quicker to tell than a category.
    let is_space = |c: char| c.is_whitespace() && c.general_category() == GeneralCategory::SpaceSeparator;
    if form.contains(is_space) { Cow::Owned(form.replace(is_space, "")) } else { Cow::Borrowed(form) }
}

/// The spelling that is left when spaces, Unicode normal forms, Penn Treebank escapes and styles of quotation mark, dash and
/// ellipsis are disregarded.
pub fn canonical(form: &str) -> Cow<'_, str> {
    if form.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return Cow::Borrowed(form);
    }
    let spaceless = without_spaces(form);
    let plain = unescape(&spaceless);
    let composed: String = if is_nfc(&plain) { plain.into_owned() } else { plain.nfc().collect() };
    // A double mark becomes two single ones, so that the text is the same however `''` was split into words.
    let quoted = composed.replace(['`', '‘', '’'], "'").replace(['"', '“', '”'], "''");
    Cow::Owned(if quoted.is_ascii() { quoted } else { quoted.replace(['–', '—'], "--").replace('…', "...") })
}

/// What two sentences share when they have the same words. OntoNotes writes `/.` for a full stop in speech.
pub fn sentence_key<'a>(words: impl Iterator<Item = &'a str>) -> String {
    words
        .map(|word| if matches!(word, "/." | "/?" | "/-") { &word[1..] } else { word })
        .map(canonical)
        .collect::<Vec<_>>()
        .join(" ")
}

/// PropBank's spelling of a role that is spelt as in CoNLL-2005: `ARG0` for `A0`, and `R-ARGM-TMP` for `R-AM-TMP`.
pub fn long_role(role: &str) -> Option<String> {
    let (prefix, unprefixed) = role.split_at(if role.starts_with("C-") || role.starts_with("R-") { 2 } else { 0 });
    let rest = unprefixed.strip_prefix('A')?;
    matches!(rest.as_bytes(), [b'0'..=b'9' | b'A' | b'M'] | [b'M', b'-', ..]).then(|| format!("{prefix}ARG{rest}"))
}

/// DEPENDABLE's rule: the form has only the 32 ASCII marks.
pub fn is_ascii_symbols(form: &str) -> bool {
    !form.is_empty() && form.bytes().all(|byte| byte.is_ascii_punctuation())
}

/// The CoNLL scripts' rule: the form has only characters of Unicode category P.
pub fn is_unicode_punctuation(form: &str) -> bool {
    let is_mark =
        |c: char| !c.is_ascii_alphanumeric() && c.general_category_group() == GeneralCategoryGroup::Punctuation;
    !form.is_empty() && form.chars().all(is_mark)
}

/// Whether a character of running text starts no word: white space, a control character or an invisible one.
pub fn is_gap(character: char) -> bool {
    character.is_whitespace() || character.is_control() || is_invisible(character)
}

/// Such as a soft hyphen, a zero-width space or a byte-order mark. Inside a word, it is part of that word.
pub fn is_invisible(character: char) -> bool {
    !character.is_ascii() && character.general_category() == GeneralCategory::Format
}

/// With a typewriter's quotation marks, hyphens, long dashes and ellipses, with composed accents, and with nothing
/// invisible.
pub fn typewritten(form: &str) -> Cow<'_, str> {
    if form.is_ascii() || form.chars().all(is_invisible) {
        return Cow::Borrowed(form);
    }
    let mut plain = String::new();
    for character in form.chars().filter(|&character| !is_invisible(character)).nfc() {
        match character {
            '‘' | '’' | '‚' | '‹' | '›' | 'ʼ' => plain.push('\''),
            '“' | '”' | '„' | '«' | '»' => plain.push('"'),
            '‐' | '‑' => plain.push('-'),
            '—' | '―' => plain.push_str("--"),
            '…' => plain.push_str("..."),
            _ => plain.push(character),
        }
    }
    Cow::Owned(plain)
}

/// `\r\n` is one break, and so is either alone.
pub fn line_breaks(text: &str) -> usize {
    text.matches(['\r', '\n']).count() - text.matches("\r\n").count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_spaces_and_normal_forms_do_not_make_words_differ() {
        for (one, other) in [
            (":-RRB-", ":)"),
            ("``", "“"),
            ("--", "—"),
            ("...", "…"),
            ("1\\/2", "1/2"),
            ("e\u{301}", "é"),
            ("10\u{a0}000", "10000"),
        ] {
            assert_eq!(canonical(one), canonical(other));
        }
        assert_ne!(canonical("We"), canonical("we"));
    }

    #[test]
    fn the_two_punctuation_rules_differ() {
        assert!(is_ascii_symbols("$") && !is_unicode_punctuation("$"));
        assert!(!is_ascii_symbols("“") && is_unicode_punctuation("“"));
    }
}
