//! Changing the rows or columns of a table, by writing its parts anew.
//!
//! A part in which no row is affected is left alone. In the others, a piece whose values stay is copied without being
//! decoded. Keys never change, so neither does the order of rows.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use base::Result;
use column::{Chunk, Column};
use expr::{ColumnId, Evaluator, Expr};
use pipeline::PullingExecutor;
use table::{Fragment, ScanRequest, Table};

use crate::part::{Part, PartWriter, SEVERAL_ZONES, SourceSegment};
use crate::projection::add_projections;
use crate::{
    Directory, Manifest, MergeTree, PartInfo, Schema, Snapshot, StagedPart, Staging, StoredColumn, TableEntry, Work,
    schema,
};

/// Its expressions read the columns of `from` as a query does, virtual ones too.
#[derive(Clone)]
pub struct Mutation {
    pub from: Arc<Schema>,
    pub to: Arc<Schema>,
    /// True of each row that is changed or deleted.
    pub affected: Expr,
    /// True of the rows that are counted as updated.
    pub updated: Expr,
    pub kept: Expr,
    /// One for each declared column of `to`.
    pub values: Vec<Expr>,
    /// The ids of the columns that only change their type. A part that is older than one has no values to convert, and
    /// gets the new default.
    pub retyped: Vec<u32>,
    /// A part in which this is true of no row is dropped whole.
    pub keeps_part: Expr,
    /// Parts that were committed from this Unix time on are left alone.
    pub written_before: u64,
}

/// How many rows a mutation has changed.
#[derive(Clone, Copy, Default)]
pub struct RowCounts {
    pub updated: u64,
    pub deleted: u64,
}

impl Mutation {
    /// One that gives every row these values.
    pub fn new(from: Arc<Schema>, to: Arc<Schema>, values: Vec<Expr>) -> Self {
        let all = || Expr::truth(true);
        Self {
            from,
            to,
            affected: all(),
            updated: Expr::truth(false),
            kept: all(),
            values,
            retyped: Vec::new(),
            keeps_part: all(),
            written_before: u64::MAX,
        }
    }

    /// Rewrites the parts of the table with this id, and commits them together with what `change` does to its entry.
    /// `check` sees the newest manifest first, and may cancel the commit by failing.
    pub fn apply(
        &self,
        directory: &Directory,
        table: u64,
        work: &Work,
        check: &dyn Fn(&Manifest) -> Result<()>,
        change: &dyn Fn(&mut TableEntry) -> Result<()>,
    ) -> Result<RowCounts> {
        let mut staging = None;
        let mut counts_by_file = HashMap::new();
        let mut total = RowCounts::default();
        let mut handled_files = Vec::new();
        let mut rewritten = HashMap::new();
        let mut is_done = false;
        // If another process inserts or merges meanwhile, the next round takes up just its parts.
        while !is_done {
            let snapshot = directory.snapshot()?;
            for info in &snapshot.manifest().unchanged_table(table, &self.from)?.parts {
                if handled_files.binary_search(&info.file).is_ok() || info.time >= self.written_before {
                    continue;
                }
                if !self.may_hold(&self.keeps_part, &snapshot, info, work)? {
                    rewritten.insert(info.file, None);
                } else if self.may_hold(&self.affected, &snapshot, info, work)? {
                    let _listed = directory.activity.begin(table, std::slice::from_ref(info), true, work);
                    let staging = staging.get_or_insert_with(|| directory.stage()).clone()?;
                    let (part, counts) = self.rewrite_and_count(&snapshot, info, staging, work)?;
                    rewritten.insert(info.file, part);
                    counts_by_file.insert(info.file, counts);
                }
            }
            handled_files
                .extend(snapshot.manifest().unchanged_table(table, &self.from)?.parts.iter().map(|info| info.file));
            handled_files.sort_unstable();
            drop(snapshot);
            directory.commit(|commit| {
                check(&commit.manifest)?;
                let parts = &commit.unchanged_table(table, &self.from)?.parts;
                is_done = parts.iter().all(|info| handled_files.binary_search(&info.file).is_ok());
                if is_done {
                    // A part that was merged away in an earlier round does not count.
                    let counts = || parts.iter().filter_map(|info| counts_by_file.get(&info.file));
                    total.updated = counts().map(|counts| counts.updated).sum();
                    total.deleted = counts().map(|counts| counts.deleted).sum();
                    change(commit.mutate_parts(table, self, std::mem::take(&mut rewritten))?)?;
                }
                Ok(())
            })?;
        }
        Ok(total)
    }

    /// Whether a condition may be true of some row of a part.
    fn may_hold(&self, condition: &Expr, snapshot: &Snapshot, info: &PartInfo, work: &Work) -> Result<bool> {
        if let Some(always) = condition.constant_value() {
            return Ok(always.is_true());
        }
        let table = MergeTree::open(snapshot, std::slice::from_ref(info), self.from.clone())?;
        let request =
            ScanRequest { filters: vec![condition.clone()], ..ScanRequest::new(Vec::new(), &Default::default()) };
        Ok(condition.is_volatile() || PullingExecutor::new(table.read(request)?, work.context()).pull()?.is_some())
    }

    fn values_for(&self, part: &Part) -> Result<Vec<Expr>> {
        let is_absent =
            |id: u32| self.from.columns.iter().position(|old| old.id == id).is_some_and(|old| !part.has_column(old));
        let value = |(column, value): (&StoredColumn, &Expr)| match self.retyped.contains(&column.id)
            && is_absent(column.id)
        {
            true => {
                Ok(column.default.clone()?.replace(&mut |input| self.values.get(input.as_column()?.index()).cloned()))
            }
            false => Ok(value.clone()),
        };
        self.to.declared().iter().zip(&self.values).map(value).collect()
    }

    /// `None` if no row is left.
    pub fn rewrite(
        &self,
        snapshot: &Snapshot,
        info: &PartInfo,
        staging: Arc<Staging>,
        work: &Work,
    ) -> Result<Option<StagedPart>> {
        Ok(self.rewrite_and_count(snapshot, info, staging, work)?.0)
    }

    fn rewrite_and_count(
        &self,
        snapshot: &Snapshot,
        info: &PartInfo,
        staging: Arc<Staging>,
        work: &Work,
    ) -> Result<(Option<StagedPart>, RowCounts)> {
        let part = Part::open(snapshot, info, self.from.clone())?;
        let declared = self.values_for(&part)?;
        let over_old = |expr: &Expr| expr.replace(&mut |part| declared.get(part.as_column()?.index()).cloned());
        let values = Vec::from_iter((0..self.to.columns.len()).map(|column| over_old(&self.to.expression(column))));
        let stored: HashMap<_, _> =
            (0..self.from.columns.len()).map(|column| (self.from.expression(column), column)).collect();
        let originals = Vec::from_iter(values.iter().map(|value| stored.get(value).copied()));
        let copies_keys = originals[self.values.len()..].iter().any(Option::is_some);
        let zone = if copies_keys && part.zone() != self.from.zone { SEVERAL_ZONES } else { &self.to.zone };
        let writer = PartWriter::new(self.to.clone(), staging, info.partition.clone(), zone.into());
        let writer = Arc::new(writer.replacing([&part]));
        let changed = values.into_iter().enumerate().filter(|(column, _)| originals[*column].is_none()).unzip();
        let tally = Arc::<Tally>::default();
        let job = Rewrite {
            part,
            updated: self.updated.clone(),
            kept: self.kept.clone(),
            changed,
            originals,
            writer: writer.clone(),
            tally: tally.clone(),
        };
        let next = AtomicUsize::new(0);
        work.repeat("MergeTreeMutate", info.rows, move || {
            let segment = next.fetch_add(1, Ordering::Relaxed);
            (segment < job.part.segments()).then(|| job.segment(segment)).transpose()
        })?;
        let part = writer.finish()?.map(|part| add_projections(part, &self.to, work.context())).transpose()?;
        let [updated, deleted] = [&tally.updated, &tally.deleted].map(|count| count.load(Ordering::Relaxed));
        Ok((part, RowCounts { updated, deleted }))
    }
}

/// [`RowCounts`] that several threads add to.
#[derive(Default)]
struct Tally {
    updated: AtomicU64,
    deleted: AtomicU64,
}

struct Rewrite {
    part: Part,
    updated: Expr,
    kept: Expr,
    /// The columns that are computed, and their values.
    changed: (Vec<usize>, Vec<Expr>),
    /// For each column that is not computed, the old column that it is copied from.
    originals: Vec<Option<usize>>,
    writer: Arc<PartWriter>,
    tally: Arc<Tally>,
}

impl Rewrite {
    /// Gives the number of rows read.
    fn segment(&self, segment: usize) -> Result<usize> {
        let part = &self.part;
        let (positions, values) = &self.changed;
        let rows = part.segment_rows(segment).len();
        let read = |column| Fragment::open(part, segment, column)?.read(0..rows, None);
        let kept = schema::evaluate(&self.kept, rows, &read)?.truth();
        self.tally.deleted.fetch_add((rows - kept.count()) as u64, Ordering::Relaxed);
        if !kept.any() {
            return Ok(rows);
        }
        let selection = Some(&kept).filter(|kept| !kept.all());
        let read_kept = |column| Fragment::open(part, segment, column)?.read(0..rows, selection);
        let updated = schema::evaluate(&self.updated, kept.count(), &read_kept)?.truth();
        self.tally.updated.fetch_add(updated.count() as u64, Ordering::Relaxed);
        let mut ids: Vec<ColumnId> = values.iter().flat_map(Expr::columns).collect();
        ids.sort_unstable();
        ids.dedup();
        let input = ids.iter().map(|id| read_kept(id.index()));
        let computed =
            Evaluator::new(values, &ids)?.evaluate(&Chunk::new(input.collect::<Result<_>>()?, kept.count()))?;
        let column_at = |position: usize| -> Result<Column> {
            match self.originals[position] {
                Some(column) => part.cursor(segment, column)?.read(0..rows, selection),
                None => Ok(computed[positions.partition_point(|&changed| changed < position)].clone()),
            }
        };
        let original = selection.is_none().then_some(SourceSegment { part, segment, columns: &self.originals });
        self.writer.write_segment((segment, 0), kept.count(), &column_at, original).map(|()| rows)
    }
}
