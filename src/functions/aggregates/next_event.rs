//! The event that follows, or comes before, a chain of events.

use std::ops::Range;

use base::{Result, bail};
use column::{Column, DataType};
use expr::aggregate::{Accumulator, AggregateCall, Groups};
use expr::function::row::Output;
use expr::{Aggregate, AggregateFunction, Args, State, aggregate};

use super::is_condition;
use crate::binding::is_unsigned;

pub const FUNCTIONS: &[AggregateFunction] = &[SEQUENCE_NEXT_NODE];

/// The index of the first condition among the arguments.
const FIRST_CONDITION: usize = 2;

#[derive(Clone, Copy, State)]
struct Event {
    time: u64,
    /// The lowest bit tells whether a chain may begin here, and each further one whether this may be that link of it.
    conditions: u64,
    /// Where its name begins and ends in [`Events::names`].
    name: [u64; 2],
}

#[derive(Default, State)]
struct Events {
    events: Vec<Event>,
    names: Vec<u8>,
}

impl Events {
    fn push(&mut self, time: u64, conditions: u64, name: &[u8]) {
        let start = self.names.len();
        self.names.extend_from_slice(name);
        self.events.push(Event { time, conditions, name: [start as u64, self.names.len() as u64] });
    }

    fn name_of(&self, event: &Event) -> &[u8] {
        let [start, end] = event.name.map(|offset| offset as usize);
        self.names.get(Range { start, end }).unwrap_or_default()
    }
}

struct Chain {
    links: usize,
    is_backward: bool,
    /// Whether it begins at the earliest event that qualifies, or else at the latest.
    begins_early: bool,
    /// Whether only the very first or last event qualifies, and not any that is the first link.
    begins_at_edge: bool,
}

impl Chain {
    fn next_name<'a>(&self, state: &'a Events) -> Option<&'a [u8]> {
        let mut events = state.events.clone();
        events.sort_by_key(|event| (event.time, state.name_of(event)));
        if self.is_backward {
            events.reverse();
        }
        let qualifies = |event: &Event| self.begins_at_edge || event.conditions & 0b11 == 0b11;
        let start = match self.begins_early == self.is_backward {
            true => events.iter().rposition(qualifies)?,
            false => events.iter().position(qualifies)?,
        };
        let (next, chain) = events.get(start..=start + self.links)?.split_last()?;
        let is_linked = chain.iter().enumerate().all(|(link, event)| event.conditions & 2 << link != 0);
        (is_linked && events[start].conditions & 1 != 0).then(|| state.name_of(next))
    }
}

impl Accumulator for Chain {
    type State = Events;

    fn add(&self, states: &mut [Events], groups: Groups, args: &Args) -> Result<()> {
        let mut conditions = vec![0_u64; args.rows()];
        for bit in 0..=self.links {
            args.truth(FIRST_CONDITION + bit).ones().for_each(|row| conditions[row] |= 1 << bit);
        }
        let rows = args.numbers::<u64>(0).iter().zip(conditions).zip(args.strings(1).iter());
        groups.each(states, rows, |state, ((&time, conditions), name)| state.push(time, conditions, name));
        Ok(())
    }

    fn merge(&self, state: &mut Events, other: &Events) {
        other.events.iter().for_each(|event| state.push(event.time, event.conditions, other.name_of(event)));
    }

    fn finish(&self, states: &[Events]) -> Result<Column> {
        Option::<&[u8]>::collect(states.len(), |group| self.next_name(&states[group]))
    }
}

/// The name of the event after a chain, or NULL. The arguments are a time, a name, a condition for the start, and one for
/// each link. The parameters are `'forward'` or `'backward'`, and `'head'`, `'tail'`, `'first_match'` or `'last_match'`.
/// Example: `sequenceNextNode('forward', 'first_match')(number, toString(number), true, number = 1) FROM numbers(4)` gives `2`.
#[aggregate(never_null)]
fn sequence_next_node(call: &AggregateCall) -> Result<Aggregate> {
    call.expect_counts(2..=3, FIRST_CONDITION + 1..=FIRST_CONDITION + u64::BITS as usize)?;
    call.expect(0, "an unsigned integer, a Date or a DateTime", |given| {
        is_unsigned(given) || matches!(given, DataType::Date | DataType::DateTime(_))
    })?;
    call.expect(1, "a string", DataType::is_string)?;
    for index in FIRST_CONDITION..call.types().len() {
        call.expect(index, "a condition", is_condition)?;
    }
    let links = call.types().len() - FIRST_CONDITION - 1;
    let direction = call.text_parameter(0)?.unwrap_or_default();
    let start = call.text_parameter(1)?.unwrap_or_default();
    let (begins_early, begins_at_edge) = match (direction.as_str(), start.as_str()) {
        ("forward", "head") => (true, true),
        ("backward", "tail") => (false, true),
        ("forward" | "backward", "first_match" | "last_match") if links > 0 => (start == "first_match", false),
        _ => bail!(BadArguments, "sequenceNextNode cannot go `{direction:.20}` from `{start:.20}` over {links} events"),
    };
    let chain = Chain { links, is_backward: direction == "backward", begins_early, begins_at_edge };
    call.aggregate(DataType::String.nullable(), chain).casting([DataType::UINT64])
}
