//! What any network needs: layers and their CPU kernels, devices, pretrained encoders, weight files and training.
//!
//! Each fused CPU operation has a plain form in candle's own operations, which is its test oracle and a GPU's path.

mod activation;
pub mod adapter;
mod backend;
mod device;
pub mod encoder;
pub mod folder;
pub mod fused;
pub mod hub;
mod init;
mod layers;
mod loss;
mod lstm;
mod pass;
pub mod precomputed;
mod product;
pub mod storage;
mod subwords;
#[cfg(test)]
pub mod testing;
pub mod train;
pub mod transformer;
pub mod vectors;

use candle_core::{Result, Tensor};

pub use self::activation::gelu;
pub use self::backend::{Backend, Bits};
pub use self::device::{Device, DeviceChoice, Host};
pub use self::init::Init;
pub use self::layers::{LayerNorm, Linear};
pub use self::loss::cross_entropy;
pub use self::lstm::{Lstm, Packing};
pub use self::pass::Pass;
pub use self::subwords::Subwords;

/// Supplies a tensor by name and shape: new, from a checkpoint or from a model folder.
pub type Parameters<'a> = dyn FnMut(&str, &[usize], Init) -> Result<Tensor> + 'a;

pub fn indices(values: impl IntoIterator<Item = usize>, device: &candle_core::Device) -> Result<Tensor> {
    Tensor::from_iter(values.into_iter().map(|value| value as u32), device)
}

/// The given rows of a matrix, in the given order.
pub fn select_rows(matrix: &Tensor, rows: impl IntoIterator<Item = usize>) -> Result<Tensor> {
    matrix.index_select(&indices(rows, matrix.device())?, 0)
}

/// Keeps candle from splitting each small operation across threads. Its threads spin while they wait, which halves the
/// speed here, where every core already runs a batch of its own.
///
/// # Safety
///
/// It sets an environment variable, so no other thread may be running.
pub unsafe fn use_one_thread_per_batch() {
    if std::env::var_os("CANDLE_NUM_THREADS").is_none() {
        // SAFETY: the caller promises that no other thread reads the environment.
        unsafe { std::env::set_var("CANDLE_NUM_THREADS", "1") };
    }
}

/// Has candle read `CANDLE_NUM_THREADS` now, for a host that sets it only for a moment.
pub fn settle_threads() {
    candle_core::utils::barrier_pool();
}
