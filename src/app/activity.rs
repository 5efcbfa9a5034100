//! What someone can be asked to do in the tree editor, in an exercise and in a task alike.

use parselens_core::corpus::{Choice, choice};
use parselens_core::eval::Measure;

choice! {
    pub enum Activity {
        Attach = "attach",
        /// Gold's heads are given.
        Label = "label",
        /// A parser's tree is given.
        FindError = "find-error",
    }
}

impl Activity {
    /// The settings that it starts from. A student need not know subtypes.
    pub const SETTINGS: &str = "labels=universal";

    pub fn measure(self) -> Measure {
        match self {
            Self::Attach => Measure::Uas,
            Self::Label => Measure::Ls,
            Self::FindError => Measure::Las,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Attach => "Attach the words",
            Self::Label => "Label the arcs",
            Self::FindError => "Find the parser's error",
        }
    }
}

/// Declares a [`Choice`] of some values and then every activity, which has its own name in requests and in what is stored.
macro_rules! choice_with_activities {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$help:meta])* $variant:ident = $text:literal,)* .. $wrapper:ident }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$help])* $variant,)*
            $wrapper(Activity),
        }

        impl $name {
            pub fn activity(self) -> Option<Activity> {
                if let Self::$wrapper(activity) = self { Some(activity) } else { None }
            }
        }

        impl Choice for $name {
            const ALL: &'static [Self] = &[
                $(Self::$variant,)*
                Self::$wrapper(Activity::Attach),
                Self::$wrapper(Activity::Label),
                Self::$wrapper(Activity::FindError),
            ];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                    Self::$wrapper(activity) => activity.name(),
                }
            }

            fn help(self) -> &'static str {
                self.activity().map_or("", Choice::help)
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::ALL[0]
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Self::parse(&<String as serde::Deserialize>::deserialize(deserializer)?).map_err(serde::de::Error::custom)
            }
        }

        impl utoipa::PartialSchema for $name {
            fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
                let text = utoipa::openapi::ObjectBuilder::new().schema_type(utoipa::openapi::Type::String);
                text.enum_values(Some(Self::ALL.iter().map(|choice| choice.name()))).into()
            }
        }

        impl utoipa::ToSchema for $name {}
    };
}

choice_with_activities! {
    /// What a link is for.
    pub enum Purpose {
        Playground = "playground",
        /// A tree diff for another site's page.
        Embed = "embed",
        ..Exercise
    }
}

choice_with_activities! {
    /// How a task is answered.
    pub enum AnswerKind {
        File = "file",
        ..Editor
    }
}

impl Purpose {
    pub fn title(self) -> &'static str {
        match self {
            Self::Playground => "Playground",
            Self::Embed => "Embedded tree",
            Self::Exercise(activity) => activity.title(),
        }
    }
}
