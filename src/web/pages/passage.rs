//! The playground's view of the messages that SpanGCN passes.

use crate::app::lesson::Copied;
use crate::web::Site;
use crate::web::params::Params;
use crate::web::problem::Reply;
use parselens_core::corpus::DependencyTree;
use parselens_core::eval::view::roles::PredicateView;

/// One of SpanGCN's stages, drawn and listed. It is empty for a model that reads no phrases.
#[derive(Default)]
pub struct Stage {
    pub svg: String,
    pub messages: Vec<MessageRow>,
}

pub struct MessageRow {
    pub sender: String,
    pub receiver: String,
    pub gate: String,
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
    let messages = passage.stages.get(stage).into_iter().flatten().map(|message| {
        let [sender, receiver] = ends(&passage, &words, stage, message);
        MessageRow { sender, receiver, gate: format!("{:.2}", message.gate) }
    });
    Ok(Stage { svg: draw(&passage, &words, predicate.id - 1, stage).inline("passage"), messages: messages.collect() })
}
