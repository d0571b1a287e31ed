//! The least and the greatest value of each column of a result, for the setting `extremes`.

use std::sync::Arc;

use base::Result;
use column::{Chunk, ColumnBuilder, Field, Header, Value};
use parking_lot::Mutex;
use pipeline::{Pipe, Transform};

/// Empty until there is a row.
#[derive(Clone, Default)]
pub struct Extremes(Arc<Mutex<Vec<[Value; 2]>>>);

impl Extremes {
    pub fn watch(&self, pipe: Pipe) -> Pipe {
        let header = pipe.header().clone();
        pipe.add_transform(header, |_| Box::new(self.clone()))
    }

    pub fn rows(&self, header: &Header) -> Option<Chunk> {
        let columns = self.0.lock();
        let column = |(field, pair): (&Field, &[Value; 2])| match field.data_type.is_mixed() {
            // Values of different types have no order.
            true => field.data_type.default_column(2),
            false => ColumnBuilder::from_values(&field.data_type, pair),
        };
        let columns = Vec::from_iter(header.iter().zip(&*columns).map(column));
        (!columns.is_empty()).then(|| Chunk::new(columns, 2))
    }
}

/// NULL and NaN count only if there is nothing else.
fn rank(value: &Value) -> u8 {
    if value.is_null() { 0 } else { 2 - u8::from(value.as_float().is_some_and(f64::is_nan)) }
}

impl Transform for Extremes {
    fn name(&self) -> String {
        "ExtremesTransform".into()
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        let mut known = self.0.lock();
        if known.is_empty() && !chunk.is_empty() {
            known.extend(chunk.columns.iter().map(|column| [column.value(0), column.value(0)]));
        }
        for (column, [least, greatest]) in chunk.columns.iter().zip(&mut *known) {
            for value in (0..chunk.rows).map(|row| column.value(row)) {
                if (rank(least), &value) < (rank(&value), least) {
                    least.clone_from(&value);
                }
                if (rank(greatest), &*greatest) < (rank(&value), &value) {
                    *greatest = value;
                }
            }
        }
        Ok(chunk)
    }
}
