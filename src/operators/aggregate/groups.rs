//! A table of groups: their keys, and for each aggregate a state for each of them.

use base::Result;
use column::keys::{KeyTable, PackedKeys};
use column::{Chunk, StringsBuilder};
use expr::Args;
use expr::aggregate::{Groups, States};

use super::Spec;

pub(super) type AllStates = Vec<Box<dyn States>>;

pub(super) struct GroupTable {
    keys: KeyTable,
    states: AllStates,
}

impl GroupTable {
    pub fn new(spec: &Spec) -> Self {
        let mut table = Self {
            keys: spec.layout.new_table(),
            states: spec.calls.iter().map(|call| call.function.new_states()).collect(),
        };
        if spec.keys.is_empty() {
            table.groups_of(&spec.layout.pack(&[], 1));
        }
        table
    }

    pub fn with_capacity(spec: &Spec, groups: usize) -> Self {
        let mut table = Self::new(spec);
        table.keys.reserve(groups);
        table
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn byte_size(&self) -> usize {
        self.keys.byte_size() + self.states.iter().map(|states| states.byte_size()).sum::<usize>()
    }

    /// The group of each key, making those that are new.
    pub fn groups_of(&mut self, keys: &PackedKeys) -> Vec<u32> {
        let groups = self.keys.insert(keys);
        self.states.iter_mut().for_each(|states| states.resize(self.keys.len()));
        groups
    }

    pub fn add(&mut self, spec: &Spec, groups: &[u32], rows: &Chunk) -> Result<()> {
        self.add_to(spec, Groups::Each(groups), rows)
    }

    pub fn add_to_only_group(&mut self, spec: &Spec, rows: &Chunk) -> Result<()> {
        self.add_to(spec, Groups::One(0), rows)
    }

    fn add_to(&mut self, spec: &Spec, groups: Groups, rows: &Chunk) -> Result<()> {
        let mut pairs = self.states.iter_mut().zip(&spec.calls);
        pairs.try_for_each(|(states, call)| states.add(groups, &Args::new(rows.select(&call.arguments), rows.rows)))
    }

    /// Merges the states at `sources` in `other`, which belong to `keys`.
    pub fn merge(&mut self, keys: &PackedKeys, other: &AllStates, sources: &[u32]) -> Result<()> {
        let groups = self.groups_of(keys);
        self.states.iter_mut().zip(other).try_for_each(|(states, other)| states.merge(&groups, &**other, sources))
    }

    pub fn absorb(mut self, other: Self) -> Result<Self> {
        let (keys, states) = other.into_parts();
        self.merge(&keys, &states, &Vec::from_iter(0..keys.len() as u32))?;
        Ok(self)
    }

    /// A row for each group, with its packed key and the bytes of its states.
    pub fn save(self) -> Chunk {
        let ((keys, states), mut saved) = (self.into_parts(), StringsBuilder::default());
        for group in 0..keys.len() {
            saved.push_with(|out| states.iter().for_each(|states| states.save(group, out)));
        }
        Chunk::new(vec![keys.keys.clone(), saved.finish().into()], keys.len())
    }

    /// Merges groups that were [saved](Self::save).
    pub fn load(&mut self, saved: &Chunk) -> Result<()> {
        let groups = self.groups_of(&PackedKeys::new(saved.columns[0].clone()));
        for (group, mut bytes) in groups.into_iter().zip(saved.columns[1].as_strings().iter()) {
            self.states.iter_mut().try_for_each(|states| states.load(group as usize, &mut bytes))?;
        }
        Ok(())
    }

    pub fn into_parts(self) -> (PackedKeys, AllStates) {
        (self.keys.into_keys(), self.states)
    }

    /// A row for each group, and the states that it was made from.
    pub fn finish(self, spec: &Spec) -> Result<(Chunk, AllStates)> {
        let (keys, states) = self.into_parts();
        let results = states.iter().map(|states| states.finish(0..keys.len()));
        let columns = spec.layout.unpack(&keys.keys).into_iter().map(Ok).chain(results).collect::<Result<_>>()?;
        Ok((Chunk::new(columns, keys.len()), states))
    }
}
