//! Stops work that nobody waits for any more.
//!
//! Long loops call [`Interrupt::check`], which unwinds to [`Interrupt::run`]. Nothing in between needs an error for it,
//! and a figure that was being kept for later is simply left uncomputed.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

#[derive(Debug, Clone, Default)]
pub struct Interrupt(Arc<AtomicBool>);

struct Interrupted;

thread_local! {
    static CURRENT: RefCell<Interrupt> = RefCell::default();
}

impl Interrupt {
    /// The interrupt of this thread's work. Take it before a parallel iterator, whose threads may be doing other work.
    pub fn current() -> Self {
        CURRENT.with_borrow(Self::clone)
    }

    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn check(&self) {
        if self.0.load(Ordering::Relaxed) {
            resume_unwind(Box::new(Interrupted));
        }
    }

    /// `None` if the work was stopped.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let outer = CURRENT.replace(self.clone());
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            self.check();
            work()
        }));
        CURRENT.set(outer);
        match outcome {
            Ok(value) => Some(value),
            Err(cause) if cause.is::<Interrupted>() => None,
            Err(panic) => resume_unwind(panic),
        }
    }
}
