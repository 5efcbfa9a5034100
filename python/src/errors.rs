//! Rust's errors as Python's exceptions.

use parselens::pipeline::Error;
use parselens_core::corpus::{Choice, Refusal};
use parselens_core::eval::query::QueryError;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::{PyErr, import_exception};

import_exception!(parselens._errors, InputError);

fn refused(refusals: &[Refusal]) -> PyErr {
    let fields = |refusal: &Refusal| (refusal.file.clone(), refusal.line, refusal.cause.clone(), refusal.full_advice());
    InputError::new_err((refusals.iter().map(fields).collect::<Vec<_>>(),))
}

pub fn to_python(error: impl Into<anyhow::Error>) -> PyErr {
    let error = error.into();
    match (error.downcast_ref::<Error>(), error.downcast_ref::<Refusal>()) {
        (Some(Error::Refused(refusal)), _) | (_, Some(refusal)) => refused(std::slice::from_ref(refusal)),
        (Some(Error::Several(refusals)), _) => refused(&refusals.0),
        (Some(Error::Invalid(_) | Error::Query(_) | Error::TooLarge(_)), _) => PyValueError::new_err(error.to_string()),
        _ if error.is::<QueryError>() => PyValueError::new_err(error.to_string()),
        _ => PyRuntimeError::new_err(format!("{error:#}")),
    }
}

/// A mistake in an argument, which becomes a `ValueError`.
pub fn invalid(argument: &str, why: impl std::fmt::Display) -> anyhow::Error {
    Error::Invalid(format!("{}: {why}", argument.replace('-', "_"))).into()
}

/// For a table or chart that was asked for.
pub fn empty(name: &str) -> anyhow::Error {
    invalid(name, "it has nothing to show for these files and settings")
}

pub fn chosen<T: Choice>(argument: &str, name: &str) -> anyhow::Result<T> {
    T::parse(name).map_err(|why| invalid(argument, why))
}
