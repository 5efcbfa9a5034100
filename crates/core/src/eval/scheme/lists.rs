//! The labels and the closed classes of English words that the conversion goes by. Words are in lower case.

/// Labels that ClearNLP and UD spell alike.
pub const SHARED: &[&str] = &[
    "acl",
    "advcl",
    "advmod",
    "amod",
    "appos",
    "aux",
    "case",
    "cc",
    "ccomp",
    "compound",
    "conj",
    "csubj",
    "dep",
    "det",
    "expl",
    "mark",
    "nmod",
    "nsubj",
    "nummod",
    "parataxis",
    "punct",
    "xcomp",
];
/// ClearNLP's labels that UD had in its first version.
pub const SHARED_WITH_UD_1: &[&str] = &["auxpass", "csubjpass", "dobj", "neg", "nsubjpass"];
/// ClearNLP's labels that UD never had.
pub const NEVER_UD: &[&str] = &[
    "acomp", "agent", "attr", "dative", "intj", "meta", "npadvmod", "oprd", "pcomp", "pobj", "poss", "preconj",
    "predet", "prep", "prt", "quantmod", "relcl",
];
/// UD's labels that a step gives before the last.
pub const MADE_BY_STEPS: &[&str] = &["cop", "fixed", "flat", "goeswith", "nmod:desc", "nmod:unmarked"];
/// The universal tags of words that head a nominal.
pub const NOMINAL_TAGS: &[&str] = &["DET", "NOUN", "NUM", "PRON", "PROPN", "SYM"];
/// Where there are no tags, these labels mark a nominal.
pub const NOMINAL_LABELS: &[&str] =
    &["appos", "attr", "compound", "dobj", "npadvmod", "nsubj", "nsubjpass", "pobj", "poss"];
/// The forms of "be".
pub const BE: &[&str] =
    &["'m", "'re", "'s", "am", "are", "be", "been", "being", "is", "m", "s", "was", "were", "’m", "’re", "’s"];
/// Adverbs that stand for a predicate.
pub const PRO_ADVERBS: &[&str] = &["here", "how", "there", "where"];
/// Verbs whose clause often comes before them.
pub const SAYING: &[&str] = &[
    "add", "added", "adds", "ask", "asked", "asks", "said", "say", "says", "tell", "tells", "think", "thought", "told",
    "write", "writes", "wrote",
];
/// Verbs whose object, beside a clause, is the one addressed.
pub const ADDRESSING: &[&str] = &[
    "advise",
    "advised",
    "allow",
    "allowed",
    "allows",
    "ask",
    "asked",
    "asks",
    "convince",
    "convinced",
    "inform",
    "informed",
    "persuade",
    "persuaded",
    "remind",
    "reminded",
    "taught",
    "teach",
    "tell",
    "tells",
    "told",
    "urge",
    "urged",
    "warn",
    "warned",
];
/// Signs that head their amount.
pub const CURRENCIES: &[&str] = &["$", "£", "¥", "€"];
/// A day heads its month.
pub const MONTHS: &[&str] = &[
    "april",
    "aug.",
    "august",
    "dec.",
    "december",
    "feb.",
    "february",
    "jan.",
    "january",
    "july",
    "june",
    "march",
    "may",
    "nov.",
    "november",
    "oct.",
    "october",
    "sept.",
    "september",
];
/// Titles before a name.
pub const TITLES: &[&str] = &[
    "dr",
    "dr.",
    "gen.",
    "mr",
    "mr.",
    "mrs",
    "mrs.",
    "ms",
    "ms.",
    "president",
    "prof",
    "prof.",
    "rev.",
    "sen.",
    "senator",
    "sir",
];
/// Adjectives that are tagged as part of a name.
pub const NAME_ADJECTIVES: &[&str] =
    &["american", "central", "european", "federal", "general", "great", "international", "national", "new", "united"];
/// Common nouns that are tagged as part of a name.
pub const NAME_NOUNS: &[&str] = &[
    "agreement",
    "airport",
    "ave",
    "avenue",
    "bank",
    "bay",
    "beach",
    "cafe",
    "center",
    "centre",
    "church",
    "city",
    "co.",
    "college",
    "company",
    "corp",
    "corp.",
    "corporation",
    "county",
    "day",
    "department",
    "east",
    "group",
    "hall",
    "hospital",
    "hotel",
    "house",
    "inc",
    "inc.",
    "inn",
    "island",
    "islands",
    "lake",
    "ltd",
    "ltd.",
    "news",
    "north",
    "office",
    "park",
    "party",
    "restaurant",
    "river",
    "road",
    "school",
    "service",
    "services",
    "south",
    "st.",
    "street",
    "times",
    "university",
    "valley",
    "west",
];
/// UD's fixed expressions. A phrase comes before any shorter one that begins it.
pub const FIXED: &[&[&str]] = &[
    &["as", "well", "as"],
    &["as", "opposed", "to"],
    &["as", "well"],
    &["according", "to"],
    &["as", "for"],
    &["as", "of"],
    &["as", "to"],
    &["because", "of"],
    &["due", "to"],
    &["each", "other"],
    &["in", "case"],
    &["in", "order"],
    &["instead", "of"],
    &["less", "than"],
    &["let", "alone"],
    &["more", "than"],
    &["of", "course"],
    &["one", "another"],
    &["prior", "to"],
    &["rather", "than"],
    &["so", "that"],
    &["such", "as"],
];
/// Words that are often typed as two.
pub const SPLIT_WORDS: &[&[&str]] = &[
    &["any", "thing"],
    &["every", "thing"],
    &["some", "thing"],
    &["any", "where"],
    &["every", "where"],
    &["some", "where"],
    &["my", "self"],
    &["your", "self"],
    &["him", "self"],
    &["her", "self"],
    &["it", "self"],
    &["our", "selves"],
    &["them", "selves"],
    &["with", "out"],
];
/// Marks that UD takes for discourse.
pub const EMOTICONS: &[&str] = &[":(", ":)", ":-(", ":-)", ":d", ":p", ";)", ";-)"];
