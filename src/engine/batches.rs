//! Letting the small INSERTs that wait for one table share a part and a commit.
//!
//! One statement at a time leads a table's line. It writes its own rows with those of all who came while the last leader
//! was at work, and tells them how that went. Nobody waits for a timer, so an INSERT that comes alone is not delayed.

use std::collections::HashMap;
use std::sync::mpsc::{self, SyncSender};

use base::{Access, Result, Settings};
use catalog::TableId;
use column::Chunk;
use parking_lot::Mutex;

#[derive(Default)]
pub struct InsertBatches {
    /// A table has a line for as long as it has a leader.
    lines: Mutex<HashMap<TableId, Vec<Member>>>,
}

/// What must be alike for one statement to write the rows of another.
#[derive(Clone, PartialEq)]
pub struct Terms {
    pub definition: String,
    pub column_ids: Vec<u32>,
    pub settings: Settings,
    pub access: Access,
}

struct Member {
    terms: Terms,
    rows: Vec<Chunk>,
    told: SyncSender<Word>,
}

enum Word {
    Lead,
    Written(Result<()>),
}

pub enum Turn<'a> {
    Lead(Batch<'a>),
    /// Another statement has committed the rows, or has failed to.
    Written(Result<()>),
    /// The batch was given up before its commit, perhaps for the rows of another statement.
    Alone,
}

/// If it is dropped unsettled, each of the others goes on alone.
pub struct Batch<'a> {
    batches: &'a InsertBatches,
    table: TableId,
    others: Vec<Member>,
}

impl InsertBatches {
    /// Waits for the leader, if there is one.
    pub fn join(&self, table: TableId, terms: &Terms, rows: &[Chunk]) -> Turn<'_> {
        let mut lines = self.lines.lock();
        let Some(line) = lines.get_mut(&table) else {
            lines.insert(table, Vec::new());
            return Turn::Lead(Batch { batches: self, table, others: Vec::new() });
        };
        let (told, word) = mpsc::sync_channel(1);
        line.push(Member { terms: terms.clone(), rows: rows.to_vec(), told });
        drop(lines);
        match word.recv() {
            Ok(Word::Lead) => {
                let mut lines = self.lines.lock();
                let others = lines.entry(table).or_default().extract_if(.., |other| other.terms == *terms).collect();
                Turn::Lead(Batch { batches: self, table, others })
            }
            Ok(Word::Written(outcome)) => Turn::Written(outcome),
            Err(_) => Turn::Alone,
        }
    }
}

impl Batch<'_> {
    /// In the order in which they came.
    pub fn rows_of_others(&self) -> impl Iterator<Item = &Chunk> {
        self.others.iter().flat_map(|other| &other.rows)
    }

    pub fn settle(mut self, outcome: &Result<()>) {
        self.others.drain(..).for_each(|other| _ = other.told.send(Word::Written(outcome.clone())));
    }
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        let mut lines = self.batches.lines.lock();
        match lines.get_mut(&self.table).filter(|line| !line.is_empty()) {
            Some(line) => _ = line.remove(0).told.send(Word::Lead),
            None => _ = lines.remove(&self.table),
        }
    }
}
