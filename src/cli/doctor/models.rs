//! The doctor's look at the models and the device.

use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::Findings;
use crate::app::demo_upload;
use crate::cli::settings::named;
use crate::pipeline::devices::{Outcome, Times, try_device};
use crate::pipeline::models::Loadable;
use crate::pipeline::parse::card::usual_model;
use parselens_core::corpus::{Treebank, counted};
use parselens_core::formats::{self, InputFile, Limits, Side};
use parselens_models::nn::hub::Hub;
use parselens_models::nn::{Bits, Device, DeviceChoice, Host};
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
    let gpu = gpu.and_then(Result::ok);
    for shipped in Parser::shipped() {
        let manifest = Parser::manifest(&Parser::find(shipped.name)?)?;
        if Parser::why_unusable(&manifest, &Hub::from_environment()).is_none() {
            try_models(&Trial { parser: shipped.name, file: &file.name, treebank: &treebank }, gpu.clone(), findings)?;
        }
    }
    Ok(())
}

/// A parser with its usual role model, and what they read.
struct Trial<'a> {
    parser: &'a str,
    file: &'a str,
    treebank: &'a Treebank,
}

fn in_words(times: &Times) -> String {
    let training = times.training_steps.map_or(String::new(), |[roles, trees]| {
        format!(", a training step {} ms for roles and {} ms for trees", roles.as_millis(), trees.as_millis())
    });
    format!("labelling {} ms, parsing {} ms{training}", times.labelling.as_millis(), times.parsing.as_millis())
}

fn try_models(trial: &Trial<'_>, gpu: Option<Device>, findings: &mut Findings) -> Result<()> {
    let mut run = |host: Host, place: &str, first: Option<&Outcome>| -> Result<Option<Outcome>> {
        let size = counted(trial.treebank.word_count(), "word");
        let topic = format!("On the {place}, with {size}, {} and {}", trial.parser, usual_model(trial.parser));
        match try_device(&host, trial.parser, trial.file, trial.treebank, first) {
            Ok(outcome) => findings.say(&topic, Ok(in_words(&outcome.times))).map(|()| Some(outcome)),
            Err(fault) => findings.say(&topic, Err(fault)).map(|()| None),
        }
    };
    let cpu = Host::from_environment(Device::CPU);
    run(cpu.clone(), "cpu", None)?;
    let Some(gpu) = gpu else { return Ok(()) };
    // A GPU multiplies floats, so it is held against a CPU that does.
    let on_cpu = run(cpu.with_bits(Some(Bits::ThirtyTwo)), "cpu in floats", None)?;
    let on_gpu = run(Host::from_environment(gpu), "cuda", on_cpu.as_ref())?;
    for gap in on_cpu.zip(on_gpu).into_iter().flat_map(|(on_cpu, on_gpu)| on_cpu.gaps(&on_gpu)) {
        let text = format!("{:.3}, where {} is allowed", gap.size, gap.tolerance);
        findings.say(gap.what, if gap.is_tolerable() { Ok(text) } else { Err(anyhow!(text)) })?;
    }
    Ok(())
}
