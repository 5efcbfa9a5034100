//! The comparison that is compiled in.

use std::sync::{Arc, LazyLock};

use super::{App, Error, NewComparison, Record, Result};
use crate::pipeline::{Upload, ingest, query_limits};
use parselens_core::eval::{Analysed, Comparison, Options};
use parselens_core::formats::{InputFile, Limits};

macro_rules! demo_file {
    ($name:literal) => {
        InputFile::new($name, include_bytes!(concat!("../../demo/", $name)).as_slice())
    };
}

pub fn demo_upload() -> Upload {
    let systems = vec![
        demo_file!("udpipe-projective.conllu"),
        demo_file!("udpipe-swap.conllu"),
        demo_file!("udpipe-link2.conllu"),
    ];
    Upload { gold: Some(demo_file!("gold.conllu")), systems, ..Upload::default() }
}

/// The demo as it is compiled in, whatever has been done to the stored one.
pub fn pristine_demo(settings: Options) -> Result<Analysed> {
    static DEMO: LazyLock<Result<Arc<Comparison>>> =
        LazyLock::new(|| Ok(Arc::new(ingest(demo_upload(), &Limits::DEFAULT)?)));
    Ok(Analysed::new(DEMO.clone()?, settings, query_limits(&Limits::DEFAULT))?)
}

impl App {
    pub const DEMO: &str = "demo";

    /// A new comparison of the demo's parsers alone, since judging changes it.
    pub async fn demo_without_gold(&self, browser: Option<&str>) -> Result<Record> {
        let name = Some("Demo: three parsers and no gold".to_owned());
        let new = NewComparison { name, upload: Upload { gold: None, ..demo_upload() }, ..NewComparison::default() };
        Ok(self.create(new, browser).await?.record)
    }

    /// The demo, which is stored like any other comparison the first time that it is asked for.
    pub async fn demo(&self) -> Result<Record> {
        match self.find(Self::DEMO).await {
            Err(Error::NotFound(_)) => {}
            found => return found,
        }
        match self
            .create_as(
                Self::DEMO.to_owned(),
                NewComparison {
                    name: Some("Demo: where attachment changes the meaning".to_owned()),
                    upload: demo_upload(),
                    ..NewComparison::default()
                },
                None,
            )
            .await
        {
            Ok(created) => Ok(created.record),
            // Another visitor may have stored it meanwhile.
            Err(error) => self.find(Self::DEMO).await.or(Err(error)),
        }
    }
}
