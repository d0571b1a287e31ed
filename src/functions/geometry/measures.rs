//! The area, perimeter and length of one figure.

use base::Result;
use column::{DataType, Scalar, Shape};
use expr::function::row::Output;
use expr::{Call, Expr, Function, Kernel};
use geo::{Area, Euclidean, Geodesic, HaversineMeasure, Length, LineString, Polygon};

use super::{Figure, Figures, expect_shape, sphere};
use crate::binding::only;
use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    /// The area of a figure. A ring that runs clockwise counts as positive, and one that runs the other way, as a hole
    /// should, as negative.
    /// Example: `areaCartesian([(0, 0), (0, 4), (3, 0)])` gives `6`.
    "areaCartesian" => rewrite(|call| measure(call, |figure| area(figure, planar_area))).takes_mixed()
        .aliases("polygonAreaCartesian");
    /// The same in square radians, for longitudes and latitudes.
    /// Example: `round(areaSpherical([(0, 0), (0, 90), (90, 0)]) / pi(), 9)` gives `0.5`.
    "areaSpherical" => rewrite(|call| measure(call, |figure| area(figure, sphere::ring_area))).takes_mixed()
        .aliases("polygonAreaSpherical");
    /// The length of all rings or lines of a figure. A ring counts as closed only if it repeats its first point.
    /// Example: `perimeterCartesian([(0, 0), (0, 4), (3, 0), (0, 0)])` gives `12`.
    "perimeterCartesian" => rewrite(|call| measure(call, |figure| perimeter(figure, planar_length))).takes_mixed();
    /// The same in radians, for longitudes and latitudes.
    /// Example: `round(perimeterSpherical([(0, 0), (0, 90), (90, 0), (0, 0)]) / pi(), 9)` gives `1.5`.
    "perimeterSpherical" => rewrite(|call| measure(call, |figure| perimeter(figure, spherical_length))).takes_mixed();
    /// Like `perimeterCartesian`, but 0 for lines.
    /// Example: `polygonPerimeterCartesian([(0, 0), (0, 4), (3, 0), (0, 0)])` gives `12`.
    "polygonPerimeterCartesian" => rewrite(|call| measure(call, |figure| outline(figure, planar_length))).takes_mixed();
    /// Like `perimeterSpherical`, but 0 for lines.
    /// Example: `polygonPerimeterSpherical([(0, 0), (0, 90)]::LineString)` gives `0`.
    "polygonPerimeterSpherical" => rewrite(|call| measure(call, |figure| outline(figure, spherical_length))).takes_mixed();
    /// The length of lines or of a ring, and 0 for a polygon.
    /// Example: `lengthCartesian([(0, 0), (3, 4)]::LineString)` gives `5`.
    "lengthCartesian" => rewrite(|call| measure(call, |figure| length(figure, planar_length))).takes_mixed()
        .aliases("ST_Length");
    /// The same in radians, for longitudes and latitudes.
    /// Example: `round(lengthSpherical([(0, 0), (90, 0)]::LineString) / pi(), 9)` gives `0.5`.
    "lengthSpherical" => rewrite(|call| measure(call, |figure| length(figure, spherical_length))).takes_mixed();
    /// The same in metres on the WGS 84 ellipsoid.
    /// Example: `round(lengthSpheroid([(0, 0), (0, 1)]::LineString))` gives `110574`.
    "lengthSpheroid" => rewrite(|call| measure(call, |figure| length(figure, |line| Geodesic.length(line)))).takes_mixed();
};

/// A `Geometry` that is NULL measures 0.
fn measure(call: &Call, compute: fn(&Figure) -> f64) -> Result<Expr> {
    if only(call)?.data_type().is_mixed() {
        return call.invoke("ifNull", [call.for_each_type()?, Scalar::float(0.0).into()]);
    }
    let shape = expect_shape(call, 0)?;
    let kernel = Kernel::new(DataType::FLOAT64, move |args| {
        let figures = Figures::new(args, 0, shape)?;
        // A sum of nothing is -0, and adding zero takes that sign away.
        Result::collect(args.rows(), |row| Ok(compute(&*figures.get(row)?) + 0.0))
    });
    call.bind(kernel.casting([shape.data_type()]))
}

type LineMeasure = fn(&LineString) -> f64;

pub(super) fn planar_area(ring: &LineString) -> f64 {
    -Polygon::new(ring.clone(), Vec::new()).signed_area()
}

fn planar_length(line: &LineString) -> f64 {
    Euclidean.length(line)
}

fn spherical_length(line: &LineString) -> f64 {
    HaversineMeasure::new(1.0).length(line)
}

fn area(figure: &Figure, of_ring: LineMeasure) -> f64 {
    if figure.has_area() { figure.lines().map(of_ring).sum() } else { 0.0 }
}

fn perimeter(figure: &Figure, of_line: LineMeasure) -> f64 {
    if figure.shape == Shape::MultiPoint { 0.0 } else { figure.lines().map(of_line).sum() }
}

fn outline(figure: &Figure, of_line: LineMeasure) -> f64 {
    if figure.has_area() { perimeter(figure, of_line) } else { 0.0 }
}

fn length(figure: &Figure, of_line: LineMeasure) -> f64 {
    if matches!(figure.shape, Shape::Polygon | Shape::MultiPolygon) { 0.0 } else { perimeter(figure, of_line) }
}
