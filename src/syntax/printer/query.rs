//! Queries.

use super::expr::{Item, items};
use super::{Line, Print, Printer, Quoted, after, non_empty, put, when};
use crate::ast::*;
use crate::quote::is_plain_word;

impl Print for Query {
    fn print(&self, out: &mut Printer) {
        match self {
            Self::Select(select) => put!(out, select),
            Self::SetOperation(operation) => put!(out, operation),
        }
    }
}

impl Print for SetOperation {
    fn print(&self, out: &mut Printer) {
        let operator = match self.operator {
            SetOperator::Union => "UNION",
            SetOperator::Intersect => "INTERSECT",
            SetOperator::Except => "EXCEPT",
        };
        let quantifier = self.quantifier.map(|quantifier| match quantifier {
            SetQuantifier::All => " ALL",
            SetQuantifier::Distinct => " DISTINCT",
        });
        out.separated(&self.operands, (Line, (operator, quantifier), Line), |operand, out| match operand {
            Query::Select(select) => put!(out, select),
            Query::SetOperation(operation) => out.block(|out| put!(out, operation)),
        });
    }
}

impl Print for Select {
    fn print(&self, out: &mut Printer) {
        if !self.with.is_empty() {
            put!(out, "WITH", when(self.recursive, " RECURSIVE"));
            out.column(&self.with);
            out.line();
        }
        put!(out, "SELECT", when(self.distinct, " DISTINCT"));
        out.column(&items(&self.columns));
        put!(out, self.from);
        out.clause("PREWHERE", self.prewhere.as_ref().map(Item));
        out.clause("WHERE", self.filter.as_ref().map(Item));
        put!(out, self.group_by);
        out.indented(|out| put!(out, when(self.with_totals, (Line, "WITH TOTALS"))));
        out.clause("HAVING", self.having.as_ref().map(Item));
        let windows: Vec<_> = self.windows.iter().map(|(name, window)| (name, " AS ", window)).collect();
        if !windows.is_empty() {
            put!(out, Line, "WINDOW");
            out.column(&windows);
        }
        out.clause("QUALIFY", self.qualify.as_ref().map(Item));
        put!(out, self.order_by, self.limit_by);
        match &self.limit {
            Some(limit) => put!(out, Line, limit_clause(limit, &self.offset), when(self.with_ties, " WITH TIES")),
            None => out.clause("OFFSET", self.offset.as_ref()),
        }
        out.clause("SETTINGS", non_empty(&self.settings));
    }
}

fn limit_clause(limit: &Expr, offset: &Option<Expr>) -> impl Print {
    ("LIMIT ", offset.as_ref().map(|offset| (offset, ", ")), limit)
}

impl Print for WithItem {
    fn print(&self, out: &mut Printer) {
        match self {
            Self::Expr(expr) => put!(out, Item(expr)),
            Self::Query { name, columns, query } => {
                put!(out, name, non_empty(columns).map(|columns| ("(", columns, ")")), " AS", Line);
                out.block(|out| put!(out, query));
            }
        }
    }
}

impl Print for FromClause {
    fn print(&self, out: &mut Printer) {
        put!(out, Line, "FROM", self.first);
        for step in &self.steps {
            match step {
                FromStep::Join(join) => put!(out, join),
                FromStep::ArrayJoin(join) => {
                    put!(out, Line, when(join.left, "LEFT "), "ARRAY JOIN");
                    out.column(&items(&join.arrays));
                }
            }
        }
    }
}

impl Print for Join {
    fn print(&self, out: &mut Printer) {
        let kind = match self.kind {
            JoinKind::Comma => return put!(out, ",", self.table),
            JoinKind::Inner => "INNER",
            JoinKind::Left => "LEFT",
            JoinKind::Right => "RIGHT",
            JoinKind::Full => "FULL OUTER",
            JoinKind::Cross => "CROSS",
            JoinKind::Paste => "PASTE",
        };
        let strictness = self.strictness.map(|strictness| match strictness {
            JoinStrictness::All => "ALL ",
            JoinStrictness::Any => "ANY ",
            JoinStrictness::Semi => "SEMI ",
            JoinStrictness::Anti => "ANTI ",
            JoinStrictness::Asof => "ASOF ",
        });
        put!(
            out,
            Line,
            when(self.constraint == JoinConstraint::Natural, "NATURAL "),
            strictness,
            kind,
            " JOIN",
            self.table
        );
        match &self.constraint {
            JoinConstraint::None | JoinConstraint::Natural => {}
            JoinConstraint::On(condition) => put!(out, " ON ", condition),
            JoinConstraint::Using(columns) => put!(out, " USING (", items(columns), ")"),
        }
    }
}

impl Print for TableExpr {
    fn print(&self, out: &mut Printer) {
        put!(out, self.source, after(" AS ", &self.alias), non_empty(&self.columns).map(|columns| ("(", columns, ")")));
        put!(out, when(self.is_final, (Line, "FINAL")));
        out.clause("SAMPLE", self.sample.as_ref().map(|sample| (&sample.size, after(" OFFSET ", &sample.offset))));
    }
}

impl Print for crate::ast::Reshape {
    fn print(&self, out: &mut Printer) {
        match &self.kind {
            crate::ast::ReshapeKind::Pivot(pivot) => {
                put!(out, "PIVOT", &self.table, " ON ");
                match &pivot.values[..] {
                    [] => put!(out, &pivot.keys),
                    values => put!(
                        out,
                        &Expr::call(
                            "in",
                            vec![pivot.keys[0].clone(), Expr::call("tuple", values.to_vec(), Default::default())],
                            Default::default()
                        )
                    ),
                }
                out.clause("USING", non_empty(&pivot.aggregates));
                out.clause("GROUP BY", non_empty(&pivot.groups));
            }
            crate::ast::ReshapeKind::Unpivot(unpivot) => {
                let nulls = if unpivot.includes_nulls { " INCLUDE NULLS" } else { "" };
                put!(
                    out,
                    "UNPIVOT",
                    &self.table,
                    " ON ",
                    &unpivot.columns,
                    nulls,
                    " INTO NAME ",
                    &unpivot.name,
                    " VALUE ",
                    &unpivot.value
                );
            }
        }
    }
}

/// With the space or line break before it.
impl Print for TableSource {
    fn print(&self, out: &mut Printer) {
        let inside: &dyn Print = match self {
            Self::Table(name) => return put!(out, " ", name),
            Self::File(path) => return put!(out, " ", Quoted(&path.text)),
            Self::Function(function) => return put!(out, " ", function),
            Self::Subquery(query) => query,
            Self::Explain(explain) => explain,
            Self::Describe(describe) => describe,
            Self::Reshaped(reshape) => reshape,
        };
        out.line();
        out.block(|out| put!(out, inside));
    }
}

impl Print for TableFunction {
    fn print(&self, out: &mut Printer) {
        let name = &self.name.table.text;
        // Even `values` needs no quotes here.
        if self.name.database.is_none() && is_plain_word(name) {
            put!(out, name)
        } else {
            put!(out, self.name)
        }
        match (self.arguments.as_slice(), non_empty(&self.settings)) {
            ([Expr { kind: query @ ExprKind::Subquery(_), alias: None, .. }], None) => put!(out, query),
            (arguments, settings) => {
                let keyword = if arguments.is_empty() { "SETTINGS " } else { ", SETTINGS " };
                put!(out, "(", items(arguments), after(keyword, &settings), ")");
            }
        }
    }
}

impl Print for GroupBy {
    fn print(&self, out: &mut Printer) {
        put!(out, Line, "GROUP BY");
        let subtotals = self.subtotals.map(|subtotals| match subtotals {
            Subtotals::Rollup => "ROLLUP",
            Subtotals::Cube => "CUBE",
        });
        match &self.keys {
            GroupKeys::All => put!(out, " ALL"),
            GroupKeys::List(keys) if keys.is_empty() => return put!(out, " ", subtotals, "()"),
            GroupKeys::List(keys) => out.column(&items(keys)),
            GroupKeys::Sets(sets) => out.indented(|out| {
                put!(out, Line, "GROUPING SETS (");
                out.indented(|out| {
                    out.line_or("");
                    out.separated(sets, (",", Line), |keys, out| put!(out, "(", items(keys), ")"));
                });
                put!(out, ")");
            }),
        }
        out.indented(|out| out.clause("WITH", subtotals));
    }
}

impl Print for OrderBy {
    fn print(&self, out: &mut Printer) {
        put!(out, Line, "ORDER BY");
        match self.keys.as_slice() {
            [key] if self.all => put!(out, " ALL", Ordering(key)),
            keys => out.column(keys),
        }
        if let Some(columns) = &self.interpolate {
            put!(out, Line, "INTERPOLATE", non_empty(columns).map(|columns| (" (", columns, ")")));
        }
    }
}

impl Print for OrderKey {
    fn print(&self, out: &mut Printer) {
        put!(out, Item(&self.expr), Ordering(self));
    }
}

/// What follows the expression of a key.
struct Ordering<'a>(&'a OrderKey);

impl Print for Ordering<'_> {
    fn print(&self, out: &mut Printer) {
        let OrderKey { descending, nulls_first, collation, fill, .. } = self.0;
        put!(out, if *descending { " DESC" } else { " ASC" });
        put!(out, nulls_first.map(|first| if first { " NULLS FIRST" } else { " NULLS LAST" }));
        put!(out, after(" COLLATE ", &collation.as_deref().map(Quoted)));
        if let Some(Fill { from, to, step, staleness }) = fill.as_deref() {
            put!(out, " WITH FILL", after(" FROM ", from), after(" TO ", to));
            put!(out, after(" STEP ", step), after(" STALENESS ", staleness));
        }
    }
}

impl Print for Interpolation {
    fn print(&self, out: &mut Printer) {
        put!(out, self.column, after(" AS ", &self.value));
    }
}

impl Print for LimitBy {
    fn print(&self, out: &mut Printer) {
        put!(out, Line, limit_clause(&self.limit, &self.offset), " BY", when(self.keys.is_empty(), " ALL"));
        out.column(&items(&self.keys));
    }
}
