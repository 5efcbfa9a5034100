//! RoBERTa-base with a model's adapters merged into it. Models that have the same adapters share one in memory.

use std::sync::Arc;

use anyhow::{Context, Result};
use candle_core::Device;

use super::TunedEncoder;
use super::input::Input;
use super::network::{WordNetwork, merged_tensor};
use crate::nn::encoder::{CONFIG, ROBERTA, TOKENIZER, WEIGHTS, registry};
use crate::nn::hub::Hub;
use crate::nn::storage::Tensors;
use crate::nn::transformer::Pretrained;
use crate::nn::{Backend, Bits, Host};

/// All that a model's folder holds of such an encoder.
pub const ADAPTERS_FILE: &str = "adapters.safetensors.zst";

fn damaged() -> String {
    format!("{ADAPTERS_FILE} is damaged")
}

/// The tensors in an [`ADAPTERS_FILE`].
pub fn read_adapters(file: &[u8]) -> Result<Tensors> {
    let bytes = zstd::decode_all(file).with_context(damaged)?;
    candle_core::safetensors::load_buffer(&bytes, &Device::Cpu).with_context(damaged)
}

impl TunedEncoder {
    /// `adapters` is the content of an [`ADAPTERS_FILE`]. The encoder is loaded unless some model holds it already.
    pub fn shared(adapters: &[u8], host: &Host) -> Result<Arc<Self>> {
        let device = &host.device.0;
        let backend = host.backend(Bits::Sixteen);
        registry::shared(Some(adapters), device, backend, || Self::load(adapters, &host.hub, device, backend))
    }

    fn load(adapters: &[u8], hub: &Hub, device: &Device, backend: Backend) -> Result<Self> {
        let adapters = read_adapters(adapters)?;
        let weights = hub.read(&ROBERTA, &WEIGHTS)?;

        let pretrained = Pretrained::new(&weights, &CONFIG)?;
        let input = Arc::new(Input::of_pretrained(&hub.read(&ROBERTA, &TOKENIZER)?, &pretrained)?);
        let mut parameters =
            |name: &str, shape: &[usize], _| merged_tensor(&pretrained, &adapters, name, shape)?.to_device(device);
        let network = WordNetwork::whole(&mut parameters, &CONFIG, Some(backend)).with_context(damaged)?;
        Ok(Self::new(input, network, backend).remembering())
    }
}
