//! The geometric types, which are names for a pair of floats and for arrays of such pairs.
//!
//! The pair carries the name of the whole: a `Polygon` is an array of arrays of pairs that are marked as a polygon's.
//! So all code sees plain arrays and tuples, and a name lasts through any function that passes its argument's type on.

use std::sync::Arc;

use crate::{DataType, TupleType};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Point,
    MultiPoint,
    LineString,
    MultiLineString,
    Ring,
    /// An outer ring, and then its holes.
    Polygon,
    MultiPolygon,
}

impl Shape {
    /// In the order in which ClickHouse numbers the types of a `Geometry`.
    pub const ALL: [Self; 7] = [
        Self::LineString,
        Self::MultiLineString,
        Self::MultiPolygon,
        Self::Point,
        Self::Polygon,
        Self::Ring,
        Self::MultiPoint,
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|shape| format!("{shape:?}") == name)
    }

    /// What this is an array of.
    fn element(self) -> Option<Self> {
        match self {
            Self::Point => None,
            Self::MultiPoint | Self::LineString | Self::Ring => Some(Self::Point),
            Self::MultiLineString => Some(Self::LineString),
            Self::Polygon => Some(Self::Ring),
            Self::MultiPolygon => Some(Self::Polygon),
        }
    }

    /// How many levels of arrays stand around the points.
    pub fn depth(self) -> usize {
        self.element().map_or(0, |element| 1 + element.depth())
    }

    /// Whether a type is this one, but perhaps for its name.
    pub(crate) fn fits(self, data_type: &DataType) -> bool {
        match (self.element(), data_type) {
            (Some(shape), DataType::Array(element)) => shape.fits(element),
            (None, DataType::Tuple(pair)) => pair.types == [DataType::FLOAT64; 2] && pair.names.is_empty(),
            _ => false,
        }
    }

    pub fn data_type(self) -> DataType {
        let pair = TupleType { types: vec![DataType::FLOAT64; 2], names: Vec::new(), point_of: Some(self) };
        (0..self.depth()).fold(DataType::Tuple(Arc::new(pair)), |element, _| DataType::Array(Arc::new(element)))
    }
}

impl DataType {
    /// The `Variant` of all shapes.
    pub fn geometry() -> Self {
        Self::variant_in_order(Shape::ALL.map(Shape::data_type).into())
    }

    pub fn is_geometry(&self) -> bool {
        self.alternatives().iter().map(Self::shape).eq(Shape::ALL.map(Some))
    }

    /// The geometric name of this type, if it has one.
    pub fn shape(&self) -> Option<Shape> {
        let mut inner = self;
        let mut depth = 0;
        while let Self::Array(element) = inner {
            inner = element;
            depth += 1;
        }
        let Self::Tuple(pair) = inner else { return None };
        std::iter::successors(pair.point_of, |shape| shape.element()).find(|shape| shape.depth() == depth)
    }

    /// Forgets which larger shape this one was an element of.
    pub(crate) fn on_its_own(self) -> Self {
        self.shape().map_or(self, Shape::data_type)
    }
}
