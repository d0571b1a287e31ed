//! The dynamically typed types, in which each row has its own type: `Variant`, `Dynamic` and `JSON`.

use std::sync::{Arc, LazyLock};

use base::{Result, bail};

use crate::{DataType, Shape};

/// A `Variant` or a `Dynamic`. Both can hold NULL, so they stand within a [`DataType::Nullable`] that their names leave
/// out.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Mixed {
    /// Sorted by name, unless they are the types of a `Geometry`.
    Variant(Vec<DataType>),
    /// The limit is on the types that have a column of their own in a part.
    Dynamic { max_types: u8 },
}

impl Mixed {
    pub const MAX_TYPES: u8 = 32;
}

/// Objects, as maps from the dotted paths of their leaves to `Dynamic` values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct JsonType {
    /// That of the [`Mixed::Dynamic`] at each path.
    pub max_types: u8,
    /// How many paths that are not declared have columns of their own in a part.
    pub max_paths: u32,
    /// The paths that every object has, sorted.
    pub typed: Vec<(String, DataType)>,
    /// The paths that are left out with all below them, sorted.
    pub skipped: Vec<String>,
    pub skipped_patterns: Vec<String>,
}

impl Default for JsonType {
    fn default() -> Self {
        Self {
            max_types: Mixed::MAX_TYPES,
            max_paths: 1024,
            typed: Vec::new(),
            skipped: Vec::new(),
            skipped_patterns: Vec::new(),
        }
    }
}

impl JsonType {
    /// The type of a path, if it has one.
    pub fn declared(&self, path: &[u8]) -> Option<&DataType> {
        let position = self.typed.binary_search_by(|(declared, _)| declared.as_bytes().cmp(path)).ok()?;
        Some(&self.typed[position].1)
    }

    /// The type of the objects in an array within one of these.
    pub fn nested(&self) -> DataType {
        Self { max_types: self.max_types / 2, max_paths: self.max_paths / 4, ..Self::default() }.into()
    }
}

impl From<JsonType> for DataType {
    fn from(json: JsonType) -> Self {
        Self::Json(Arc::new(json))
    }
}

impl DataType {
    pub fn dynamic(max_types: u8) -> Self {
        Self::Mixed(Arc::new(Mixed::Dynamic { max_types })).nullable()
    }

    pub fn variant(types: impl IntoIterator<Item = Self>) -> Result<Self> {
        let types = types.into_iter().filter(|data_type| *data_type != Self::Nothing);
        let mut types = Vec::from_iter(types.map(Self::on_its_own));
        types.sort_by_cached_key(Self::to_string);
        types.dedup();
        if let Some(nullable) = types.iter().find(|data_type| data_type.is_nullable()) {
            bail!(BadArguments, "{nullable} cannot be inside Variant, which holds NULL by itself");
        }
        if !(1..=255).contains(&types.len()) {
            bail!(BadArguments, "a Variant has from 1 to 255 types, not {}", types.len());
        }
        let is_geometry = types.len() == Shape::ALL.len() && types.iter().all(|held| held.shape().is_some());
        Ok(if is_geometry { Self::geometry() } else { Self::variant_in_order(types) })
    }

    pub(super) fn variant_in_order(types: Vec<Self>) -> Self {
        Self::Mixed(Arc::new(Mixed::Variant(types))).nullable()
    }

    /// Whether this is a `Variant` or `Dynamic`.
    pub fn is_mixed(&self) -> bool {
        matches!(self.value_type(), Self::Mixed(_))
    }

    pub fn as_mixed(&self) -> Option<&Mixed> {
        if let Self::Mixed(mixed) = self.value_type() { Some(mixed) } else { None }
    }

    /// The types of a `Variant`; none for any other type.
    pub fn alternatives(&self) -> &[Self] {
        if let Some(Mixed::Variant(types)) = self.as_mixed() { types } else { &[] }
    }

    /// Whether this is a `Variant`, `Dynamic` or `JSON`.
    pub fn is_dynamically_typed(&self) -> bool {
        matches!(self.value_type(), Self::Mixed(_) | Self::Json(_))
    }

    /// The type of the elements, for a type that is stored as lists: an array, a map or JSON.
    pub fn stored_element(&self) -> Option<&Self> {
        static MEMBER: LazyLock<DataType> =
            LazyLock::new(|| DataType::tuple([DataType::String, DataType::dynamic(Mixed::MAX_TYPES)]));
        if let Self::Json(_) = self { Some(&MEMBER) } else { self.element() }
    }

    /// The type below any arrays and `Nullable`.
    pub fn innermost(&self) -> &Self {
        match self.value_type() {
            Self::Array(element) => element.innermost(),
            other => other,
        }
    }

    /// Whether `test` accepts this type or one within it.
    pub fn holds(&self, test: &impl Fn(&Self) -> bool) -> bool {
        let inner = self.value_type();
        let mut parts = inner.element().into_iter().chain(inner.fields()).chain(inner.alternatives());
        test(self) || test(inner) || parts.any(|part| part.holds(test))
    }
}
