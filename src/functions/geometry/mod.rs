//! Points, lines and polygons. The `Cartesian` functions work in the plane. The `Spherical` ones take longitudes and
//! latitudes in degrees, join them by great circles, and measure on a sphere of radius 1.

pub mod containment;
mod crossings;
mod figure;
mod grid;
pub mod measures;
pub mod overlay;
pub mod read;
mod region;
pub mod relations;
mod sphere;
pub mod tiles;
pub mod utm;
pub mod write;

use base::Result;
use column::{Column, DataType, Shape};
use expr::function::row::Output;
use expr::{Call, Kernel};
pub use figure::{Figure, Figures};
pub use region::Regions;

/// The shape of an argument. Without a geometric name, pairs of numbers go by how deep they lie in arrays.
fn expect_shape(call: &Call, index: usize) -> Result<Shape> {
    shape_of(call.data_type(index)?).ok_or_else(|| call.wrong_type(index, "a point, a line or a polygon"))
}

/// The same for an argument that has to enclose something.
pub fn expect_area(call: &Call, index: usize) -> Result<Shape> {
    let shape = shape_of(call.data_type(index)?);
    let area = shape.filter(|shape| matches!(shape, Shape::Ring | Shape::Polygon | Shape::MultiPolygon));
    area.ok_or_else(|| call.wrong_type(index, "a Ring, a Polygon or a MultiPolygon"))
}

fn shape_of(given: &DataType) -> Option<Shape> {
    given.shape().or_else(|| match given {
        DataType::Array(element) => match shape_of(element)? {
            Shape::Point => Some(Shape::Ring),
            Shape::LineString => Some(Shape::MultiLineString),
            Shape::Ring => Some(Shape::Polygon),
            Shape::Polygon => Some(Shape::MultiPolygon),
            _ => None,
        },
        _ => matches!(given.fields(), [x, y] if x.is_number() && y.is_number()).then_some(Shape::Point),
    })
}

/// Checks the shape of an argument, as [`expect_shape`] and [`expect_area`] do.
type Expect = fn(&Call, usize) -> Result<Shape>;

/// A function of two figures, whose results `collect` makes a column of.
fn of_pair<T: 'static>(
    call: &Call,
    expect: Expect,
    result: DataType,
    compute: impl Fn(&Figure, &Figure) -> Result<T> + Send + Sync + 'static,
    collect: fn(Vec<T>) -> Result<Column>,
) -> Result<Kernel> {
    call.expect_count(2..=2)?;
    let shapes = [expect(call, 0)?, expect(call, 1)?];
    let kernel = Kernel::new(result, move |args| {
        let firsts = Figures::new(args, 0, shapes[0])?;
        let seconds = Figures::new(args, 1, shapes[1])?;
        let result = |row| {
            base::watch::check()?;
            compute(firsts.get(row)?.expect_moderate()?, seconds.get(row)?.expect_moderate()?)
        };
        collect((0..args.rows()).map(result).collect::<Result<_>>()?)
    });
    Ok(kernel.casting(shapes.map(Shape::data_type)))
}

/// A function of two figures that gives a number.
fn number_of_pair<T: Output + Copy + 'static>(
    call: &Call,
    expect: Expect,
    compute: fn(&Figure, &Figure) -> Result<T>,
) -> Result<Kernel> {
    of_pair(call, expect, T::data_type(), compute, |numbers| T::collect(numbers.len(), |row| numbers[row]))
}
