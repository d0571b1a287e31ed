//! Merging parts into larger ones.
//!
//! The [`policy`] picks the parts. The [`frontier`] reads only their keys and writes a recipe for each segment of the
//! result. Lanes follow the recipes in parallel, a column at a time, so memory depends on neither the length nor the
//! width of the table.

mod frontier;
mod policy;

use std::sync::Arc;

use base::Result;
use column::{Chunk, Column};
use frontier::{Frontier, Recipe};
use parking_lot::Mutex;
use pipeline::{Pipe, PullingExecutor, ReadProgress, RunOptions, Source};
pub use policy::Goal;

use crate::part::{Part, PartWriter};
use crate::{Directory, Schema, StagedPart};

/// Merges the parts that the table with this id has now until `goal` is met, committing each merge as it ends.
pub fn merge_parts(
    directory: &Directory,
    table: u64,
    schema: &Arc<Schema>,
    goal: &Goal,
    lanes: usize,
    options: &RunOptions,
) -> Result<()> {
    let mut last_block = None;
    loop {
        let snapshot = directory.snapshot()?;
        let entry = snapshot.manifest().standing_table(table, schema)?;
        // Parts that others insert meanwhile are left out, or this might never end.
        let last_block = *last_block.get_or_insert(entry.last_block);
        let candidates = Vec::from_iter(entry.parts.iter().filter(|part| part.first_block <= last_block).cloned());
        let Some(chosen) = goal.choose(&candidates) else { return Ok(()) };
        let parts = chosen.iter().map(|info| Part::open(&snapshot, info, schema.clone()).map(Arc::new));
        let merged = merge(directory, schema, parts.collect::<Result<_>>()?, lanes, options)?;
        // With the pin gone, the commit can remove the old parts.
        drop(snapshot);
        directory.commit(|commit| commit.replace_parts(table, schema, chosen, merged))?;
    }
}

fn merge(
    directory: &Directory,
    schema: &Arc<Schema>,
    parts: Vec<Arc<Part>>,
    lanes: usize,
    options: &RunOptions,
) -> Result<StagedPart> {
    let writer = PartWriter::new(schema.clone(), directory.stage()?, parts[0].info.partition.clone());
    for part in &parts {
        for column in 0..schema.columns.len() {
            writer.add_sketch(column, &part.sketch(column)?);
        }
    }
    let rows: u64 = parts.iter().map(|part| part.info.rows).sum();
    options.progress.add(ReadProgress { total_rows: rows, ..ReadProgress::default() });
    let merge = Arc::new(Merge { frontier: Mutex::new((Frontier::new(schema.clone(), &parts), 0)), parts, writer });
    let lanes = lanes.min((rows as usize).div_ceil(schema.segment_rows()));
    let sources = (0..lanes).map(|_| Box::new(MergeLane(merge.clone())) as _).collect();
    PullingExecutor::new(Pipe::from_sources([].into(), sources), options).pull()?;
    merge.writer.finish()
}

struct Merge {
    parts: Vec<Arc<Part>>,
    /// With the number of the next segment.
    frontier: Mutex<(Frontier, usize)>,
    writer: PartWriter,
}

/// Writes segments, and gives no rows.
struct MergeLane(Arc<Merge>);

impl Source for MergeLane {
    fn name(&self) -> String {
        "MergeTreeMerge".to_owned()
    }

    fn read(&mut self, progress: &mut ReadProgress) -> Result<Option<Chunk>> {
        let Merge { parts, frontier, writer } = &*self.0;
        let (recipe, number) = {
            let (frontier, segments) = &mut *frontier.lock();
            *segments += 1;
            (frontier.next_recipe()?, *segments - 1)
        };
        match recipe {
            None => return Ok(None),
            Some(Recipe::Copy { part, segment }) => {
                writer.copy_segment(number, &parts[part], segment)?;
                progress.rows += parts[part].segment_rows(segment).len() as u64;
            }
            Some(Recipe::Gather { ranges, order }) => {
                writer.write_segment(number, order.len(), &|column| {
                    let runs = ranges.iter().map(|(part, rows)| parts[*part].read(column, rows.clone()));
                    Ok(Column::concat(runs.collect::<Result<Vec<_>>>()?.iter().flatten()).take(&order))
                })?;
                progress.rows += order.len() as u64;
            }
        }
        Ok(Some(Chunk::default()))
    }
}
