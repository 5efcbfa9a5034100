//! Values that users choose by name.

use super::excerpt;

/// One of a few named values, spelt the same on the command line, in a URL and in JSON.
pub trait Choice: Copy + 'static {
    const ALL: &'static [Self];

    fn name(self) -> &'static str;

    /// Its documentation, which may be empty.
    fn help(self) -> &'static str;

    fn parse(text: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|choice| choice.name() == text).ok_or_else(|| {
            let names: Vec<&str> = Self::ALL.iter().map(|choice| choice.name()).collect();
            format!("'{}' is not one of {}", excerpt(text), names.join(", "))
        })
    }
}

/// Declares an enum that is a [`Choice`], with the same names for serde and the API's description. The first value is
/// the default. A name is a `tt`, since utoipa does not see through a `literal`.
#[macro_export]
macro_rules! choice {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[doc = $help:tt])* $variant:ident = $text:tt,)* }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, utoipa::ToSchema)]
        $(#[$meta])*
        pub enum $name {
            $($(#[doc = $help])* #[serde(rename = $text)] $variant,)*
        }

        impl $crate::corpus::Choice for $name {
            const ALL: &'static [Self] = &[$(Self::$variant),*];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }

            fn help(self) -> &'static str {
                match self {
                    $(Self::$variant => concat!($($help),*).trim(),)*
                }
            }
        }

        impl Default for $name {
            fn default() -> Self {
                <Self as $crate::corpus::Choice>::ALL[0]
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                let text = <String as serde::Deserialize>::deserialize(deserializer)?;
                <Self as $crate::corpus::Choice>::parse(&text).map_err(serde::de::Error::custom)
            }
        }
    };
}
