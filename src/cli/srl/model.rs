//! What the commands that run a model share.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::cli::inputs::ReadingArguments;
use crate::cli::settings::named;
use crate::cli::{tell, warn};
use crate::pipeline::FileReader;
use crate::pipeline::models::Loadable;
use crate::pipeline::roles::DEFAULT_MODEL;
use parselens_core::corpus::{Choice, RoleSentence};
use parselens_core::formats::{Content, InputFile, Side};
use parselens_models::nn::{DeviceChoice, Host};
use parselens_models::srl::trees::{own_trees, trees_from};
use parselens_models::srl::{Model, Tree, Trust};

const FRAMENET_CREDIT: &str = "Frames are from the Berkeley FrameNet project, http://framenet.icsi.berkeley.edu; \
    see Fillmore and Baker (2010) in The Oxford Handbook of Linguistic Analysis";

#[derive(clap::Args)]
pub struct ModelArguments {
    /// A shipped model, or a folder that `srl train` wrote
    #[arg(long, default_value = DEFAULT_MODEL, value_name = "NAME|DIR")]
    pub model: String,
    /// A safetensors file of precomputed word vectors, such as ELMo's, for a model trained with `layers`
    #[arg(long, value_name = "FILE")]
    pub layers: Option<PathBuf>,
    /// How far to rely on the tree
    #[arg(long, default_value = "follow", value_parser = named::<Trust>())]
    pub trust: Trust,
    /// Where the model runs
    #[arg(long, env = "PARSELENS_DEVICE", default_value = "auto", value_parser = named::<DeviceChoice>())]
    pub device: DeviceChoice,
}

impl ModelArguments {
    pub fn load(&self) -> Result<Model> {
        let host = Host::open(self.device)?;
        let model = Model::load(&Model::find(&self.model)?, &host, self.layers.as_deref())?;
        tell(&format!(
            "Labelling with {} on the device {}, trust {}",
            self.model,
            host.device.name(),
            self.trust.name()
        ));
        if model.lexicon.frames().is_some() {
            tell(FRAMENET_CREDIT);
        }
        Ok(model)
    }
}

/// The corpus's own phrase trees, or else the trees of the file `trees`.
pub fn corpus_trees(
    file: &str,
    corpus: &[RoleSentence],
    trees: Option<&Path>,
    reading: &ReadingArguments,
) -> Result<Vec<Tree>> {
    let Some(path) = trees else { return Ok(own_trees(corpus)) };
    let limits = reading.limits();
    let choices = reading.choices()?;
    let trees = InputFile::open(path, &limits)?;
    let content = FileReader::new(&choices, &limits, 0).read_any(&trees, Side::System { gold: None })?;
    warn(match &content {
        Content::Trees(read) => &read.warnings,
        Content::Spans(read) => &read.warnings,
    });
    Ok(trees_from(corpus, file, &content, &trees.name)?)
}
