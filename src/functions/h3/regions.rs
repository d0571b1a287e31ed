//! The functions that give many cells.

use base::{Result, bail, error};
use column::DataType;
use expr::function::row::Output;
use expr::{Call, Function, Kernel, scalar};
use geo::{HaversineMeasure, Length};
use h3o::CellIndex;
use h3o::geom::{ContainmentMode, TilerBuilder};

use super::{cell, check_count, indexes, resolution};
use crate::geometry::{Figure, Figures, expect_area};

pub const FUNCTIONS: &[Function] = &[
    H3_GET_RES0_INDEXES,
    H3_GET_PENTAGON_INDEXES,
    H3_TO_CHILDREN,
    H3K_RING,
    H3_HEX_RING,
    H3_LINE,
    H3_POLYGON_TO_CELLS,
    H3_POLYGON_TO_CELLS_WITH_CONTAINMENT,
];

/// All cells of resolution 0.
/// Example: `length(h3GetRes0Indexes())` gives `122`.
#[scalar]
fn h3_get_res0_indexes() -> Vec<u64> {
    indexes(CellIndex::base_cells())
}

/// The pentagons of a resolution.
/// Example: `length(h3GetPentagonIndexes(7))` gives `12`.
#[scalar]
fn h3_get_pentagon_indexes(level: i64) -> Result<Vec<u64>> {
    Ok(indexes(resolution(level)?.pentagons()))
}

/// The cells that a cell has in a finer resolution.
/// Example: `length(h3ToChildren(599508008522743807, 7))` gives `49`.
#[scalar]
fn h3_to_children(index: u64, level: i64) -> Result<Vec<u64>> {
    let parent = cell(index)?;
    let resolution = resolution(level)?;
    check_count(parent.children_count(resolution))?;
    Ok(indexes(parent.children(resolution)))
}

fn radius(steps: i64) -> Result<u32> {
    const MAX_STEPS: i64 = 10_000;
    if !(0..=MAX_STEPS).contains(&steps) {
        bail!(ParameterOutOfBound, "the steps around an H3 cell are from 0 to {MAX_STEPS}, not {steps}");
    }
    Ok(steps as u32)
}

/// A cell and all that are at most so many steps away from it.
/// Example: `length(h3kRing(599508008522743807, 2))` gives `19`.
#[scalar]
fn h3k_ring(index: u64, steps: i64) -> Result<Vec<u64>> {
    let steps = radius(steps)?;
    check_count(h3o::max_grid_disk_size(steps))?;
    Ok(indexes(cell(index)?.grid_disk::<Vec<_>>(steps)))
}

/// The cells that are just so many steps away from a cell. It fails if there is a pentagon on the way.
/// Example: `length(h3HexRing(599508008522743807, 2))` gives `12`.
#[scalar]
fn h3_hex_ring(index: u64, steps: i64) -> Result<Vec<u64>> {
    base::watch::check()?;
    let ring: Option<Vec<_>> = cell(index)?.grid_ring_fast(radius(steps)?).collect();
    ring.map(indexes).ok_or_else(|| error!(IncorrectData, "a pentagon lies within {steps} steps of the cell {index}"))
}

/// The cells on a line from one cell to another.
/// Example: `h3Line(599508008522743807, 599506957329498111)` gives `[599508008522743807,599506957329498111]`.
#[scalar]
fn h3_line(start: u64, end: u64) -> Result<Vec<u64>> {
    let failure = |cause| error!(IncorrectData, "there is no line from the cell {start} to {end}: {cause}");
    let (first, last) = (cell(start)?, cell(end)?);
    check_count(first.grid_path_cells_size(last).map_err(failure)? as u64)?;
    first.grid_path_cells(last).map_err(failure)?.map(|step| step.map(u64::from).map_err(failure)).collect()
}

/// The cells of a resolution whose centres lie in a polygon, which has the longitude first.
/// Example: `h3PolygonToCells([(16.2, 48.1), (16.2, 48.3), (16.45, 48.3), (16.45, 48.1)], 5)[1] > 0` gives `1`.
#[scalar]
fn h3_polygon_to_cells(call: &Call) -> Result<Kernel> {
    call.expect_count(2..=2).and_then(|()| bind_tiling(call))
}

/// The cells whose centres lie in a polygon (0), that lie wholly in it (1), or that overlap it (2).
/// Example: `length(h3PolygonToCellsWithContainment([(16.37, 48.2), (16.371, 48.2), (16.37, 48.201)], 5, 2))` gives `1`.
#[scalar]
fn h3_polygon_to_cells_with_containment(call: &Call) -> Result<Kernel> {
    call.expect_count(3..=3).and_then(|()| bind_tiling(call))
}

fn bind_tiling(call: &Call) -> Result<Kernel> {
    let shape = expect_area(call, 0)?;
    call.expect_each(1.., "an integer", DataType::is_integer)?;
    let kernel = Kernel::new(DataType::array(DataType::UINT64), move |args| {
        let figures = Figures::new(args, 0, shape)?;
        let levels = args.numbers::<i64>(1);
        let modes = (args.columns().len() > 2).then(|| args.numbers::<i64>(2));
        Result::collect(args.rows(), |row| tile(&*figures.get(row)?, levels[row], modes.map_or(0, |modes| modes[row])))
    });
    Ok(kernel.casting([shape.data_type(), DataType::INT64, DataType::INT64]))
}

fn tile(figure: &Figure, level: i64, mode: i64) -> Result<Vec<u64>> {
    let mode = match mode {
        0 => ContainmentMode::ContainsCentroid,
        1 => ContainmentMode::ContainsBoundary,
        2 => ContainmentMode::Covers,
        3 => bail!(NotImplemented, "the containment mode 3, by bounding boxes, is not implemented"),
        _ => bail!(ArgumentOutOfBound, "a containment mode is from 0 to 3, not {mode}"),
    };
    if let Some(point) = figure.points().find(|point| point.x.abs() > 360.0 || point.y.abs() > 90.0) {
        bail!(ArgumentOutOfBound, "({}, {}) is not a longitude and a latitude", point.x, point.y);
    }
    let resolution = resolution(level)?;
    // The outline is traced cell by cell, however little it encloses.
    let outline: f64 = figure.lines().map(|ring| HaversineMeasure::new(1.0).length(ring)).sum();
    check_count((outline / resolution.edge_length_rads()) as u64)?;
    let mut tiler = TilerBuilder::new(resolution).containment_mode(mode).build();
    for polygon in figure.solid_polygons() {
        tiler.add(polygon).map_err(|cause| error!(IncorrectData, "the polygon cannot be tiled: {cause}"))?;
    }
    check_count(tiler.coverage_size_hint() as u64)?;
    let mut cells = indexes(tiler.into_coverage());
    cells.sort_unstable();
    cells.dedup();
    Ok(cells)
}
