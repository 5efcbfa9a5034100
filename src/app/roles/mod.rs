//! The role labeller at work on one sentence, while a user waits.

mod causes;
mod queue;
mod sentence;

pub(super) use self::queue::Queue;
