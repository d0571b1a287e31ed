//! PIVOT and UNPIVOT, each of which is bound as the plain query that it stands for. That query has no aliases, since a new
//! column may have the name of an old one. Its columns are named afterwards.

use std::collections::HashSet;

use base::{Result, Span, bail};
use syntax::ast::{self, Expr, ExprKind, GroupBy, GroupKeys, Name, Pivot, ReshapeKind, Select, TableExpr, Unpivot};

use super::{Binder, BoundQuery};

const MAX_VALUES: usize = 1000;
/// These give zero or an empty array for no rows, where the others give NULL.
const COUNTING: [&str; 5] = ["count", "uniq", "group", "quantiles", "array_agg"];

fn select(columns: Vec<Expr>, table: &TableExpr) -> Select {
    let from = ast::FromClause { first: table.clone(), steps: Vec::new() };
    Select { columns, from: Some(from), span: table.span, ..Select::default() }
}

fn call(name: &str, arguments: impl IntoIterator<Item = Expr>) -> Expr {
    Expr::call(name, arguments.into_iter().collect(), Span::default())
}

fn text(text: &str) -> Expr {
    Expr::string(text, Span::default())
}

fn column(name: &str) -> Expr {
    Expr::identifier(Name::new(name))
}

fn without_alias(expr: &Expr) -> Expr {
    Expr { alias: None, ..expr.clone() }
}

fn name_of(expr: &Expr) -> String {
    expr.alias.as_ref().map_or_else(|| expr.column_name(), |alias| alias.text.clone())
}

/// A value may be spelled like a column that stays. The later one is then numbered, as in `shop_1`.
fn told_apart(names: Vec<String>) -> Vec<Name> {
    let written = HashSet::<String>::from_iter(names.iter().cloned());
    let mut taken = HashSet::new();
    let free = |name: String| {
        let numbered = (1..).map(|number| format!("{name}_{number}")).filter(|other| !written.contains(other));
        [name.clone()].into_iter().chain(numbered).find(|name| taken.insert(name.clone())).map(Name::new)
    };
    names.into_iter().filter_map(free).collect()
}

impl Binder<'_> {
    pub(super) fn reshaped(&mut self, ast::Reshape { table, kind }: &ast::Reshape) -> Result<BoundQuery> {
        let (query, names) = match kind {
            ReshapeKind::Pivot(pivot) => self.pivot(table, pivot)?,
            ReshapeKind::Unpivot(unpivot) => self.unpivot(table, unpivot)?,
        };
        super::from::renamed(self.query(&query.into())?, &told_apart(names))
    }

    fn names_of(&mut self, columns: Expr, table: &TableExpr) -> Result<Vec<String>> {
        Ok(self.query(&select(vec![columns], table).into())?.columns.into_iter().map(|column| column.name).collect())
    }

    /// The table's columns that none of `used` names.
    fn other_columns<'a>(&mut self, table: &TableExpr, used: impl Iterator<Item = &'a Expr>) -> Result<Vec<Expr>> {
        let names = used
            .flat_map(Expr::descendants)
            .filter_map(|part| if let ExprKind::Identifier(parts) = &part.kind { Some(parts) } else { None });
        let names = Vec::from_iter(
            names.flat_map(|parts| parts.iter().map(|part| part.text.clone()).chain([ast::dotted(parts)])),
        );
        let all = self.names_of(Expr::asterisk(table.span), table)?;
        Ok(all.iter().filter(|name| !names.contains(name)).map(|name| column(name)).collect())
    }

    fn pivot(
        &mut self,
        table: &TableExpr,
        Pivot { keys, values, aggregates, groups }: &Pivot,
    ) -> Result<(Select, Vec<String>)> {
        let groups =
            if groups.is_empty() { self.other_columns(table, keys.iter().chain(aggregates))? } else { groups.clone() };
        let values = Vec::from_iter(values.iter().map(|value| self.pivot_value(value)));
        let label = |value: &Expr| match (&value.alias, value.as_literal()) {
            (None, Some(ast::Literal::String(text))) => String::from_utf8_lossy(text).into_owned(),
            _ => name_of(value),
        };
        let cells = match &values[..] {
            [] => self.all_cells(table, keys)?,
            _ => values
                .iter()
                .map(|value| (label(value), call("isNotDistinctFrom", [keys[0].clone(), without_alias(value)])))
                .collect(),
        };
        let counting = [call("count", [])];
        let aggregates = if aggregates.is_empty() { &counting[..] } else { aggregates };
        let mut names = Vec::from_iter(groups.iter().map(name_of));
        let mut columns = Vec::from_iter(groups.iter().map(without_alias));
        let group_by =
            (!groups.is_empty()).then(|| GroupBy { keys: GroupKeys::List(columns.clone()), subtotals: None });
        for ((label, condition), aggregate) in
            cells.iter().flat_map(|cell| aggregates.iter().map(move |aggregate| (cell, aggregate)))
        {
            let is_named = aggregates.len() > 1 || aggregate.alias.is_some();
            names.push(if is_named { format!("{label}_{}", name_of(aggregate)) } else { label.clone() });
            let mut cell = without_alias(aggregate);
            if !self.restrict(&mut cell, condition) {
                return Err(base::error!(BadArguments, "a cell of a PIVOT needs an aggregate function, such as any")
                    .at(aggregate.span));
            }
            columns.push(cell);
        }
        if columns.is_empty() {
            bail!(BadArguments, "the PIVOT has no column, since its key has no value");
        }
        Ok((Select { group_by, ..select(columns, table) }, names))
    }

    /// A name that no constant has stands for its own text, as in DuckDB.
    fn pivot_value(&mut self, value: &Expr) -> Expr {
        match &value.kind {
            ExprKind::Identifier(parts)
                if !self.identifier(parts, value.span).is_ok_and(|bound| bound.as_constant().is_some()) =>
            {
                Expr { alias: value.alias.clone(), ..text(&ast::dotted(parts)) }
            }
            _ => value.clone(),
        }
    }

    /// The label and the condition of each value that the keys have together, other than NULL. This reads the table.
    fn all_cells(&mut self, table: &TableExpr, keys: &[Expr]) -> Result<Vec<(String, Expr)>> {
        let label = call(
            "concatWithSeparator",
            [text("_")].into_iter().chain(keys.iter().map(|key| call("toString", [key.clone()]))),
        );
        let order = |key: &Expr| ast::OrderKey {
            expr: call("min", [key.clone()]),
            descending: false,
            nulls_first: None,
            collation: None,
            fill: None,
        };
        let query = Select {
            filter: Some(call("isNotNull", [label.clone()])),
            group_by: Some(GroupBy { keys: GroupKeys::List(vec![label.clone()]), subtotals: None }),
            order_by: Some(ast::OrderBy { all: false, keys: keys.iter().map(order).collect(), interpolate: None }),
            ..select(vec![label.clone()], table)
        };
        let bound = self.query(&query.into())?;
        let labels = self.finish(bound)?.collect(MAX_VALUES + 1, self.context)?;
        if labels.rows > MAX_VALUES {
            let error = base::error!(TooManyColumns, "the key of the PIVOT has more than {MAX_VALUES} values");
            return Err(error.at(keys[0].span).with_hint("list those that you want with IN"));
        }
        let cell = |row| {
            let bytes = labels.columns[0].value(row).as_bytes().unwrap_or_default().to_vec();
            (
                String::from_utf8_lossy(&bytes).into_owned(),
                call("equals", [label.clone(), Expr::string(bytes, Span::default())]),
            )
        };
        Ok((0..labels.rows).map(cell).collect())
    }

    /// Makes each aggregate in `expr` see only the rows that meet `condition`. Tells whether there is any.
    fn restrict(&self, expr: &mut Expr, condition: &Expr) -> bool {
        match &mut expr.kind {
            ExprKind::Call(aggregate)
                if aggregate.over.is_none() && self.registry.is_aggregate(&aggregate.name.text) =>
            {
                let name = &mut aggregate.name.text;
                let is_counting = COUNTING.iter().any(|start| name.to_ascii_lowercase().starts_with(start));
                name.push_str(if is_counting { "If" } else { "OrNullIf" });
                aggregate.arguments.retain(|argument| !matches!(argument.kind, ExprKind::Asterisk(_)));
                aggregate.arguments.push(condition.clone());
                true
            }
            _ => {
                expr.children_mut()
                    .into_iter()
                    .filter_map(|child| self.restrict(child, condition).then_some(()))
                    .count()
                    > 0
            }
        }
    }

    fn unpivot(&mut self, table: &TableExpr, unpivot: &Unpivot) -> Result<(Select, Vec<String>)> {
        let (mut labels, mut values) = (Vec::new(), Vec::new());
        for written in &unpivot.columns {
            if let ExprKind::Asterisk(_) = written.kind {
                let names = self.names_of(written.clone(), table)?;
                labels.extend(names.iter().map(|name| text(name)));
                values.extend(names.iter().map(|name| column(name)));
            } else {
                labels.push(text(&name_of(written)));
                values.push(without_alias(written));
            }
        }
        let others = self.other_columns(table, values.iter())?;
        let names = others
            .iter()
            .filter_map(Expr::as_dotted_name)
            .chain([&unpivot.name, &unpivot.value].map(|name| name.text.clone()))
            .collect();
        // No column of the table is likely to be named so.
        let elements = ["unpivoted name", "unpivoted value"];
        let array = |(items, name): (Vec<Expr>, &str)| Expr { alias: Some(Name::new(name)), ..call("array", items) };
        let arrays = [labels, values].into_iter().zip(elements).map(array).collect();
        let mut query = select(others.into_iter().chain(elements.map(column)).collect(), table);
        query.from.iter_mut().zip([arrays]).for_each(|(from, arrays)| {
            from.steps.push(ast::FromStep::ArrayJoin(ast::ArrayJoin { left: false, arrays }))
        });
        query.filter = (!unpivot.includes_nulls).then(|| call("isNotNull", [column(elements[1])]));
        Ok((query, names))
    }
}
