//! A region that is tested for very many points. Most of them lie in a cell of a grid that no edge comes near, and all of
//! such a cell is within or without.

use std::sync::OnceLock;

use geo::{BoundingRect, Coord, Line, LinesIter, MultiPolygon};

use super::Figure;
use super::region::Region;

const SIDE: usize = 128;

pub struct GriddedRegion {
    region: Region,
    polygons: MultiPolygon,
    /// Made only once it is worth its time.
    grid: OnceLock<Option<Grid>>,
}

struct Grid {
    corner: Coord,
    cells_per_unit: Coord,
    /// Row by row, whether each is covered. `None` near an edge.
    cells: Vec<Option<bool>>,
}

impl GriddedRegion {
    pub fn new(figure: &Figure) -> Self {
        let polygons = figure.solid_polygons().iter().cloned().collect();
        Self { region: Region::new(figure), polygons, grid: OnceLock::new() }
    }

    /// A test of whether a point is covered, for about so many points.
    pub fn test(&self, points: usize) -> impl Fn(Coord) -> bool {
        let grid = (points >= SIDE * SIDE / 4).then(|| self.grid.get_or_init(|| Grid::new(self)).as_ref()).flatten();
        move |point| grid.and_then(|grid| grid.cells[grid.cell_of(point)?]).unwrap_or_else(|| self.region.covers(point))
    }
}

impl Grid {
    /// `None` if the cells would be too small or too large for floats to tell apart.
    fn new(GriddedRegion { region, polygons, .. }: &GriddedRegion) -> Option<Self> {
        let bounds = polygons.bounding_rect()?;
        let (corner, size) = (bounds.min(), bounds.max() - bounds.min());
        let is_sound = |start: f64, size: f64| (1e-100..1e100).contains(&size) && start.abs() < size * 1e9;
        if !is_sound(corner.x, size.x) || !is_sound(corner.y, size.y) {
            return None;
        }
        let step = size / SIDE as f64;
        let middle =
            |cell: usize| Coord { x: ((cell % SIDE) as f64 + 0.5) * step.x, y: ((cell / SIDE) as f64 + 0.5) * step.y };
        let cells = (0..SIDE * SIDE).map(|cell| Some(region.covers(corner + middle(cell)))).collect();
        let mut grid = Self { corner, cells_per_unit: Coord { x: step.x.recip(), y: step.y.recip() }, cells };
        polygons.lines_iter().for_each(|edge| grid.forget_near(edge));
        Some(grid)
    }

    #[inline]
    fn place(&self, point: Coord) -> Coord {
        let from_corner = point - self.corner;
        Coord { x: from_corner.x * self.cells_per_unit.x, y: from_corner.y * self.cells_per_unit.y }
    }

    #[inline]
    fn cell_of(&self, point: Coord) -> Option<usize> {
        let Coord { x, y } = self.place(point);
        let within = 0.0..SIDE as f64;
        (within.contains(&x) && within.contains(&y)).then(|| y as u32 as usize * SIDE + x as u32 as usize)
    }

    /// Walks along an edge a cell at a time, and forgets the cells around each step.
    fn forget_near(&mut self, edge: Line) {
        let (start, way) = (self.place(edge.start), self.place(edge.end) - self.place(edge.start));
        let steps = (way.x.abs().max(way.y.abs()) as usize).min(2 * SIDE) + 1;
        let around = |place: f64| (place as usize).saturating_sub(1).min(SIDE - 1)..=(place as usize).min(SIDE - 2) + 1;
        for place in (0..=steps).map(|step| start + way * (step as f64 / steps as f64)) {
            around(place.y).for_each(|row| self.cells[row * SIDE..][around(place.x)].fill(None));
        }
    }
}
