//! What a file holds.

use serde::Serialize;
use utoipa::ToSchema;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Dependencies,
    Phrases,
    Roles,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Dependencies, Self::Phrases, Self::Roles];

    pub fn name(self) -> &'static str {
        match self {
            Self::Dependencies => "dependencies",
            Self::Phrases => "phrases",
            Self::Roles => "roles",
        }
    }

    /// What the gold file of this kind is called, in an upload and ever after.
    pub fn gold_name(self) -> &'static str {
        match self {
            Self::Dependencies => "gold",
            Self::Phrases => "gold-phrases",
            Self::Roles => "gold-roles",
        }
    }
}
