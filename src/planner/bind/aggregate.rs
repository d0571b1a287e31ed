//! Aggregate functions, and GROUP BY with its subtotals.

use std::collections::HashMap;

use base::settings::Limited;
use base::{Result, bail, error};
use column::kernels::Comparison;
use column::{DataType, Scalar, Value};
use expr::Expr;
use syntax::ast::{self, ExprKind, GroupKeys, Subtotals};

use super::deferred::{Clause, Deferred, DeferredKind};
use super::optional_groups::with_empty_sets;
use super::{Binder, NamedExpr, injective};
use crate::plan::{AggregateCall, Aggregation, Plan, Slot, Step, default_of};

/// CUBE has a grouping for each subset of its keys.
const MAX_CUBE_KEYS: usize = 12;

/// A bound GROUP BY.
#[derive(Default)]
pub struct Grouping {
    keys: Vec<Expr>,
    /// The position of each key in `keys`.
    positions: HashMap<Expr, usize>,
    /// For subtotals, the positions of the keys in each grouping.
    sets: Option<Vec<Vec<usize>>>,
    /// The numbers of the sets written as `()`. Each has its row even without input, unlike the total of a ROLLUP.
    empty_sets: Vec<u16>,
    /// With subtotals, the column that holds each key after the aggregation.
    slots: Vec<Slot>,
}

impl Binder<'_> {
    pub(super) fn aggregate_call(&mut self, call: &ast::Call, whole: &ast::Expr) -> Result<Expr> {
        let bound = self.before_aggregation(|binder| binder.aggregate_function(call))?;
        Ok(self.defer(&whole.column_name(), bound.function.result.clone(), DeferredKind::Aggregate(bound), whole.span))
    }

    pub(super) fn aggregate_function(&mut self, call: &ast::Call) -> Result<AggregateCall> {
        let name = match call.nulls {
            Some(ast::NullsAction::Respect) => respecting_nulls(&call.name.text),
            Some(ast::NullsAction::Ignore) => call.name.text.replace("_respect_nulls", "").replace("RespectNulls", ""),
            None => call.name.text.clone(),
        };
        let is_plain_asterisk = |argument: &ast::Expr| argument.kind == ast::Expr::asterisk(argument.span).kind;
        let counts_rows = ["count", "countIf", "countState"].iter().any(|known| name.eq_ignore_ascii_case(known))
            && call.arguments.first().is_some_and(is_plain_asterisk);
        let mut arguments = self.arguments(&call.arguments[usize::from(counts_rows)..])?;
        if self.settings.optimize_injective_functions_inside_uniq
            && call.over.is_none()
            && injective::DISTINCT_COUNTS.contains(&name.as_str())
        {
            arguments = arguments.iter().map(injective::innermost).cloned().collect();
        }
        let parameter = |parameter| self.constant(parameter, "a parameter of an aggregate function");
        let parameters = call.parameters.iter().map(parameter).collect::<Result<_>>()?;
        let types = arguments.iter().map(|argument| argument.data_type().clone()).collect();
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
        let mut grouping = Grouping::default();
        let mut sets = Vec::new();
        if group_by.keys == GroupKeys::All {
            sets.push(grouping.add_keys(columns.iter().flat_map(|column| self.outside_aggregates(&column.expr))));
        }
        for keys in written {
            // `GROUP BY (a, b)` has two keys.
            let keys = keys.iter().flat_map(|key| {
                key.arguments_of("tuple")
                    .filter(|parts| key.alias.is_none() && !parts.is_empty())
                    .unwrap_or(std::slice::from_ref(key))
            });
            let keys = keys.map(|key| self.keys(key, &columns)).collect::<Result<Vec<_>>>()?;
            sets.push(grouping.add_keys(keys.into_iter().flatten()));
        }
        if matches!(group_by.keys, GroupKeys::Sets(_)) && group_by.subtotals.is_none() {
            let numbered = (0..=u16::MAX).zip(&sets);
            grouping.empty_sets = numbered.filter(|(_, keys)| keys.is_empty()).map(|(number, _)| number).collect();
            if select.with_totals && (sets.len() > 1 || !grouping.empty_sets.is_empty()) {
                bail!(NotImplemented, "GROUPING SETS cannot be combined with WITH TOTALS; the set () gives a total");
            }
        }
        grouping.sets = match (group_by.subtotals, &sets[..]) {
            (Some(subtotals), [_]) => Some(sets_of_subtotals(subtotals, grouping.keys.len())?),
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
            for (key, slot) in grouping.keys.iter().zip(&grouping.slots) {
                // A constant keeps its value in the groupings that leave it out.
                let value = if key.as_constant().is_some() { key.clone().cast(&slot.data_type)? } else { slot.expr() };
                scope.group_keys.extend((value != *key).then(|| (key.clone(), value)));
            }
            scope.binds_to_keys = uses_nulls;
            scope.aliases.bound.retain(|_, _| !uses_nulls);
        }
        Ok(grouping)
    }

    /// The keys that one item of GROUP BY, ORDER BY or LIMIT BY stands for. A number is a position in `columns`.
    pub(super) fn keys(&mut self, key: &ast::Expr, columns: &[NamedExpr]) -> Result<Vec<Expr>> {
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
        let is_aggregate = |deferred: &&Deferred| {
            matches!(deferred.kind, DeferredKind::Aggregate(_) | DeferredKind::Window(_) | DeferredKind::Grouping(_))
        };
        if self.deferred_in([expr]).iter().any(is_aggregate) || expr.columns().iter().any(|id| id.is_lambda_parameter())
        {
            let parts = expr.arguments().iter().filter(|argument| argument.as_constant().is_none());
            return parts.flat_map(|argument| self.outside_aggregates(argument)).collect();
        }
        vec![expr.clone()]
    }

    /// Adds the aggregation, with the aggregates and `grouping` calls that later clauses use.
    pub(super) fn aggregate(&mut self, plan: &mut Plan, mut grouping: Grouping, used: &[Deferred]) -> Result<()> {
        let mut aggregation = Aggregation::default();
        for Deferred { slot, kind, .. } in used {
            if let DeferredKind::Aggregate(call) = kind {
                aggregation.calls.push((slot.clone(), call.clone()));
            }
        }
        self.provide(plan, &mut grouping.keys, Clause::before_windows("GROUP BY"))?;
        self.provide(
            plan,
            aggregation.calls.iter_mut().flat_map(|call| &mut call.1.arguments),
            Clause::before_windows("another aggregate function"),
        )?;
        if grouping.keys.iter().any(|key| key.as_constant().is_none()) {
            self.limit_size(plan, Limited::GroupBy, &grouping.keys);
        } else if grouping.sets.is_none() {
            // Without keys there is always a row, and with a constant one only if there is input.
            if self.settings.empty_result_for_aggregation_by_empty_set {
                grouping.keys = vec![Expr::truth(true)];
            } else if !self.settings.empty_result_for_aggregation_by_constant_keys_on_empty_set {
                grouping.keys.clear();
            }
        }
        let names = plan.names();
        let columns = plan.ids();
        let set = Slot::new("grouping set", DataType::UINT16);
        // Subtotals repeat each row once for each grouping, and then aggregate with its number as one more key.
        match &grouping.sets {
            Some(sets) => {
                let named = |(slot, key): (&Slot, &Expr)| Slot { name: names.describe(key).into(), ..slot.clone() };
                let slots = Vec::from_iter(grouping.slots.iter().zip(&grouping.keys).map(named).chain([set.clone()]));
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
        match std::mem::take(&mut grouping.empty_sets) {
            empty_sets if empty_sets.is_empty() => plan.push(Step::Aggregate(aggregation)),
            empty_sets => *plan = with_empty_sets(plan.take(), aggregation, empty_sets)?,
        }
        let is_standard = self.settings.force_grouping_standard_compatibility;
        let mut groupings = Vec::new();
        for Deferred { slot, kind, span } in used {
            if let DeferredKind::Grouping(keys) = kind {
                let bits = grouping.missing_bits(keys, &set, is_standard).map_err(|error| error.at(*span))?;
                groupings.push((slot.clone(), bits));
            }
        }
        *plan = plan.take().computing(groupings);
        let scope = self.scope_mut();
        scope.is_aggregated = true;
        scope.aggregated_columns = columns;
        Ok(())
    }
}

/// The name of the variant of a function that does not skip NULLs, with the same combinators.
fn respecting_nulls(name: &str) -> String {
    let begins_with = |base: &&str| name.get(..base.len()).is_some_and(|start| start.eq_ignore_ascii_case(base));
    let base = ["anyLast", "any_value", "any", "first_value", "last_value"].into_iter().find(begins_with);
    let (base, combinators) = name.split_at(base.map_or(name.len(), str::len));
    format!("{base}_respect_nulls{combinators}")
}

/// The groupings that ROLLUP or CUBE makes of `count` different keys, the finest first.
fn sets_of_subtotals(subtotals: Subtotals, count: usize) -> Result<Vec<Vec<usize>>> {
    let subset = |bits: usize| (0..count).filter(|index| bits >> (count - 1 - index) & 1 == 1).collect();
    Ok(match subtotals {
        Subtotals::Rollup => (0..=count).rev().map(|kept| (0..kept).collect()).collect(),
        Subtotals::Cube if count <= MAX_CUBE_KEYS => (0..1 << count).rev().map(subset).collect(),
        Subtotals::Cube => bail!(BadArguments, "CUBE takes at most {MAX_CUBE_KEYS} keys, not {count}"),
    })
}

fn set_number(number: usize) -> Expr {
    Scalar::new(Value::Int(number as i128), DataType::UINT16).into()
}

impl Grouping {
    /// The positions of the keys, adding those that are new.
    fn add_keys(&mut self, keys: impl Iterator<Item = Expr>) -> Vec<usize> {
        let position = |key: Expr| {
            *self.positions.entry(key.clone()).or_insert_with(|| {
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
        self.slots.iter().enumerate().map(value).chain([Ok(set_number(number))]).collect()
    }

    /// The value of `grouping(keys)`: a bit for each key that the row's grouping leaves out or, unless
    /// `is_standard`, keeps.
    fn missing_bits(&self, keys: &[Expr], set: &Slot, is_standard: bool) -> Result<Expr> {
        let positions = keys.iter().map(|key| self.positions.get(key)).collect::<Option<Vec<_>>>();
        let positions =
            positions.ok_or_else(|| error!(BadArguments, "the arguments of grouping must be keys of GROUP BY"))?;
        let branch = |(number, kept): (usize, &Vec<usize>)| {
            let bits = positions
                .iter()
                .fold(0, |bits, &position| bits << 1 | i128::from(kept.contains(position) != is_standard));
            let is_set = Expr::compare(Comparison::Equals, set.expr(), set_number(number));
            (is_set, Scalar::new(Value::Int(bits), DataType::UINT64).into())
        };
        let all_kept =
            Scalar::new(Value::Int(if is_standard { 0 } else { (1 << keys.len().min(64)) - 1 }), DataType::UINT64);
        Expr::conditional(self.sets.iter().flatten().enumerate().map(branch).collect(), all_kept.into())
    }
}
