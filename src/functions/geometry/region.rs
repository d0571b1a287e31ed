//! Polygons that are prepared for testing many points.

use base::{Result, bail, error};
use column::{Column, DataType};
use expr::cast::{CastMode, cast};
use geo::coordinate_position::CoordPos;
use geo::{Area, BoundingRect, Coord, Line, LineString, Polygon, Rect};
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};

use super::{Figure, shape_of};

/// Where a point lies to a ring. A ray to the right of a point within crosses the edges an odd number of times.
#[inline]
pub fn locate(Coord { x, y }: Coord, edges: impl Iterator<Item = Line>) -> CoordPos {
    let mut is_inside = false;
    for Line { start, end } in edges.filter(|edge| (y - edge.start.y) * (y - edge.end.y) <= 0.0) {
        let is_in_line = (x - start.x) * (end.y - start.y) == (y - start.y) * (end.x - start.x);
        if is_in_line && (x - start.x) * (x - end.x) <= 0.0 {
            return CoordPos::OnBoundary;
        }
        is_inside ^=
            (start.y > y) != (end.y > y) && x < start.x + (y - start.y) / (end.y - start.y) * (end.x - start.x);
    }
    if is_inside { CoordPos::Inside } else { CoordPos::Outside }
}

/// Whether a point lies in or on a polygon, given where it lies to each of its rings.
pub fn is_covered(mut places: impl Iterator<Item = CoordPos>) -> bool {
    places.next().is_some_and(|outer| outer != CoordPos::Outside) && places.all(|hole| hole != CoordPos::Inside)
}

/// A ring that is cut into level bands, so that a point meets only the edges that reach its band.
struct BandedRing {
    bounds: Rect,
    bands_per_unit: f64,
    bands: Vec<Vec<Line>>,
}

impl BandedRing {
    fn new(ring: &LineString) -> Option<Self> {
        let bounds = ring.bounding_rect()?;
        // An edge is kept in each band that it reaches, so a ring that often runs up and down gets fewer of them.
        let climbs = ring.lines().map(|edge| edge.dy().abs()).sum::<f64>() / bounds.height();
        let count = ((2.0 * ring.0.len() as f64 / climbs) as usize).clamp(1, ring.0.len());
        let mut banded =
            Self { bounds, bands_per_unit: count as f64 / bounds.height(), bands: vec![Vec::new(); count] };
        for edge in ring.lines() {
            let reach = banded.band_at(edge.start.y.min(edge.end.y))..=banded.band_at(edge.start.y.max(edge.end.y));
            banded.bands[reach].iter_mut().for_each(|band| band.push(edge));
        }
        Some(banded)
    }

    fn band_at(&self, y: f64) -> usize {
        (((y - self.bounds.min().y) * self.bands_per_unit) as usize).min(self.bands.len() - 1)
    }

    fn locate(&self, point: Coord) -> CoordPos {
        let (least, greatest) = (self.bounds.min(), self.bounds.max());
        if !(least.x..=greatest.x).contains(&point.x) || !(least.y..=greatest.y).contains(&point.y) {
            return CoordPos::Outside;
        }
        locate(point, self.bands[self.band_at(point.y)].iter().copied())
    }
}

/// The rings of each polygon of one figure.
pub struct Region(Vec<Vec<BandedRing>>);

impl Region {
    pub fn new(figure: &Figure) -> Self {
        let rings = |polygon: &Polygon| {
            std::iter::once(polygon.exterior()).chain(polygon.interiors()).filter_map(BandedRing::new).collect()
        };
        Self(figure.solid_polygons().iter().map(rings).collect())
    }

    pub fn covers(&self, point: Coord) -> bool {
        self.0.iter().any(|rings| is_covered(rings.iter().map(|ring| ring.locate(point))))
    }
}

/// A column of figures, in which a point finds the smallest that covers it.
pub struct Regions {
    /// For each row, its area and its region.
    rows: Vec<(f64, Region)>,
    bounds: RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>,
}

impl Regions {
    pub fn new(column: &Column, data_type: &DataType) -> Result<Self> {
        let (column, paired) = with_pairs(column, &data_type.plain())?;
        let shape = shape_of(&paired).filter(|shape| shape.depth() > 0);
        let shape =
            shape.ok_or_else(|| error!(BadArguments, "a polygon is made of pairs of numbers, unlike {data_type}"))?;
        let figures = cast(&column, &paired, &shape.data_type(), CastMode::Plain)?.into_flat();
        let mut rows = Vec::new();
        let mut bounds = Vec::new();
        for row in 0..figures.len() {
            let figure = Figure::read(shape, &figures, row)?;
            let polygons = figure.expect_moderate()?.solid_polygons();
            for around in polygons.iter().filter_map(Polygon::bounding_rect) {
                bounds.push(GeomWithData::new(Rectangle::from_corners(around.min().into(), around.max().into()), row));
            }
            rows.push((polygons.unsigned_area(), Region::new(&figure)));
            base::watch::check()?;
        }
        Ok(Self { rows, bounds: RTree::bulk_load(bounds) })
    }

    pub fn find(&self, x: f64, y: f64) -> Option<usize> {
        let point = [x, y];
        let candidates = self.bounds.locate_all_at_point(&point).map(|bounds| bounds.data);
        let covering = candidates.filter(|&row| self.rows[row].1.covers(point.into()));
        covering.min_by(|&left, &right| self.rows[left].0.total_cmp(&self.rows[right].0).then(left.cmp(&right)))
    }
}

/// Turns the points that are arrays of two numbers into tuples.
fn with_pairs(column: &Column, data_type: &DataType) -> Result<(Column, DataType)> {
    let DataType::Array(element) = data_type else { return Ok((column.clone(), data_type.clone())) };
    let column = column.flat();
    let lists = column.as_lists();
    if !element.is_number() {
        let (values, element) = with_pairs(&lists.values, element)?;
        return Ok((lists.with_values(values), DataType::array(element)));
    }
    if let Some(point) = lists.ranges().find(|point| point.len() != 2) {
        bail!(BadArguments, "a point has two coordinates, not {}", point.len());
    }
    let axis = |axis| lists.values.take(&Vec::from_iter(lists.ranges().map(|point| point.start as u32 + axis)));
    Ok((Column::tuples([0, 1].map(axis), lists.len()), DataType::tuple(vec![(**element).clone(); 2])))
}
