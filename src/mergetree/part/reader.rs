//! Reading a part. Metadata is read when it is first needed, and kept.

use std::fs::File;
use std::io::ErrorKind;
use std::mem::discriminant;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use base::{Code, Error, Result, error};
use column::{Column, DataType, Mask};
use rustix::buffer::spare_capacity;
use rustix::io::{pread, retry_on_intr};
use table::{Bounds, ColumnCursor, ColumnPath, Subcolumn};

use super::shredded::{Contents, Piece};
use super::{ColumnEntry, Extent, Footer, MAGIC, SEVERAL_ZONES, Sketch, bounds, checksum, computed};
use crate::directory::{PartInfo, Snapshot, StagedPart};
use crate::encoding::{self, Decoder, Input, expect_room, malformed};
use crate::schema::Storage;
use crate::{Schema, SkipIndex};

/// A longer read first checks the file's real size, so that a damaged length cannot take much memory.
const TRUSTED_BYTES: u64 = 16 << 20;

/// Columns are named by their position in the schema.
pub struct Part {
    pub info: PartInfo,
    pub schema: Arc<Schema>,
    /// The first row of each granule, and then the number of rows.
    pub granule_starts: Vec<usize>,
    /// The first granule of each segment, and then the number of granules.
    pub segment_starts: Vec<usize>,
    file: Arc<PartFile>,
    pub(super) footer: Footer,
    columns: Vec<LazyColumn>,
    primary_index: OnceLock<Result<Vec<Column>>>,
}

#[derive(Default)]
struct LazyColumn {
    pieces: OnceLock<Result<Vec<Extent>>>,
    bounds: OnceLock<Result<Option<Bounds>>>,
}

/// The file is opened for each read, since a table may have more parts than a process may have open files.
pub(super) struct PartFile {
    path: PathBuf,
    /// The part of a projection has none.
    name: Option<String>,
    len: u64,
    /// Keeps the file from being removed.
    snapshot: Snapshot,
}

/// What a part says of the table as it was when the part was written.
pub struct PartOrigin {
    pub definition: String,
    /// The id of each declared column that it stores, in the order of the definition.
    pub column_ids: Vec<u32>,
    /// The time zone in which its keys were computed, if one matters and there was just one.
    pub zone: Option<String>,
}

impl PartOrigin {
    pub fn read(snapshot: &Snapshot, info: &PartInfo) -> Result<Self> {
        let file = PartFile::new(snapshot, info);
        Self::of(&file, &file.parse(info.footer, Footer::read)?)
    }

    pub(super) fn of(file: &PartFile, footer: &Footer) -> Result<Self> {
        let declared = footer.columns.iter().filter(|column| column.id < Schema::FIRST_COMPUTED_ID);
        Ok(Self {
            definition: String::from_utf8_lossy(&file.read(footer.definition)?).into_owned(),
            column_ids: declared.map(|column| column.id).collect(),
            zone: Some(footer.zone.clone()).filter(|zone| !zone.is_empty() && zone != SEVERAL_ZONES),
        })
    }
}

impl PartFile {
    pub(super) fn new(snapshot: &Snapshot, info: &PartInfo) -> Self {
        let name = (info.first_block > 0).then(|| info.name());
        Self { path: snapshot.part_path(info), name, len: info.bytes, snapshot: snapshot.clone() }
    }

    pub(super) fn staged(part: &StagedPart) -> Self {
        Self { path: part.path.clone(), ..Self::new(&Snapshot::default(), &part.info) }
    }

    pub(super) fn damaged(&self, cause: Error) -> Error {
        if matches!(cause.code(), Code::UnknownFormatVersion | Code::MemoryLimitExceeded) {
            return cause.context(format!("in the part `{}`", self.path.display()));
        }
        let code = if cause.code() == Code::ChecksumDoesntMatch { cause.code() } else { Code::CorruptedData };
        let hint = match &self.name {
            Some(name) => format!("restore the file, or give up its rows with ALTER TABLE ... DROP PART '{name}'"),
            None => "if it is the part of a projection, ALTER TABLE ... MATERIALIZE PROJECTION makes it anew".into(),
        };
        Error::new(code, format!("the part `{}` is damaged: {}", self.path.display(), cause.message())).with_hint(hint)
    }

    pub(super) fn read(&self, extent: Extent) -> Result<Vec<u8>> {
        if extent.offset.saturating_add(extent.len) > self.len {
            return Err(self.damaged(malformed("place")));
        }
        let mut bytes = Vec::new();
        let read = |file: File| {
            let is_large = extent.len > TRUSTED_BYTES;
            let wanted = if is_large { extent.len.min(file.metadata()?.len()) } else { extent.len } as usize;
            bytes.reserve_exact(wanted);
            // The standard library would either clear the vector first, or fill it in many small reads.
            while bytes.len() < wanted {
                let offset = extent.offset + bytes.len() as u64;
                if retry_on_intr(|| pread(&file, spare_capacity(&mut bytes), offset))? == 0 {
                    break;
                }
            }
            bytes.truncate(wanted);
            Ok(bytes.len())
        };
        let len = File::open(&self.path).and_then(read).map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => self.damaged(error!(CorruptedData, "the file is missing")),
            _ => Error::io(Code::CannotReadAllData, format_args!("cannot read `{}`", self.path.display()), cause),
        })?;
        if len as u64 != extent.len {
            return Err(self.damaged(error!(CorruptedData, "it is cut short")));
        }
        if checksum(&bytes) != extent.checksum {
            let len = extent.len;
            let offset = extent.offset;
            return Err(self.damaged(error!(ChecksumDoesntMatch, "the {len} bytes at {offset} fail their checksum")));
        }
        Ok(bytes)
    }

    pub(super) fn parse<T>(&self, extent: Extent, parse: impl FnOnce(&mut Input) -> Result<T>) -> Result<T> {
        parse(&mut Input::new(self.read(extent)?)).map_err(|cause| self.damaged(cause))
    }
}

fn cached<T>(cell: &OnceLock<Result<T>>, load: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get_or_init(load).as_ref().map_err(Clone::clone)
}

impl Part {
    pub fn open(snapshot: &Snapshot, info: &PartInfo, schema: Arc<Schema>) -> Result<Self> {
        Self::in_file(PartFile::new(snapshot, info), info, schema)
    }

    /// Opens another part of the same snapshot.
    pub fn open_beside(&self, info: &PartInfo, schema: Arc<Schema>) -> Result<Self> {
        Self::open(&self.file.snapshot, info, schema)
    }

    /// It must not outlive the staged part.
    pub fn open_staged(part: &StagedPart, schema: Arc<Schema>) -> Result<Self> {
        Self::in_file(PartFile::staged(part), &part.info, schema)
    }

    fn in_file(file: PartFile, info: &PartInfo, schema: Arc<Schema>) -> Result<Self> {
        let file = Arc::new(file);
        let footer = file.parse(info.footer, Footer::read)?;
        expect_room(footer.segments.iter().map(|rows| rows.div_ceil(footer.granule_rows)).sum())
            .map_err(|cause| file.damaged(cause))?;
        let mut granule_starts = Vec::new();
        let mut segment_starts = vec![0];
        let mut rows = 0;
        for segment_rows in &footer.segments {
            granule_starts.extend((rows..rows + segment_rows).step_by(footer.granule_rows));
            segment_starts.push(granule_starts.len());
            rows += segment_rows;
        }
        if (rows as u64, granule_starts.len() as u64) != (info.rows, info.granules) || rows == 0 {
            return Err(file.damaged(error!(CorruptedData, "its rows are not those that the manifest counts")));
        }
        granule_starts.push(rows);
        let info = info.clone();
        let columns = schema.columns.iter().map(|_| LazyColumn::default()).collect();
        Ok(Self { info, schema, granule_starts, segment_starts, file, footer, columns, primary_index: OnceLock::new() })
    }

    /// See [`Lineage::oldest_file`](super::Lineage::oldest_file).
    pub fn oldest_file(&self) -> u64 {
        Some(self.footer.lineage.oldest_file).filter(|&file| file != 0).unwrap_or(self.info.file)
    }

    pub fn segments(&self) -> usize {
        self.footer.segments.len()
    }

    pub fn granules(&self, segment: usize) -> Range<usize> {
        self.segment_starts[segment]..self.segment_starts[segment + 1]
    }

    pub fn segment_rows(&self, segment: usize) -> Range<usize> {
        self.granule_starts[self.segment_starts[segment]]..self.granule_starts[self.segment_starts[segment + 1]]
    }

    pub fn granule_rows(&self) -> usize {
        self.footer.granule_rows
    }

    /// The time zone in which its keys were computed.
    pub fn zone(&self) -> &str {
        &self.footer.zone
    }

    /// Whether it has every column and skip index, and in the form, that a new part would.
    pub fn is_complete(&self) -> bool {
        let mut indexes = self.schema.skip_indexes.iter().filter(|index| index.is_stored());
        (0..self.columns.len()).all(|column| self.stores_as(column, &self.schema.storage(column)))
            && indexes.all(|index| self.index_extent(index).is_some())
    }

    fn data_type(&self, column: usize) -> &DataType {
        &self.schema.columns[column].field.data_type
    }

    fn find(&self, column: usize) -> Option<&ColumnEntry> {
        let stored = &self.schema.columns[column];
        let entries = &self.footer.columns;
        entries.get(column).into_iter().chain(entries).find(|entry| entry.id == stored.id)
    }

    /// It lacks those that were added later.
    pub fn has_column(&self, column: usize) -> bool {
        self.find(column).is_some()
    }

    fn storage(&self, column: usize) -> Storage {
        if self.footer.version == 1 { Storage::Encoded } else { self.schema.storage(column) }
    }

    /// Whether it has the column, and in that form.
    pub(super) fn stores_as(&self, column: usize, storage: &Storage) -> bool {
        self.has_column(column) && discriminant(&self.storage(column)) == discriminant(storage)
    }

    fn entry(&self, column: usize) -> Result<&ColumnEntry> {
        self.find(column).ok_or_else(|| self.file.damaged(malformed("list of columns")))
    }

    pub fn column_bytes(&self, column: usize) -> u64 {
        self.find(column).map_or(0, |entry| entry.bytes)
    }

    pub fn plain_bytes(&self, column: usize) -> u64 {
        self.find(column).map_or(0, |entry| entry.plain_bytes)
    }

    fn piece_extent(&self, segment: usize, column: usize) -> Result<Extent> {
        let extents = cached(&self.columns[column].pieces, || {
            let entry = self.entry(column)?;
            if entry.type_name != self.data_type(column).to_string() {
                return Err(self.file.damaged(error!(CorruptedData, "a column has the type {}", entry.type_name)));
            }
            self.file.parse(entry.pieces, |input| (0..self.segments()).map(|_| Extent::read(input)).collect())
        })?;
        Ok(extents[segment])
    }

    /// The encoded rows of one column of one segment, or the contents if it is shredded.
    pub fn piece(&self, segment: usize, column: usize) -> Result<Vec<u8>> {
        self.file.read(self.piece_extent(segment, column)?)
    }

    /// `None` unless the part stores the column by path and type.
    pub(crate) fn shredded(&self, segment: usize, column: usize) -> Result<Option<Piece>> {
        if !self.stores_as(column, &Storage::Shredded) {
            return Ok(None);
        }
        let place = self.piece_extent(segment, column)?;
        let contents = self.file.parse(place, |input| Contents::read(input, place))?;
        Ok(Some(Piece { file: self.file.clone(), contents, rows: self.footer.segments[segment] }))
    }

    /// The bytes that stand before the contents of a shredded piece.
    pub(super) fn streams(&self, segment: usize, column: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for stream in self.shredded(segment, column)?.iter().flat_map(|piece| piece.contents.streams()) {
            bytes.append(&mut self.file.read(stream)?);
        }
        Ok(bytes)
    }

    pub fn cursor(&self, segment: usize, column: usize) -> Result<Box<dyn ColumnCursor>> {
        self.cursor_for(segment, column, None)
    }

    pub fn subcolumn_cursor(&self, segment: usize, subcolumn: &Subcolumn) -> Result<Box<dyn ColumnCursor>> {
        computed::cursor(&subcolumn.value, |column| self.cursor_for(segment, column, Some(&subcolumn.path)))
    }

    /// Of JSON, it may give just the path that is `wanted`.
    fn cursor_for(&self, segment: usize, column: usize, wanted: Option<&ColumnPath>) -> Result<Box<dyn ColumnCursor>> {
        if !self.has_column(column) {
            let default = self.schema.columns[column].default.clone()?;
            return computed::cursor(&default, |input| self.cursor(segment, input));
        }
        if let Storage::Within(subcolumn) = self.storage(column) {
            return self.subcolumn_cursor(segment, &subcolumn);
        }
        let data_type = self.data_type(column);
        if let Some(piece) = self.shredded(segment, column)? {
            return if data_type.is_mixed() { piece.mixed_cursor() } else { piece.objects_cursor(wanted) };
        }
        let decoder = Decoder::of_piece(self.piece(segment, column)?, data_type, self.footer.segments[segment]);
        Ok(Box::new(Cursor { decoder: decoder.map_err(|cause| self.file.damaged(cause))?, file: self.file.clone() }))
    }

    /// Some `rows` of a column, as one column for each segment that they lie in.
    pub fn read(&self, column: usize, rows: Range<usize>) -> Result<Vec<Column>> {
        self.read_through(rows, |segment| self.cursor(segment, column))
    }

    /// Like [`Part::read`], with the cursor that `open` gives for each segment.
    pub fn read_through(
        &self,
        rows: Range<usize>,
        open: impl Fn(usize) -> Result<Box<dyn ColumnCursor>>,
    ) -> Result<Vec<Column>> {
        let segment_of = |row| self.segment_starts.partition_point(|&granule| self.granule_starts[granule] <= row) - 1;
        let read = |segment: usize| {
            let Range { start, end } = self.segment_rows(segment);
            let rows = rows.start.max(start) - start..rows.end.min(end) - start;
            // A merge reads a little of many pieces, and must not keep them all.
            Ok(open(segment)?.read(rows, None)?.compact())
        };
        (segment_of(rows.start)..=segment_of(rows.end - 1)).map(read).collect()
    }

    pub fn bounds(&self, column: usize) -> Result<Option<&Bounds>> {
        let data_type = self.data_type(column);
        let granules = self.granule_starts.len() - 1;
        let load = || match data_type {
            _ if data_type.is_mixed() => self.mixed_bounds(column, ""),
            _ if !bounds::exist_for(data_type) || !self.has_column(column) => Ok(None),
            _ => self
                .file
                .parse(self.entry(column)?.bounds, |input| bounds::decode(input, data_type, granules).map(Some)),
        };
        cached(&self.columns[column].bounds, load).map(Option::as_ref)
    }

    pub fn sketch(&self, column: usize) -> Result<Sketch> {
        self.find(column).map_or(Ok(Sketch::default()), |entry| self.file.parse(entry.sketch, Sketch::decode))
    }

    /// For each column of the sorting key, the first and the last row of each granule in turn.
    pub fn primary_index(&self) -> Result<&Vec<Column>> {
        let keys = self.schema.sorting_key.iter();
        let rows = 2 * (self.granule_starts.len() - 1);
        let decode = |input: &mut Input| keys.map(|key| encoding::decode(input, self.data_type(key.0), rows)).collect();
        cached(&self.primary_index, || self.file.parse(self.footer.primary_index, decode))
    }

    fn index_extent(&self, index: &SkipIndex) -> Option<Extent> {
        self.footer.skip_indexes.iter().find(|stored| stored.0 == index.signature).map(|stored| stored.1)
    }

    /// A row for each granule, unless the part is older than the index.
    pub fn summaries(&self, index: &SkipIndex) -> Result<Option<Column>> {
        let decode = |input: &mut Input| encoding::decode(input, &index.summary_type(), self.granule_starts.len() - 1);
        self.index_extent(index).map(|extent| self.file.parse(extent, decode).map(Column::into_flat)).transpose()
    }

    /// Reads and decodes all that the schema has a use for, and what recovery would need.
    pub fn check(&self) -> Result<()> {
        for column in (0..self.columns.len()).filter(|&column| self.has_column(column)) {
            for segment in 0..self.segments() {
                self.cursor(segment, column)?.read(0..self.footer.segments[segment], None)?;
                self.streams(segment, column)?;
            }
            self.bounds(column)?;
            self.sketch(column)?;
        }
        self.primary_index()?;
        self.schema.skip_indexes.iter().try_for_each(|index| self.summaries(index).map(drop))?;
        let mut trailer = Vec::new();
        self.info.footer.write(&mut trailer);
        trailer.extend(MAGIC);
        let len = trailer.len() as u64;
        let trailer = Extent { offset: self.info.bytes.saturating_sub(len), len, checksum: checksum(&trailer) };
        [self.footer.definition, trailer].into_iter().try_for_each(|extent| self.file.read(extent).map(drop))
    }
}

struct Cursor {
    decoder: Decoder,
    file: Arc<PartFile>,
}

impl ColumnCursor for Cursor {
    fn read(&mut self, rows: Range<usize>, selection: Option<&Mask>) -> Result<Column> {
        self.decoder.read(rows, selection).map_err(|cause| self.file.damaged(cause))
    }

    fn read_lengths(&mut self, rows: Range<usize>, selection: Option<&Mask>) -> Result<Column> {
        self.decoder.keep_only_lengths();
        self.read(rows, selection)
    }
}
