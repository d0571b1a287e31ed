//! Taking a series apart into its seasons and its trend.

use base::{Result, bail, error, watch};
use column::{Column, DataType};
use expr::{Call, Function, Kernel, scalar};

use crate::arrays::{offsets_of, ranges, stored_elements};
use crate::binding::is_unsigned;

pub const FUNCTIONS: &[Function] = &[SERIES_DECOMPOSE_STL];

/// Four arrays for an array of values and a period, by STL: the seasons, the trend, the rest, and the sum of the first two.
/// Example: `round(seriesDecomposeSTL([1, 3, 1, 3, 1, 3], 2)[2][1])` gives `2`.
#[scalar(name = "seriesDecomposeSTL")]
fn series_decompose_stl(call: &Call) -> Result<Kernel> {
    const PARTS: usize = 4;
    call.expect_count(2..=2)?;
    call.expect(0, "an array of numbers", |given| matches!(given, DataType::Array(value) if value.is_number()))?;
    call.expect(1, "an unsigned integer", is_unsigned)?;
    let floats = DataType::array(DataType::FLOAT32);
    let kernel = Kernel::new(DataType::array(floats.clone()), |args| {
        let range = ranges(args, 0);
        let inner_offsets = offsets_of((0..args.rows()).flat_map(|row| [range(row).len(); PARTS]))?;
        let mut parts = Vec::<f32>::new();
        for (row, &period) in args.numbers::<u64>(1).iter().enumerate() {
            let series = &stored_elements(args, 0).values::<f32>()[range(row)];
            if series.len() < 4 || period as usize > series.len() / 2 {
                bail!(BadArguments, "a series needs at least four values and two periods to be decomposed");
            }
            let fit =
                stlrs::Stl::fit(series, (period as usize).max(2)).map_err(|cause| error!(BadArguments, "{cause}"))?;
            parts.extend([fit.seasonal(), fit.trend(), fit.remainder()].into_iter().flatten());
            parts.extend(fit.seasonal().iter().zip(fit.trend()).map(|(season, trend)| season + trend));
            watch::check()?;
        }
        Ok(Column::lists(offsets_of((0..args.rows()).map(|_| PARTS))?, Column::lists(inner_offsets, parts.into())))
    });
    Ok(kernel.casting([floats, DataType::UINT64]))
}
