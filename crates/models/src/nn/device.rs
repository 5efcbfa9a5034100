//! Chooses the processor that a network runs on.

use anyhow::{Context, Result, ensure};
use candle_core::Tensor;

use super::hub::Hub;
use parselens_core::corpus::choice;

choice! {
    pub enum DeviceChoice {
        /// A GPU if this build has CUDA and finds one, or else the CPU.
        Auto = "auto",
        Cpu = "cpu",
        Cuda = "cuda",
    }
}

#[derive(Debug, Clone)]
pub struct Device(pub(crate) candle_core::Device);

/// What a model needs of the machine: where it runs, and where its pretrained encoder is.
#[derive(Clone)]
pub struct Host {
    pub device: Device,
    pub hub: Hub,
}

impl Host {
    pub fn from_environment(device: Device) -> Self {
        Self { device, hub: Hub::from_environment() }
    }

    pub fn open(choice: DeviceChoice) -> Result<Self> {
        Device::open(choice).map(Self::from_environment)
    }
}

/// Kernels are loaded when they are first used, so a GPU of another generation opens without complaint.
fn try_product(device: &candle_core::Device) -> Result<()> {
    let matrix = Tensor::new(&[[1.0_f32, -2.0], [3.0, 4.0]], device)?;
    let sum = matrix.matmul(&matrix)?.relu()?.sum_all()?.to_scalar::<f32>()?;
    ensure!(sum == 25.0, "a small product came out wrong");
    Ok(())
}

impl Device {
    pub const CPU: Self = Self(candle_core::Device::Cpu);

    /// Under `auto`, a GPU that cannot be used is passed over, and the log says why.
    pub fn open(choice: DeviceChoice) -> Result<Self> {
        match choice {
            DeviceChoice::Cuda => Self::gpu(),
            DeviceChoice::Auto if cfg!(feature = "cuda") => Ok(Self::gpu().unwrap_or_else(|why| {
                tracing::warn!("The CPU is used: {why:#}");
                Self::CPU
            })),
            DeviceChoice::Auto | DeviceChoice::Cpu => Ok(Self::CPU),
        }
    }

    pub fn gpu() -> Result<Self> {
        ensure!(
            cfg!(feature = "cuda"),
            "this build has no CUDA support; build with --features cuda, or use --device cpu"
        );
        // `new_cuda` gives each thread its own stream, and training hands tensors from one thread to another.
        let device = candle_core::Device::new_cuda_with_stream(0).context("no usable NVIDIA GPU was found")?;
        try_product(&device).context("the GPU cannot run this build; build it for the GPU's CUDA_COMPUTE_CAP")?;
        Ok(Self(device))
    }

    pub fn is_gpu(&self) -> bool {
        self.0.is_cuda()
    }

    /// How much to hand over at a time, where `on_cpu` keeps every core busy.
    pub fn batch(&self, on_cpu: usize) -> usize {
        if self.is_gpu() { 8 * on_cpu } else { on_cpu }
    }

    /// `cpu` or `cuda`, as `--device` spells it.
    pub fn name(&self) -> &'static str {
        if self.0.is_cuda() { "cuda" } else { "cpu" }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_sound_device_passes_the_first_product() {
        super::try_product(&candle_core::Device::Cpu).unwrap();
    }
}
