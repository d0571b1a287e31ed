//! H3, a grid of hexagons over the Earth in sixteen resolutions, with twelve pentagons in each. A cell, or an edge from
//! one cell to its neighbour, is named by a `UInt64`. Positions have the latitude first.

pub mod cells;
pub mod edges;
pub mod measures;
pub mod regions;

use base::{Result, bail, error};
use h3o::{Boundary, CellIndex, DirectedEdgeIndex, LatLng, Resolution};

/// The most cells that a function gives for one row.
const MAX_CELLS: u64 = 1 << 24;

fn cell(index: u64) -> Result<CellIndex> {
    CellIndex::try_from(index).map_err(|_| error!(IncorrectData, "{index} is not an H3 cell"))
}

fn edge(index: u64) -> Result<DirectedEdgeIndex> {
    DirectedEdgeIndex::try_from(index).map_err(|_| error!(IncorrectData, "{index} is not an H3 edge"))
}

fn resolution(number: i64) -> Result<Resolution> {
    let resolution = u8::try_from(number).ok().and_then(|number| Resolution::try_from(number).ok());
    resolution.ok_or_else(|| error!(ArgumentOutOfBound, "an H3 resolution is from 0 to 15, not {number}"))
}

fn position(latitude: f64, longitude: f64) -> Result<LatLng> {
    LatLng::new(latitude, longitude).map_err(|_| error!(IncorrectData, "({latitude}, {longitude}) is not a position"))
}

/// Comes before a function makes `count` cells.
fn check_count(count: u64) -> Result<()> {
    if count > MAX_CELLS {
        bail!(TooLargeArraySize, "the result would have about {count} H3 cells, and the most is {MAX_CELLS}");
    }
    base::watch::check()
}

fn indexes(cells: impl IntoIterator<Item = CellIndex>) -> Vec<u64> {
    cells.into_iter().map(u64::from).collect()
}

fn corners(boundary: Boundary) -> Vec<(f64, f64)> {
    boundary.iter().map(|corner| (corner.lat(), corner.lng())).collect()
}
