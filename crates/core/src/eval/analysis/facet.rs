//! What a breakdown groups words by.

use std::collections::BTreeSet;
use std::fmt;

use arrayvec::ArrayString;
use serde::{Deserialize, Serialize};

use crate::corpus::{Treebank, excerpt};

/// The name of a feature, a MISC item or a comment.
pub type Key = ArrayString<64>;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Facet {
    #[default]
    Label,
    Upos,
    Xpos,
    Length,
    Distance,
    Depth,
    Siblings,
    Projectivity,
    Root,
    Genre,
    Document,
    Frequency,
    Construction,
    Feature(Key),
    Misc(Key),
    Comment(Key),
}

impl Facet {
    /// Those that need nothing from the user.
    pub const USUAL: &[Self] = &[
        Self::Label,
        Self::Upos,
        Self::Xpos,
        Self::Length,
        Self::Distance,
        Self::Depth,
        Self::Siblings,
        Self::Projectivity,
        Self::Root,
        Self::Genre,
        Self::Document,
    ];
    pub const NAMES: &str = "label, upos, xpos, length, distance, depth, siblings, projectivity, root, genre, document, \
        frequency, construction, feat:NAME, misc:NAME or comment:KEY";

    pub fn parse(text: &str) -> Result<Self, String> {
        let unknown = || format!("'{}' is not one of {}", excerpt(text), Self::NAMES);
        let Some((column, key)) = text.split_once(':') else {
            let mut plain = Self::USUAL.iter().chain(&[Self::Frequency, Self::Construction]);
            return plain.find(|facet| facet.to_string() == text).copied().ok_or_else(unknown);
        };
        let key = Key::from(key.trim()).ok().filter(|key| !key.is_empty() && !key.contains(['=', '|']));
        match (column, key) {
            ("feat", Some(key)) => Ok(Self::Feature(key)),
            ("misc", Some(key)) => Ok(Self::Misc(key)),
            ("comment", Some(key)) => Ok(Self::Comment(key)),
            _ => Err(unknown()),
        }
    }

    /// Whether its bins have an order of their own. The others are listed largest first.
    pub fn is_ordered(self) -> bool {
        matches!(
            self,
            Self::Length
                | Self::Distance
                | Self::Depth
                | Self::Siblings
                | Self::Projectivity
                | Self::Root
                | Self::Frequency
        )
    }

    /// The features, MISC items and comments that a treebank has, less those that only name or spell a sentence.
    pub fn offered_by(gold: &Treebank) -> Vec<Self> {
        const MOST_OF_EACH: usize = 100;
        fn keys<'a>(items: impl Iterator<Item = &'a str>, facet: fn(Key) -> Facet) -> Vec<Facet> {
            let keys: BTreeSet<&str> = items.filter_map(|item| Some(item.split_once('=')?.0.trim())).collect();
            let is_telling =
                |key: &&str| !["", "sent_id", "text", "TokenRange"].contains(key) && !key.starts_with("new");
            keys.into_iter()
                .filter(is_telling)
                .filter_map(|key| Key::from(key).ok())
                .take(MOST_OF_EACH)
                .map(facet)
                .collect()
        }
        let features = gold.tag_names.iter().flat_map(|features| features.split('|'));
        let misc = (0..gold.word_count()).flat_map(|word| gold.misc.get(word).split('|'));
        let comments = (0..gold.sentence_count()).flat_map(|sentence| gold.comments(sentence));
        let comments = comments.map(|comment| comment.trim_start_matches('#'));
        [keys(features, Self::Feature), keys(misc, Self::Misc), keys(comments, Self::Comment)].concat()
    }
}

impl fmt::Display for Facet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Label => "label",
            Self::Upos => "upos",
            Self::Xpos => "xpos",
            Self::Length => "length",
            Self::Distance => "distance",
            Self::Depth => "depth",
            Self::Siblings => "siblings",
            Self::Projectivity => "projectivity",
            Self::Root => "root",
            Self::Genre => "genre",
            Self::Document => "document",
            Self::Frequency => "frequency",
            Self::Construction => "construction",
            Self::Feature(key) => return write!(formatter, "feat:{key}"),
            Self::Misc(key) => return write!(formatter, "misc:{key}"),
            Self::Comment(key) => return write!(formatter, "comment:{key}"),
        })
    }
}

impl Serialize for Facet {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Facet {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

impl utoipa::PartialSchema for Facet {
    fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
        let text = utoipa::openapi::ObjectBuilder::new().schema_type(utoipa::openapi::Type::String);
        text.description(Some(format!("One of {}.", Self::NAMES))).into()
    }
}

impl utoipa::ToSchema for Facet {}
