//! The doctor's look at the models and the device.

use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::Findings;
use crate::app::demo_upload;
use crate::cli::settings::named;
use crate::pipeline::devices::try_device;
use crate::pipeline::models::Loadable;
use parselens_core::corpus::counted;
use parselens_core::formats::{self, InputFile, Limits, Side};
use parselens_models::nn::{Device, DeviceChoice, Host};
use parselens_models::parser::Parser;
use parselens_models::srl::Model;

#[derive(clap::Args)]
#[group(id = "models")]
pub struct Arguments {
    /// An English treebank to try the device on; a large one gives truer times [default: the demo's]
    file: Option<PathBuf>,
    /// The device to hold against the CPU
    #[arg(long, env = "PARSELENS_DEVICE", default_value = "auto", value_parser = named::<DeviceChoice>())]
    device: DeviceChoice,
}

fn readiness<Model: Loadable>(name: &str) -> Result<String> {
    let folder = Model::find(name)?;
    let host = Host::from_environment(Device::CPU);
    match Model::why_unusable(&Model::manifest(&folder)?, &host.hub) {
        Some(reason) => Ok(format!("not ready: {reason}")),
        None => Model::open(&folder, &host).map(|_| "ready".to_owned()),
    }
}

pub fn check(arguments: &Arguments, findings: &mut Findings) -> Result<()> {
    let limits = Limits::DEFAULT;
    let file = match &arguments.file {
        Some(path) => InputFile::open(path, &limits)?,
        None => demo_upload().gold.ok_or_else(|| anyhow!("the demo has no gold"))?,
    };
    let treebank = formats::read_treebank(&file, &Default::default(), Side::Gold, &limits)?.treebank;
    for shipped in Parser::shipped() {
        findings.say(&format!("Parser {}", shipped.name), readiness::<Parser>(shipped.name))?;
    }
    for shipped in Model::shipped() {
        findings.say(&format!("Role model {}", shipped.name), readiness::<Model>(shipped.name))?;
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
        match try_device(&Host::from_environment(device), &file.name, &treebank, outcomes.first()) {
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
