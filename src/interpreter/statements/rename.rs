//! RENAME TABLE and EXCHANGE TABLES. All the pairs of a statement take effect at once.

use base::Result;
use mergetree::{Manifest, TableEntry};
use syntax::ast::{IfExists, TableName};

use super::create::is_wanted;
use crate::catalog::{Key, unknown_table};
use crate::execution::Execution;

fn take(manifest: &mut Manifest, key: &Key, name: &TableName) -> Result<TableEntry> {
    match manifest.tables.get(&key.pair()).filter(|entry| !entry.is_detached) {
        Some(_) => Ok(manifest.tables.remove(&key.pair()).expect("a table that was just found")),
        None => Err(unknown_table(manifest, key).at(name.span())),
    }
}

pub fn rename(execution: &Execution, pairs: &[(TableName, TableName)], if_exists: bool) -> Result<()> {
    // A name that another pair gives to another table is not gone.
    let mut gone = Vec::from_iter(pairs.iter().map(|pair| execution.lasting_key(&pair.0)));
    gone.retain(|old| pairs.iter().all(|pair| execution.lasting_key(&pair.1) != *old));
    execution.expect_no_dependents(&gone)?;
    execution.commit(false, |commit| {
        for (from, to) in pairs {
            let (old, new) = (execution.lasting_key(from), execution.lasting_key(to));
            if !if_exists || commit.manifest.tables.contains_key(&old.pair()) {
                let entry = take(&mut commit.manifest, &old, from)?;
                is_wanted(&commit.manifest, &new, IfExists::Fail).map_err(|error| error.at(to.span()))?;
                commit.manifest.tables.insert(new.pair(), entry);
            }
        }
        Ok(())
    })
}

pub fn exchange(execution: &Execution, pairs: &[(TableName, TableName)]) -> Result<()> {
    execution.commit(false, |commit| {
        for (left, right) in pairs {
            let (manifest, left_key, right_key) =
                (&mut commit.manifest, execution.lasting_key(left), execution.lasting_key(right));
            let first = take(manifest, &left_key, left)?;
            if left_key != right_key {
                let second = take(manifest, &right_key, right)?;
                manifest.tables.insert(left_key.pair(), second);
            }
            manifest.tables.insert(right_key.pair(), first);
        }
        Ok(())
    })
}
