//! Aggregate functions, GROUP BY with its subtotals, and WITH TOTALS.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use base::{Result, bail, error};
use column::{Column, DataType, Scalar, Value};
use expr::{ColumnId, Expr};
use syntax::ast::{self, ExprKind, GroupKeys, Subtotals};

use super::deferred::{Clause, Deferred, Kind};
use super::{Binder, Named};
use crate::plan::{AggregateCall, Aggregation, Plan, Slot, Step, Totals, substitute};

/// A bound GROUP BY.
#[derive(Default)]
pub struct Grouping {
    keys: Vec<Expr>,
    /// For subtotals, the positions of the keys in each grouping.
    sets: Option<Vec<Vec<usize>>>,
    /// With subtotals, the column that has each key afterwards.
    slots: Vec<Slot>,
}

/// How to make the row of totals.
#[derive(Clone)]
pub struct BoundTotals {
    /// One for each aggregation with totals; a join can have several.
    pub results: Vec<Arc<OnceLock<Vec<Column>>>>,
    pub aggregates: Vec<ColumnId>,
    /// The columns that were computed from the aggregates.
    definitions: HashMap<ColumnId, Expr>,
}

impl BoundTotals {
    pub fn beside(mut self, other: Self) -> Self {
        self.results.extend(other.results);
        self.aggregates.extend(other.aggregates);
        self.definitions.extend(other.definitions);
        self
    }

    /// An expression's value in the totals, where every column that does not come from an aggregate is a default.
    pub fn value_of(&self, expr: &Expr) -> Expr {
        expr.replace(&mut |part| {
            let id = part.as_column().filter(|id| !id.is_lambda_parameter() && !self.aggregates.contains(id))?;
            Some(self.definitions.get(&id).cloned().unwrap_or_else(|| default_of(part.data_type())))
        })
    }

    /// Notes columns and the expressions that they were made from.
    pub fn define<'a>(&mut self, columns: impl IntoIterator<Item = (&'a Expr, &'a Expr)>) {
        for (column, value) in columns.into_iter().filter(|(column, value)| column != value) {
            self.definitions.extend(column.as_column().map(|id| (id, self.value_of(value))));
        }
    }
}

pub fn default_of(data_type: &DataType) -> Expr {
    Scalar::new(data_type.default_value(), data_type.clone()).into()
}

impl Binder<'_> {
    pub(super) fn aggregate_call(&mut self, call: &ast::Call, whole: &ast::Expr) -> Result<Expr> {
        let bound = self.before_aggregation(|binder| binder.aggregate_function(call))?;
        Ok(self.defer(&whole.column_name(), bound.function.result.clone(), Kind::Aggregate(bound), whole.span))
    }

    pub(super) fn aggregate_function(&mut self, call: &ast::Call) -> Result<AggregateCall> {
        let name = match call.nulls {
            Some(ast::NullsAction::Respect) => format!("{}_respect_nulls", call.name.text),
            Some(ast::NullsAction::Ignore) => call.name.text.replace("_respect_nulls", "").replace("RespectNulls", ""),
            None => call.name.text.clone(),
        };
        let is_plain_asterisk = |argument: &ast::Expr| argument.kind == ast::Expr::asterisk(argument.span).kind;
        let counts_rows = ["count", "countIf", "countState"].iter().any(|known| name.eq_ignore_ascii_case(known))
            && call.arguments.first().is_some_and(is_plain_asterisk);
        let arguments = self.arguments(&call.arguments[usize::from(counts_rows)..])?;
        let parameters =
            call.parameters.iter().map(|parameter| self.constant(parameter, "a parameter of an aggregate function"));
        let (parameters, types) = (
            parameters.collect::<Result<_>>()?,
            arguments.iter().map(|argument| argument.data_type().clone()).collect(),
        );
        Ok(AggregateCall {
            function: self.registry.bind_aggregate(&name, parameters, types, &self.settings)?,
            arguments,
        })
    }

    pub(super) fn grouping(&mut self, group_by: &ast::GroupBy, select: &ast::Select) -> Result<Grouping> {
        let is_position = |key: &ast::Expr| matches!(key.kind, ExprKind::Literal(ast::Literal::Integer(_)));
        let written = match &group_by.keys {
            GroupKeys::All => &[][..],
            GroupKeys::List(keys) => std::slice::from_ref(keys),
            GroupKeys::Sets(sets) => sets,
        };
        let needs_columns = group_by.keys == GroupKeys::All || written.iter().flatten().any(is_position);
        let columns = if needs_columns { self.select_list(&select.columns)? } else { Vec::new() };
        let (mut grouping, mut sets) = (Grouping::default(), Vec::new());
        if group_by.keys == GroupKeys::All {
            sets.push(grouping.add_keys(columns.iter().flat_map(|column| self.outside_aggregates(&column.expr))));
        }
        for keys in written {
            // `GROUP BY (a, b)` has two keys.
            let keys = keys.iter().flat_map(|key| {
                key.arguments_of("tuple").filter(|_| key.alias.is_none()).unwrap_or(std::slice::from_ref(key))
            });
            let keys = keys.map(|key| self.keys(key, &columns)).collect::<Result<Vec<_>>>()?;
            sets.push(grouping.add_keys(keys.into_iter().flatten()));
        }
        grouping.sets = match (group_by.subtotals, &sets[..]) {
            (Some(Subtotals::Rollup), [keys]) => {
                Some((0..=keys.len()).rev().map(|count| keys[..count].to_vec()).collect())
            }
            (Some(Subtotals::Cube), [keys]) if keys.len() > 12 => {
                bail!(BadArguments, "CUBE takes at most 12 keys, not {}", keys.len())
            }
            (Some(Subtotals::Cube), [keys]) => {
                let subset = |bits: usize| {
                    keys.iter()
                        .enumerate()
                        .filter(|(index, _)| bits >> (keys.len() - 1 - index) & 1 == 1)
                        .map(|key| *key.1)
                        .collect()
                };
                Some((0..1 << keys.len()).rev().map(subset).collect())
            }
            (Some(_), _) => bail!(NotImplemented, "GROUPING SETS cannot be combined with ROLLUP or CUBE"),
            (None, _) => matches!(group_by.keys, GroupKeys::Sets(_)).then_some(sets),
        };
        if grouping.sets.is_some() {
            let uses_nulls = self.settings.group_by_use_nulls;
            let slot = |key: &Expr| {
                Slot::new("key", if uses_nulls { key.data_type().nullable() } else { key.data_type().clone() })
            };
            grouping.slots = grouping.keys.iter().map(slot).collect();
            let scope = self.scope_mut();
            scope.group_keys = grouping
                .keys
                .iter()
                .cloned()
                .zip(grouping.slots.iter().map(Slot::expr))
                .filter(|key| uses_nulls || key.0.as_constant().is_none())
                .collect();
            scope.binds_to_keys = uses_nulls;
            scope.aliases.bound.retain(|_, _| !uses_nulls);
        }
        Ok(grouping)
    }

    /// The keys that one item of GROUP BY, ORDER BY or LIMIT BY stands for. A number is a position in `columns`.
    pub(super) fn keys(&mut self, key: &ast::Expr, columns: &[Named]) -> Result<Vec<Expr>> {
        match key.kind {
            ExprKind::Literal(ast::Literal::Integer(position))
                if self.settings.enable_positional_arguments && key.alias.is_none() =>
            {
                let index =
                    usize::try_from(if position < 0 { columns.len() as i128 + position } else { position - 1 }).ok();
                let missing = || {
                    error!(
                        BadArguments,
                        "there is no column at position {position}; the query selects {}",
                        columns.len()
                    )
                    .at(key.span)
                };
                Ok(vec![index.and_then(|index| columns.get(index)).ok_or_else(missing)?.expr.clone()])
            }
            _ => self.arguments(std::slice::from_ref(key)),
        }
    }

    /// The largest parts of a selected column that hold no aggregate, for GROUP BY ALL.
    pub(super) fn outside_aggregates(&self, expr: &Expr) -> Vec<Expr> {
        let is_aggregate =
            |deferred: &&Deferred| matches!(deferred.kind, Kind::Aggregate(_) | Kind::Window(_) | Kind::Grouping(_));
        if self.deferred_in([expr]).iter().any(is_aggregate) || expr.columns().iter().any(|id| id.is_lambda_parameter())
        {
            let parts = expr.arguments().iter().filter(|argument| argument.as_constant().is_none());
            return parts.flat_map(|argument| self.outside_aggregates(argument)).collect();
        }
        vec![expr.clone()]
    }

    /// Adds the aggregation, with the aggregates and `grouping` calls that later clauses use.
    pub(super) fn aggregate(&mut self, plan: &mut Plan, mut grouping: Grouping, used: Vec<Deferred>) -> Result<()> {
        let mut aggregation = Aggregation::default();
        for Deferred { slot, kind, .. } in &used {
            if let Kind::Aggregate(call) = kind {
                aggregation.calls.push((slot.clone(), call.clone()));
            }
        }
        self.provide(plan, &mut grouping.keys, Clause::early("GROUP BY"))?;
        self.provide(
            plan,
            aggregation.calls.iter_mut().flat_map(|call| &mut call.1.arguments),
            Clause::early("another aggregate function"),
        )?;
        let (names, columns) = (plan.names(), plan.ids());
        let set = Slot::new("grouping set", DataType::UINT16);
        match &grouping.sets {
            Some(sets) => {
                let slots = Vec::from_iter(
                    grouping
                        .slots
                        .iter()
                        .zip(&grouping.keys)
                        .map(|(slot, key)| Slot { name: names.describe(key).into(), ..slot.clone() })
                        .chain([set.clone()]),
                );
                let values = sets.iter().enumerate().map(|(number, kept)| grouping.values_in_set(kept, number));
                plan.push(Step::Replicate { columns: slots.clone(), values: values.collect::<Result<_>>()? });
                aggregation.keys = slots.into_iter().map(|slot| (slot.clone(), slot.expr())).collect();
            }
            None => {
                for key in &grouping.keys {
                    let slot = Slot::new(names.describe(key), key.data_type().clone());
                    let slot =
                        Slot { id: key.as_column().filter(|id| columns.contains(id)).unwrap_or(slot.id), ..slot };
                    self.scope_mut().group_keys.extend(key.as_constant().is_none().then(|| (key.clone(), slot.expr())));
                    aggregation.keys.push((slot, key.clone()));
                }
            }
        }
        plan.push(Step::Aggregate(aggregation));
        let groupings = used.iter().filter_map(|deferred| {
            if let Kind::Grouping(keys) = &deferred.kind { Some((deferred, keys)) } else { None }
        });
        let groupings = groupings.map(|(deferred, keys)| {
            Ok((
                deferred.slot.clone(),
                grouping
                    .missing_bits(keys, &set, self.settings.force_grouping_standard_compatibility)
                    .map_err(|error| error.at(deferred.span))?,
            ))
        });
        *plan = plan.take().computing(groupings.collect::<Result<_>>()?);
        let scope = self.scope_mut();
        (scope.is_aggregated, scope.aggregated_columns) = (true, columns);
        Ok(())
    }
}

/// Makes the aggregation at or near the top of `plan` total the groups that meet `having`.
pub fn add_totals(plan: &mut Plan, having: Option<Expr>) -> Result<BoundTotals> {
    match &mut plan.step {
        Step::Aggregate(aggregation) => {
            let (result, aggregates) = (Arc::default(), aggregation.calls.iter().map(|call| call.0.id).collect());
            // Subtotals repeat the rows, so only those of the first grouping are counted.
            let first_set = aggregation
                .keys
                .last()
                .filter(|_| matches!(plan.inputs[0].step, Step::Replicate { .. }))
                .map(|set| set.0.expr().negated());
            aggregation.totals = Some(Totals {
                counted: Some(Expr::and(having.into_iter().chain(first_set))),
                result: Arc::clone(&result),
            });
            Ok(BoundTotals { results: vec![result], aggregates, definitions: HashMap::new() })
        }
        Step::Compute(columns) => {
            let definition = crate::plan::definitions(columns);
            let mut totals = add_totals(&mut plan.inputs[0], having.map(|having| substitute(&having, definition)))?;
            columns.iter().for_each(|(slot, value)| totals.define([(&slot.expr(), value)]));
            Ok(totals)
        }
        _ => bail!(NotImplemented, "WITH TOTALS cannot follow a HAVING that has arrayJoin or a correlated subquery"),
    }
}

impl Grouping {
    /// The positions of the keys, adding those that are new.
    fn add_keys(&mut self, keys: impl Iterator<Item = Expr>) -> Vec<usize> {
        let position = |key: Expr| {
            self.keys.iter().position(|known| *known == key).unwrap_or_else(|| {
                self.keys.push(key);
                self.keys.len() - 1
            })
        };
        keys.map(position).collect()
    }

    /// The keys as one grouping has them, and then its number.
    fn values_in_set(&self, kept: &[usize], number: usize) -> Result<Vec<Expr>> {
        let value = |(position, slot): (usize, &Slot)| {
            if kept.contains(&position) {
                self.keys[position].clone().cast(&slot.data_type)
            } else {
                Ok(default_of(&slot.data_type))
            }
        };
        self.slots
            .iter()
            .enumerate()
            .map(value)
            .chain([Ok(Scalar::new(Value::Int(number as i128), DataType::UINT16).into())])
            .collect()
    }

    /// The value of `grouping(keys)`: a bit for each key that the row's grouping leaves out or, unless
    /// `is_standard`, keeps.
    fn missing_bits(&self, keys: &[Expr], set: &Slot, is_standard: bool) -> Result<Expr> {
        let position = |key| {
            self.keys
                .iter()
                .position(|known| known == key)
                .ok_or_else(|| error!(BadArguments, "the arguments of grouping must be keys of GROUP BY"))
        };
        let positions = keys.iter().map(position).collect::<Result<Vec<_>>>()?;
        let branch = |(number, kept): (usize, &Vec<usize>)| {
            let bits = positions
                .iter()
                .fold(0, |bits, position| bits << 1 | i128::from(kept.contains(position) != is_standard));
            let is_set = Expr::compare(
                column::kernels::Comparison::Equals,
                set.expr(),
                Scalar::new(Value::Int(number as i128), DataType::UINT16).into(),
            );
            (is_set, Scalar::new(Value::Int(bits), DataType::UINT64).into())
        };
        let all_kept =
            Scalar::new(Value::Int(if is_standard { 0 } else { (1 << keys.len().min(64)) - 1 }), DataType::UINT64);
        Expr::conditional(self.sets.iter().flatten().enumerate().map(branch).collect(), all_kept.into())
    }
}
