//! Finding a cell, and what there is to tell of one.

use std::io::Write;

use base::settings::CoordinateOrder;
use base::{Result, bail, error};
use column::DataType;
use expr::function::row::Output;
use expr::{Call, Expr, Function, Kernel, scalar};
use h3o::{CellIndex, LatLng};

use super::{cell, corners, position, resolution};
use crate::binding::named_floats;

pub const FUNCTIONS: &[Function] = &[
    GEO_TO_H3,
    H3_TO_GEO,
    H3_TO_GEO_BOUNDARY,
    H3_TO_STRING,
    STRING_TO_H3,
    H3_IS_VALID,
    H3_IS_PENTAGON,
    H3_IS_RES_CLASS_III,
    H3_GET_RESOLUTION,
    H3_GET_BASE_CELL,
    H3_GET_FACES,
    H3_TO_PARENT,
    H3_TO_CENTER_CHILD,
];

/// The cell at a latitude and a longitude, in a resolution from 0 to 15. See `geotoh3_argument_order`.
/// Example: `geoToH3(48.2, 16.37, 5)` gives `599508008522743807`.
#[scalar]
fn geo_to_h3(call: &Call) -> Result<Expr> {
    call.expect_count(3..=3)?;
    call.expect_each(..2, "a number", DataType::is_number)?;
    call.expect(2, "an integer", DataType::is_integer)?;
    let mut arguments = call.arguments().to_vec();
    if call.settings.geotoh3_argument_order == CoordinateOrder::LongitudeFirst {
        arguments.swap(0, 1);
    }
    let kernel = Kernel::new(DataType::UINT64, |args| {
        let [latitudes, longitudes] = [0, 1].map(|index| args.numbers::<f64>(index));
        let resolutions = args.numbers::<i64>(2);
        Result::collect(args.rows(), |row| cell_at(latitudes[row], longitudes[row], resolutions[row]))
    });
    kernel.casting([DataType::FLOAT64, DataType::FLOAT64, DataType::INT64]).bind(call.name(), arguments)
}

fn cell_at(latitude: f64, longitude: f64, level: i64) -> Result<u64> {
    if latitude.abs() > 90.0 {
        bail!(ArgumentOutOfBound, "a latitude is from -90 to 90, not {latitude}");
    }
    Ok(position(latitude, longitude)?.to_cell(resolution(level)?).into())
}

/// The latitude and longitude of a cell's centre. See `h3togeo_lon_lat_result_order`.
/// Example: `round(h3ToGeo(599508008522743807).latitude)` gives `48`.
#[scalar]
fn h3_to_geo(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    call.expect(0, "an integer", DataType::is_integer)?;
    let is_longitude_first = call.settings.h3togeo_lon_lat_result_order;
    let names = if is_longitude_first { ["longitude", "latitude"] } else { ["latitude", "longitude"] };
    let kernel = Kernel::new(named_floats(&names), move |args| {
        let indexes = args.numbers::<u64>(0);
        Result::collect(args.rows(), |row| {
            let centre = LatLng::from(cell(indexes[row])?);
            Ok(if is_longitude_first { (centre.lng(), centre.lat()) } else { (centre.lat(), centre.lng()) })
        })
    });
    Ok(kernel.casting([DataType::UINT64]))
}

/// The corners of a cell, each as its latitude and longitude.
/// Example: `length(h3ToGeoBoundary(599508008522743807))` gives `6`.
#[scalar]
fn h3_to_geo_boundary(index: u64) -> Result<Vec<(f64, f64)>> {
    Ok(corners(cell(index)?.boundary()))
}

/// A cell in hexadecimal digits, as other programs write it.
/// Example: `h3ToString(599508008522743807)` gives `851e15b7fffffff`.
#[scalar]
fn h3_to_string(index: u64, out: &mut Vec<u8>) -> Result<()> {
    cell(index).map(|cell| _ = write!(out, "{cell:x}"))
}

/// The number that some hexadecimal digits spell, whether or not it is a cell.
/// Example: `stringToH3('851e15b7fffffff')` gives `599508008522743807`.
#[scalar]
fn string_to_h3(text: &[u8]) -> Result<u64> {
    let text = String::from_utf8_lossy(text);
    let digits = text.trim_end_matches('\0').trim().trim_start_matches("0x");
    // Other programs may write a letter for the type after the digits.
    let digits = digits.trim_end_matches(['L', 'l']);
    u64::from_str_radix(digits, 16).map_err(|_| error!(IllegalTypeOfArgument, "`{text:.40}` is not an H3 index"))
}

/// Tells whether a number names a cell.
/// Example: `h3IsValid(1)` gives `0`.
#[scalar]
fn h3_is_valid(index: u64) -> bool {
    CellIndex::try_from(index).is_ok()
}

/// Tells whether a cell has five sides.
/// Example: `h3IsPentagon(599508008522743807)` gives `0`.
#[scalar]
fn h3_is_pentagon(index: u64) -> Result<bool> {
    Ok(cell(index)?.is_pentagon())
}

/// Tells whether a cell's resolution is odd, in which the grid is turned against that of resolution 0.
/// Example: `h3IsResClassIII(599508008522743807)` gives `1`.
#[scalar(name = "h3IsResClassIII")]
fn h3_is_res_class_iii(index: u64) -> Result<bool> {
    Ok(cell(index)?.resolution().is_class3())
}

/// The resolution of a cell.
/// Example: `h3GetResolution(599508008522743807)` gives `5`.
#[scalar]
fn h3_get_resolution(index: u64) -> Result<u8> {
    Ok(cell(index)?.resolution().into())
}

/// The number, up to 121, of the cell of resolution 0 that a cell descends from.
/// Example: `h3GetBaseCell(599508008522743807)` gives `15`.
#[scalar]
fn h3_get_base_cell(index: u64) -> Result<u8> {
    Ok(cell(index)?.base_cell().into())
}

/// The faces of the grid's icosahedron that a cell lies on.
/// Example: `h3GetFaces(599508008522743807)` gives `[4]`.
#[scalar]
fn h3_get_faces(index: u64) -> Result<Vec<u8>> {
    Ok(cell(index)?.icosahedron_faces().iter().map(u8::from).collect())
}

/// The cell that holds a cell in a coarser resolution, or 0 for a finer one.
/// Example: `h3ToString(h3ToParent(599508008522743807, 2))` gives `821e17fffffffff`.
#[scalar]
fn h3_to_parent(index: u64, level: i64) -> Result<u64> {
    Ok(cell(index)?.parent(resolution(level)?).map_or(0, u64::from))
}

/// The cell in the middle of a cell in a finer resolution, or 0 for a coarser one.
/// Example: `h3ToString(h3ToCenterChild(599508008522743807, 6))` gives `861e15b47ffffff`.
#[scalar]
fn h3_to_center_child(index: u64, level: i64) -> Result<u64> {
    Ok(cell(index)?.center_child(resolution(level)?).map_or(0, u64::from))
}
