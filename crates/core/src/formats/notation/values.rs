//! JSON values as slices of their file. Nothing is built, so each knows its line and memory stays small.

use serde::Deserialize;
use serde_json::value::RawValue;

/// No record of a parse has more keys. Those after them are not looked at.
const MOST_KEYS: usize = 1000;

/// The values between an array's or an object's brackets, with an object's keys among them.
fn members(raw: &RawValue, opening: char) -> impl Iterator<Item = &RawValue> + Clone {
    let mut rest = raw.get().strip_prefix(opening).unwrap_or_default();
    std::iter::from_fn(move || {
        rest = rest.trim_start().trim_start_matches([',', ':']);
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>();
        let value = values.next()?.ok()?;
        rest = &rest[values.byte_offset()..];
        Some(value)
    })
}

pub fn is_array(raw: &RawValue) -> bool {
    raw.get().starts_with('[')
}

/// An array's items. Any other value has none.
pub fn items(raw: &RawValue) -> impl Iterator<Item = &RawValue> + Clone {
    members(raw, '[')
}

pub fn string(raw: &RawValue) -> Option<String> {
    raw.get().starts_with('"').then(|| serde_json::from_str(raw.get()).ok()).flatten()
}

/// A string or a number, as text.
pub fn cell(raw: &RawValue) -> Option<String> {
    if raw.get().starts_with(|first: char| first == '-' || first.is_ascii_digit()) {
        return serde_json::from_str::<serde_json::Number>(raw.get()).ok().map(|number| number.to_string());
    }
    string(raw).filter(|text| !text.is_empty())
}

pub struct Object<'a>(pub Vec<(String, &'a RawValue)>);

impl<'a> Object<'a> {
    pub fn of(raw: &'a RawValue) -> Option<Self> {
        let mut members = members(raw, '{');
        let fields = std::iter::from_fn(|| Some((string(members.next()?)?, members.next()?)));
        raw.get().starts_with('{').then(|| Self(fields.take(MOST_KEYS).collect()))
    }

    pub fn raw(&self, key: &str) -> Option<&'a RawValue> {
        self.0.iter().rfind(|(name, _)| name == key).map(|&(_, value)| value)
    }

    pub fn get<T: Deserialize<'a>>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.raw(key)?.get()).ok()
    }

    /// The first of these keys that holds an array.
    pub fn array(&self, keys: &[&str]) -> Option<&'a RawValue> {
        keys.iter().find_map(|key| self.raw(key).filter(|value| is_array(value)))
    }

    /// The first of these keys that holds a string or a number.
    pub fn cell(&self, keys: &[&str]) -> Option<String> {
        keys.iter().find_map(|key| cell(self.raw(key)?))
    }
}
