//! Polygons that are made from others. Their outer rings run clockwise, and all rings are closed.

use std::collections::HashMap;

use base::Result;
use column::Shape;
use expr::{Call, Function, Kernel};
use geo::orient::Direction;
use geo::{
    BooleanOps, BoundingRect, ConvexHull, Coord, LineString, LinesIter, MultiPoint, MultiPolygon, OpType, Orient,
};

use super::crossings::crossings;
use super::measures::planar_area;
use super::sphere::Projection;
use super::{Figure, Figures, expect_area, expect_shape, of_pair};
use crate::table::table;

pub const FUNCTIONS: &[Function] = table! {
    /// What either of two polygons covers.
    /// Example: `areaCartesian(polygonsUnionCartesian([(0, 0), (0, 2), (2, 0)], [(0, 0), (2, 2), (2, 0)]))` gives `3`.
    "polygonsUnionCartesian" => kernel(|call| bind(call, overlay, OpType::Union));
    /// What both of two polygons cover.
    /// Example: `polygonsIntersectionCartesian([(0, 0), (0, 2), (2, 0)], [(0, 0), (2, 2), (2, 0)])` gives `[[[(1,1),(2,0),(0,0),(1,1)]]]`.
    "polygonsIntersectionCartesian" => kernel(|call| bind(call, overlay, OpType::Intersection));
    /// What just one of two polygons covers.
    /// Example: `length(polygonsSymDifferenceCartesian([(0, 0), (0, 2), (2, 0)], [(0, 0), (2, 2), (2, 0)]))` gives `2`.
    "polygonsSymDifferenceCartesian" => kernel(|call| bind(call, overlay, OpType::Xor));
    /// What either of two polygons of longitudes and latitudes covers.
    /// Example: `length(polygonsUnionSpherical([(0, 0), (0, 2), (2, 0)], [(0, 0), (2, 2), (2, 0)]))` gives `1`.
    "polygonsUnionSpherical" => kernel(|call| bind(call, overlay_on_sphere, OpType::Union));
    /// What both of two polygons of longitudes and latitudes cover.
    /// Example: `polygonsIntersectionSpherical([(0, 0), (0, 2), (2, 0)], [(5, 5), (5, 6), (6, 5)])` gives `[]`.
    "polygonsIntersectionSpherical" => kernel(|call| bind(call, overlay_on_sphere, OpType::Intersection));
    /// What just one of two polygons of longitudes and latitudes covers.
    /// Example: `length(polygonsSymDifferenceSpherical([(0, 0), (0, 2), (2, 0)], [(5, 5), (5, 6), (6, 5)]))` gives `2`.
    "polygonsSymDifferenceSpherical" => kernel(|call| bind(call, overlay_on_sphere, OpType::Xor));
    /// The least convex polygon around a figure.
    /// Example: `polygonConvexHullCartesian([(0, 0), (4, 0), (1, 1), (0, 4)])` gives `[[(0,0),(0,4),(4,0),(0,0)]]`.
    "polygonConvexHullCartesian" => kernel(bind_convex_hull);
};

fn bind(call: &Call, compute: fn(&Figure, &Figure, OpType) -> Result<Figure>, operation: OpType) -> Result<Kernel> {
    let compute = move |first: &Figure, second: &Figure| compute(first, second, operation);
    let collect = |figures: Vec<Figure>| Figure::column(Shape::MultiPolygon, &figures);
    of_pair(call, expect_area, Shape::MultiPolygon.data_type(), compute, collect)
}

pub(super) fn overlay(first: &Figure, second: &Figure, operation: OpType) -> Result<Figure> {
    let [first, second] = [first, second].map(|figure| figure.solid_polygons().orient(Direction::Reversed));
    let corners = Corners::new(&first, &second)?;
    let polygons = first.boolean_op(&second, operation).orient(Direction::Reversed);
    let mut result = Figure::of_polygons(Shape::MultiPolygon, polygons);
    result.parts.iter_mut().flatten().for_each(|ring| corners.restore(ring));
    // A corner that lay just on an edge may have been moved across it, which left a sliver that is now gone again.
    result.parts.retain(|rings| planar_area(&rings[0]) > corners.side * corners.side);
    result.parts.sort_by_cached_key(|rings| rings[0].0.first().map(|&start| corners.nearest(start)));
    Ok(result)
}

fn overlay_on_sphere(first: &Figure, second: &Figure, operation: OpType) -> Result<Figure> {
    let Some(plane) = Projection::of(first, second)? else {
        // Each then keeps all that it covers, and shares nothing.
        let nothing = Figure { shape: Shape::MultiPolygon, parts: Vec::new() };
        let mut result = nothing.clone();
        for figure in [first, second].into_iter().filter(|_| operation != OpType::Intersection) {
            result.parts.extend(overlay_on_sphere(figure, &nothing, OpType::Union)?.parts);
        }
        return Ok(result);
    };
    // The corners that were given come back with all their digits.
    let bits = |point: Coord| [point.x, point.y].map(f64::to_bits);
    let given = first.points().chain(second.points()).map(|position| (bits(plane.onto_plane(position)), position));
    let given: HashMap<_, _> = given.collect();
    let result = overlay(&plane.show(first), &plane.show(second), operation)?;
    Ok(result.map_points(|point| given.get(&bits(point)).copied().unwrap_or_else(|| plane.onto_sphere(point))))
}

/// The points at which an overlay can have a corner. It is computed on a grid of integers, which is what makes it
/// robust, but leaves each corner some billionths of the whole extent away from its true place.
struct Corners {
    /// Where the outlines meet, in the order along the first one, and then their own corners.
    points: Vec<Coord>,
    /// The side of a square, which is more than the overlay moves a point.
    side: f64,
    squares: HashMap<[i64; 2], Vec<usize>>,
}

impl Corners {
    fn new(first: &MultiPolygon, second: &MultiPolygon) -> Result<Self> {
        let own_edges = first.lines_iter().count();
        let edges = Vec::from_iter(first.lines_iter().chain(second.lines_iter()));
        let mut meetings = crossings(&edges)?;
        meetings.retain(|meeting| meeting.is_proper || meeting.edges[0] < own_edges && meeting.edges[1] >= own_edges);
        // Each belongs to the edge that arrives at it.
        meetings.retain(|meeting| meeting.point != edges[meeting.edges[0]].start);
        meetings.sort_by_key(|meeting| {
            let offset = meeting.point - edges[meeting.edges[0]].start;
            (meeting.edges[0], offset.x.hypot(offset.y).to_bits())
        });
        let points = meetings.iter().map(|meeting| meeting.point).chain(edges.iter().map(|edge| edge.start));
        let points = LineString::from_iter(points);
        let extent = points.bounding_rect().map_or(0.0, |bounds| bounds.width().max(bounds.height()));
        let mut corners = Self { points: points.0, side: extent / f64::from(1 << 26), squares: HashMap::new() };
        for (index, &point) in corners.points.iter().enumerate() {
            corners.squares.entry(corners.square(point)).or_default().push(index);
        }
        Ok(corners)
    }

    fn square(&self, point: Coord) -> [i64; 2] {
        let offset = point - self.points[0];
        [offset.x, offset.y].map(|length| (length / self.side).floor() as i32).map(i64::from)
    }

    /// The position among the `points` of the one that `point` stands for.
    fn nearest(&self, point: Coord) -> Option<usize> {
        let [column, row] = self.square(point);
        let squares = (column - 1..=column + 1).flat_map(|column| (row - 1..=row + 1).map(move |row| [column, row]));
        let distance = |index: usize| (self.points[index].x - point.x).hypot(self.points[index].y - point.y);
        let candidates = squares.filter_map(|square| self.squares.get(&square)).flatten().copied();
        candidates.min_by(|&left, &right| distance(left).total_cmp(&distance(right)))
    }

    /// Puts the corners of a closed ring in their true places, and lets it start where ClickHouse mostly does.
    fn restore(&self, ring: &mut LineString) {
        ring.0.pop();
        let found = Vec::from_iter(ring.0.iter().map(|&point| self.nearest(point)));
        for (point, index) in ring.0.iter_mut().zip(&found) {
            *point = index.map_or(*point, |index| self.points[index]);
        }
        let start = (0..found.len()).min_by_key(|&corner| found[corner].unwrap_or(usize::MAX));
        ring.0.rotate_left(start.unwrap_or(0));
        ring.close();
    }
}

fn bind_convex_hull(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    let shape = expect_shape(call, 0)?;
    let kernel = Kernel::new(Shape::Polygon.data_type(), move |args| {
        let figures = Figures::new(args, 0, shape)?;
        let hulls = (0..args.rows()).map(|row| figures.get(row)?.expect_moderate().map(convex_hull));
        Figure::column(Shape::Polygon, &hulls.collect::<Result<Vec<_>>>()?)
    });
    Ok(kernel.casting([shape.data_type()]))
}

/// It starts at its leftmost corner, or the lower of two.
fn convex_hull(figure: &Figure) -> Figure {
    let (mut ring, _) = MultiPoint::from_iter(figure.points()).convex_hull().orient(Direction::Reversed).into_inner();
    ring.0.pop();
    let start = (0..ring.0.len()).reduce(|best, next| if ring[next].x_y() < ring[best].x_y() { next } else { best });
    ring.0.rotate_left(start.unwrap_or(0));
    ring.0.extend(ring.0.first().copied());
    Figure { shape: Shape::Polygon, parts: vec![vec![ring]] }
}
