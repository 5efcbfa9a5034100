//! The controls and credits of the role models, which several pages share.

use super::frame::Select;
use crate::pipeline::roles::DEFAULT_MODEL;
use crate::pipeline::roles::card::ModelCard;
use crate::web::Site;
use crate::web::params::Params;
use parselens_core::corpus::{Choice, Inventory, Trust, excerpt};
use parselens_core::eval::view::roles::{PredicateView, SentenceRoles};

pub struct Models {
    cards: Vec<ModelCard>,
    chosen: String,
    beside: Option<String>,
    is_personal: bool,
}

fn option(card: &ModelCard) -> (&str, String) {
    let state = if card.why_unusable.is_some() { ", needs a download" } else { "" };
    (&card.name, format!("{} ({}{state})", excerpt(&card.name), card.inventory.name()))
}

impl Models {
    pub fn new(site: &Site, params: &Params) -> Self {
        let chosen = params.get("model").unwrap_or(DEFAULT_MODEL).to_owned();
        let beside = params.get("beside").filter(|&name| name != chosen).map(str::to_owned);
        Self { cards: site.app.models(), chosen, beside, is_personal: !site.options.is_hosted }
    }

    /// The chosen model, and then any beside it.
    pub fn in_use(&self) -> impl Iterator<Item = &ModelCard> {
        let names = [Some(&self.chosen), self.beside.as_ref()].into_iter().flatten();
        names.filter_map(|name| self.cards.iter().find(|card| card.name == *name))
    }

    /// Why the chosen model cannot run.
    pub fn why_unusable(&self) -> Option<&str> {
        self.in_use().next()?.why_unusable.as_deref()
    }

    /// Whether a model in use lacks its encoder, and the visitor may download that.
    pub fn offers_download(&self) -> bool {
        self.is_personal && self.in_use().any(|card| card.why_unusable.is_some())
    }

    /// Whether the senses in the menus, which are the first model's, were read from the sentence.
    pub fn predicts_senses(&self) -> bool {
        self.in_use().find(|card| card.inventory == Inventory::PropBank).is_some_and(|card| card.predicts_senses)
    }

    pub fn select(&self) -> Select {
        Select::new("model", "Model", &self.chosen, self.cards.iter().map(option))
    }

    pub fn beside_select(&self) -> Select {
        let others = self.cards.iter().filter(|card| card.name != self.chosen).map(option);
        let options = [("", "None".to_owned())].into_iter().chain(others);
        Select::new("beside", "Second model", self.beside.as_deref().unwrap_or_default(), options)
    }
}

pub fn trust_select(trust: Trust) -> Select {
    let options = [("follow", "Follow it: what the tree says"), ("doubt", "Doubt it: the best roles")];
    Select::new("trust", "Trust in the tree", trust.name(), options)
}

/// For each predicate that has any, the choice of its sense or frame, with a label.
pub fn sense_selects(roles: &SentenceRoles) -> Vec<(String, Select)> {
    let (name, noun) = match roles.inventory {
        Inventory::PropBank => ("rolesets", "Sense"),
        Inventory::FrameNet => ("frames", "Frame"),
    };
    let select = |predicate: &PredicateView| {
        let value = |roleset: &str| format!("{}:{roleset}", predicate.id);
        let options = predicate.senses.iter().map(|sense| {
            let text = match roles.inventory {
                Inventory::PropBank => format!("{}: {}", sense.roleset, excerpt(&sense.gloss)),
                Inventory::FrameNet => sense.roleset.clone(),
            };
            (value(&sense.roleset), text)
        });
        // An empty value is not sent on, so only what the user has changed is pinned.
        let roleset = predicate.roleset.as_deref().unwrap_or_default();
        let (chosen, unchanged) = match (predicate.is_chosen, predicate.is_guess) {
            (true, _) => (value(roleset), "Reset".to_owned()),
            (false, true) => (String::new(), format!("{roleset} (a guess)")),
            (false, false) => (String::new(), format!("{roleset} (unchanged)")),
        };
        let options = [(String::new(), unchanged)].into_iter().chain(options);
        (format!("{noun} of “{}”", excerpt(&predicate.form)), Select::new(name, "", &chosen, options))
    };
    roles.predicates.iter().filter(|predicate| !predicate.senses.is_empty()).map(select).collect()
}
