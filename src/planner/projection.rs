//! Understanding the query of a projection, and computing its rows.

use std::sync::Arc;

use base::{Error, Result, Settings, Span, error};
use column::kernels::SortOrder;
use column::{Field, Header, Scalar};
use expr::{Aggregate, Expr, Registry};
use pipeline::Pipe;
use syntax::ast;
use table::{ChunkTable, ProjectedCall, ProjectionShape, Table};

use crate::plan::{AggregateCall, Aggregation, OverTable, Plan, Scan, Slot, Step, substitute};
use crate::{AliasColumns, Catalog, Planner, QueryPlan, Relation};

impl Planner<'_> {
    /// Binds the query of a projection over the columns of its table. One that does more than sort or aggregate their
    /// rows gives NOT_IMPLEMENTED.
    pub fn projection(&self, query: &ast::Query, columns: &[Field], aliases: &AliasColumns) -> Result<ProjectionShape> {
        let ast::Query::Select(select) = query else { return Err(unsupported()) };
        let parent = ast::TableSource::Table(ast::TableName { database: None, table: ast::Name::new("parent") });
        let mut select = ast::Select { from: ast::Select::all_of(parent, Span::default()).from, ..(**select).clone() };
        // As in a table's own ORDER BY, a tuple is a list of keys.
        let parts = |key: &ast::OrderKey| {
            let parts = key.expr.arguments_of("tuple").unwrap_or(std::slice::from_ref(&key.expr));
            Vec::from_iter(parts.iter().map(|part| ast::OrderKey { expr: part.clone(), ..key.clone() }))
        };
        if let Some(order) = &mut select.order_by {
            order.keys = order.keys.iter().flat_map(parts).collect();
        }

        let catalog = OnlyParent { outer: self.catalog, columns, aliases };
        let settings = Settings { query_plan_enable_optimizations: false, ..self.settings.clone() };
        let bound = Planner { catalog: &catalog, settings: &settings, ..*self }.plan(&select.into())?;
        let mut top = &bound.plan;
        while let Step::Compute(_) = top.step {
            top = &top.inputs[0];
        }
        let input = top.inputs.first().and_then(OverTable::of).filter(|input| input.filters.is_empty());
        match (&top.step, input) {
            (Step::Aggregate(aggregation), Some(input)) => self.aggregating(aggregation, &input),
            (Step::Sort { keys, .. }, Some(input)) => {
                sorting(&bound, &Vec::from_iter(keys.iter().map(|key| &key.0)), &input)
            }
            _ => None,
        }
        .ok_or_else(unsupported)
    }

    fn aggregating(&self, aggregation: &Aggregation, input: &OverTable) -> Option<ProjectionShape> {
        let values = input.express_all(aggregation.keys.iter().map(|key| &key.1))?;
        let project = |(_, call): &(Slot, AggregateCall)| {
            let arguments = input.express_all(&call.arguments)?;
            let types = arguments.iter().map(|argument| argument.data_type().clone()).collect();
            let state = with_combinator(self.registry, &call.function, "State", types, self.settings)?;
            let merge =
                with_combinator(self.registry, &call.function, "Merge", vec![state.result.clone()], self.settings)?;
            // Merging the states of several parts would not keep the order of their rows.
            let gives_same = merge.result == call.function.result && !call.function.is_order_sensitive;
            gives_same.then(|| ProjectedCall { function: call.function.clone(), arguments, state, merge })
        };
        let aggregates = Vec::from_iter(aggregation.calls.iter().filter_map(project));
        let has_columns = !values.is_empty() || !aggregates.is_empty();
        has_columns.then(|| ProjectionShape {
            sorted_by: (0..values.len()).collect(),
            values,
            aggregates: Some(aggregates),
        })
    }
}

/// It keeps the columns that the query reads, and the keys that are computed from them.
fn sorting(bound: &QueryPlan, keys: &[&Expr], input: &OverTable) -> Option<ProjectionShape> {
    let mut read = std::collections::BTreeSet::from_iter(bound.columns.iter().flat_map(Expr::columns));
    bound.plan.walk(&mut |plan| read.extend(plan.step.expressions().into_iter().flat_map(Expr::columns)));
    let columns = Vec::from_iter(input.scan.columns.iter().filter(|slot| read.contains(&slot.id)).map(Slot::expr));
    let mut values = input.express_all(&columns)?;
    let mut sorted_by = Vec::new();
    for key in input.express_all(keys.iter().copied())? {
        sorted_by.push(values.iter().position(|value| *value == key).unwrap_or(values.len()));
        if !values.contains(&key) {
            values.push(key);
        }
    }
    Some(ProjectionShape { values, sorted_by, aggregates: None })
}

fn with_combinator(
    registry: &Registry,
    function: &Aggregate,
    combinator: &str,
    types: Vec<column::DataType>,
    settings: &Settings,
) -> Option<Aggregate> {
    let name = format!("{}{combinator}", function.signature.name);
    registry.bind_aggregate(&name, function.signature.parameters.clone(), types, settings).ok()
}

fn unsupported() -> Error {
    error!(NotImplemented, "a projection is kept only if it just sorts or aggregates the rows of its table")
}

/// The rows of a projection, in its order, for those of `parent`.
pub fn project(shape: &ProjectionShape, parent: Arc<dyn Table>, settings: &Settings) -> Result<Pipe> {
    let scan = Scan::new(parent, String::new());
    let over_scan = |expr: &Expr| substitute(expr, |id| scan.columns.get(id.index()).map(Slot::expr));
    let values =
        Vec::from_iter(shape.values.iter().map(|value| (Slot::new("", value.data_type().clone()), over_scan(value))));
    let state = |call: &ProjectedCall| {
        let arguments = call.arguments.iter().map(over_scan).collect();
        (Slot::new("", call.state.result.clone()), AggregateCall { function: call.state.clone(), arguments })
    };
    let calls = Vec::from_iter(shape.aggregates.iter().flatten().map(state));
    let slots =
        Vec::from_iter(values.iter().map(|value| value.0.clone()).chain(calls.iter().map(|call| call.0.clone())));

    let rows = Plan::new(Step::Scan(scan), Vec::new());
    let mut plan = match shape.aggregates {
        Some(_) => rows.then(Step::Aggregate(Aggregation { keys: values, calls, ..Aggregation::default() })),
        None => rows.computing(values),
    };
    if !shape.sorted_by.is_empty() {
        plan.push(Step::sort(shape.sorted_by.iter().map(|&key| (slots[key].expr(), SortOrder::ASCENDING)).collect()));
    }
    let columns = Vec::from_iter(slots.iter().map(Slot::expr));
    let header: Header = slots.iter().map(Slot::field).collect();
    let plan = crate::optimize::prune(plan, &columns);
    QueryPlan { plan, columns, header, totals: None, settings: settings.clone() }.into_pipe()
}

/// Lets a query see nothing but the columns of one table.
struct OnlyParent<'a> {
    outer: &'a dyn Catalog,
    columns: &'a [Field],
    aliases: &'a AliasColumns,
}

impl Catalog for OnlyParent<'_> {
    fn relation(&self, name: &ast::TableName, _: bool, _: &Settings) -> Result<Relation> {
        if name.database.is_some() || name.table.text != "parent" {
            return Err(unsupported());
        }
        let table = Arc::new(ChunkTable::new("Parent", self.columns.iter().cloned().collect(), []));
        Ok(Relation::Table { table, aliases: self.aliases.clone(), text_indexes: Vec::new() })
    }

    fn table_function(&self, _: &str, _: &[Scalar], _: bool, _: &Settings) -> Result<Relation> {
        Err(unsupported())
    }

    fn sampling_key(&self, _: &ast::TableSource) -> Result<(ast::Expr, u64)> {
        Err(unsupported())
    }

    fn is_lookup(&self, function: &str) -> bool {
        self.outer.is_lookup(function)
    }

    fn lookup(&self, _: &str, _: Vec<Expr>) -> Result<Expr> {
        Err(unsupported())
    }

    fn statement_result(&self, _: &ast::Statement, _: &Settings) -> Result<Arc<dyn Table>> {
        Err(unsupported())
    }

    fn function(&self, name: &str) -> Option<ast::Lambda> {
        self.outer.function(name)
    }

    fn parameter(&self, _: &str) -> Option<String> {
        None
    }

    fn current_database(&self) -> String {
        self.outer.current_database()
    }

    fn query_id(&self) -> String {
        self.outer.query_id()
    }

    fn uptime(&self) -> u32 {
        self.outer.uptime()
    }
}
