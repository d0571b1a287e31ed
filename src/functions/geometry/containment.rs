//! Whether a point lies in a polygon.

use std::ops::Range;

use base::{Error, Result, error};
use column::{Column, DataType, Shape};
use expr::function::row::Output;
use expr::{Args, Call, Expr, Function, Kernel, scalar};
use geo::coordinate_position::CoordPos;
use geo::{Coord, Line, LinesIter};

use super::crossings::crossings;
use super::figure::points;
use super::grid::GriddedRegion;
use super::region::{is_covered, locate};
use super::{Figure, shape_of};

pub const FUNCTIONS: &[Function] = &[POINT_IN_POLYGON];

/// Tells whether a point lies in or on a polygon: a ring of points, and any further rings as its holes.
/// Example: `pointInPolygon((1, 1), [(0, 0), (3, 0), (0, 3)])` gives `1`.
#[scalar]
fn point_in_polygon(call: &Call) -> Result<Expr> {
    call.expect_count(2..)?;
    call.expect(0, "a pair of numbers", |given| shape_of(given) == Some(Shape::Point))?;
    if call.count() > 2 {
        let polygon = call.invoke("array", call.arguments()[1..].to_vec())?;
        return call.invoke(call.name(), [call.argument(0)?, polygon]);
    }
    let shape = shape_of(call.data_type(1)?).filter(|shape| *shape != Shape::Point);
    let shape = shape.ok_or_else(|| call.wrong_type(1, "an array of points"))?;
    let kernel = match call.constant(1) {
        Some(_) => in_constant(call, shape)?,
        None => Kernel::new(DataType::UINT8, move |args| {
            let (figures, row_mask) = args.stored_lists(1);
            each_point(args, |row, point| match shape.depth() {
                1 => in_ring(&figures.values, figures.range(row & row_mask), point) != CoordPos::Outside,
                2 => polygon_covers(&figures.values, figures.range(row & row_mask), point),
                _ => {
                    let polygons = figures.values.as_lists();
                    figures.range(row & row_mask).any(|at| polygon_covers(&polygons.values, polygons.range(at), point))
                }
            })
        }),
    };
    call.bind(kernel.casting([Shape::Point.data_type(), shape.data_type()]).can_fail(false))
}

fn in_constant(call: &Call, shape: Shape) -> Result<Kernel> {
    let constant = call.argument(1)?.cast(&shape.data_type())?.evaluate()?.to_column(1);
    let figure = Figure::read(shape, &constant.flat(), 0)?;
    if call.settings.validate_polygons {
        validate(&figure)?;
    }
    let region = GriddedRegion::new(&figure);
    Ok(Kernel::new(DataType::UINT8, move |args| {
        let covers = region.test(args.rows());
        each_point(args, |_, point| covers(point))
    }))
}

fn each_point(args: &Args, test: impl Fn(usize, Coord) -> bool) -> Result<Column> {
    let [xs, ys] = [0, 1].map(|axis| args.tuples(0).fields[axis].values::<f64>());
    bool::collect(args.rows(), |row| test(row, Coord { x: xs[row], y: ys[row] }))
}

fn validate(figure: &Figure) -> Result<()> {
    let invalid = |cause: String| -> Error {
        error!(BadArguments, "the polygon is not valid: {cause}").with_hint("`validate_polygons = 0` takes it as it is")
    };
    if figure.lines().any(|ring| matches!(ring.0.len(), 1 | 2)) {
        return Err(invalid("a ring has fewer than three points".into()));
    }
    for polygon in figure.polygons() {
        let edges = Vec::from_iter(polygon.lines_iter());
        if let Some(crossing) = crossings(&edges)?.iter().find(|crossing| crossing.is_proper) {
            return Err(invalid(format!("its outline crosses itself at {:?}", crossing.point.x_y())));
        }
    }
    Ok(())
}

fn in_ring(column: &Column, corners: Range<usize>, point: Coord) -> CoordPos {
    let corners = points(column, corners);
    locate(point, corners.clone().zip(corners.cycle().skip(1)).map(|(start, end)| Line { start, end }))
}

fn polygon_covers(column: &Column, rings: Range<usize>, point: Coord) -> bool {
    let lists = column.as_lists();
    is_covered(rings.map(|ring| in_ring(&lists.values, lists.range(ring), point)))
}
