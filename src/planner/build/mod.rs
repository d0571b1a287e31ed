//! Turning the steps of a plan into processors.

use std::collections::HashMap;
use std::sync::Arc;

use base::{Result, Settings, error};
use column::{Chunk, Field, Header, Value};
use expr::{ColumnId, Evaluator, Expr};
use operators::{aggregate, fill, join, window};
use pipeline::{Pipe, Transform};
use storage::{ScanRequest, Table};

use crate::plan::{Aggregation, Fill, Join, Names, Plan, Scan, Slot, SortKey, Step};

pub struct Builder<'a> {
    pub settings: &'a Settings,
}

/// A pipe, and what its columns are.
struct Stream<'a> {
    pipe: Pipe,
    settings: &'a Settings,
    slots: Vec<Slot>,
}

fn header(slots: &[Slot]) -> Header {
    slots.iter().map(Slot::field).collect()
}

fn evaluator(expressions: &[Expr], input: &[Slot]) -> Result<Evaluator> {
    Evaluator::new(expressions, &Vec::from_iter(input.iter().map(|slot| slot.id)))
}

impl Stream<'_> {
    fn then(self, slots: Vec<Slot>, add: impl FnOnce(Pipe, Header) -> Pipe) -> Self {
        Self { pipe: add(self.pipe, header(&slots)), slots, ..self }
    }

    /// Makes the columns `slots`, with the given values.
    fn project(self, slots: Vec<Slot>, values: &[Expr]) -> Result<Self> {
        if values.iter().map(Expr::as_column).eq(self.slots.iter().map(|slot| Some(slot.id))) {
            return Ok(self.then(slots, Pipe::with_header));
        }
        let evaluator = evaluator(values, &self.slots)?.compiling(self.settings);
        Ok(self.then(slots, |pipe, header| operators::project(pipe, header, evaluator)))
    }

    /// Narrows the columns to those of `kept` that it has and those that `values` need, and tells where each
    /// of the values then is.
    fn prepare<'a>(self, kept: &[Slot], values: impl IntoIterator<Item = &'a Expr>) -> Result<(Self, Vec<usize>)> {
        let values = Vec::from_iter(values);
        let wanted: std::collections::HashSet<_> =
            kept.iter().map(|slot| slot.id).chain(values.iter().filter_map(|value| value.as_column())).collect();
        let mut slots = Vec::from_iter(self.slots.iter().filter(|slot| wanted.contains(&slot.id)).cloned());
        let mut columns = Vec::from_iter(slots.iter().map(Slot::expr));
        let mut known: HashMap<Expr, usize> = columns.iter().cloned().zip(0..).collect();
        let names = Names::of(&self.slots);
        let mut position = |value: &Expr| {
            *known.entry(value.clone()).or_insert_with(|| {
                slots.push(Slot::new(names.describe(value), value.data_type().clone()));
                columns.push(value.clone());
                columns.len() - 1
            })
        };
        let positions = values.into_iter().map(&mut position).collect();
        let is_unchanged = columns.iter().map(Expr::as_column).eq(self.slots.iter().map(|slot| Some(slot.id)));
        Ok((if is_unchanged { self } else { self.project(slots, &columns)?.end_step("Expression") }, positions))
    }

    /// The positions of those of `wanted` that it has.
    fn positions(&self, wanted: impl IntoIterator<Item = ColumnId>) -> Vec<usize> {
        let by_id: HashMap<ColumnId, usize> = self.slots.iter().map(|slot| slot.id).zip(0..).collect();
        wanted.into_iter().filter_map(|id| by_id.get(&id).copied()).collect()
    }

    fn slots_at(&self, positions: &[usize]) -> Vec<Slot> {
        positions.iter().map(|&position| self.slots[position].clone()).collect()
    }

    fn filter(self, conditions: Vec<Expr>, output: &[Slot]) -> Result<Self> {
        let (condition, kept) = (evaluator(&[Expr::and(conditions)], &self.slots)?, self.positions(ids(output)));
        Ok(Self {
            slots: self.slots_at(&kept),
            pipe: operators::filter(self.pipe, condition.compiling(self.settings), &kept),
            ..self
        })
    }

    /// Continues with an operator that leaves the columns as they are.
    fn map(self, add: impl FnOnce(Pipe) -> Pipe) -> Self {
        Self { pipe: add(self.pipe), ..self }
    }

    fn end_step(self, name: &str) -> Self {
        self.map(|pipe| pipe.end_step(name))
    }
}

fn ids(slots: &[Slot]) -> impl Iterator<Item = ColumnId> {
    slots.iter().map(|slot| slot.id)
}

fn sort_keys(positions: &[usize], keys: &[SortKey]) -> Vec<operators::sort::SortKey> {
    positions.iter().zip(keys).map(|(&position, key)| (position, key.1)).collect()
}

impl<'a> Builder<'a> {
    pub fn result(&self, plan: Plan, columns: &[Expr], header: Header) -> Result<Pipe> {
        let slots = header.iter().map(|field: &Field| Slot::new(&*field.name, field.data_type.clone())).collect();
        let stream = self.build(plan)?;
        let is_computed = !columns.iter().map(Expr::as_column).eq(ids(&stream.slots).map(Some));
        let stream = stream.project(slots, columns)?;
        Ok(if is_computed { stream.end_step("Expression").pipe } else { stream.pipe })
    }

    /// The stream has at least the columns of the plan's output.
    fn build(&self, plan: Plan) -> Result<Stream<'a>> {
        let (name, Plan { step, mut inputs, output }) = (plan.step.name(), plan);
        let stream = match step {
            Step::Scan(scan) => return self.scan(scan, &output, &name),
            Step::Join(join) => self.join(join, inputs, &output)?,
            Step::Union { columns, values } => {
                let branch =
                    |(input, values): (Plan, Vec<Expr>)| Ok(self.build(input)?.project(columns.clone(), &values)?.pipe);
                let branches = inputs.into_iter().zip(values).map(branch).collect::<Result<Vec<_>>>()?;
                // Small branches gain nothing from running side by side, and people expect them in order.
                let is_small = branches.iter().all(|branch| branch.lanes() == 1);
                Stream {
                    pipe: if is_small { Pipe::concat(branches) } else { Pipe::unite(branches) },
                    slots: columns,
                    settings: self.settings,
                }
            }
            Step::CreateSet { set, values } => {
                let slots = values.iter().map(|value| Slot::new("member", value.data_type().clone())).collect();
                let members = self.build(inputs.remove(1))?.project(slots, &values)?;
                let filled = operators::fill_set(members.pipe, set).end_step("CreatingSet");
                self.build(inputs.remove(0))?.map(|pipe| pipe.after(filled))
            }
            step => self.continue_with(step, self.build(inputs.remove(0))?, output)?,
        };
        Ok(stream.end_step(&name))
    }

    fn continue_with(&self, step: Step, input: Stream<'a>, output: Vec<Slot>) -> Result<Stream<'a>> {
        let values = |step: &Step| Vec::from_iter(step.expressions().into_iter().cloned());
        Ok(match step {
            Step::Compute(columns) => {
                let definition = crate::plan::definitions(&columns);
                let values =
                    Vec::from_iter(output.iter().map(|slot| definition(slot.id).unwrap_or_else(|| slot.expr())));
                input.project(output, &values)?
            }
            Step::Filter(conditions) => input.filter(conditions, &output)?,
            Step::ArrayJoin { arrays, keeps_empty } => {
                let kept = input.slots_at(&input.positions(ids(&output)));
                let values =
                    Vec::from_iter(kept.iter().map(Slot::expr).chain(arrays.iter().map(|array| array.1.clone())));
                let evaluator = evaluator(&values, &input.slots)?;
                let slots = Vec::from_iter(kept.into_iter().chain(arrays.iter().map(|array| array.0.clone())));
                let before = slots
                    .iter()
                    .zip(&values)
                    .map(|(slot, value)| Field::new(&*slot.name, value.data_type().clone()))
                    .collect();
                input.then(slots, |pipe, header| {
                    operators::array_join(
                        operators::project(pipe, before, evaluator),
                        header,
                        arrays.len(),
                        keeps_empty,
                    )
                })
            }
            Step::Replicate { columns, values } => {
                let projection = |values: Vec<Expr>| {
                    evaluator(&Vec::from_iter(input.slots.iter().map(Slot::expr).chain(values)), &input.slots)
                };
                let (projections, slots) =
                    (values.into_iter().map(projection).collect::<Result<_>>()?, [&input.slots[..], &columns].concat());
                input.then(slots, |pipe, header| operators::replicate(pipe, header, projections))
            }
            Step::Aggregate(ref aggregation) => {
                self.aggregate(aggregation, input.prepare(&[], &values(&step))?, &output)?
            }
            Step::Window { ref partition_by, ref order_by, ref calls } => {
                let (input, mut positions) = input.prepare(&output, &values(&step))?;
                let mut next = |count: usize| Vec::from_iter(positions.drain(..count));
                let (partition_by, order_by) = (next(partition_by.len()), sort_keys(&next(order_by.len()), order_by));
                let slots = input.slots.iter().chain(step.new_columns()).cloned().collect();
                let call = |(_, call): &(Slot, crate::plan::WindowCall)| window::WindowCall {
                    function: call.function.clone(),
                    arguments: next(call.arguments.len()),
                    frame: call.frame.clone(),
                };
                let calls = calls.iter().map(call).collect();
                input.then(slots, |pipe, header| {
                    window::window(
                        pipe,
                        header,
                        window::Window { partition_by, order_by, calls },
                        self.settings.max_threads.get(),
                    )
                })
            }
            Step::Sort { ref keys, limit, ref cutoff } => {
                let (input, positions) = input.prepare(&output, &values(&step))?;
                input.map(|pipe| {
                    operators::sort::sort(pipe, sort_keys(&positions, keys), limit as usize, cutoff.clone())
                })
            }
            Step::Fill(fill) => fill_gaps(fill, input)?,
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
            Step::Fetch { table, row_id, columns } => {
                let (slots, positions): (Vec<Slot>, Vec<usize>) = columns.into_iter().unzip();
                let (row_id, slots) = (input.positions(row_id.as_column())[0], [&input.slots[..], &slots].concat());
                let fetch = |_| Box::new(Fetch { table: table.clone(), row_id, columns: positions.clone() }) as _;
                input.then(slots, |pipe, header| pipe.add_transform(header, fetch))
            }
            step => return Err(error!(LogicalError, "{} does not have one input", step.name())),
        })
    }

    fn scan(&self, scan: Scan, output: &[Slot], name: &str) -> Result<Stream<'a>> {
        let mut slots = output.to_vec();
        if !scan.is_columnar() {
            let read = Expr::and(scan.filters.clone()).columns();
            slots.extend(
                scan.columns
                    .iter()
                    .filter(|slot| read.contains(&slot.id) && !ids(output).any(|id| id == slot.id))
                    .cloned(),
            );
        }
        let request = ScanRequest {
            filters: scan.table_filters(),
            runtime_filters: scan
                .runtime_filters
                .iter()
                .map(|(id, filter)| (scan.position(*id), filter.clone()))
                .collect(),
            limit: scan.limit,
            ..ScanRequest::new(ids(&slots).map(|id| scan.position(id)).collect(), self.settings)
        };
        let stream = Stream { pipe: scan.table.read(request)?, slots, settings: self.settings }.end_step(name);
        if scan.is_columnar() || scan.filters.is_empty() {
            return Ok(stream);
        }
        Ok(stream.filter(scan.filters, output)?.end_step("Filter"))
    }

    /// `positions` are those of the keys, and then of each call's arguments.
    fn aggregate(
        &self,
        aggregation: &Aggregation,
        (input, mut positions): (Stream<'a>, Vec<usize>),
        output: &[Slot],
    ) -> Result<Stream<'a>> {
        let mut next = |count: usize| Vec::from_iter(positions.drain(..count));
        let keys = next(aggregation.keys.len());
        let calls = aggregation.calls.iter().map(|(_, call)| aggregate::AggregateCall {
            function: call.function.clone(),
            arguments: next(call.arguments.len()),
        });
        let is_wanted = |key: &(Slot, Expr)| output.iter().any(|slot| slot.id == key.0.id);
        let gives_keys = aggregation.totals.is_some() || aggregation.keys.iter().any(is_wanted);
        let key_slots = aggregation.keys.iter().map(|key| &key.0).filter(|_| gives_keys);
        let slots = Vec::from_iter(key_slots.chain(aggregation.calls.iter().map(|call| &call.0)).cloned());
        let cutoff = aggregation.cutoff.as_ref().and_then(|(id, filter)| {
            Some((aggregation.calls.iter().position(|call| call.0.id == *id)?, filter.clone()))
        });
        let totals = aggregation.totals.as_ref().map(|totals| {
            let counted =
                totals.counted.as_ref().map(|counted| evaluator(std::slice::from_ref(counted), &slots)).transpose()?;
            Ok(aggregate::Totals { counted, result: totals.result.clone() })
        });
        let input = match &aggregation.first_keys {
            Some((count, filter)) => input.map(|pipe| aggregate::first_keys(pipe, &keys, *count, filter.clone())),
            None => input,
        };
        let description =
            aggregate::Aggregation { keys, calls: calls.collect(), gives_keys, totals: totals.transpose()?, cutoff };
        Ok(input.then(slots, |pipe, header| {
            aggregate::aggregate(pipe, header, description, self.settings.max_threads.get())
        }))
    }

    fn join(&self, join: Join, mut inputs: Vec<Plan>, output: &[Slot]) -> Result<Stream<'a>> {
        let (keys, rest) = join.keys(&inputs[0], &inputs[1]);
        let alternatives = if keys.is_empty() { join.alternative_keys(&inputs[0], &inputs[1]) } else { Vec::new() };
        let all_keys = || keys.iter().chain(alternatives.iter().flatten());
        let (has_condition, condition) = (!rest.is_empty(), Expr::and(rest));
        let nearest = join.nearest.as_ref().and_then(Expr::as_comparison);
        let mut side = |values: Vec<&Expr>| {
            let input = inputs.remove(0);
            let read = condition.columns();
            let kept = Vec::from_iter(
                output.iter().chain(input.output.iter().filter(|slot| read.contains(&slot.id))).cloned(),
            );
            self.build(input)?.prepare(&kept, values)
        };
        let (left, left_keys) =
            side(all_keys().map(|key| &key.left).chain(nearest.map(|nearest| nearest.1)).collect())?;
        let (right, right_keys) =
            side(all_keys().map(|key| &key.right).chain(nearest.map(|nearest| nearest.2)).collect())?;
        let pick = |wanted: Vec<ColumnId>| {
            let picks = join::Picks { left: left.positions(wanted.clone()), right: right.positions(wanted) };
            ([left.slots_at(&picks.left), right.slots_at(&picks.right)].concat(), picks)
        };
        let ((slots, output), (read, picks)) =
            (pick(ids(output).collect()), pick(condition.columns().into_iter().collect()));
        let key = |(index, key): (usize, &crate::plan::JoinKey)| {
            let filter =
                join.runtime_filters.iter().find(|(id, _)| key.left.as_column() == Some(*id) && !key.matches_nulls);
            join::JoinKey {
                left: left_keys[index],
                right: right_keys[index],
                matches_nulls: key.matches_nulls,
                filter: filter.filter(|_| index < keys.len()).map(|filter| filter.1.clone()),
            }
        };
        let (count, mut described) = (all_keys().count(), all_keys().enumerate().map(key));
        let description = join::Join {
            kind: join.kind,
            keys: described.by_ref().take(keys.len()).collect(),
            alternatives: alternatives.iter().map(|keys| described.by_ref().take(keys.len()).collect()).collect(),
            nearest: nearest.map(|(comparison, ..)| (left_keys[count], comparison, right_keys[count])),
            condition: has_condition
                .then(|| evaluator(&[condition], &read))
                .transpose()?
                .map(|condition| (condition, picks)),
            output,
        };
        Ok(Stream { pipe: join::join(left.pipe, right.pipe, description), slots, settings: self.settings })
    }
}

fn fill_gaps<'a>(fill: Fill, input: Stream<'a>) -> Result<Stream<'a>> {
    let position = |column: &Expr| input.positions(column.as_column())[0];
    let key = |key: crate::plan::FillKey| {
        let column = position(&key.column);
        let function = |expr: Expr| evaluator(&[expr], &input.slots[column..=column]);
        Ok(fill::FillKey {
            column,
            data_type: key.column.data_type().clone(),
            descending: key.descending,
            from: key.from.unwrap_or(Value::Null),
            to: key.to.unwrap_or(Value::Null),
            is_even: key.is_even,
            step: function(key.step)?,
            staleness: key.staleness.map(function).transpose()?,
        })
    };
    let (interpolated, values): (Vec<Expr>, Vec<Expr>) = fill.interpolations.into_iter().unzip();
    let description = fill::Fill {
        prefix: fill.prefix.iter().map(position).collect(),
        keys: fill.keys.into_iter().map(key).collect::<Result<_>>()?,
        interpolated: interpolated.iter().map(position).collect(),
        interpolate: evaluator(&values, &input.slots)?,
    };
    Ok(input.map(|pipe| fill::fill(pipe, description)))
}

struct Fetch {
    table: Arc<dyn Table>,
    row_id: usize,
    columns: Vec<usize>,
}

impl Transform for Fetch {
    fn name(&self) -> String {
        "LazyMaterializingTransform".into()
    }

    fn transform(&mut self, mut chunk: Chunk) -> Result<Chunk> {
        let fragments = self.table.fragments().unwrap_or_default();
        let fetched = storage::scan::fetch(fragments, chunk.columns[self.row_id].flat().values(), &self.columns)?;
        chunk.columns.extend(fetched.columns);
        Ok(chunk)
    }
}
