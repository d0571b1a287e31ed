//! Turning the steps of a plan into processors.

mod aggregate;
mod fetch;
mod fill;
mod join;
mod stream;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use base::settings::OverflowMode;
use base::{Result, Settings, bail, error};
use column::{Field, Header};
use expr::Expr;
use operators::CommonRows;
use pipeline::Pipe;
use stream::{Stream, ids, sort_keys};

use crate::plan::{Plan, Scan, Slot, Step, definitions};
use crate::row_order::depends_on_row_order;

pub struct Builder<'a> {
    settings: &'a Settings,
    /// The buffers of the steps so far, by number.
    buffers: RefCell<HashMap<usize, CommonRows>>,
}

impl<'a> Builder<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, buffers: RefCell::default() }
    }

    pub fn result(&self, plan: Plan, columns: &[Expr], header: Header) -> Result<Pipe> {
        let slots = header.iter().map(|field: &Field| Slot::new(&*field.name, field.data_type.clone())).collect();
        let stream = self.build(plan)?;
        let is_computed = !columns.iter().map(Expr::as_column).eq(ids(&stream.slots).map(Some));
        let stream = stream.project(slots, columns)?;
        Ok(if is_computed { stream.end_step("Expression").pipe } else { stream.pipe })
    }

    /// The stream has at least the columns of the plan's output.
    fn build(&self, plan: Plan) -> Result<Stream<'a>> {
        let name = plan.step.name();
        let Plan { step, mut inputs, output } = plan;
        let stream = match step {
            Step::Scan(scan) => return self.scan(scan, &output, &name),
            Step::Join(join) => self.join(join, inputs, &output)?,
            Step::Union { columns, values, is_in_turn } => {
                let branch =
                    |(input, values): (Plan, Vec<Expr>)| Ok(self.build(input)?.project(columns.clone(), &values)?.pipe);
                let branches = inputs.into_iter().zip(values).map(branch).collect::<Result<Vec<_>>>()?;
                // Small branches gain nothing from running side by side, and people expect them in order.
                let lanes = branches.iter().map(Pipe::lanes).max().unwrap_or(1);
                let pipe =
                    if lanes == 1 || is_in_turn { Pipe::concat(branches).resize(lanes) } else { Pipe::unite(branches) };
                Stream { pipe, slots: columns, settings: self.settings }
            }
            Step::CreateSet { set, values } => {
                let slots = values.iter().map(|value| Slot::new("member", value.data_type().clone())).collect();
                let members = self.build(inputs.remove(1))?.project(slots, &values)?;
                let filled = operators::fill_set(members.pipe, set).end_step("CreatingSet");
                self.build(inputs.remove(0))?.map(|pipe| pipe.after(filled))
            }
            Step::Common { buffer, values } => {
                let slots = values.iter().map(|value| Slot::new("stored", value.data_type().clone())).collect();
                let (rows, stored) = CommonRows::store(self.build(inputs.remove(1))?.project(slots, &values)?.pipe);
                self.buffers.borrow_mut().insert(buffer, rows);
                self.build(inputs.remove(0))?.map(|pipe| pipe.after(stored.end_step("SaveToCommonBuffer")))
            }
            Step::ReadCommon { buffer, columns } => {
                let (slots, positions): (Vec<Slot>, _) = columns.into_iter().unzip();
                let pipe = self.buffers.borrow()[&buffer].read(slots.iter().map(Slot::field).collect(), positions);
                Stream { pipe, slots, settings: self.settings }
            }
            step => self.continue_with(step, self.build(inputs.remove(0))?, output)?,
        };
        Ok(stream.end_step(&name))
    }

    fn continue_with(&self, step: Step, input: Stream<'a>, output: Vec<Slot>) -> Result<Stream<'a>> {
        Ok(match step {
            Step::Compute(columns) => {
                let definition = definitions(&columns);
                let values =
                    Vec::from_iter(output.iter().map(|slot| definition(slot.id).unwrap_or_else(|| slot.expr())));
                let needs_order = values.iter().any(depends_on_row_order);
                let input = if needs_order { input.map(Pipe::into_single_lane) } else { input };
                input.project(output, &values)?
            }
            Step::Filter(conditions) => input.filter(conditions, &output)?,
            Step::ArrayJoin { arrays, keeps_empty } => input.array_join(&arrays, keeps_empty, &output)?,
            Step::Replicate { columns, values } => input.replicate(&columns, values)?,
            Step::Aggregate(ref aggregation) => {
                let (input, positions) = input.prepare(&[], step.expressions())?;
                input.aggregate(aggregation, positions, &output)?
            }
            Step::Window { ref partition_by, ref order_by, ref calls } => {
                let (input, positions) = input.prepare(&output, step.expressions())?;
                input.window(partition_by.len(), order_by, calls, positions)
            }
            Step::Sort { ref keys, limit, ref cutoff } => {
                let (input, positions) = input.prepare(&output, step.expressions())?;
                input.map(|pipe| {
                    operators::sort::sort(pipe, sort_keys(&positions, keys), limit as usize, cutoff.clone())
                })
            }
            Step::GroupCutoff { ref keys, ref order, wanted } => {
                let (input, positions) = input.prepare(&output, step.expressions())?;
                let order = (positions[keys.len()], order.1);
                input.map(|pipe| operators::sort::cut_off_groups(pipe, &positions[..keys.len()], order, wanted))
            }
            Step::Fill(fill) => input.fill(fill)?,
            Step::Distinct { keys, limit } => {
                let (input, keys) = input.prepare(&output, &keys)?;
                input.map(|pipe| operators::distinct(pipe, &keys, limit))
            }
            Step::LimitBy { keys, offset, count } => {
                let (input, keys) = input.prepare(&output, &keys)?;
                input.map(|pipe| operators::limit_by(pipe, &keys, offset..offset.saturating_add(count)))
            }
            Step::Limit { offset, count, ties } if ties.is_empty() => {
                input.map(|pipe| operators::limit(pipe, offset, count, &[]))
            }
            Step::Limit { offset, count, ties } => {
                let (input, ties) = input.prepare(&output, &ties)?;
                input.map(|pipe| operators::limit(pipe, offset, count, &ties))
            }
            Step::Count(count) => input.map(|pipe| count.watch(pipe)),
            Step::SizeLimit { keys, limit } => {
                let (input, keys) = input.prepare(&output, &keys)?;
                input.map(|pipe| operators::size_limit(pipe, &keys, limit))
            }
            Step::Fetch { table, row_id, columns } => input.fetch(table, &row_id, columns),
            step => return Err(error!(LogicalError, "{} does not have one input", step.name())),
        })
    }

    fn scan(&self, scan: Scan, output: &[Slot], name: &str) -> Result<Stream<'a>> {
        let (slots, mut request) = scan.request(output, self.settings);
        let most_columns = self.settings.max_columns_to_read;
        if most_columns > 0 {
            let filtered = scan.filters.iter().flat_map(Expr::columns);
            let count = HashSet::<_>::from_iter(ids(&slots).chain(filtered)).len();
            if count as u64 > most_columns {
                bail!(TooManyColumns, "{count} columns would be read, but max_columns_to_read is {most_columns}");
            }
        }
        let Settings { max_rows_to_read, max_bytes_to_read, read_overflow_mode, .. } = *self.settings;
        if read_overflow_mode == OverflowMode::Break && max_rows_to_read.max(max_bytes_to_read) > 0 {
            // The reading then ends at the same row each time, and leaves no gaps before it.
            request.lanes = 1;
        }
        let pipe = scan.table.read(request)?.reading(&scan.name);
        let stream = Stream { pipe, slots, settings: self.settings }.end_step(name);
        if scan.is_columnar() || scan.filters.is_empty() {
            return Ok(stream);
        }
        Ok(stream.filter(scan.filters, output)?.end_step("Filter"))
    }
}
