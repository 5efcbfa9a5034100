//! What a sentence's page says under the model's roles, with the form for senses and frames.

use askama::Template;

use super::frame::{Frame, Select};
use super::models::Models;
use crate::web::params::Params;
use parselens_core::corpus::{Inventory, excerpt};
use parselens_core::eval::view::roles::{PredicateView, SentenceRoles};
use parselens_core::eval::view::sentence::SentenceView;

#[derive(Template)]
#[template(path = "role-panel.html")]
pub struct RolePanel<'a> {
    pub frame: &'a Frame,
    pub sentence: &'a SentenceView,
    pub roles: &'a SentenceRoles,
    pub models: &'a Models,
}

impl askama::filters::HtmlSafe for RolePanel<'_> {}

impl RolePanel<'_> {
    /// The first of the two models that has this inventory.
    fn reading(&self, inventory: Inventory) -> Option<&SentenceRoles> {
        self.roles.readings().find(|reading| reading.inventory == inventory)
    }

    fn references(&self) -> String {
        match self.roles.beside.as_deref() {
            Some(other) if other.reference != self.roles.reference => {
                let describe = |roles: &SentenceRoles| {
                    format!("{} for {}", roles.reference, roles.model.as_deref().unwrap_or_default())
                };
                format!("those of {}, or of {}", describe(self.roles), describe(other))
            }
            _ => format!("those of {}", self.roles.reference),
        }
    }

    /// The parameters that the menus by the predicates do not send.
    fn others(&self) -> Params {
        let sent = [(Inventory::PropBank, "rolesets"), (Inventory::FrameNet, "frames")];
        let sent = sent.into_iter().filter(|&(inventory, _)| self.reading(inventory).is_some());
        self.frame.params.without(&sent.map(|(_, name)| name).collect::<Vec<_>>())
    }

    fn word_select(&self) -> Select {
        let words = self.sentence.trees[0].words.iter();
        Select::new(
            "target",
            "Give the word",
            self.frame.value("target"),
            words.map(|word| (word.id.to_string(), excerpt(&word.form))),
        )
    }
}

fn gloss(predicate: &PredicateView) -> Option<(&str, &str)> {
    let sense = predicate.senses.iter().find(|sense| Some(&sense.roleset) == predicate.roleset.as_ref())?;
    Some((&sense.roleset, &sense.gloss))
}

/// The panel's second form sends a word and a frame apart. These are the parameters that it stands for.
pub fn with_typed_frame(params: &Params, models: &Models) -> Option<Params> {
    let word = params.get("target")?;
    let frame = params.get("frame")?.trim();
    let others = params.list("frames").filter(|item| item.split(':').next() != Some(word));
    let frames: Vec<String> = others.map(str::to_owned).chain([format!("{word}:{frame}")]).collect();
    let mut params = params.without(&["target", "frame"]).with("frames", frames.join(","));
    // The predicates are the first model's.
    if params.get("predicates").is_some() && models.in_use().next()?.inventory == Inventory::FrameNet {
        let ids: Vec<&str> = params.list("predicates").filter(|&id| id != "none" && id != word).chain([word]).collect();
        params = params.with("predicates", ids.join(","));
    }
    Some(params)
}
