//! Sorting vectors into clusters.

use base::{Result, bail};
use column::DataType;
use expr::{Call, Function, Kernel, scalar};

use super::{ranges, stored_elements};

pub const FUNCTIONS: &[Function] = &[ASSIGN_CENTROID];

/// The position, from 0, of the vector in a constant array that is nearest to a given one.
/// Example: `assignCentroid([4., 4.], [[0., 0.], [5., 5.]])` gives `1`.
#[scalar]
fn assign_centroid(call: &Call) -> Result<Kernel> {
    call.expect_count(2..=2)?;
    let is_vector = |given: &DataType| matches!(given, DataType::Array(coordinate) if coordinate.is_float());
    call.expect(0, "an array of floats", is_vector)?;
    if call.types()[1].is_string() {
        bail!(NotImplemented, "assignCentroid with the name of a dictionary is not implemented");
    }
    call.expect(1, "an array of arrays of floats", |given| given.element().is_some_and(is_vector))?;
    if call.expect_constant(1)?.value.elements().is_empty() {
        bail!(BadArguments, "assignCentroid needs at least one centroid");
    }
    let vector_type = DataType::array(DataType::FLOAT32);
    let kernel = Kernel::new(DataType::UINT32, |args| {
        let range = ranges(args, 0);
        let centroids = stored_elements(args, 1).as_lists();
        let centroids =
            Vec::from_iter(ranges(args, 1)(0).map(|at| &centroids.values.values::<f32>()[centroids.range(at)]));
        let nearest = |row: usize| {
            let vector = &stored_elements(args, 0).values::<f32>()[range(row)];
            if centroids.iter().any(|centroid| centroid.len() != vector.len()) {
                bail!(SizesOfArraysDontMatch, "a vector and a centroid differ in length");
            }
            base::watch::check_time()?;
            let distance = |centroid: &&[f32]| centroid.iter().zip(vector).map(|(a, b)| (a - b).powi(2)).sum::<f32>();
            let ranked = (0_u32..).zip(centroids.iter().map(distance));
            Ok(ranked.min_by(|left, right| left.1.total_cmp(&right.1)).map_or(0, |nearest| nearest.0))
        };
        Ok((0..args.rows()).map(nearest).collect::<Result<Vec<_>>>()?.into())
    });
    Ok(kernel.casting([vector_type.clone(), DataType::array(vector_type)]))
}
