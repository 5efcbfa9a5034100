//! The doctor's look at the models and the device.

use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::Findings;
use crate::app::demo_upload;
use crate::pipeline::devices::try_device;
use crate::pipeline::roles::card::ModelCard;
use parselens_core::corpus::counted;
use parselens_core::formats::{self, InputFile, Limits, Side};
use parselens_models::nn::folder::Folder;
use parselens_models::nn::hub::Hub;
use parselens_models::nn::{Device, DeviceChoice};
use parselens_models::srl::{Manifest, Model};
use parselens_models::{parser, srl};

#[derive(clap::Args)]
#[group(id = "models")]
pub struct Arguments {
    /// An English treebank to try the device on; a large one gives truer times [default: the demo's]
    file: Option<PathBuf>,
    /// The device to hold against the CPU
    #[arg(long, env = "PARSELENS_DEVICE", default_value = "auto")]
    device: DeviceChoice,
}

fn shipped_parser(name: &str) -> Result<String> {
    let folder = Folder::find(name, parser::SHIPPED)?;
    match parser::Manifest::read(&folder)?.why_unusable(&Hub::from_environment()) {
        Some(reason) => Ok(format!("not ready: {reason}")),
        None => parser::Parser::load(&folder, &Device::CPU).map(|_| "ready".to_owned()),
    }
}

fn role_model(name: &str) -> Result<String> {
    let folder = Folder::find(name, srl::SHIPPED)?;
    match ModelCard::new(name, &folder, &Manifest::read(&folder)?, &Hub::from_environment()).why_unusable {
        Some(reason) => Ok(format!("not ready: {reason}")),
        None => Model::load(&folder, &Device::CPU, None).map(|_| "ready".to_owned()),
    }
}

pub fn check(arguments: &Arguments, findings: &mut Findings) -> Result<()> {
    let limits = Limits::DEFAULT;
    let file = match &arguments.file {
        Some(path) => InputFile::open(path, &limits)?,
        None => demo_upload().gold.ok_or_else(|| anyhow!("the demo has no gold"))?,
    };
    let treebank = formats::read_treebank(&file, &Default::default(), Side::Gold, &limits)?.treebank;
    for shipped in parser::SHIPPED {
        findings.say(&format!("Parser {}", shipped.name), shipped_parser(shipped.name))?;
    }
    for shipped in srl::SHIPPED {
        findings.say(&format!("Role model {}", shipped.name), role_model(shipped.name))?;
    }

    let gpu = (arguments.device != DeviceChoice::Cpu).then(Device::gpu);
    let device = match &gpu {
        Some(Ok(_)) => Ok("cuda".to_owned()),
        Some(Err(why)) if arguments.device == DeviceChoice::Cuda => Err(anyhow!("{why:#}")),
        Some(Err(why)) if cfg!(feature = "cuda") => Ok(format!("cpu, since {why:#}")),
        _ => Ok("cpu, so there is no other device to hold against it".to_owned()),
    };
    findings.say("Device", device)?;
    let mut outcomes = Vec::new();
    for device in [Device::CPU].into_iter().chain(gpu.and_then(Result::ok)) {
        let topic = format!("On the {}, with {}", device.name(), counted(treebank.word_count(), "word"));
        match try_device(&device, &file.name, &treebank, outcomes.first()) {
            Ok(outcome) => {
                let times = format!(
                    "labelling {} ms, parsing {} ms, a training step {} ms",
                    outcome.times.labelling.as_millis(),
                    outcome.times.parsing.as_millis(),
                    outcome.times.training_step.as_millis()
                );
                findings.say(&topic, Ok(times))?;
                outcomes.push(outcome);
            }
            Err(fault) => findings.say(&topic, Err(fault))?,
        }
    }
    if let [on_cpu, on_gpu] = outcomes.as_slice() {
        for gap in on_cpu.gaps(on_gpu) {
            let text = format!("{:.3}, where {} is allowed", gap.size, gap.tolerance);
            findings.say(gap.what, if gap.is_tolerable() { Ok(text) } else { Err(anyhow!(text)) })?;
        }
    }
    Ok(())
}
