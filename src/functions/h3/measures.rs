//! Areas, lengths and distances, on a sphere with the Earth's area.

use base::Result;
use expr::{Function, scalar};
use h3o::LatLng;

use super::{cell, edge, position, resolution};

pub const FUNCTIONS: &[Function] = &[
    H3_NUM_HEXAGONS,
    H3_HEX_AREA_M2,
    H3_HEX_AREA_KM2,
    H3_EDGE_LENGTH_M,
    H3_EDGE_LENGTH_KM,
    H3_EDGE_ANGLE,
    H3_CELL_AREA_M2,
    H3_CELL_AREA_RADS2,
    H3_EXACT_EDGE_LENGTH_M,
    H3_EXACT_EDGE_LENGTH_KM,
    H3_EXACT_EDGE_LENGTH_RADS,
    H3_POINT_DIST_M,
    H3_POINT_DIST_KM,
    H3_POINT_DIST_RADS,
    H3_DISTANCE,
];

/// How many cells a resolution has.
/// Example: `h3NumHexagons(0)` gives `122`.
#[scalar]
fn h3_num_hexagons(level: i64) -> Result<i64> {
    Ok(resolution(level)?.cell_count() as i64)
}

/// The square metres of the average hexagon of a resolution.
/// Example: `round(h3HexAreaM2(12))` gives `307`.
#[scalar]
fn h3_hex_area_m2(level: i64) -> Result<f64> {
    Ok(resolution(level)?.area_m2())
}

/// The square kilometres of the average hexagon of a resolution.
/// Example: `round(h3HexAreaKm2(5))` gives `253`.
#[scalar]
fn h3_hex_area_km2(level: i64) -> Result<f64> {
    Ok(resolution(level)?.area_km2())
}

/// Rounds an average length as H3's own tables do: to ten digits, and at most nine after the point.
fn as_published(length: f64) -> f64 {
    let scale = 10f64.powi(9 - length.log10().max(0.0) as i32);
    (length * scale).round() / scale
}

/// The metres of the average edge of a resolution.
/// Example: `h3EdgeLengthM(9)` gives `200.7861476`.
#[scalar]
fn h3_edge_length_m(level: i64) -> Result<f64> {
    Ok(as_published(resolution(level)?.edge_length_m()))
}

/// The kilometres of the average edge of a resolution.
/// Example: `h3EdgeLengthKm(9)` gives `0.200786148`.
#[scalar]
fn h3_edge_length_km(level: i64) -> Result<f64> {
    Ok(as_published(resolution(level)?.edge_length_km()))
}

/// The degrees of the average edge of a resolution.
/// Example: `round(h3EdgeAngle(0), 1)` gives `11.5`.
#[scalar]
fn h3_edge_angle(level: i64) -> Result<f64> {
    const DEGREES_PER_METRE: f64 = 180.0 / std::f64::consts::PI / (1000.0 * h3o::EARTH_RADIUS_KM);
    Ok(h3_edge_length_m(level)? * DEGREES_PER_METRE)
}

/// The square metres of a cell.
/// Example: `round(h3CellAreaM2(599508008522743807), -7)` gives `250000000`.
#[scalar]
fn h3_cell_area_m2(index: u64) -> Result<f64> {
    Ok(cell(index)?.area_m2())
}

/// The square radians of a cell.
/// Example: `round(h3CellAreaRads2(599508008522743807), 6)` gives `0.000006`.
#[scalar]
fn h3_cell_area_rads2(index: u64) -> Result<f64> {
    Ok(cell(index)?.area_rads2())
}

/// The metres of an edge.
/// Example: `round(h3ExactEdgeLengthM(1248026354864095231), -4)` gives `10000`.
#[scalar]
fn h3_exact_edge_length_m(index: u64) -> Result<f64> {
    Ok(edge(index)?.length_m())
}

/// The kilometres of an edge.
/// Example: `round(h3ExactEdgeLengthKm(1248026354864095231), -1)` gives `10`.
#[scalar]
fn h3_exact_edge_length_km(index: u64) -> Result<f64> {
    Ok(edge(index)?.length_km())
}

/// The radians of an edge.
/// Example: `round(h3ExactEdgeLengthRads(1248026354864095231), 4)` gives `0.0015`.
#[scalar]
fn h3_exact_edge_length_rads(index: u64) -> Result<f64> {
    Ok(edge(index)?.length_rads())
}

fn between(first: [f64; 2], second: [f64; 2], distance: fn(LatLng, LatLng) -> f64) -> f64 {
    match (position(first[0], first[1]), position(second[0], second[1])) {
        (Ok(first), Ok(second)) => distance(first, second),
        _ => f64::NAN,
    }
}

/// The metres between two positions.
/// Example: `round(h3PointDistM(0, 0, 1, 0))` gives `111195`.
#[scalar]
fn h3_point_dist_m(latitude: f64, longitude: f64, other_latitude: f64, other_longitude: f64) -> f64 {
    between([latitude, longitude], [other_latitude, other_longitude], LatLng::distance_m)
}

/// The kilometres between two positions.
/// Example: `round(h3PointDistKm(0, 0, 1, 0))` gives `111`.
#[scalar]
fn h3_point_dist_km(latitude: f64, longitude: f64, other_latitude: f64, other_longitude: f64) -> f64 {
    between([latitude, longitude], [other_latitude, other_longitude], LatLng::distance_km)
}

/// The radians between two positions.
/// Example: `round(h3PointDistRads(0, 0, 90, 0), 2)` gives `1.57`.
#[scalar]
fn h3_point_dist_rads(latitude: f64, longitude: f64, other_latitude: f64, other_longitude: f64) -> f64 {
    between([latitude, longitude], [other_latitude, other_longitude], LatLng::distance_rads)
}

/// The steps from one cell to another, or -1 if they differ in resolution, lie far apart or have a pentagon between.
/// Example: `h3Distance(599508008522743807, 599506957329498111)` gives `1`.
#[scalar]
fn h3_distance(start: u64, end: u64) -> Result<i64> {
    Ok(cell(start)?.grid_distance(cell(end)?).map_or(-1, i64::from))
}
