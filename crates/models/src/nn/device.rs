//! Chooses the processor that a network runs on.

use std::sync::{Mutex, PoisonError};

use anyhow::{Result, ensure};
use candle_core::Tensor;

use super::hub::Hub;
use super::{Backend, Bits};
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
    /// Overrides the precision in which each model usually runs.
    pub bits: Option<Bits>,
}

impl Host {
    pub fn from_environment(device: Device) -> Self {
        Self { device, hub: Hub::from_environment(), bits: None }
    }

    pub fn with_bits(&self, bits: Option<Bits>) -> Self {
        Self { bits, ..self.clone() }
    }

    pub(crate) fn backend(&self, usual: Bits) -> Backend {
        Backend::with_bits(self.bits.unwrap_or(usual), &self.device.0)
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

/// What to do about the driver's error.
fn advice(error: &anyhow::Error) -> &'static str {
    let error = format!("{error:#}");
    let mentions = |codes: &[&str]| codes.iter().any(|code| error.contains(code));
    if mentions(&["UNSUPPORTED_PTX_VERSION", "INSUFFICIENT_DRIVER", "CALL_REQUIRES_NEWER_DRIVER"]) {
        "the NVIDIA driver is older than the CUDA toolkit of this build; update the driver, or build with an older toolkit"
    } else if mentions(&["NO_BINARY_FOR_GPU", "INVALID_PTX"]) {
        "the GPU is older than this build allows; build with the GPU's own CUDA_COMPUTE_CAP"
    } else {
        "no usable NVIDIA GPU was found"
    }
}

fn open_gpu() -> Result<candle_core::Device> {
    let open = || -> Result<candle_core::Device> {
        // `new_cuda` gives each thread its own stream, and training hands tensors from one thread to another.
        let device = candle_core::Device::new_cuda_with_stream(0)?;
        // Tracking costs two events for each allocation, to order the work of several streams.
        // SAFETY: the GPU is opened once, so all its tensors are made, used and freed on this one stream.
        #[cfg(feature = "cuda")]
        unsafe {
            device.as_cuda_device()?.disable_event_tracking();
        }
        try_product(&device)?;
        Ok(device)
    };
    open().map_err(|error| {
        let advice = advice(&error);
        error.context(advice)
    })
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
        // candle tells devices apart by each opening, so models that opened their own could share nothing.
        static OPENED: Mutex<Option<candle_core::Device>> = Mutex::new(None);
        let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
        let device = opened.clone().map_or_else(open_gpu, Ok)?;
        Ok(Self(opened.insert(device).clone()))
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
    fn an_old_driver_is_told_from_an_old_gpu() {
        let advice = |code: &str| super::advice(&anyhow::anyhow!("DriverError(CUDA_ERROR_{code}, \"...\")"));
        assert!(advice("UNSUPPORTED_PTX_VERSION").contains("update the driver"));
        assert!(advice("INVALID_PTX").contains("CUDA_COMPUTE_CAP"));
        assert!(!advice("OUT_OF_MEMORY").contains("build"));
    }

    #[test]
    fn a_sound_device_passes_the_first_product() {
        super::try_product(&candle_core::Device::Cpu).unwrap();
    }
}
