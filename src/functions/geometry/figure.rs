//! One value of a geometric type, and its way out of a column and back into one.

use std::borrow::Cow;
use std::ops::Range;

use base::{Result, bail};
use column::{Column, Lists, Shape};
use expr::Args;
use expr::function::limits::check_length;
use geo::{BoundingRect, Coord, LineString, MultiPolygon, Polygon, Rect};

/// Every shape is held as deep as a `MultiPolygon`: a `Polygon` is one part, a `Ring` one part of one line, and a
/// `Point` one line of one point. Rings stay as they were given, closed or not.
#[derive(Clone)]
pub struct Figure {
    pub shape: Shape,
    pub parts: Vec<Vec<LineString>>,
}

impl Figure {
    pub fn of_polygons(shape: Shape, polygons: impl IntoIterator<Item = Polygon>) -> Self {
        let rings = |(outer, holes)| std::iter::once(outer).chain(holes).collect();
        Self { shape, parts: polygons.into_iter().map(Polygon::into_inner).map(rings).collect() }
    }

    pub fn lines(&self) -> impl Iterator<Item = &LineString> + Clone {
        self.parts.iter().flatten()
    }

    pub fn points(&self) -> impl Iterator<Item = Coord> + Clone {
        self.lines().flat_map(|line| &line.0).copied()
    }

    pub fn has_area(&self) -> bool {
        matches!(self.shape, Shape::Ring | Shape::Polygon | Shape::MultiPolygon)
    }

    /// The parts as polygons with closed rings, leaving out what is empty.
    pub fn polygons(&self) -> MultiPolygon {
        // The algorithms work on edges, so a lone point becomes an edge of no length.
        let ring = |line: &LineString| if let [point] = line.0[..] { vec![point; 2].into() } else { line.clone() };
        let polygon = |rings: &Vec<LineString>| {
            let (outer, holes) = rings.split_first().filter(|(outer, _)| !outer.0.is_empty())?;
            Some(Polygon::new(ring(outer), holes.iter().filter(|hole| !hole.0.is_empty()).map(ring).collect()))
        };
        self.parts.iter().filter_map(polygon).collect()
    }

    /// The same without those that plainly enclose nothing.
    pub fn solid_polygons(&self) -> MultiPolygon {
        let is_solid = |polygon: &Polygon| {
            let has_extent = |bounds: Rect| bounds.width() > 0.0 && bounds.height() > 0.0;
            polygon.exterior().0.len() >= 4 && polygon.bounding_rect().is_some_and(has_extent)
        };
        self.polygons().into_iter().filter(is_solid).collect()
    }

    pub fn map_points(&self, change: impl Fn(Coord) -> Coord) -> Self {
        let line = |line: &LineString| line.0.iter().copied().map(&change).collect();
        Self { shape: self.shape, parts: self.parts.iter().map(|lines| lines.iter().map(line).collect()).collect() }
    }

    /// Refuses coordinates so large that their products would overflow.
    pub fn expect_moderate(&self) -> Result<&Self> {
        const MAX_COORDINATE: f64 = 1e100;
        if self.points().any(|point| point.x.abs().max(point.y.abs()) > MAX_COORDINATE) {
            bail!(ArgumentOutOfBound, "a coordinate is beyond {MAX_COORDINATE:e}");
        }
        Ok(self)
    }

    pub fn read(shape: Shape, column: &Column, row: usize) -> Result<Self> {
        let line = |lines: &Lists, index| points(&lines.values, lines.range(index)).collect();
        let part = |parts: &Lists, index| parts.range(index).map(|at| line(parts.values.as_lists(), at)).collect();
        let parts = match (shape.depth(), column) {
            (1, Column::Lists(lines)) => vec![vec![line(lines, row)]],
            (2, Column::Lists(parts)) => vec![part(parts, row)],
            (_, Column::Lists(figures)) => figures.range(row).map(|at| part(figures.values.as_lists(), at)).collect(),
            _ => vec![vec![points(column, row..row + 1).collect()]],
        };
        let figure = Self { shape, parts };
        if let Some(Coord { x, y }) = figure.points().find(|point| !point.x.is_finite() || !point.y.is_finite()) {
            bail!(IllegalTypeOfArgument, "the coordinates of a point must be finite, not ({x}, {y})");
        }
        Ok(figure)
    }

    /// The column of some figures that all have this `shape`.
    pub fn column(shape: Shape, figures: &[Self]) -> Result<Column> {
        let parts = figures.iter().flat_map(|figure| &figure.parts);
        let (xs, ys): (Vec<f64>, Vec<f64>) = figures.iter().flat_map(Self::points).map(|point| point.x_y()).unzip();
        let count = xs.len();
        let lengths = [
            Vec::from_iter(parts.clone().flatten().map(|line| line.0.len())),
            Vec::from_iter(parts.map(Vec::len)),
            Vec::from_iter(figures.iter().map(|figure| figure.parts.len())),
        ];
        let mut column = Column::tuples([xs.into(), ys.into()], count);
        for lengths in &lengths[..shape.depth()] {
            let mut offsets = vec![0];
            for length in lengths {
                offsets.push(check_length(offsets[offsets.len() - 1] as usize + length)?);
            }
            column = Column::lists(offsets, column);
        }
        Ok(column)
    }
}

/// Some rows of a column of points.
pub fn points(column: &Column, rows: Range<usize>) -> impl Iterator<Item = Coord> + Clone {
    let [xs, ys] = [0, 1].map(|axis| &column.as_tuples().fields[axis].values::<f64>()[rows.clone()]);
    xs.iter().zip(ys).map(|(&x, &y)| Coord { x, y })
}

/// The figures of an argument, which has been cast to the type of its shape.
pub enum Figures<'a> {
    Constant(Figure),
    Varying(Shape, &'a Column),
}

impl<'a> Figures<'a> {
    pub fn new(args: &'a Args, index: usize, shape: Shape) -> Result<Self> {
        match args.constant(index) {
            Some(value) => Figure::read(shape, value, 0).map(Self::Constant),
            None => Ok(Self::Varying(shape, args.flat(index))),
        }
    }

    pub fn get(&self, row: usize) -> Result<Cow<'_, Figure>> {
        match self {
            Self::Constant(figure) => Ok(Cow::Borrowed(figure)),
            Self::Varying(shape, column) => Figure::read(*shape, column, row).map(Cow::Owned),
        }
    }
}
