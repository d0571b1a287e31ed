//! How much of a column a query looks at.

use std::collections::BTreeMap;

/// A reader may give any values for the elements of a tuple that are not used.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Usage {
    #[default]
    Whole,
    /// Some elements of a tuple, by position.
    Elements(BTreeMap<usize, Usage>),
}

impl Usage {
    pub const NONE: Self = Self::Elements(BTreeMap::new());

    /// Adds the whole of the element that `path` leads to.
    pub fn add(&mut self, path: &[usize]) {
        match (path, &mut *self) {
            ([], _) | (_, Self::Whole) => *self = Self::Whole,
            ([first, rest @ ..], Self::Elements(elements)) => elements.entry(*first).or_insert(Self::NONE).add(rest),
        }
    }

    /// `None` if the element is not used.
    pub fn element(&self, position: usize) -> Option<&Self> {
        if let Self::Elements(elements) = self { elements.get(&position) } else { Some(self) }
    }
}
