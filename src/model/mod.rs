//! The values that all other modules share: trees, sources, times, and the rules for URLs and text.
//!
//! This module must never import from the rest of the crate, touch a file, or ask for the time.

pub mod address;
pub mod bookmark;
mod folder_path;
pub mod json_size;
pub mod link_kinds;
pub mod outline;
pub mod page_key;
pub mod purpose;
pub mod random;
pub mod reference;
pub mod saved_tabs;
pub mod secrets;
pub mod source;
pub mod text;
pub mod threads;
pub mod time;
pub mod tokens;
pub mod tracking;
pub mod tree;
mod unknown;
pub mod word_list;

pub use bookmark::Bookmark;
pub use folder_path::FolderPath;
pub use source::{
    Failure, Locations, Reading, Reason, Scan, Source, SourceId, SourceKind, Use, Visit,
};
pub use text::Text;
pub use time::{DAY_MS, HOUR_MS, Now, Timestamp, Zone};
pub use tree::{Folder, Link, Node, Role, Separator, Tree};
pub use unknown::UnknownFields;

/// For serde's `skip_serializing_if`, to leave out a field that is empty, zero or false.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Declares an enum whose variants have fixed names on the wire, so that the
/// advertised names, the parser and the output come from one list.
macro_rules! named_enum {
    ($(#[$meta:meta])* $name:ident { $($variant:ident = $text:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $(#[serde(rename = $text)] $variant),+
        }

        #[allow(dead_code, reason = "each enum uses the part that it needs")]
        impl $name {
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];
            pub const NAMES: &'static [&'static str] = &[$($text),+];

            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            pub fn named(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|each| each.name() == name)
            }
        }
    };
}
pub(crate) use named_enum;

/// Declares the type of an index into one kind of list, so that the compiler refuses to take it for
/// the index type of another list.
macro_rules! index_type {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub struct $name(pub u32);

        #[allow(dead_code, reason = "each type uses the part that it needs")]
        impl $name {
            pub fn at(index: usize) -> Self {
                Self(index as u32)
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }

            /// Every index of a list that has `count` elements.
            pub fn below(count: usize) -> impl DoubleEndedIterator<Item = Self> + Clone {
                (0..count).map(Self::at)
            }
        }

        impl<T> std::ops::Index<$name> for Vec<T> {
            type Output = T;

            fn index(&self, at: $name) -> &T {
                &self[at.index()]
            }
        }

        impl<T> std::ops::Index<$name> for [T] {
            type Output = T;

            fn index(&self, at: $name) -> &T {
                &self[at.index()]
            }
        }

        impl<T> std::ops::IndexMut<$name> for Vec<T> {
            fn index_mut(&mut self, at: $name) -> &mut T {
                &mut self[at.index()]
            }
        }
    };
}
pub(crate) use index_type;
