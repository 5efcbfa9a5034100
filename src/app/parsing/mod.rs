//! The built-in parser at work on a text, while a user waits.

mod queue;
mod texts;

pub(super) use self::queue::Queue;
pub use self::texts::{ParseRequest, Parsed};
