//! Folding objects of the JSON type into one, in which the newest value of each path stands.

use std::collections::BTreeMap;

use base::Result;
use column::{Column, ColumnBuilder, DataType, Value, objects};
use expr::aggregate::{Accumulator, AggregateCall, Groups};
use expr::{Aggregate, AggregateFunction, Args, State, aggregate};

pub const FUNCTIONS: &[AggregateFunction] = &[MERGED_JSON_PATCH];

/// The value of a path, and the version of the object that it came in.
#[derive(Clone, State)]
struct Write {
    version: Value,
    value: Value,
}

type Writes = BTreeMap<Vec<u8>, Write>;

/// Of two writes with one version, the later counts.
fn note(writes: &mut Writes, path: &[u8], version: &Value, value: impl FnOnce() -> Value) {
    let write = || Write { version: version.clone(), value: value() };
    match writes.get_mut(path) {
        Some(known) if known.version.cmp_missing_first(version).is_gt() => {}
        Some(known) => *known = write(),
        None => _ = writes.insert(path.to_vec(), write()),
    }
}

/// A path holds a value or an object, whichever is newer.
fn is_replaced(writes: &Writes, path: &[u8], own: &Write) -> bool {
    let dots = (0..path.len()).filter(|&at| path[at] == b'.');
    let mut above = dots.filter_map(|dot| writes.get(&path[..dot]));
    let mut below = writes.range([path, b"."].concat()..[path, b"/"].concat());
    above.any(|other| other.version.cmp_missing_first(&own.version).is_gt())
        || below.any(|(_, other)| other.version.cmp_missing_first(&own.version).is_ge())
}

struct Patches(DataType);

impl Accumulator for Patches {
    type State = Writes;

    fn add(&self, states: &mut [Writes], groups: Groups, args: &Args) -> Result<()> {
        let [paths, values] = objects::fields(args.lists(0));
        groups.each(states, args.lists(0).ranges().enumerate(), |writes, (row, members)| {
            let version = args.flat(1).value(row);
            members.for_each(|member| note(writes, paths.as_strings().get(member), &version, || values.value(member)));
        });
        Ok(())
    }

    fn merge(&self, writes: &mut Writes, other: &Writes) {
        other.iter().for_each(|(path, write)| note(writes, path, &write.version, || write.value.clone()));
    }

    fn finish(&self, states: &[Writes]) -> Result<Column> {
        let object = |writes: &Writes| {
            let standing = writes.iter().filter(|(path, write)| !is_replaced(writes, path, write));
            let members =
                standing.map(|(path, write)| Value::Tuple(vec![Value::Bytes(path.clone()), write.value.clone()]));
            if writes.is_empty() { self.0.default_value() } else { Value::List(members.collect()) }
        };
        Ok(ColumnBuilder::from_values(&self.0, states.iter().map(object)))
    }
}

/// The object with the value of each path from the row with the greatest second argument that has one.
/// Example: `mergedJSONPatch(['{"a":1,"b":1}', '{"a":2}'][number + 1]::JSON, number) FROM numbers(2)` gives `{"a":2,"b":1}`.
#[aggregate(name = "mergedJSONPatch")]
fn merged_json_patch(call: &AggregateCall) -> Result<Aggregate> {
    call.expect_counts(0..=0, 2..=2)?;
    let given = call.expect(0, "of the JSON type", |given| matches!(given, DataType::Json(_)))?;
    Ok(call.aggregate(given.clone(), Patches(given.clone())).order_sensitive())
}
