//! Filling the set of an IN subquery.

use std::sync::Arc;

use base::Result;
use column::keys::KeyIndex;
use column::{Chunk, Header};
use expr::Set;
use pipeline::{Accumulate, Pipe};

/// A pipe that gives no rows, and ends once `set` is filled.
pub fn fill_set(pipe: Pipe, set: Arc<Set>) -> Pipe {
    pipe.resize(1)
        .add_accumulate(Header::default(), |_| Box::new(FillSet { index: Some(set.new_index()), set: set.clone() }))
}

struct FillSet {
    set: Arc<Set>,
    index: Option<KeyIndex>,
}

impl Accumulate for FillSet {
    fn name(&self) -> String {
        "CreatingSetsTransform".into()
    }

    fn consume(&mut self, chunk: Chunk) -> Result<()> {
        self.index.iter_mut().for_each(|index| self.set.add(index, &chunk));
        Ok(())
    }

    fn produce(&mut self) -> Result<Option<Chunk>> {
        self.index.take().into_iter().for_each(|index| self.set.fill(index));
        Ok(None)
    }
}
