//! NumPy's files of one array, whose first dimension gives the rows. The `npyz` crate would add 10 crates to the build
//! for a header of three keys.

mod element;
mod header;
mod write;

use std::sync::Arc;
use std::task::Poll;

use base::{Result, bail};
use column::{Chunk, Field, Header};
use element::Element;
pub(crate) use header::MARK;
use header::Preamble;
pub(crate) use write::NpyWriter;

use super::Decoder;
use crate::read::Input;
use crate::{OpenOptions, Piece, Pieces, RowSchema};

const PIECE_BYTES: usize = 512 << 10;

struct Npy {
    name: String,
    header: Header,
    preamble: Preamble,
    /// For each column, its offset in a row and what it holds.
    columns: Vec<(usize, Element)>,
    row_bytes: usize,
}

pub(crate) fn open(input: Input, options: OpenOptions) -> Result<Arc<dyn RowSchema>> {
    let mut decoder = Decoder::new(input, options.name);
    let preamble = Preamble::read(&mut decoder).map_err(|error| decoder.locate(error))?;
    let row = preamble.row().map_err(|error| decoder.locate(error))?;
    let row_bytes = row.bytes();
    let members = match (row, options.structure) {
        (Element::Record(members, _), _) => members,
        (row, None) => vec![("array".to_owned(), 0, row)],
        (row, Some([declared])) => vec![(declared.name.clone(), 0, row)],
        (_, Some(_)) => bail!(BadArguments, "{} holds one column, and the structure has more", options.name),
    };
    let header = members.iter().map(|(name, _, element)| Field::new(name, element.data_type())).collect();
    let columns = members.into_iter().map(|(_, offset, element)| (offset, element)).collect();
    Ok(Arc::new(Npy { name: options.name.into(), header, preamble, columns, row_bytes }))
}

impl RowSchema for Npy {
    fn header(&self) -> &Header {
        &self.header
    }

    fn row_bytes(&self) -> u64 {
        self.row_bytes as u64
    }

    fn read(self: Arc<Self>, input: Input, columns: Vec<usize>) -> Result<Box<dyn Pieces>> {
        let mut decoder = Decoder::new(input, &self.name);
        Preamble::read(&mut decoder).map_err(|error| decoder.locate(error))?;
        Ok(Box::new(Pass { file: self, decoder, columns: columns.into(), next_row: 0, whole: None }))
    }
}

struct Pass {
    file: Arc<Npy>,
    decoder: Decoder<'static>,
    columns: Arc<[usize]>,
    next_row: usize,
    /// An array in Fortran's order has a part of each row everywhere, so it is held whole.
    whole: Option<Vec<u8>>,
}

impl Pass {
    /// The number of the next rows, and their bytes in C's order.
    fn next_rows(&mut self) -> Result<Option<(usize, Vec<u8>)>> {
        let Npy { preamble, row_bytes, .. } = &*self.file;
        let start = self.next_row;
        let rows = (PIECE_BYTES / row_bytes).max(1).min(preamble.rows() - start);
        self.next_row += rows;
        if rows == 0 {
            if !self.decoder.is_at_end()? {
                bail!(IncorrectData, "there is more after the array, as when several were saved to one file");
            }
            return Ok(None);
        }
        if !preamble.is_transposed() {
            return Ok(Some((rows, self.decoder.bytes((rows * row_bytes) as u64)?.to_vec())));
        }
        if self.whole.is_none() {
            self.whole = Some(self.decoder.bytes((preamble.rows() as u64).saturating_mul(*row_bytes as u64))?.to_vec());
        }
        Ok(self.whole.as_ref().map(|whole| (rows, preamble.in_row_order(whole, start..start + rows))))
    }
}

impl Pieces for Pass {
    fn next_piece(&mut self) -> Result<Poll<Option<Piece>>> {
        let next = self.next_rows().map_err(|error| self.decoder.locate(error))?;
        let file = self.file.clone();
        let columns = self.columns.clone();
        let decode = move |rows: usize, bytes: Vec<u8>| {
            let column = |&column: &usize| {
                let (offset, element) = &file.columns[column];
                element.column(&element.gather(&bytes, *offset, file.row_bytes))
            };
            let columns = columns.iter().map(column).collect::<Result<_>>();
            Ok(Chunk::new(columns.map_err(|error| error.context(format_args!("in {}", file.name)))?, rows))
        };
        Ok(Poll::Ready(next.map(|(rows, bytes)| Box::new(move || decode(rows, bytes)) as Piece)))
    }
}
