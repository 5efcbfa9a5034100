//! The playground's view of the messages that SpanGCN passes.

use crate::app::lesson::Copied;
use parselens_core::corpus::DependencyTree;
use parselens_core::eval::view::roles::PredicateView;
use crate::web::Site;
use crate::web::params::Params;
use crate::web::problem::Reply;

/// One of SpanGCN's stages, drawn and listed. It is empty for a model that reads no phrases.
#[derive(Default)]
pub struct Stage {
    pub svg: String,
    /// Each message's sender, receiver and gate.
    pub messages: Vec<([String; 2], String)>,
}

pub async fn stage(
    site: &Site,
    copied: &Copied,
    tree: &DependencyTree,
    predicate: &PredicateView,
    stage: usize,
    params: &Params,
) -> Reply<Stage> {
    use parselens_core::render::passage::draw;
    use parselens_core::render::passage::ends;
    let words = copied.forms();
    let Some(passage) = site
        .app
        .passage(words.clone(), tree.clone(), predicate, &params.typed::<crate::web::query::RolesQuery>()?.options()?)
        .await?
    else {
        return Ok(Stage::default());
    };
    let messages = passage
        .stages
        .get(stage)
        .into_iter()
        .flatten()
        .map(|own| (ends(&passage, &words, stage, own), format!("{:.2}", own.gate)));
    Ok(Stage { svg: draw(&passage, &words, predicate.id - 1, stage).inline("passage"), messages: messages.collect() })
}

