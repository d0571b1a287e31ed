//! Reading a snapshot. What the log says of each file is tried against the filters before the file is opened.

use std::path::PathBuf;
use std::sync::Arc;

use base::{Cancellation, Code, FormatSettings, Result};
use column::{ColumnBuilder, DataType, Field, Header, Mask, Scalar};
use expr::{ColumnId, Expr};
use granula_io::Store;
use pipeline::Pipe;

use super::fragment::LakeFragment;
use super::{DataFile, Folder, Lake, Snapshot};
use crate::file::{ROW_NUMBER, virtual_columns};
use crate::parallel::map_in_parallel;
use table::scan::{self, possibility};
use table::{Bounds, Fragment, ScanRequest, Table};

const MAX_OPEN_FILES: usize = 64;

pub(crate) struct LakeTable {
    lake: Lake,
    store: Arc<dyn Store>,
    root: PathBuf,
    cancellation: Cancellation,
    snapshot: Snapshot,
    header: Header,
}

impl LakeTable {
    pub fn open(
        lake: Lake,
        store: Arc<dyn Store>,
        root: PathBuf,
        settings: &FormatSettings,
        cancellation: Cancellation,
    ) -> Result<Self> {
        let snapshot = lake.snapshot(Folder { store: &*store, root: &root, cancellation: &cancellation }, settings)?;
        let own = snapshot.columns.iter().map(|column| Field::new(&column.name, column.data_type.clone()));
        let is_free = |field: &Field| snapshot.columns.iter().all(|column| column.name != field.name);
        let of_files = virtual_columns().into_iter().filter(|field| field.name != ROW_NUMBER);
        let header = own.chain(of_files.filter(is_free)).collect();
        Ok(Self { lake, store, root, cancellation, snapshot, header })
    }

    /// The bounds of a column in a whole file.
    fn bounds(&self, file: &DataFile, position: usize) -> Option<Bounds> {
        let column = self.snapshot.columns.get(position)?;
        if let Some((_, value)) = file.partition.iter().find(|key| key.0 == position) {
            return Some(Bounds::of_constant(&Scalar::new(value.clone(), column.data_type.clone()), 1));
        }
        let (min, max) = file.statistics.range(column).filter(|(min, max)| min <= max)?;
        let [min, max] = [min, max].map(|bound| ColumnBuilder::from_values(column.data_type.value_type(), [bound]));
        Some(Bounds { min, max, has_value: Mask::filled(1, true), has_null: Mask::filled(1, true) })
    }

    fn matching_files(&self, filters: &[Expr]) -> Result<Vec<&DataFile>> {
        let mut files = Vec::from_iter(&self.snapshot.files);
        for filter in filters {
            let may_match = |file: &&DataFile| {
                Ok(possibility(filter, 1, &|id| Ok(self.bounds(file, id.index())))?.may_be_true.any())
            };
            let verdicts = files.iter().map(may_match).collect::<Result<Mask>>()?;
            files = verdicts.ones().map(|position| files[position]).collect();
        }
        Ok(files)
    }

    fn open_files(&self, files: &[&DataFile]) -> Result<Vec<Arc<dyn Fragment>>> {
        let folder = Folder { store: &*self.store, root: &self.root, cancellation: &self.cancellation };
        let open = |file: &&DataFile| {
            let stays_open = files.len() <= MAX_OPEN_FILES;
            let fragment = LakeFragment::open(folder, file, &self.snapshot.columns, &self.header, stays_open);
            fragment.map(|fragment| Arc::new(fragment) as Arc<dyn Fragment>).map_err(|error| match error.code() {
                Code::FileDoesntExist => error.with_hint("this version of the table needs it: was it cleaned away?"),
                _ => error,
            })
        };
        let mut fragments = map_in_parallel(files.iter().collect(), self.store.is_remote(), open)
            .into_iter()
            .collect::<Result<Vec<_>>>()?;
        fragments.retain(|fragment| fragment.rows() > 0);
        Ok(fragments)
    }
}

impl Table for LakeTable {
    fn engine(&self) -> &str {
        match self.lake {
            Lake::Delta => "DeltaLake",
            Lake::Iceberg => "Iceberg",
        }
    }

    fn header(&self) -> Header {
        self.header.clone()
    }

    fn is_hidden(&self, column: usize) -> bool {
        column >= self.snapshot.columns.len()
    }

    fn estimated_rows(&self) -> Option<u64> {
        self.snapshot.files.iter().try_fold(0u64, |rows, file| rows.checked_add(file.rows?))
    }

    fn read(&self, mut request: ScanRequest) -> Result<Pipe> {
        // The planner filters the rows once more, so only a condition that is safe to try twice is used here.
        request.filters.retain(|filter| !filter.is_volatile());
        let files = self.matching_files(&request.filters)?;
        request.filters.retain(|filter| !filter.can_fail());
        request.limit = None;
        if files.iter().any(|file| !file.deletes.is_empty()) {
            // The column after the last tells the rows that are not deleted.
            request.filters.push(Expr::column(ColumnId(self.header.len() as u32), DataType::UINT8));
        }
        scan::read(self.engine(), &self.header, &self.open_files(&files)?, request)
    }
}
