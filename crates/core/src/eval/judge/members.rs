//! Everything that a comparison can show for a sentence, in order: trees of either kind, and roles that were given.

use std::sync::Arc;

use serde::Serialize;
use utoipa::ToSchema;

use crate::corpus::Kind;
use crate::eval::judge::layers::Layer;
use crate::eval::judge::system::System;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// The gold dependency trees.
    Gold,
    /// An index among the systems.
    Parser(usize),
    /// An index among the layers.
    Phrases(usize),
    Roles(usize),
    /// No tree at all, so that the model has something to read where only roles were given.
    Words,
}

/// What a row of a sentence, or of a table of roles, rests on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    Dependencies,
    Phrases,
    /// Roles from a file, in which the model has no part.
    Roles,
    Words,
}

#[derive(Debug, Clone)]
pub struct Member {
    pub name: String,
    pub origin: Origin,
    pub is_gold: bool,
}

impl Member {
    pub fn basis(&self) -> Basis {
        match self.origin {
            Origin::Gold | Origin::Parser(_) => Basis::Dependencies,
            Origin::Phrases(_) => Basis::Phrases,
            Origin::Roles(_) => Basis::Roles,
            Origin::Words => Basis::Words,
        }
    }
}

/// The first has the comparison's own words. Then come the gold ones, and then the rest.
pub(super) fn members(has_gold: bool, systems: &[Arc<System>], layers: &[Layer]) -> Vec<Member> {
    let new_member = |name: &str, origin: Origin, is_gold: bool| Member { name: name.to_owned(), origin, is_gold };
    let mut members = Vec::from_iter(has_gold.then(|| new_member("gold", Origin::Gold, true)));
    members.extend(
        systems.iter().enumerate().map(|(index, system)| new_member(&system.name, Origin::Parser(index), false)),
    );
    let is_taken = |name: &str| {
        systems.iter().any(|system| system.name == name) || layers.iter().any(|layer| layer.source.name == name)
    };
    let unused_name =
        |name: String| std::iter::successors(Some(name), |name| Some(format!("{name}+"))).find(|name| !is_taken(name));
    let gold_phrases = |kind: Kind| {
        layers.iter().position(|layer| layer.source.is_gold && layer.source.kind == kind && layer.source.has_phrases())
    };
    let gold_phrases = gold_phrases(Kind::Phrases).or(gold_phrases(Kind::Roles));
    let has_gold_roles = layers.iter().any(|layer| layer.source.is_gold && layer.source.kind == Kind::Roles);
    for (index, layer) in layers.iter().enumerate() {
        let source = &layer.source;
        let is_roles = layer.source.kind == Kind::Roles;
        let origin = if is_roles { Origin::Roles(index) } else { Origin::Phrases(index) };
        members.push(new_member(&source.name, origin, source.is_gold));
        // A labeller's output usually repeats gold's trees, and those are no further system.
        let is_copy = |gold: usize| source.is_gold || (has_gold_roles && layer.has_phrases_of(&layers[gold]));
        if is_roles && gold_phrases == Some(index) {
            members.push(new_member(Kind::Phrases.gold_name(), Origin::Phrases(index), true));
        } else if is_roles && source.has_phrases() && !gold_phrases.is_some_and(is_copy) {
            members.extend(
                unused_name(format!("{}-phrases", source.name))
                    .map(|name| new_member(&name, Origin::Phrases(index), false)),
            );
        }
    }
    if members.iter().all(|member| member.basis() == Basis::Roles)
        && layers.iter().any(|layer| layer.source.has_words())
    {
        members.extend(unused_name("no-tree".to_owned()).map(|name| new_member(&name, Origin::Words, false)));
    }
    if let Some(rest) = members.get_mut(1..) {
        rest.sort_by_key(|member| (!member.is_gold, member.is_gold && member.basis() == Basis::Phrases));
    }
    members
}
