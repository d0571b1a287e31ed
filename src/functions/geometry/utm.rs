//! The Universal Transverse Mercator grid over WGS 84, and MGRS, which names its squares.
//!
//! The projection is Krüger's series, which is right to a millimetre within a zone. It is written out here since
//! `geoToUTM` may be told the zone, which the crates that also know MGRS always choose themselves.

use base::{Result, bail, error};
use column::{Column, DataType, Strings};
use expr::function::row::Output;
use expr::{Call, Function, Kernel, scalar};

use crate::binding::named_floats;

pub const FUNCTIONS: &[Function] = &[GEO_TO_UTM, UTM_TO_GEO, GEO_TO_MGRS, MGRS_TO_GEO];

/// The third flattening of the ellipsoid.
const N: f64 = 1.0 / (2.0 * 298.257_223_563 - 1.0);
const N2: f64 = N * N;
const N3: f64 = N * N2;
/// The metres on the grid for a radian along the central meridian.
const SCALE: f64 = 0.9996 * 6_378_137.0 / (1.0 + N) * (1.0 + N2 / 4.0 + N2 * N2 / 64.0);
const ONTO_GRID: [f64; 3] =
    [N / 2.0 - N2 * 2.0 / 3.0 + N3 * 5.0 / 16.0, N2 * 13.0 / 48.0 - N3 * 3.0 / 5.0, N3 * 61.0 / 240.0];
const OFF_GRID: [f64; 3] = [-N / 2.0 + N2 * 2.0 / 3.0 - N3 * 37.0 / 96.0, -N2 / 48.0 - N3 / 15.0, -N3 * 17.0 / 480.0];
const FALSE_EASTING: f64 = 500_000.0;
const SOUTHERN_FALSE_NORTHING: f64 = 10_000_000.0;

/// Eight degrees of latitude each, from 80° south. The last has twelve.
const BANDS: &[u8; 20] = b"CDEFGHJKLMNPQRSTUVWX";
/// The side of a square that MGRS names by two letters.
const SQUARE: f64 = 100_000.0;
/// Three zones in turn have eight of them for their columns of squares.
const COLUMNS: &[u8; 24] = b"ABCDEFGHJKLMNPQRSTUVWXYZ";
const ROWS: &[u8; 20] = b"ABCDEFGHJKLMNPQRSTUV";

#[derive(Clone, Copy)]
struct GridPoint {
    easting: f64,
    northing: f64,
    zone: u8,
    band: u8,
}

/// Its terms are at twice, four and six times the angles. Each follows from the one before by the formulas for sums,
/// which need the sine and cosine of `2 * north` and the exponential of `2 * east`.
fn series(coefficients: [f64; 3], (north, east): (f64, f64), turn: (f64, f64), step_growth: f64) -> (f64, f64) {
    let (step_sine, step_cosine) = turn;
    let (mut sine, mut cosine, mut growth) = (0.0, 1.0, 1.0);
    coefficients.into_iter().fold((north, east), |sum, coefficient| {
        (sine, cosine) = (sine * step_cosine + cosine * step_sine, cosine * step_cosine - sine * step_sine);
        growth *= step_growth;
        let (cosh, sinh) = ((growth + 1.0 / growth) / 2.0, (growth - 1.0 / growth) / 2.0);
        (sum.0 + coefficient * sine * cosh, sum.1 + coefficient * cosine * sinh)
    })
}

/// How far the isometric latitude of the ellipsoid falls short of the sphere's.
fn shortfall(sine_of_latitude: f64) -> f64 {
    const ECCENTRICITY_SQUARED: f64 = 4.0 * N / ((1.0 + N) * (1.0 + N));
    // This is e · atanh(e · sine), of whose series each term gains two digits.
    const TERMS: [f64; 7] = [1.0, 1.0 / 3.0, 1.0 / 5.0, 1.0 / 7.0, 1.0 / 9.0, 1.0 / 11.0, 1.0 / 13.0];
    let square = ECCENTRICITY_SQUARED * sine_of_latitude * sine_of_latitude;
    ECCENTRICITY_SQUARED * sine_of_latitude * TERMS.iter().rfold(0.0, |sum, term| sum * square + term)
}

/// The tangent of the latitude on a sphere that the ellipsoid is mapped to without a change of angles.
fn conformal_tangent(latitude: f64) -> f64 {
    let (sine, cosine) = latitude.sin_cos();
    let small = shortfall(sine);
    let sinh = small * (1.0 + small * small / 6.0 * (1.0 + small * small / 20.0));
    (sine * (1.0 + sinh * sinh).sqrt() - sinh) / cosine
}

fn central_meridian(zone: u8) -> f64 {
    f64::from(zone) * 6.0 - 183.0
}

fn false_northing(band: u8) -> f64 {
    if band < b'N' { SOUTHERN_FALSE_NORTHING } else { 0.0 }
}

fn expect_zone(zone: i64) -> Result<u8> {
    if !(1..=60).contains(&zone) {
        bail!(ArgumentOutOfBound, "a UTM zone is from 1 to 60, not {zone}");
    }
    Ok(zone as u8)
}

impl GridPoint {
    fn at(longitude: f64, latitude: f64, zone: Option<i64>) -> Result<Self> {
        if !(-180.0..=180.0).contains(&longitude) || !(-80.0..=84.0).contains(&latitude) {
            bail!(ArgumentOutOfBound, "UTM does not reach the longitude {longitude} and the latitude {latitude}");
        }
        let band = BANDS[(((latitude + 80.0) / 8.0) as usize).min(BANDS.len() - 1)];
        let zone = match (zone, band, longitude) {
            (Some(zone), ..) => expect_zone(zone)?,
            // Southern Norway and Svalbard have wider zones.
            (_, b'V', 3.0..12.0) => 32,
            (_, b'X', 0.0..42.0) => 31 + 2 * ((longitude + 3.0) / 12.0) as u8,
            _ => (1 + ((longitude + 180.0) / 6.0) as u8).min(60),
        };
        let (sine, cosine) = (longitude - central_meridian(zone)).to_radians().sin_cos();
        let tangent = conformal_tangent(latitude.to_radians());
        let secant = (1.0 + tangent * tangent).sqrt();
        let growth = (secant + sine) / (secant - sine);
        let norm = tangent * tangent + cosine * cosine;
        let turn = (2.0 * tangent * cosine / norm, (cosine * cosine - tangent * tangent) / norm);
        let (north, east) = series(ONTO_GRID, (tangent.atan2(cosine), growth.ln() / 2.0), turn, growth);
        Ok(Self { easting: FALSE_EASTING + SCALE * east, northing: false_northing(band) + SCALE * north, zone, band })
    }

    fn position(self) -> (f64, f64) {
        let north = (self.northing - false_northing(self.band)) / SCALE;
        let east = (self.easting - FALSE_EASTING) / SCALE;
        let (north, east) = series(OFF_GRID, (north, east), (2.0 * north).sin_cos(), (2.0 * east).exp());
        let isometric = (north.sin() / east.cosh()).atanh();
        // Each round gains two digits.
        let height = (0..7).fold(isometric.tanh(), |height, _| (isometric + shortfall(height)).tanh());
        let longitude = central_meridian(self.zone) + east.sinh().atan2(north.cos()).to_degrees();
        (longitude - 360.0 * (longitude / 360.0).round_ties_even(), height.asin().to_degrees())
    }
}

/// The easting, northing, zone and band of a longitude and a latitude. A third argument chooses the zone.
/// Example: `geoToUTM(15., 0.)` gives `(500000,0,33,'N')`.
#[scalar(name = "geoToUTM")]
fn geo_to_utm(call: &Call) -> Result<Kernel> {
    call.expect_count(2..=3)?;
    call.expect_each(..2, "a number", DataType::is_number)?;
    call.expect_each(2.., "an integer", DataType::is_integer)?;
    let names = ["easting", "northing", "zone", "band"].map(String::from);
    let types = [DataType::FLOAT64, DataType::FLOAT64, DataType::UINT8, DataType::FixedString(1)];
    let kernel = Kernel::new(DataType::named_tuple(names.into_iter().zip(types)), |args| {
        let (longitudes, latitudes) = (args.numbers(0), args.numbers(1));
        let zones = (args.columns().len() > 2).then(|| args.numbers::<i64>(2));
        let point = |row: usize| GridPoint::at(longitudes[row], latitudes[row], zones.map(|zones| zones[row]));
        let points = (0..args.rows()).map(point).collect::<Result<Vec<_>>>()?;
        let fields: [Column; 4] = [
            points.iter().map(|point| point.easting).collect(),
            points.iter().map(|point| point.northing).collect(),
            points.iter().map(|point| point.zone).collect(),
            Strings::from_iter(points.iter().map(|point| [point.band])).into(),
        ];
        Ok(Column::tuples(fields, args.rows()))
    });
    Ok(kernel.casting([DataType::FLOAT64, DataType::FLOAT64, DataType::INT64]))
}

/// The longitude and latitude of an easting and a northing in a zone. Last comes the band, or 1 for north and 0 for south.
/// Example: `UTMToGeo(500000, 0, 33, 'N')` gives `(15,0)`.
#[scalar(name = "UTMToGeo")]
fn utm_to_geo(call: &Call) -> Result<Kernel> {
    call.expect_count(4..=4)?;
    call.expect_each(..2, "a number", DataType::is_number)?;
    call.expect(2, "an integer", DataType::is_integer)?;
    call.expect(3, "a letter or an integer", |given| given.is_string() || given.is_integer())?;
    let kernel = Kernel::new(named_floats(&["longitude", "latitude"]), |args| {
        Result::collect(args.rows(), |row| {
            let band = match args.strings(3).get(row) {
                b"0" | b"false" => b'M',
                b"1" | b"true" => b'N',
                [letter] if BANDS.contains(&letter.to_ascii_uppercase()) => letter.to_ascii_uppercase(),
                other => bail!(BadArguments, "`{:.20}` is no UTM band or hemisphere", String::from_utf8_lossy(other)),
            };
            let zone = expect_zone(args.numbers(2)[row])?;
            Ok(GridPoint { easting: args.numbers(0)[row], northing: args.numbers(1)[row], zone, band }.position())
        })
    });
    Ok(kernel.casting([DataType::FLOAT64, DataType::FLOAT64, DataType::INT64, DataType::String]))
}

/// The letters of a zone's eight columns of squares, of which the first begins at an easting of one square.
fn columns(zone: u8) -> &'static [u8] {
    &COLUMNS[usize::from((zone - 1) % 3) * 8..][..8]
}

/// Where among the letters of the rows a zone has the equator.
fn first_row(zone: u8) -> usize {
    if zone.is_multiple_of(2) { 5 } else { 0 }
}

/// The MGRS square of a longitude and a latitude, with 5 or fewer digits for each axis.
/// Example: `geoToMGRS(16.37, 48.2, 2)` gives `33UXP0139`.
#[scalar(name = "geoToMGRS")]
fn geo_to_mgrs(longitude: f64, latitude: f64, digits: Option<i64>, out: &mut Vec<u8>) -> Result<()> {
    let Ok(digits @ 0..=5) = usize::try_from(digits.unwrap_or(5)) else {
        bail!(ArgumentOutOfBound, "MGRS has from 0 to 5 digits for each axis")
    };
    let GridPoint { easting, northing, zone, band } = GridPoint::at(longitude, latitude, None)?;
    out.extend(zone.to_string().bytes());
    let column = columns(zone)[((easting / SQUARE) as usize).clamp(1, 8) - 1];
    out.extend([band, column, ROWS[((northing / SQUARE) as usize + first_row(zone)) % ROWS.len()]]);
    for metres in [easting, northing] {
        out.extend(format!("{:05}", (metres % SQUARE) as u32).bytes().take(digits));
    }
    Ok(())
}

/// The longitude and latitude of the middle of an MGRS square.
/// Example: `round(MGRSToGeo('33U XP 01 39').latitude, 1)` gives `48.2`.
#[scalar(name = "MGRSToGeo")]
fn mgrs_to_geo(call: &Call) -> Result<Kernel> {
    call.expect_count(1..=1)?;
    call.expect(0, "a string", DataType::is_string)?;
    Ok(Kernel::new(named_floats(&["longitude", "latitude"]), |args| {
        Result::collect(args.rows(), |row| {
            let text = String::from_utf8_lossy(args.strings(0).get(row));
            let compact =
                text.replace(|letter: char| letter.is_whitespace() || letter == '\0', "").to_ascii_uppercase();
            let middle = middle_of_square(compact.as_bytes()).map(GridPoint::position);
            middle.ok_or_else(|| error!(BadArguments, "`{text:.40}` is not an MGRS square"))
        })
    }))
}

fn middle_of_square(text: &[u8]) -> Option<GridPoint> {
    let number = |digits: &[u8]| digits.iter().fold(0.0, |number, digit| 10.0 * number + f64::from(digit - b'0'));
    let find = |letters: &[u8], letter: u8| letters.iter().position(|&known| known == letter);
    let (zone, rest) = text.split_at(text.iter().take(2).take_while(|digit| digit.is_ascii_digit()).count());
    let zone = expect_zone(number(zone) as i64).ok()?;
    let (&[band, column, row], digits) = rest.split_first_chunk()?;
    if digits.len() > 10 || digits.len() % 2 == 1 || !digits.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let (east, north) = digits.split_at(digits.len() / 2);
    let within = |digits: &[u8]| (number(digits) + 0.5) * SQUARE / 10f64.powi(digits.len() as i32);
    let easting = (1 + find(columns(zone), column)?) as f64 * SQUARE + within(east);
    let northing = (find(ROWS, row)? as f64 - first_row(zone) as f64) * SQUARE + within(north);
    // The letters of the rows come round again, so the band tells which round is meant.
    let period = ROWS.len() as f64 * SQUARE;
    let of_band = GridPoint::at(central_meridian(zone), find(BANDS, band)? as f64 * 8.0 - 76.0, None).ok()?.northing;
    Some(GridPoint { easting, northing: northing + period * ((of_band - northing) / period).round(), zone, band })
}
