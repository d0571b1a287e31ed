//! How two figures lie to each other.

use base::{Result, bail};
use column::Shape;
use expr::Function;
use expr::function::limits::check_pairs;
use geo::{Distance, Euclidean, Geometry, Intersects, LineString, MultiLineString, MultiPoint, OpType};

use super::overlay::overlay;
use super::sphere::{Projection, Vector};
use super::{Figure, expect_area, expect_shape, number_of_pair};
use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    /// Tells whether two figures of any shapes have a point in common.
    /// Example: `geometryIntersectCartesian((1, 1), [(0, 0), (2, 2)]::LineString)` gives `1`.
    "geometryIntersectCartesian" => kernel(|call| number_of_pair(call, expect_shape, intersect))
        .aliases("polygonsIntersectCartesian");
    /// The same for longitudes and latitudes.
    /// Example: `geometryIntersectSpherical((0, 90), [(0, 80), (120, 80), (-120, 80)])` gives `1`.
    "geometryIntersectSpherical" => kernel(|call| number_of_pair(call, expect_shape, intersect_on_sphere))
        .aliases("polygonsIntersectSpherical");
    /// Tells whether the first polygon lies within the second.
    /// Example: `polygonsWithinCartesian([(1, 1), (1, 2), (2, 1)], [(0, 0), (0, 4), (4, 0)])` gives `1`.
    "polygonsWithinCartesian" => kernel(|call| number_of_pair(call, expect_area, is_within));
    /// The same for longitudes and latitudes.
    /// Example: `polygonsWithinSpherical([(1, 1), (1, 2), (2, 1)], [(0, 0), (0, 4), (4, 0)])` gives `1`.
    "polygonsWithinSpherical" => kernel(|call| number_of_pair(call, expect_area, is_within_on_sphere));
    /// Tells whether two polygons cover the same points.
    /// Example: `polygonsEqualsCartesian([(0, 0), (0, 4), (4, 0)], [(4, 0), (2, 2), (0, 4), (0, 0)])` gives `1`.
    "polygonsEqualsCartesian" => kernel(|call| number_of_pair(call, expect_area, are_equal));
    /// The least distance between two polygons.
    /// Example: `polygonsDistanceCartesian([(0, 0), (0, 1), (1, 0)], [(4, 0), (5, 1), (5, 0)])` gives `3`.
    "polygonsDistanceCartesian" => kernel(|call| number_of_pair(call, expect_area, distance));
    /// The same in radians, for longitudes and latitudes.
    /// Example: `round(degrees(polygonsDistanceSpherical([(0, 0), (0, 1), (1, 0)], [(4, 0), (5, 1), (5, 0)])))` gives `3`.
    "polygonsDistanceSpherical" => kernel(|call| number_of_pair(call, expect_area, distance_on_sphere));
};

fn geometry(figure: &Figure) -> Geometry {
    match figure.shape {
        Shape::Point | Shape::MultiPoint => MultiPoint::from_iter(figure.points()).into(),
        Shape::LineString | Shape::MultiLineString => MultiLineString::from_iter(figure.lines().cloned()).into(),
        Shape::Ring | Shape::Polygon | Shape::MultiPolygon => figure.polygons().into(),
    }
}

fn intersect(first: &Figure, second: &Figure) -> Result<bool> {
    check_pairs(first.points().count(), second.points().count())?;
    Ok(geometry(first).intersects(&geometry(second)))
}

fn intersect_on_sphere(first: &Figure, second: &Figure) -> Result<bool> {
    Projection::of(first, second)?.map_or(Ok(false), |plane| intersect(&plane.show(first), &plane.show(second)))
}

/// An overlay also takes outlines that cross themselves, on which the usual test by a topology graph breaks down.
fn is_within(first: &Figure, second: &Figure) -> Result<bool> {
    Ok(intersect(first, second)? && overlay(first, second, OpType::Difference)?.parts.is_empty())
}

fn is_within_on_sphere(first: &Figure, second: &Figure) -> Result<bool> {
    Projection::of(first, second)?.map_or(Ok(false), |plane| is_within(&plane.show(first), &plane.show(second)))
}

fn are_equal(first: &Figure, second: &Figure) -> Result<bool> {
    Ok(first.parts == second.parts || is_within(first, second)? && is_within(second, first)?)
}

fn expect_points(figure: &Figure) -> Result<()> {
    if figure.polygons().0.is_empty() {
        bail!(BadArguments, "an empty polygon has no distance to another");
    }
    Ok(())
}

fn distance(first: &Figure, second: &Figure) -> Result<f64> {
    expect_points(first).and(expect_points(second))?;
    check_pairs(first.points().count(), second.points().count())?;
    Ok(Euclidean.distance(&first.polygons(), &second.polygons()))
}

fn distance_on_sphere(first: &Figure, second: &Figure) -> Result<f64> {
    expect_points(first).and(expect_points(second))?;
    if intersect_on_sphere(first, second)? {
        return Ok(0.0);
    }
    Ok(from_corners_to_edges(first, second)?.min(from_corners_to_edges(second, first)?))
}

fn from_corners_to_edges(corners: &Figure, edges: &Figure) -> Result<f64> {
    let vectors = |ring: &LineString| Vec::from_iter(ring.0.iter().copied().map(Vector::towards));
    let rings = Vec::from_iter(edges.lines().map(vectors));
    let arcs = rings.iter().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)));
    let mut least = f64::INFINITY;
    for corner in corners.points().map(Vector::towards) {
        least = arcs.clone().map(|(&start, &end)| corner.angle_to_arc(start, end)).fold(least, f64::min);
        base::watch::check()?;
    }
    Ok(least)
}
